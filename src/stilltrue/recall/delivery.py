"""One reply to an agent: the notes that it is given, within their budgets, and the record of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from stilltrue.recall.frame import MOST_BYTES, Frame, quote
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import Pick, Picker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.places import Match

_MOST_TRIED = 40
_MOST_BROAD = 3


class Delivery:
    """`picker` is None where there is no index. `left_out` says by id why a note that was offered is not given."""

    def __init__(self, picker: Picker | None, injected: Injected) -> None:
        self.picker = picker
        self.injected = injected
        self.frame = Frame()
        self.given: dict[str, Pick] = {}
        self.left_out: dict[str, str] = {}
        self._spent = 0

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

    def _offer(self, group: Sequence[Pick], limit: int) -> bool:
        if not (fits := self.add(group, limit)):
            self.left_out[group[0].row.id] = "over the token budget"
        return fits

    def _groups(self, subjects: dict[str, str]) -> list[tuple[str, list[Pick]]]:
        """Each note, checked, with the newer one that contradicts it. Stale ones are first."""
        if not (self.picker and subjects):
            return []
        groups, picks = (
            {},
            {pick.row.id: pick for pick in self.picker.picks(self.picker.catalog.rows(subjects))},
        )
        for note_id, subject in subjects.items():
            if pick := picks.get(note_id):
                pick.subject = subject
                groups[note_id] = [pick, *self.picker.newer_rival(pick)]
            else:
                self.left_out[note_id] = "the harness loads it, or its file was edited since it was indexed"
        self.picker.check([pick for group in groups.values() for pick in group])
        return sorted(groups.items(), key=lambda item: not item[1][0].is_stale)
