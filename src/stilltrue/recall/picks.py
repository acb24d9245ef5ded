"""Notes on their way to an agent: confirmed in their files, checked, and labelled."""

from __future__ import annotations

import json
import os
import re
import time
import zlib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from stilltrue.base import files
from stilltrue.base.session import Session
from stilltrue.checks.result import (
    RECHECK_SECONDS,
    STALE,
    UNCHECKED,
    VERIFIED,
    Reason,
    Result,
    Verdict,
    what_held,
)
from stilltrue.checks.verdict_table import VerdictTable, all_unchanged, digest_of
from stilltrue.recall.frame import Entry, quote
from stilltrue.store.index_read import Catalog, Row
from stilltrue.store.waiting import corrections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.loaded import Loaded

_SPEAKERS = {
    "user": "the user",
    "quoted": "the user",
    "external": "imported files",
    "agent": "an agent",
    "inferred": "a reading of past sessions",
}
# The wording of what waits is never shown: nobody has approved it.
_DISPUTED = "disputed: a correction or retraction awaits the user's review"
_DISAGREE = "These notes and the code disagree, and either may be wrong:"
_MOST_RIVALS, _SHOWN_CHECKS, _DETAIL_LENGTH = 3, 3, 160


class Pick:
    """A chosen note, with what its checks found. `correction` is the id of a change to it that waits for review.

    `subject` is the path or command that brought it, and `rivals` are the notes that contradict it.
    """

    def __init__(self, row: Row, speaker: str) -> None:
        self.row = row
        self.speaker = speaker
        self.subject = self.correction = ""
        self.rivals: list[Row] = []
        self.checked = Verdict()

    @property
    def is_stale(self) -> bool:
        return self.checked.state == STALE

    @property
    def state(self) -> list[str]:
        """When this changes, the note is news again."""
        return [self.row.revision, self.checked.state, *(["disputed"] if self.correction else [])]

    def entry(self, stale_heading: str = "") -> Entry:
        """The heading says who said it and what held. A stale note reads as a warning, never as a fact."""
        row, outcomes = self.row, self.checked.outcomes
        remarks = [quote(row.id), *(_dispute(row, rival) for rival in self.rivals[:_MOST_RIVALS])]
        if self.correction:
            remarks.append(_DISPUTED)
        if self.is_stale:
            remarks += [f"from {self.speaker}", f"stale: {_details(self.checked.failures)}"]
            return stale_heading or _DISAGREE, f"- WARNING [{'; '.join(remarks)}] {quote(row.text)}"
        # Where a thing is not as it was and nothing could tell why, that is said: it may be another branch's.
        if doubts := [each for each in outcomes if each.reason == Reason.IN_DOUBT]:
            remarks.append(_details(doubts))
        unchecked = [
            *row.unchecked,
            *(each.subject for each in outcomes if each.result != "passed" and each not in doubts),
        ]
        # Out of its sentence, a number says nothing.
        names = ", ".join(name for name in unchecked if any(map(str.isalpha, name)))
        if self.checked.state == VERIFIED and names:
            remarks.append(f"not checked: {quote(names[:_DETAIL_LENGTH])}")
        about = f", about {quote(self.subject.removeprefix('*/')[-_DETAIL_LENGTH:])}" if self.subject else ""
        held = "not checked, as time ran out" if self.checked.label == UNCHECKED else what_held(outcomes)
        return (
            f"From {self.speaker}{about}{held and '; '}{held}:",
            f"- [{'; '.join(remarks)}] {quote(row.text)}",
        )


