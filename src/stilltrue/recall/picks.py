"""Notes on their way to an agent: confirmed in their files, checked, marked if disputed, and fitted."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Sequence

from stilltrue.base import files
from stilltrue.base.session import Session
from stilltrue.checks.verdict import RECHECK_SECONDS, Verdict, digest_of
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.recall import frame
from stilltrue.recall.injected import Injected
from stilltrue.recall.loaded import Loaded
from stilltrue.store.index_read import Catalog, Row
from stilltrue.store.waiting import corrections

_MOST_RIVALS = 3
_PINNED_CHARACTERS = 5000
# A hook prints at most 9,000 bytes, and its envelope and a message for the person need room too.
_MOST_BYTES = 8000
MOST_CHARACTERS = 7000


class Pick:
    """A chosen note, with what its checks found. `correction` is the id of a change to it that waits for review."""

    def __init__(self, row: Row, *remarks: str) -> None:
        self.row = row
        self.remarks = list(remarks)
        self.checked = Verdict()
        self.correction = ""

    @property
    def verdict(self) -> str:
        return self.checked.state

    @property
    def state(self) -> list[str]:
        """When this changes, the note is news again."""
        return [self.row.revision, self.verdict, *(["disputed"] if self.correction else [])]

    @property
    def line(self) -> str:
        remarks = [*self.remarks, *([frame.DISPUTED] if self.correction else [])]
        return frame.entry(self.row, self.checked, "; ".join(remarks))


class Picker:
    """Makes picks from the index. A memory file is read only if it has changed since it was indexed."""

    def __init__(self, catalog: Catalog, session: Session | None, table: VerdictTable) -> None:
        self._catalog = catalog
        self._session = session
        self._files: dict[str, set[str] | None] = {}
        self._corrections: dict[str, str] | None = None
        self._table = table
        self._loaded = Loaded(catalog, session.harness if session else "")

    def pick(self, note_id: str, *remarks: str) -> Pick | None:
        """None if the note is no longer in its file as it was indexed, or the harness has loaded it."""
        return next(iter(self.picks(self._catalog.rows([note_id]), *remarks)), None)

    def picks(self, rows: Iterable[Row], *remarks: str) -> list[Pick]:
        return self._picks([row for row in rows if not self._loaded.skips(row)], *remarks)

    def stale_picks(self, rows: Iterable[Row]) -> list[Pick]:
        """A stale note is left out only if it was imported from a loaded line, which has its own warning."""
        return self._picks([row for row in rows if row.origin == "user" or not self._loaded.skips(row)])

    def _picks(self, rows: Iterable[Row], *remarks: str) -> list[Pick]:
        found = [Pick(row, *remarks) for row in rows if self._is_in_its_file(row)]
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

    def check(self, picks: Sequence[Pick]) -> None:
        """Give each its saved verdict. One that is missing or has expired is made again, and saved."""
        table, with_checks = self._table, [pick for pick in picks if pick.row.checks]
        verdicts = table.get([pick.row.id for pick in with_checks])
        expired = [
            pick.row for pick in with_checks if not self._is_valid(verdicts.get(pick.row.id), pick.row)
        ]
        if expired:
            from stilltrue.checks.recheck import recheck

            subjects = [(row.id, row.checks, row.scope) for row in expired]
            table.save(recheck(self._catalog.settings, table, subjects, RECHECK_SECONDS, commands=False))
            verdicts |= table.fresh
        for pick in with_checks:
            pick.checked = verdicts[pick.row.id]
            # In a session that had no start, the last run of a command may be weeks old.
            if pick.checked.needs_trust and not (self._session and self._session.records("started")):
                pick.checked = pick.checked.without_commands()

    def _is_valid(self, verdict: Verdict | None, row: Row) -> bool:
        return bool(
            verdict and verdict.digest == digest_of(json.dumps(row.checks)) and self._table.is_valid(verdict)
        )

    def _is_in_its_file(self, row: Row) -> bool:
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


def fits(lines: Sequence[str], characters: int) -> bool:
    text = frame.wrap(lines)
    return len(text) <= characters and len(json.dumps(text)) <= _MOST_BYTES


def fitted(picks: Sequence[Pick], characters: int, before: Sequence[str] = ()) -> list[Pick]:
    """The whole notes that there is room for after the lines `before`, stale ones first."""
    lines = list(before)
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
