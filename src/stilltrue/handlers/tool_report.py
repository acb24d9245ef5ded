"""The notes that a tool call brings: those about what it touched, and the pins that this context lacks."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.recall import frame
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import MOST_CHARACTERS, Pick, Picker, fits, fitted, states
from stilltrue.recall.places import Match
from stilltrue.store.index_read import Catalog

_MOST_TRIED = 30


class ToolReport:
    """Only the notes by place count against the turn's budget: pinned ones come once, and cannot wait."""

    def __init__(self, catalog: Catalog, session: Session, table: VerdictTable, injected: Injected) -> None:
        self._injected = injected
        self._picker = Picker(catalog, session, table)
        self._pinned = self._picker.unseen_pinned(injected, injected.warned) if injected.lacks_pins else []
        self._placed: list[Pick] = []
        self._passed_over: list[str] = []

    def add_matches(self, matches: Sequence[Match], most_notes: int, room: int) -> None:
        groups: list[list[Pick]] = []
        taken = {pick.row.id for pick in self._pinned}
        for match in matches[:_MOST_TRIED]:
            if most_notes <= 0:
                break
            if match.id in taken:
                continue
            pick = self._picker.pick(match.id, frame.about(match.subject))
            if not (pick and fits([pick.line], room)):
                self._passed_over.append(match.id)
                continue
            # A note comes with the newer one that contradicts it, or not at all.
            rivals = self._picker.with_rivals([pick])
            group = [each for each in rivals if each is pick or self._is_news(each, taken)]
            if len(group) <= most_notes:
                groups.append(group)
                taken.update(each.row.id for each in group)
                most_notes -= len(group)
        self._picker.check([pick for group in groups for pick in group])
        for group in groups:
            if fits([pick.line for pick in (*self._placed, *group)], room):
                self._placed += group
            else:
                self._passed_over.append(group[0].row.id)

    def deliver(self, call: str, before: Sequence[str]) -> list[str]:
        """Record the notes that fit after the lines `before`, and return their lines."""
        chosen = fitted([*self._placed, *self._pinned], MOST_CHARACTERS, before)
        if not (chosen or self._passed_over or self._injected.lacks_pins):
            return []
        size = len(frame.wrap([pick.line for pick in self._placed]))
        taken = self._injected.add(
            states(chosen), call=call, size=size, pins=True, passed_over=self._passed_over
        )
        return [pick.line for pick in chosen if pick.row.id not in taken]

    def _is_news(self, pick: Pick, taken: set[str]) -> bool:
        return pick.row.id not in taken and not self._injected.has(pick.row.id, pick.row.revision)
