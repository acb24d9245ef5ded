"""What the checks last found in one checkout, kept in private state. Light.

Session start writes it. The prompt path reads it in place of starting a process, the report learns from it
what is news, and dreams learn how long a note has been stale.
"""

from __future__ import annotations

import os
import time

from stilltrue.base import fast_json, files
from stilltrue.checks.git_files import checkout_id
from stilltrue.checks.kinds import NEED_TRUST
from stilltrue.checks.result import OUT_OF_TIME, PASSED, UNRUNNABLE, UNTRUSTED, Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from stilltrue.checks.git_files import Checkout

    Checked = tuple[str, list[dict[str, str]], list[Result]]  # a note's id, checks and results

_FOLDER = "verdicts"
_SESSIONS_KEPT = 32


class LastResults:
    """Read on first use. The file is replaced whole, so it needs no lock; a damaged one reads as empty."""

    def __init__(self, private: str, root: str) -> None:
        self._path = os.path.join(private, _FOLDER, checkout_id(root) + ".json")
        self.root = root
        self._loaded: dict[str, Any] | None = None
        self._began = time.time_ns()
        self._signatures: dict[str, str] = {}

    @property
    def _data(self) -> dict[str, Any]:
        if self._loaded is None:
            self._loaded = _load(self._path)
        return self._loaded

    @property
    def stale_since(self) -> dict[str, float]:
        """For each note that is stale here, by id, when it was first found so."""
        return dict(self._data["stale"])

    @property
    def announced(self) -> set[str]:
        """What the person has been told of here, and that is still so."""
        return set(self._data["announced"])

    @announced.setter
    def announced(self, keys: set[str]) -> None:
        self._data["announced"] = sorted(keys)

    def result(self, check: dict[str, str], note: str = "") -> Result | None:
        found = self._data["results"].get(_key(check, note)) or self._data.get("read", {}).get(check["spec"])
        return Result(check["kind"], *found[:2]) if found else None

    def settled(self, check: dict[str, str]) -> tuple[Result, bool] | None:
        """The last result of a check that searches, and whether the files that it read are as they were."""
        found = self._data.get("read", {}).get(check["spec"])
        if not found:
            return None
        outcome, detail, now, signatures = found
        result = Result(check["kind"], outcome, detail)
        result.now, result.files, result.in_doubt = now, list(signatures), outcome == UNRUNNABLE
        return result, all(self._signature(path) == signature for path, signature in signatures.items())

    @property
    def searched(self) -> tuple[str, list[str]]:
        """The commit at which the project was last searched, and the files that differed from it."""
        commit, *differing = self._data.get("searched") or [""]
        return commit, differing

    def note_search(self, commit: str, differing: list[str]) -> None:
        self._data["searching"] = [commit, *differing]

    def _signature(self, path: str) -> str:
        if (signature := self._signatures.get(path)) is None:
            signature = self._signatures[path] = files.signature(f"{self.root}/{path}")
        return signature

    def _settled_signature(self, path: str) -> str:
        """One that matches nothing, if the file is so new that another change might leave its time the same."""
        signature = self._signature(path)
        changed = int(signature.partition(":")[0] or 0)
        tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000  # some disks keep whole seconds
        return signature if changed < self._began - tick else "new"

    def has_session(self, session: str) -> bool:
        return session in self._data["sessions"]

    def stands(self, checkout: Checkout, *, exactly: bool = False) -> bool:
        """Whether the checkout has only moved forward since; with `exactly`, whether it has not moved."""
        position: str = self._data["moment"]
        return position == checkout.position() if exactly else checkout.descends_from(position)

    def keep(self, notes: list[Checked], *, stale: set[str], unchecked: set[str]) -> None:
        """Take a session start's findings in place of the last one's."""
        now, since = time.time(), self.stale_since
        # A stale note that there was no time to check has not recovered.
        self._data["stale"] = {note: since.get(note, now) for note in stale | (unchecked & since.keys())}
        self._data["results"] = {
            _key(check, note): (result.result, "" if _is_probed_anew(result) else result.detail)
            for note, checks, results in notes
            for check, result in zip(checks, results, strict=True)
            if result.detail not in (OUT_OF_TIME, UNTRUSTED) and not result.files
        }
        self._data["read"] = {
            check["spec"]: (
                *(result.result, result.detail, result.now),
                {path: self._settled_signature(path) for path in result.files},
            )
            for _, checks, results in notes
            for check, result in zip(checks, results, strict=True)
            if result.files
        }
        self._data["searched"] = self._data.pop("searching", [])

    def save(self, position: str, session: str) -> None:
        sessions = [*self._data["sessions"], session][-_SESSIONS_KEPT:]
        self._data.update(root=self.root, moment=position, sessions=sessions)
        self._write()

    def drop_results(self) -> None:
        """Results quote their checks, so they go when a note is purged. The next session start has new ones."""
        self._data.update(results={}, read={})
        self._write()

    def _write(self) -> None:
        files.write(self._path, fast_json.dumps(self._data).encode(), durable=False)


def every_checkout(private: str) -> list[LastResults]:
    """One for each checkout that a session has started in and that is still there."""
    folder = os.path.join(private, _FOLDER)
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        data = _load(os.path.join(folder, name))
        if name.endswith(".json") and os.path.isdir(data["root"]):
            found.append(last := LastResults(private, data["root"]))
            last._loaded = data
    return found


def _is_probed_anew(result: Result) -> bool:
    """Of such a result only the fact is reused, and its words would be a third of the file."""
    return result.result == PASSED and result.kind in ("file", "grep")


def _key(check: dict[str, str], note: str) -> str:
    """A check that needs trust has a result for the one note that it was trusted in."""
    return note + check["spec"] if check["kind"] in NEED_TRUST else check["spec"]


def _load(path: str) -> dict[str, Any]:
    empty: dict[str, Any] = {
        "root": "",
        "moment": "",
        "sessions": [],
        "announced": [],
        "stale": {},
        "results": {},
    }
    try:
        data = fast_json.loads(files.read(path) or b"{}")
        return data if all(type(data[key]) is type(value) for key, value in empty.items()) else empty
    except (OSError, ValueError, KeyError, TypeError):
        return empty
