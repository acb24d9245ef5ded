"""The session-start report: stale notes, pinned notes, where the rest are, and the counts. Light."""

from __future__ import annotations

import json
import os

from stilltrue.base import log, notices
from stilltrue.checks.checker import checker_for
from stilltrue.checks.last_results import LastResults
from stilltrue.checks.result import (
    FAILED,
    OUT_OF_TIME,
    PARTLY_CHECKED,
    STALE,
    UNTRUSTED,
    UNVERIFIABLE,
    VERIFIED,
    label,
    verdict,
)
from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.event import Reply
from stilltrue.recall import frame
from stilltrue.recall.injected import Injected
from stilltrue.recall.loaded import Loaded
from stilltrue.recall.watch import Watch
from stilltrue.store.places import watched
from stilltrue.store.waiting import corrections, waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.base.session import Session
    from stilltrue.checks.result import Result
    from stilltrue.config.routing import Settings
    from stilltrue.handlers.event import Event
    from stilltrue.store.index_read import Catalog, Row

_UNCHECKED = "unchecked"
# A hook prints at most 9,000 bytes, and its envelope and a message for the person need room too.
_MOST_BYTES = 7400
_PINNED_SHARE = 2500  # however many notes are stale, pinned ones keep this much
_SHORTEST = 80  # with less room than a line takes, the rest are only counted
_STALE_TEXT = 400
_FILES_NAMED = 3


class _Checked:
    __slots__ = ("is_disputed", "results", "row", "state")

    def __init__(self, row: Row, results: list[Result], is_disputed: bool) -> None:
        self.is_disputed = is_disputed
        self.row = row
        self.results = results
        self.state = verdict(results)
        if self.state != STALE and any(result.detail == OUT_OF_TIME for result in results):
            self.state = _UNCHECKED


def build(settings: Settings, session: Session, catalog: Catalog, event: Event, before: list[str]) -> Reply:
    """`before` are the lines that will share its frame."""
    checker = checker_for(settings, session, processes=True, seconds=settings["start_timeout"])
    checker.reuse_searches = True
    position = checker.worktree(checker.root).checkout.position()
    Watch(session, checker.root).begin(watched(catalog))
    # Pinned notes are checked first, in case time runs out.
    rows = sorted(catalog.pinned_or_checked(), key=lambda row: not row.pinned)
    found = checker.run_all([(row.checks, row.scope, row.id) for row in rows])
    disputed = corrections(catalog)
    notes = [_Checked(row, results, row.id in disputed) for row, results in zip(rows, found, strict=True)]
    held = waiting(settings)

    last = checker.last_results or LastResults(settings.private, checker.root)
    loaded = Loaded(catalog, event.harness)
    # The line that a stale note was imported from has its own warning.
    twice = {
        n
        for n in notes
        if (n.row.origin != "user" if n.state == STALE else n.row.pinned) and loaded.skips(n.row)
    }
    once = [note for note in notes if note not in twice]
    news = _News(once, 0 if event.source == "compact" else len(held), last.announced)
    stale = [note for note in once if note.state == STALE]
    stale.sort(key=lambda note: (not note.row.pinned, note not in news.stale, -note.row.num))
    pinned = [note for note in once if note.row.pinned and note.state != STALE]
    summary = _summary(settings, catalog, notes, len(held))
    lines, given = _fitted(stale, pinned, _MOST_BYTES - _size([frame.wrap([*before, *summary])]))
    _record(session, event, notes, given)

    if event.shows_messages:
        last.announced = news.everything
    last.keep(
        [(note.row.id, note.row.checks, note.results) for note in notes],
        stale={note.row.id for note in notes if note.state == STALE},
        unchecked={note.row.id for note in notes if note.state == _UNCHECKED},
    )
    try:
        last.save(position, session.id)
    except OSError as error:
        log.failure("report", error)  # the report itself still goes out
    return Reply(frame.wrap([*lines, *summary]), news.message())


def _record(session: Session, event: Event, checked: list[_Checked], given: list[_Checked]) -> None:
    injected = Injected(session)
    injected.follow_moves((note.row, note.results) for note in checked)
    injected.look_for_compaction(event.transcript, at_start=True)
    if given:
        notes = {n.row.id: [n.row.revision, verdict(n.results), *["disputed"] * n.is_disputed] for n in given}
        # What a harness may have dropped comes again when it matters.
        injected.add(notes, unsure=event.harness in HARNESSES and HARNESSES[event.harness].may_drop_start)


