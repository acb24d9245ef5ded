"""The session-start report: stale notes, pinned notes, where the rest are, and the counts."""

from __future__ import annotations

import json
import os
from collections import Counter

from stilltrue.base.plural import counted
from stilltrue.base.session import Session
from stilltrue.checks.verdict import PARTLY_CHECKED, STALE, UNCHECKED, UNTRUSTED, UNVERIFIABLE, VERIFIED
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.event import Event, Reply
from stilltrue.recall import frame
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import Pick, Picker, states
from stilltrue.store.index_read import Catalog
from stilltrue.store.waiting import waiting

# A hook prints at most 9,000 bytes, and its envelope and a message for the person need room too.
_MOST_BYTES = 7400
_PINNED_SHARE = 2500  # however many notes are stale, pinned ones keep this much
_SHORTEST = 80  # with less room than a line takes, the rest are only counted
_STALE_TEXT = 400
_FILES_NAMED = 3


def build(
    session: Session,
    event: Event,
    catalog: Catalog,
    table: VerdictTable,
    stale: list[Pick],
    before: list[str],
) -> Reply:
    """`before` are the lines that will share its frame."""
    picker = Picker(catalog, session, table)
    pinned = picker.pinned()
    picker.check(pinned)
    pinned = [pick for pick in pinned if pick.verdict != STALE]
    to_review = len(waiting(catalog.settings))
    summary = _summary(catalog, table, to_review)
    lines, given = _fitted(stale, pinned, _MOST_BYTES - _size([frame.wrap([*before, *summary])]))

    injected = Injected(session)
    injected.look_for_compaction(event.transcript, at_start=True)
    if given:
        # What a harness may have dropped comes again when it matters.
        injected.add(states(given), unsure=HARNESSES[event.harness].may_drop_start)

    messages = []
    if to_review and event.source != "compact":
        messages.append(f"stilltrue: {counted(to_review, 'note')} to review: type `stilltrue review`.")
    if event.shows_messages and (count := _take_untrusted(table)):
        messages.append(f"stilltrue: {counted(count, 'note')} with a check to allow: run `stilltrue trust`.")
    return Reply(frame.wrap([*lines, *summary]), "\n".join(messages))


def _take_untrusted(table: VerdictTable) -> int:
    """How many notes wait for trust that the person has not been told of."""
    untrusted = {key for key, verdict in table.fresh.items() if verdict.has_reason(UNTRUSTED)}
    untrusted |= table.with_reason(UNTRUSTED)
    announced = set(table.state("untrusted") or ())
    if untrusted != announced:
        table.set_state("untrusted", sorted(untrusted))
    return len(untrusted - announced)


def _fitted(stale: list[Pick], pinned: list[Pick], room: int) -> tuple[list[str], list[Pick]]:
    """The lines of as many notes as there is room for, with a count of the rest; and those notes."""
    lines, given = [], []
    reserved = min(_size([_entry(pick) for pick in pinned]), _PINNED_SHARE) + 2 * _SHORTEST
    for group, floor, rest in (
        (stale, reserved, "more stale: `stilltrue verify` lists them."),
        (pinned, 0, "more pinned: `stilltrue list` shows them."),
    ):
        room -= len(rest) + 16
        left_out = 0
        for pick in group:
            if room - floor > _SHORTEST and (size := _size([line := _entry(pick)])) <= room - floor:
                lines.append(line)
                given.append(pick)
                room -= size
            else:
                left_out += 1
        if left_out:
            lines.append(f"{left_out} {rest}")
    return lines, given


def _entry(pick: Pick) -> str:
    row = pick.row
    if pick.verdict == STALE and len(row.text) > _STALE_TEXT:
        row.text = row.text[: _STALE_TEXT - 1] + "…"  # a warning only has to say which note it means
    pick.remarks = ["pinned"] * row.pinned + [UNCHECKED] * (pick.checked.label == UNCHECKED)
    return pick.line


def _summary(catalog: Catalog, table: VerdictTable, to_review: int) -> list[str]:
    """Where the other notes are, and the counts. With no note and nothing waiting, there is nothing to say."""
    files = catalog.file_counts()
    total = sum(count for _, count, _ in files)
    if not total and not to_review:
        return []
    lines, repo = [], catalog.settings.repo
    if others := [os.path.join(repo, *file.split("/")) for file, _, unpinned in files if unpinned]:
        more = f" and {counted(len(others) - _FILES_NAMED, 'more file')}" if others[_FILES_NAMED:] else ""
        where = frame.quote(", ".join(others[:_FILES_NAMED])) + more
        lines.append(
            f"Other notes come with the prompts that need them. Find one with `stilltrue recall`, or in {where}"
        )
    labels = table.note_labels()
    for key in catalog.partly_covered():
        if labels.get(key) == VERIFIED:
            labels[key] = PARTLY_CHECKED
    counts = Counter(labels.values())
    counts[UNVERIFIABLE] += total - len(labels)
    order = (VERIFIED, PARTLY_CHECKED, STALE, UNVERIFIABLE, UNCHECKED)
    summary = ", ".join(f"{counts[label]} {label}" for label in order if counts[label])
    review = f"; {to_review} awaiting the person's review" if to_review else ""
    return [*lines, f"{counted(total, 'note')}{': ' if total else ''}{summary}{review}."]


def _size(lines: list[str]) -> int:
    return sum(len(json.dumps(line)) for line in lines)