class Picker:
    """Makes picks from the index. A memory file is read only if it has changed since it was indexed."""

    def __init__(self, catalog: Catalog, session: Session, table: VerdictTable) -> None:
        self.catalog = catalog
        self.table = table
        self._session = session
        self._files: dict[str, set[str] | None] = {}

    def picks(self, rows: Iterable[Row]) -> list[Pick]:
        """Without those that the harness has loaded, or that are no longer in their files as they were indexed."""
        return [self._pick(row) for row in rows if not self._is_loaded(row) and self._is_in_its_file(row)]

    def stale_picks(self, keys: Collection[str]) -> list[Pick]:
        """Those of these notes that are stale. One imported from a loaded line is left to the line's own warning."""
        stale = {key: each for key, each in self.table.get(keys).items() if each.state == STALE}
        rows = [row for row in self.catalog.rows(stale) if row.origin == "user" or not self._is_loaded(row)]
        picks = [self._pick(row) for row in rows if self._is_in_its_file(row)]
        for pick in picks:
            pick.checked = stale[pick.row.id]
        return picks

    def newer_rival(self, pick: Pick) -> list[Pick]:
        """The newest note that contradicts it, if that is newer."""
        return self.picks(rival for rival in pick.rivals[:1] if _age(rival) > _age(pick.row))

    def _pick(self, row: Row) -> Pick:
        settings = self.catalog.settings
        # An active note of an origin that waits for review is one that the person has approved.
        origin = "user" if row.origin in settings["review"] else row.origin
        pick = Pick(row, _SPEAKERS.get(origin, "an unknown source"))
        pick.correction = self._corrections.get(row.id, "")
        if row.conflicts_with:
            rivals = [
                each for each in self.catalog.rows(row.conflicts_with[:100]) if each.scope in settings.scopes
            ]
            pick.rivals = sorted(rivals, key=_age, reverse=True)
        return pick

    def check(self, picks: Sequence[Pick]) -> None:
        """Give each its saved verdict. One that is missing or has expired is made again, and saved."""
        table, with_checks = self.table, [pick for pick in picks if pick.row.checks]
        verdicts = table.get([pick.row.id for pick in with_checks])
        expired = [
            pick.row for pick in with_checks if not self._is_valid(verdicts.get(pick.row.id), pick.row)
        ]
        if expired:
            from stilltrue.checks.recheck import recheck

            subjects = [(row.id, row.checks, row.scope) for row in expired]
            table.save(recheck(self.catalog.settings, table, subjects, RECHECK_SECONDS, commands=False))
            verdicts |= table.fresh
        for pick in with_checks:
            pick.checked = verdicts[pick.row.id]
            # In a session that had no start, the last run of a command may be weeks old.
            if pick.checked.needs_trust and not self._session.records("started"):
                pick.checked = pick.checked.without_commands()

    @cached_property
    def _corrections(self) -> dict[str, str]:
        return corrections(self.catalog)

    def _is_loaded(self, row: Row) -> bool:
        """Most notes have a word that the loaded files lack, which spares a hook from reading those."""
        known = self._loaded_words
        may_be_said = known is not None and known >= _checksums(row.text.split())
        return bool(may_be_said or self.catalog.followed_files(row.id)) and self._loaded.skips(row)

    @cached_property
    def _loaded_words(self) -> set[int] | None:
        """They are saved by each session's first call, and again when one of the files changes."""
        name = f"loaded by {self._session.harness} in {self.catalog.settings.folder}"
        saved = self.table.state(name)
        starts = [record["at"] for record in self._session.records("started")]
        if not saved or saved["at"] < max(starts, default=0) or not all_unchanged("", saved["files"]):
            signatures, text = self._loaded.signatures(), " ".join(self._loaded.texts)
            words = sorted(_checksums(re.findall("[A-Za-z]+", text))) if text else None
            saved = {"at": time.time(), "files": signatures, "words": words}
            self.table.set_state(name, saved)
        return None if saved["words"] is None else set(saved["words"])

    @cached_property
    def _loaded(self) -> Loaded:
        from stilltrue.recall.loaded import Loaded

        return Loaded(self.catalog, self._session.harness)

    def _is_valid(self, verdict: Verdict | None, row: Row) -> bool:
        return bool(
            verdict and verdict.digest == digest_of(json.dumps(row.checks)) and self.table.is_valid(verdict)
        )

    def _is_in_its_file(self, row: Row) -> bool:
        if row.file not in self._files:
            self._files[row.file] = self._changed_to(row.file)
        present = self._files[row.file]
        return present is None or self.catalog.fingerprint_of(row.id) in present

    def _changed_to(self, name: str) -> set[str] | None:
        """The fingerprints of a changed file's bullets; None if it has not changed."""
        path = os.path.join(self.catalog.settings.repo, name)
        signature = files.signature(path)
        if signature == self.catalog.signature_of(name):
            return None
        if not signature:
            return set()
        from stilltrue.store.document import Document

        try:
            document = Document(name, files.read(path) or b"")
        except (OSError, ValueError):
            return set()
        return {document.fingerprint(block) for block in document.bullets}


def _checksums(words: Iterable[str]) -> set[int]:
    """Of the plain words, which no markup or wrapping changes. A file's own text is not to be copied."""
    return {zlib.crc32(word.lower().encode()) for word in words if word.isascii() and word.isalpha()}


def _age(row: Row) -> tuple[str, int]:
    """Greater for the newer note."""
    return row.updated or row.added, row.num


def _dispute(row: Row, rival: Row) -> str:
    # A hand-written note has no date, and may be of today or of last year.
    if not (_age(row)[0] and _age(rival)[0]):
        return f"disagrees with {quote(rival.id)}"
    which = "which is newer" if _age(rival) > _age(row) else "and is the newer note"
    return f"disagrees with {quote(rival.id)}, {which}"


def _details(outcomes: Sequence[Result]) -> str:
    details = [outcome.detail for outcome in outcomes]
    shown = [text if len(text) <= _DETAIL_LENGTH else text[:_DETAIL_LENGTH] + "…" for text in details]
    if len(shown) > _SHOWN_CHECKS:
        shown[_SHOWN_CHECKS:] = [f"and {len(shown) - _SHOWN_CHECKS} more"]
    return quote(", ".join(shown))