class _News:
    """What the person could act on, and the part of it that they have not been told of in this checkout."""

    def __init__(self, notes: list[_Checked], waiting: int, announced: set[str]) -> None:
        stale = {f"stale {note.row.id}": note for note in notes if note.state == STALE}
        untrusted = {f"trust {n.row.id}" for n in notes if any(r.detail == UNTRUSTED for r in n.results)}
        unchecked = {f"stale {note.row.id}" for note in notes if note.state == _UNCHECKED}
        self.everything = {*stale, *untrusted, *(unchecked & announced)}
        self.stale = [note for key, note in stale.items() if key not in announced]
        self._untrusted = len(untrusted - announced)
        self._waiting = waiting

    def message(self) -> str:
        parts = []
        if self.stale:
            first = self.stale[0]
            reason = next(result.detail for result in first.results if result.result == FAILED)
            moved = any(result.now for note in self.stale for result in note.results)
            parts.append(
                f'{_count(len(self.stale), "note")} went stale: {first.row.id} "{notices.excerpt(first.row.text)}"'
                f" ({frame.quote(reason[:200])}){' and others' if self.stale[1:] else ''}."
                f" Run `stilltrue verify{' --fix' if moved else ''}`."
            )
        if self._waiting:
            parts.append(f"{_count(self._waiting, 'note')} to review: type `stilltrue review`.")
        if self._untrusted:
            parts.append(f"{_count(self._untrusted, 'note')} with a check to allow: run `stilltrue trust`.")
        return "\n".join(f"stilltrue: {part}" for part in parts)


def _fitted(stale: list[_Checked], pinned: list[_Checked], room: int) -> tuple[list[str], list[_Checked]]:
    """The lines of as many notes as there is room for, with a count of the rest; and those notes."""
    lines, given = [], []
    reserved = min(_size([_entry(note) for note in pinned]), _PINNED_SHARE) + 2 * _SHORTEST
    for group, floor, rest in (
        (stale, reserved, "more stale: `stilltrue verify` lists them."),
        (pinned, 0, "more pinned: `stilltrue list` shows them."),
    ):
        room -= len(rest) + 16
        left_out = 0
        for note in group:
            if room - floor > _SHORTEST and (size := _size([line := _entry(note)])) <= room - floor:
                lines.append(line)
                given.append(note)
                room -= size
            else:
                left_out += 1
        if left_out:
            lines.append(f"{left_out} {rest}")
    return lines, given


def _entry(note: _Checked) -> str:
    row = note.row
    if note.state == STALE and len(row.text) > _STALE_TEXT:
        row.text = row.text[: _STALE_TEXT - 1] + "…"  # a warning only has to say which note it means
    remarks = (
        ["pinned"] * row.pinned
        + [_UNCHECKED] * (note.state == _UNCHECKED)
        + [frame.DISPUTED] * note.is_disputed
    )
    return frame.entry(row, note.state, note.results, "; ".join(remarks))


def _summary(settings: Settings, catalog: Catalog, notes: list[_Checked], held: int) -> list[str]:
    """Where the other notes are, and the counts. With no note and nothing waiting, there is nothing to say."""
    files = catalog.file_counts()
    total = sum(count for _, count, _ in files)
    if not total and not held:
        return []
    lines = []
    if others := [os.path.join(settings.repo, *file.split("/")) for file, _, unpinned in files if unpinned]:
        more = f" and {_count(len(others) - _FILES_NAMED, 'more file')}" if others[_FILES_NAMED:] else ""
        where = frame.quote(", ".join(others[:_FILES_NAMED])) + more
        lines.append(
            f"Other notes come with the prompts that need them. Find one with `stilltrue recall`, or in {where}"
        )
    states = [label(note.state, note.row.unchecked, note.results) for note in notes]
    counts = {
        state: states.count(state) for state in (VERIFIED, PARTLY_CHECKED, STALE, UNVERIFIABLE, _UNCHECKED)
    }
    counts[UNVERIFIABLE] += total - len(notes)
    summary = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
    review = f"; {held} awaiting the person's review" if held else ""
    return [*lines, f"{_count(total, 'note')}{': ' if total else ''}{summary}{review}."]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _size(lines: list[str]) -> int:
    return sum(len(json.dumps(line)) for line in lines)
