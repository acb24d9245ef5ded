"""Notes on their way to an agent: confirmed in their files, checked, marked if disputed, and fitted. Light."""

from __future__ import annotations

import os

from stilltrue.base import fast_json, files
from stilltrue.recall import frame
from stilltrue.recall.injected import BROKEN
from stilltrue.store.waiting import corrections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from stilltrue.base.session import Session
    from stilltrue.checks.checker import Checker
    from stilltrue.checks.result import Result
    from stilltrue.recall.injected import Injected
    from stilltrue.recall.loaded import Loaded
    from stilltrue.store.index_read import Catalog, Row

_MOST_RIVALS = 3
# The harness waits ten seconds at most.
_CHECK_SECONDS, _SECONDS_WITH_GIT = 0.5, 2.5
_PINNED_CHARACTERS = 5000
# A hook prints at most 9,000 bytes, and its envelope and a message for the person need room too.
_MOST_BYTES = 8000


class Pick:
    """A chosen note, with what its checks found. `correction` is the id of a change to it that waits for review."""

    __slots__ = ("correction", "remarks", "results", "row", "verdict")

    def __init__(self, row: Row, *remarks: str) -> None:
        self.row = row
        self.remarks = list(remarks)
        self.results: list[Result] = []
        self.verdict = "unverifiable"
        self.correction = ""

    @property
    def state(self) -> list[str]:
        """When this changes, the note is news again."""
        return [self.row.revision, self.verdict, *(["disputed"] if self.correction else [])]

    @property
    def has_failed(self) -> bool:
        return self.verdict == "stale" or any(result.in_doubt for result in self.results)

    @property
    def line(self) -> str:
        remarks = [*self.remarks, *([frame.DISPUTED] if self.correction else [])]
        return frame.entry(self.row, self.verdict, self.results, "; ".join(remarks))


class Picker:
    """Makes picks from the index. A memory file is read only if it has changed since it was indexed."""

    __slots__ = ("_catalog", "_corrections", "_files", "_loaded", "_session")

    def __init__(self, catalog: Catalog, session: Session | None = None) -> None:
        self._catalog = catalog
        self._session = session
        self._files: dict[str, set[str] | None] = {}
        self._corrections: dict[str, str] | None = None
        self._loaded: Loaded | None = None

    def pick(self, note_id: str, *remarks: str) -> Pick | None:
        """None if the note is no longer in its file as it was indexed, or the harness has loaded it."""
        return next(iter(self.picks(self._catalog.rows([note_id]), *remarks)), None)

    def picks(self, rows: Iterable[Row], *remarks: str) -> list[Pick]:
        found = [Pick(row, *remarks) for row in rows if self._stands(row) and not self._is_loaded(row)]
        if found and self._corrections is None:
            self._corrections = corrections(self._catalog)
        for pick in found:
            pick.correction = (self._corrections or {}).get(pick.row.id, "")
        return found

    def pinned(self) -> list[Pick]:
        return self.picks(sorted(self._catalog.pinned(), key=lambda row: row.num))

    def unseen_pinned(self, injected: Injected, besides: Collection[str]) -> list[Pick]:
        """For a context that had no session start: a subagent's, or one that was compacted."""
        found = [pick for pick in self.pinned() if not injected.has(pick.row.id, pick.row.revision)]
        for pick in found:
            pick.remarks.append("pinned")
        self.check(found)
        return fitted([pick for pick in found if pick.row.id not in besides], _PINNED_CHARACTERS)

    def with_rivals(self, chosen: Sequence[Pick]) -> list[Pick]:
        """These, and any newer note that contradicts one, each with a remark on the other."""
        picks = {pick.row.id: pick for pick in chosen}
        for pick in chosen:
            ids = pick.row.conflicts_with[:100]
            rivals = self.picks(self._catalog.rows(ids)) if ids else []
            newest = max(rivals, key=_age, default=pick)
            if _age(newest) > _age(pick) and newest.row.scope in self._catalog.settings.scopes:
                picks.setdefault(newest.row.id, newest)
        for pick in picks.values():
            for rival in [picks[key] for key in pick.row.conflicts_with if key in picks][:_MOST_RIVALS]:
                # A hand-written note has no date, and may be of today or of last year.
                is_dated = _age(rival)[0] and _age(pick)[0]
                pick.remarks.append(
                    frame.dispute(rival.row.id, _age(rival) > _age(pick) if is_dated else None)
                )
        return list(picks.values())

    def check(self, picks: Sequence[Pick], *, after_tool: bool = False) -> None:
        """With no process, and nothing loaded for notes that have no check.

        Only git can tell what was moved from what is gone. It is asked about a check that has just failed:
        after a tool call, or for a note that broke earlier in this session.
        """
        checked = [pick for pick in picks if pick.row.checks]
        if not checked:
            return
        from stilltrue.checks.checker import checker_for

        settings, session = self._catalog.settings, self._session
        check(checked, checker_for(settings, session, processes=False, seconds=_CHECK_SECONDS))
        broken = {key for record in session.records(BROKEN) for key in record["ids"]} if session else ()
        doubtful = [pick for pick in checked if (after_tool or pick.row.id in broken) and pick.has_failed]
        if doubtful:
            checker = checker_for(settings, session, processes=True, seconds=_SECONDS_WITH_GIT)
            checker.commands = False
            check(doubtful, checker)

    def _is_loaded(self, row: Row) -> bool:
        if self._loaded is None:
            from stilltrue.recall.loaded import Loaded

            self._loaded = Loaded(self._catalog, self._session.harness if self._session else "")
        return self._loaded.skips(row)

    def _stands(self, row: Row) -> bool:
        if row.file not in self._files:
            self._files[row.file] = self._changed_to(row.file)
        present = self._files[row.file]
        return present is None or self._catalog.fingerprint_of(row.id) in present

    def _changed_to(self, name: str) -> set[str] | None:
        """The fingerprints of a changed file's bullets; None if it has not changed."""
        path = os.path.join(self._catalog.settings.repo, name)
        signature = files.signature(path)
        if signature == self._catalog.signature_of(name):
            return None
        if not signature:
            return set()
        from stilltrue.store.document import Document

        try:
            document = Document(name, files.read(path) or b"")
        except (OSError, ValueError):
            return set()
        return {document.fingerprint(block) for block in document.bullets}


def check(picks: Sequence[Pick], checker: Checker) -> None:
    from stilltrue.checks.result import verdict

    found = checker.run_all([(pick.row.checks, pick.row.scope, pick.row.id) for pick in picks])
    for pick, results in zip(picks, found, strict=True):
        pick.results, pick.verdict = results, verdict(results)


def fits(lines: Sequence[str], characters: int) -> bool:
    text = frame.wrap(lines)
    return len(text) <= characters and len(fast_json.dumps(text)) <= _MOST_BYTES


def fitted(picks: Sequence[Pick], characters: int = _MOST_BYTES - 1000) -> list[Pick]:
    """The whole notes that there is room for, stale ones first."""
    lines: list[str] = []
    given = []
    for pick in sorted(picks, key=lambda pick: pick.verdict != "stale"):
        if fits([*lines, line := pick.line], characters):
            lines.append(line)
            given.append(pick)
    return given


def states(picks: Iterable[Pick]) -> dict[str, list[str]]:
    return {pick.row.id: pick.state for pick in picks}


def _age(pick: Pick) -> tuple[str, int]:
    """Greater for the newer note."""
    return pick.row.updated or pick.row.added, pick.row.num
