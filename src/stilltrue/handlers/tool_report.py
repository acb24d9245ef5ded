"""What the agent is given after a tool call, once there may be something to say. Light."""

from __future__ import annotations

from stilltrue.recall import frame
from stilltrue.recall.picks import Picker, fits, fitted, states
from stilltrue.recall.places import MOST_NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from stilltrue.base.session import Session
    from stilltrue.recall.injected import Injected
    from stilltrue.recall.picks import Pick
    from stilltrue.recall.places import Match
    from stilltrue.store.index_read import Catalog

_MOST_TRIED = 30
_MOST_NAMED = 10


class ToolReport:
    """Only the notes by place count against the turn's budget: the others come once, and cannot wait."""

    def __init__(self, session: Session, catalog: Catalog, injected: Injected) -> None:
        self._session = session
        self._catalog = catalog
        self._injected = injected
        self._picker = Picker(catalog, session)
        self._broken: list[Pick] = []
        self._is_own_doing = False
        self._pinned: list[Pick] = []
        self._placed: list[Pick] = []
        self._passed_over: list[str] = []

    def add_broken(self, changed: Sequence[str], written: Sequence[str]) -> None:
        if changed:
            from stilltrue.recall import breakage

            self._broken = breakage.newly_stale(self._catalog, self._session, self._injected, changed)
            self._is_own_doing = all(
                breakage.rests_on(self._catalog, self._injected, pick, changed, written)
                for pick in self._broken
            )

    def add_pinned(self) -> None:
        if self._injected.lacks_pins:
            self._pinned = self._picker.unseen_pinned(self._injected, self._ids())

    def add_matches(self, matches: Sequence[Match], room: int) -> None:
        groups: list[list[Pick]] = []
        places = MOST_NOTES - len(self._broken)
        taken = self._ids()
        for match in matches[:_MOST_TRIED]:
            if places <= 0:
                break
            if match.id in taken:
                continue
            pick = self._picker.pick(match.id, frame.about(match.subject))
            if not (pick and fits([pick.line], room)):
                self._passed_over.append(match.id)
                continue
            # A note comes with the newer one that contradicts it, or not at all.
            group = [
                each
                for each in self._picker.with_rivals([pick])
                if each is pick or self._is_news(each, taken)
            ]
            if len(group) <= places:
                groups.append(group)
                taken.update(each.row.id for each in group)
                places -= len(group)
        self._picker.check([pick for group in groups for pick in group], after_tool=True)
        for group in groups:
            if fits([pick.line for pick in (*self._placed, *group)], room):
                self._placed += group
            else:
                self._passed_over.append(group[0].row.id)

    def deliver(self, call: str) -> str:
        """Record what is given, and return its text."""
        chosen = fitted([*self._broken[:MOST_NOTES], *self._placed, *self._pinned])
        if not (chosen or self._broken or self._passed_over or self._injected.lacks_pins):
            return ""
        size = len(frame.wrap([pick.line for pick in self._placed]))
        taken = self._injected.add(
            states(chosen), call=call, size=size, pins=True, passed_over=self._passed_over
        )
        given = [pick for pick in chosen if pick.row.id not in taken]
        warned = [pick for pick in given if pick in self._broken]
        unsaid = [pick.row.id for pick in self._broken if pick not in chosen]
        lines = [pick.line for pick in warned]
        if warned or (unsaid and not taken):
            lines = frame.breakage(lines, unsaid[:_MOST_NAMED], len(unsaid), self._is_own_doing)
        return frame.wrap([*lines, *(pick.line for pick in given if pick not in warned)])

    def _ids(self) -> set[str]:
        return {pick.row.id for pick in (*self._broken, *self._pinned, *self._placed)}

    def _is_news(self, pick: Pick, taken: set[str]) -> bool:
        return pick.row.id not in taken and not self._injected.has(pick.row.id, pick.row.revision)
