"""When a note got its present text. A hand-written or hand-edited bullet does not say, so git is asked."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from stilltrue.base.days import day_of, written
from stilltrue.note import Note
from stilltrue.store import history
from stilltrue.store.repo import Repo


class Age(NamedTuple):
    """`day` is empty if nothing tells. `seconds` and `commit` are set if that day is a commit's."""

    day: str
    seconds: float = 0
    commit: str = ""


# Reading the history costs as much as the repo has commits, and the page asks on every request.
_known: dict[tuple[str, str, str, str], Age] = {}


def ages(repo: Repo, notes: Sequence[Note]) -> dict[str, Age]:
    keys = {note.id: (repo.folder, note.id, note.text, written(note)) for note in notes}
    new = [note for note in notes if keys[note.id] not in _known]
    found = history.versions(repo, [note.id for note in new])
    for note in new:
        versions = found[note.id]
        start = max((at for at, each in enumerate(versions, 1) if each.note.text != note.text), default=0)
        if start < len(versions):
            first, earlier = versions[start], versions[:start]
            seconds = datetime.fromisoformat(first.date).timestamp()
            reworded_by_hand = earlier and written(earlier[-1].note) == written(note)
            by_git = reworded_by_hand or written(note) in ("", day_of(seconds))
            _known[keys[note.id]] = (
                Age(day_of(seconds), seconds, first.commit) if by_git else Age(written(note))
            )
    return {note.id: _known.get(keys[note.id], Age(written(note))) for note in notes}
