"""What a tool call brings: what it made stale, the notes about what it touched, and pins that the context lacks."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply
from stilltrue.handlers.staleness import StaleReport
from stilltrue.recall import frame
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import MOST_CHARACTERS, Pick, Picker, fits, fitted, states
from stilltrue.recall.places import MOST_NOTES, Match
from stilltrue.store.index_read import Catalog

_MOST_TRIED = 30


class ToolReport:
    def __init__(
        self,
        settings: Settings,
        session: Session,
        event: Event,
        table: VerdictTable,
        catalog: Catalog | None,
        injected: Injected,
    ) -> None:
        self._stale = StaleReport(settings, session, event, table, catalog)
        self._picker = Picker(catalog, session, table) if catalog else None
        self._injected = injected
        self._call = event.call.id if event.call else ""
        self._room = settings.budget - injected.spent
        self._most_notes = MOST_NOTES
        self._lines: list[str] = []
        self._passed_over: list[str] = []

    def add_stale(self, affected: Collection[str] | None, written: Sequence[str]) -> None:
        self._most_notes -= self._stale.after_tool(self._injected, affected, written, self._call)
        self._lines += self._stale.lines

    def add_notes(self, matches: Sequence[Match]) -> None:
        """Only the matches count against the turn's budget: pinned notes come once, and cannot wait."""
        injected, picker = self._injected, self._picker
        if not picker:
            return
        pinned = picker.unseen_pinned(injected, injected.warned) if injected.lacks_pins else []
        groups = self._groups(picker, matches, {pick.row.id for pick in pinned} | injected.warned)
        picker.check([pick for group in groups for pick in group])
        placed: list[Pick] = []
        for group in groups:
            if fits([pick.line for pick in (*placed, *group)], self._room):
                placed += group
            else:
                self._passed_over.append(group[0].row.id)
        chosen = fitted([*placed, *pinned], MOST_CHARACTERS, self._lines)
        if chosen or self._passed_over or injected.lacks_pins:
            size = len(frame.wrap([pick.line for pick in placed]))
            taken = injected.add(
                states(chosen), call=self._call, size=size, pins=True, passed_over=self._passed_over
            )
            self._lines += [pick.line for pick in chosen if pick.row.id not in taken]

    def reply(self) -> Reply:
        return Reply(frame.wrap(self._lines))

    def _groups(self, picker: Picker, matches: Sequence[Match], taken: set[str]) -> list[list[Pick]]:
        """A note comes with the newer one that contradicts it, or not at all."""
        groups: list[list[Pick]] = []
        for match in matches[:_MOST_TRIED]:
            if self._most_notes <= 0:
                break
            if match.id in taken:
                continue
            pick = picker.pick(match.id, frame.about(match.subject))
            if not (pick and fits([pick.line], self._room)):
                self._passed_over.append(match.id)
                continue
            group = [each for each in picker.with_rivals([pick]) if self._is_news(each, taken)]
            if len(group) <= self._most_notes:
                groups.append(group)
                taken.update(each.row.id for each in group)
                self._most_notes -= len(group)
        return groups

    def _is_news(self, pick: Pick, taken: set[str]) -> bool:
        return pick.row.id not in taken and not self._injected.has(pick.row.id, pick.row.revision)
