"""The lines of a checkout's agent files that have checks, kept with their last results for the hooks. Light.

A line is checked again only once a file that it rests on has changed, and read again only once its own file has.
The tool hook mostly needs only `changed_paths`, so all else is loaded late.
"""

from __future__ import annotations

import os
import time
import zlib

from stilltrue.base import fast_json, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from stilltrue.checks.git_files import Checkout
    from stilltrue.checks.result import Result
    from stilltrue.config.routing import Settings

    Line = dict[str, Any]

JOB = "agent-files"
# Up to these sizes, of the agent files and of git's index, a hook reads them itself rather than warn late.
_SMALL_FILES, _SMALL_INDEX = 48_000, 200_000
_HOOK_SECONDS, _WORKER_SECONDS = 1.0, 120
_TEXT, _REASON = 120, 240


class StaleLines:
    """A line has `file`, `text`, `checks`, the `lines` of those, and `rests`: paths, with their signatures.

    A stale one has a `reason`, `place` and `excerpt` that are screened and quoted, and a `key` that outlasts an edit.
    """

    def __init__(self, settings: Settings, root: str) -> None:
        self._settings = settings
        self._root = root
        self.path = os.path.join(settings.private, "agent-files", _digest(root))
        self._state: dict[str, Any] | None = None

    def changed_paths(self) -> list[str]:
        """Those of the agent files, and of the paths that their lines rest on, that differ from the last look."""
        return [path for path, was in _load(f"{self.path}.watch").items() if self._signature(path) != was]

    def stale(self) -> list[Line]:
        return [line for line in self._kept().get("lines", ()) if line.get("reason")]

    def is_pending(self) -> bool:
        """Whether a worker is reading the files now."""
        return bool(0 <= time.time() - self._kept().get("asked", 0) < _WORKER_SECONDS)

    def update(self, loaded: Sequence[str] = (), *, at_start: bool = False) -> None:
        """Bring the results up to date, or have a worker do so. `loaded` are files that must be among them."""
        from stilltrue.base import background

        state = self._kept()
        known: dict[str, str] = state.get("files", {})
        names = {*known, *(self._name(path) for path in loaded)}
        edited = {name for name in names if self._signature(name) != known.get(name)}
        if edited and self._is_small(names) and self.rebuild(_HOOK_SECONDS):
            return
        state["lines"] = [line for line in state.get("lines", ()) if line["file"] not in edited]
        moved = [line for line in state["lines"] if line["rests"] != self._signatures(line["rests"])]
        if moved:
            self._recheck(moved)
        # A new commit may give a check to a line that had none, or bring a subfolder's own file.
        is_behind = bool(edited) or (at_start and state.get("head") != self._checkout().head())
        asks = is_behind and not self.is_pending()
        if asks:
            state["asked"] = time.time()
        if moved or asks:
            self._save(state)
        if asks:
            background.spawn(self._settings, JOB)

    def rebuild(self, seconds: float = _WORKER_SECONDS) -> bool:
        """Read and judge every agent file. False if a hook's time ran out, and nothing was kept."""
        from stilltrue.checks.kinds import files_of
        from stilltrue.config import agent_files
        from stilltrue.errors import StilltrueError
        from stilltrue.transfer import audit
        from stilltrue.transfer.formats import blocks

        try:
            paths = audit.project_files(self._root)
        except StilltrueError:
            paths = []
        names = sorted({self._name(path) for path in (*paths, *self._loaded_by_any())})
        if seconds == _HOOK_SECONDS and not self._is_small(names):
            return False
        state = {"files": self._signatures(names), "head": self._checkout().head()}
        paths = [os.path.join(self._root, name) for name in names]
        entries = [entry for path in paths for entry in blocks.parse(agent_files.read(path), path)]
        deadline, lines = time.monotonic() + seconds, []
        for each in audit.judged(entries, self._root, seconds=seconds):
            pairs = zip(each.checks, each.results, strict=False)
            own = [(check, result) for check, result in pairs if files_of(check)]
            if own:
                line: Line = {
                    "file": self._name(each.file),
                    "text": each.text,
                    "checks": [check for check, _ in own],
                }
                line["lines"] = [result.line for _, result in own]
                lines.append(self._with_results(line, [result for _, result in own]))
        if seconds == _HOOK_SECONDS and time.monotonic() > deadline:
            return False
        self._save({**state, "lines": lines})
        return True

    def take_unannounced(self, lines: Iterable[Line]) -> list[Line]:
        """Those of these lines that the person has not heard of. One that goes stale anew is news again."""
        path = f"{self.path}.announced"
        before = _load(path)
        standing = {line["key"]: True for line in self.stale() if line["key"] in before}
        news = [line for line in lines if line["key"] not in before]
        after = {**(before if self.is_pending() else standing), **{line["key"]: True for line in news}}
        if after != before:
            files.write(path, fast_json.dumps(after).encode(), durable=False)
        return news

    def _recheck(self, lines: Sequence[Line]) -> None:
        from stilltrue.checks.checker import Checker
        from stilltrue.checks.result import OUT_OF_TIME

        checker = Checker(self._root, [JOB], processes=True, seconds=_HOOK_SECONDS)
        found = checker.run_all([(line["checks"], JOB, "") for line in lines])
        for line, results in zip(lines, found, strict=True):
            if any(OUT_OF_TIME in result.detail for result in results):
                self._kept()["head"] = None
            else:
                self._with_results(line, results)

    def _with_results(self, line: Line, results: Sequence[Result]) -> Line:
        from stilltrue.checks.kinds import files_of
        from stilltrue.checks.result import FAILED

        paths = [path for check in line["checks"] for path in files_of(check)]
        paths += [path for result in results for path in (*result.files, result.moved_to) if path]
        line["rests"] = self._signatures(paths)
        failed = [number for number, result in enumerate(results) if result.result == FAILED]
        line["reason"] = ""
        if failed:
            reason = "; ".join(dict.fromkeys(results[number].detail for number in failed))
            line.update(
                key=_digest("\n".join((line["file"], *(results[number].subject for number in failed)))),
                mendable=all(results[number].now for number in failed),
                reason=_screened(reason, _REASON) or "what it names has changed",
                excerpt=_screened(line["text"], _TEXT) or "(its text is withheld)",
                place=f"{_screened(line['file'], _REASON) or 'an agent file'}:{line['lines'][failed[0]]}",
            )
        return line

    def _loaded_by_any(self) -> list[str]:
        from stilltrue.config import agent_files
        from stilltrue.config.harnesses import HARNESSES

        folder = self._settings.folder or self._root
        return [
            path
            for row in HARNESSES.values()
            for path in agent_files.loaded_from_project(row, self._root, folder)
        ]

    def _is_small(self, names: Collection[str]) -> bool:
        index = os.path.join(self._checkout().git_dir, "index")
        paths = [os.path.join(self._root, name) for name in names]
        return sum(map(_size, paths)) <= _SMALL_FILES and _size(index) <= _SMALL_INDEX

    def _checkout(self) -> Checkout:
        from stilltrue.checks.git_files import Checkout

        return Checkout(self._root)

    def _kept(self) -> dict[str, Any]:
        if self._state is None:
            self._state = _load(f"{self.path}.json")
        return self._state

    def _save(self, state: dict[str, Any]) -> None:
        self._state = state
        watched = {path: was for line in state["lines"] for path, was in line["rests"].items()}
        for ending, value in ((".json", state), (".watch", watched | state.get("files", {}))):
            files.write(self.path + ending, fast_json.dumps(value).encode(), durable=False)

    def _name(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self._root).replace(os.sep, "/")

    def _signatures(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self._signature(name) for name in names}

    def _signature(self, name: str) -> str:
        return files.signature(os.path.join(self._root, name))


def _screened(text: str, length: int) -> str:
    """The start of a text of the project's; nothing if the screen flags it, even with a file name's words apart."""
    from stilltrue.recall.frame import quote
    from stilltrue.screen import screen

    whole = text[: 40 * length]
    if screen(whole) or screen(whole.translate(str.maketrans("-_/", "   "))):
        return ""
    return quote(text if len(text) <= length else text[: length - 1] + "…")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _load(path: str) -> dict[str, Any]:
    try:
        found = fast_json.loads(files.read(path) or b"{}")
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
