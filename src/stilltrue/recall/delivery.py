"""The notes of one reply: confirmed in their files, checked, fitted to their budgets, and recorded."""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from stilltrue.base import files
from stilltrue.checks.result import RECHECK_SECONDS, STALE
from stilltrue.checks.verdict_table import VerdictTable, digest_of
from stilltrue.recall.frame import MOST_BYTES, Frame, Pick, quote
from stilltrue.recall.injected import STARTED, Injected
from stilltrue.store.index_read import Catalog, Row
from stilltrue.store.waiting import corrections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.loaded import Loaded
    from stilltrue.recall.places import Match

_SPEAKERS = {
    "user": "the user",
    "quoted": "the user",
    "external": "imported files",
    "agent": "an agent",
    "inferred": "a reading of past sessions",
}
_MOST_TRIED, _MOST_BROAD = 40, 3


class Delivery:
    """`left_out` says by id why a note that was offered is not `given`."""

    def __init__(self, catalog: Catalog, table: VerdictTable, injected: Injected, frame: Frame) -> None:
        self.catalog = catalog
        self.table = table
        self.injected = injected
        self.frame = frame
        self.given: dict[str, Pick] = {}
        self.left_out: dict[str, str] = {}
        self._session = injected.session
        self._loaded_state = f"words loaded by {self._session.harness} in {catalog.settings.folder}"
        self._spent = 0
        self._changed_files: dict[str, set[str] | None] = {}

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

    def check(self, picks: Sequence[Pick]) -> None:
        """Give each its saved verdict. One that is missing or has expired is made again, and saved."""
        table, by_id = self.table, {pick.row.id: pick.row for pick in picks if pick.row.checks}
        verdicts = {
            key: verdict
            for key, verdict in table.get(by_id).items()
            if verdict.digest == digest_of(json.dumps(by_id[key].checks)) and table.is_valid(verdict)
        }
        if expired := [(key, row.checks, row.scope) for key, row in by_id.items() if key not in verdicts]:
            from stilltrue.checks.recheck import recheck

            table.save(recheck(self.catalog.settings, table, expired, RECHECK_SECONDS, commands=False))
            verdicts |= table.fresh
        for pick in (pick for pick in picks if pick.row.checks):
            pick.checked = verdicts[pick.row.id]
            # In a session that had no start, the last run of a command may be weeks old.
            if pick.checked.needs_trust and not self._session.records(STARTED):
                pick.checked = pick.checked.without_commands()

    def add(self, picks: Iterable[Pick], limit: int = MOST_BYTES, stale_heading: str = "") -> bool:
        """Give all of these checked notes that the context lacks, or none if they do not fit. None is cut short."""
        news = {pick.row.id: pick for pick in picks if not self.has(pick)}
        if news and not self.frame.add([pick.entry(stale_heading) for pick in news.values()], limit):
            return False
        self.given |= news
        return True

    def has(self, pick: Pick) -> bool:
        return pick.row.id in self.given or self.injected.near.get(pick.row.id) == pick.state

    def add_matches(self, matches: Sequence[Match], budget: int, most: int = MOST_BYTES) -> None:
        """The notes on what was touched. One that its author tied to the file is bound by no budget but `most`.

        Others on that very file or command have `budget` for each reply. Broad ones share it over a turn.
        """
        by_id = {match.id: match for match in matches if not match.is_broad}
        by_id |= {match.id: match for match in [each for each in matches if each.is_broad][:_MOST_BROAD]}
        postponed = 0
        for note_id, group in self._groups({key: by_id[key].subject for key in [*by_id][:_MOST_TRIED]}):
            match, before = by_id[note_id], self.frame.characters
            if match.is_broad:
                self._offer(group, min(budget - self.injected.spent, most))
                self._spent += self.frame.characters - before
            elif not self.given:
                self._offer(group, most)
            elif not self.add(group, most if match.is_declared else min(budget, most)):
                postponed += 1
        if postponed:
            self.frame.say(f"{postponed} more on this come with your next call that touches it.", most)

    def add_ranked(self, ids: Sequence[str], budget: int) -> None:
        """The notes that match a prompt. Those that are too long are named."""
        groups = self._groups(dict.fromkeys(ids, ""))
        if too_long := [key for key, group in groups if not self._offer(group, budget)]:
            self.frame.say(f"These also match, and did not fit: {quote(', '.join(too_long))}", budget)

    def record(self, **more: object) -> None:
        """Record what was given since the last call."""
        states = {
            key: pick.state for key, pick in self.given.items() if self.injected.near.get(key) != pick.state
        }
        if states or self.left_out or more.get("opening"):
            self.injected.add(states, size=self._spent, passed_over=[*self.left_out], **more)
            self._spent = 0

    def save_loaded_words(self) -> set[int]:
        """For a session's start, as that is when a harness loads its instruction files."""
        words = _checksums(re.findall(r"[^\W\d_]+", " ".join(self._loaded.texts)))
        self.table.set_state(self._loaded_state, sorted(words))
        return words

    def _offer(self, group: Sequence[Pick], limit: int) -> bool:
        if not (fits := self.add(group, limit)):
            self.left_out[group[0].row.id] = "over the token budget"
        return fits

    def _groups(self, subjects: dict[str, str]) -> list[tuple[str, list[Pick]]]:
        """Each note, checked, with the newer one that contradicts it. Stale ones are first."""
        picks = {pick.row.id: pick for pick in self.picks(self.catalog.rows(subjects))} if subjects else {}
        groups = {}
        for note_id, subject in subjects.items():
            if pick := picks.get(note_id):
                pick.subject = subject
                newer = [rival for rival in pick.rivals[:1] if rival.age > pick.row.age]
                groups[note_id] = [pick, *self.picks(newer)]
            else:
                self.left_out[note_id] = "the harness loads it, or its file was edited since it was indexed"
        self.check([pick for group in groups.values() for pick in group])
        return sorted(groups.items(), key=lambda item: not item[1][0].is_stale)

    def _pick(self, row: Row) -> Pick:
        scopes, reviewed = self.catalog.settings.scopes, self.catalog.settings["review"]
        # An active note of an origin that waits for review is one that the person has approved.
        origin = "user" if row.origin in reviewed else row.origin
        pick = Pick(row, _SPEAKERS.get(origin, "an unknown source"))
        pick.correction = self._corrections.get(row.id, "")
        if row.conflicts_with:
            rivals = [each for each in self.catalog.rows(row.conflicts_with[:100]) if each.scope in scopes]
            pick.rivals = sorted(rivals, key=lambda each: each.age, reverse=True)
        return pick

    def _is_loaded(self, row: Row) -> bool:
        """Most notes have a word that the loaded files lack, which spares a hook from reading those."""
        may_be_said = self._loaded_words and self._loaded_words >= _checksums(row.text.split())
        return bool(may_be_said or self.catalog.followed_files(row.id)) and self._loaded.skips(row)

    @cached_property
    def _corrections(self) -> dict[str, str]:
        return corrections(self.catalog)

    @cached_property
    def _loaded_words(self) -> set[int]:
        saved = self.table.state(self._loaded_state)
        return self.save_loaded_words() if saved is None else set(saved)

    @cached_property
    def _loaded(self) -> Loaded:
        from stilltrue.recall.loaded import Loaded

        return Loaded(self.catalog, self._session.harness)

    def _is_in_its_file(self, row: Row) -> bool:
        if row.file not in self._changed_files:
            self._changed_files[row.file] = self._changed_to(row.file)
        present = self._changed_files[row.file]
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
    return {zlib.crc32(word.lower().encode()) for word in words if word.isalpha()}
