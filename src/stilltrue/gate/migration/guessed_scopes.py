"""The release made a note global if its wording, an agent or a model suggested so. The person is told which, once."""

from stilltrue.base import notices
from stilltrue.gate import removals
from stilltrue.store import fields
from stilltrue.store.store import Store
from stilltrue.text.preferences import says_all_projects

_NAMED_IN_FULL = 8


def list_for_the_person(store: Store) -> None:
    guessed = [
        note
        for note in removals.committed_notes(store)
        # What was said in a session has that session as its source.
        if not note.scope and (note.sources or note.origin in ("agent", "inferred"))
        if not says_all_projects(note.text)
    ]
    if not guessed:
        return
    lines = [
        "stilltrue: these notes are given in all your projects, which you may not have chosen. To keep one so, do"
        " nothing. To move it, run in its project: stilltrue edit ID --workspace .",
        *(f"  {note.id} {notices.excerpt(fields.masked(note).text)}" for note in guessed[:_NAMED_IN_FULL]),
    ]
    if others := guessed[_NAMED_IN_FULL:]:
        lines.append(f"  Also (see `stilltrue list`): {' '.join(note.id for note in others)}")
    notices.post(store.settings.private, "\n".join(lines), important=True)
