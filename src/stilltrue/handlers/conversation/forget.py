""" "Forget that": retract the one note that is clearly meant, or say which ones fit."""

from __future__ import annotations

from stilltrue.errors import StilltrueError
from stilltrue.handlers.conversation.state import Conversation, named, quoted
from stilltrue.learn import forget
from stilltrue.note import Note

_MOST_LISTED = 8
_FROM_THE_PERSON = ("user", "inferred")


def serve(talk: Conversation, request: forget.ForgetRequest) -> None:
    (_the_last if request.kind == "that" else _by_topic)(talk, request)


def retract(talk: Conversation, notes: list[Note]) -> None:
    for note in notes:
        # Turning down a withheld line deletes it from the person's own file, so that needs `review`'s question.
        if note.file and note.status != "active":
            raise StilltrueError("wrong-status", f"{note.id} is a withheld line. Review it in a terminal.")
    for note in notes:
        talk.notes.retract(note.id)
        if note.status == "active":
            talk.tell(f"forgot {named(note)}", f"To undo, type: stilltrue restore {note.id}")
            talk.instruct(f"the user has retracted the note {note.id}. Do not rely on it, or save it again.")
        elif note.status == "retracted":
            talk.tell(f"{named(note)} was already forgotten.")
        else:
            talk.tell(f"rejected {named(note)}", f"To keep it after all, type: stilltrue restore {note.id}")
    talk.record([(note, "forgot" if note.status == "active" else "rejected") for note in notes])


def put_back(talk: Conversation, note_id: str) -> None:
    """Give a note the text that it had before the person replaced it."""
    revision = talk.earlier.changes()[-1]["revisions"][note_id]
    before = talk.notes.history(note_id)[-2].note
    note = talk.notes.supersede(note_id, before.text, if_revision=revision)
    talk.tell(f"put back {named(note)}")
    talk.instruct(f"the user has taken back their change to the note {note.id}.")
    talk.record([(note, "undone")])


def _the_last(talk: Conversation, request: forget.ForgetRequest) -> None:
    changed = talk.earlier.changed()
    said = [note_id for note_id, action in changed.items() if action in ("saved", "repeated", "replaced")]
    if request.moves_on and not said:
        return
    with talk.context.reading() as store:
        found = map(store.get, said if changed else talk.earlier.given())
        notes = [note for note in found if note and note.status != "retracted"]
        if not (changed or request.of_any_origin):
            # What a worker has inferred from this session is in no turn's record.
            source = f"{talk.session.harness}:{talk.session.id}#"
            proposed = store.notes("proposed", talk.context.settings.scopes)
            notes += [note for note in proposed if any(each.startswith(source) for each in note.sources)]
    if len(notes) == 1 and not request.moves_on and (said or request.of_any_origin):
        if changed.get(notes[0].id) == "replaced":
            put_back(talk, notes[0].id)
        else:
            retract(talk, notes)
    elif notes:
        _offer(talk, notes)
    else:
        talk.tell('the last turn saved no note, so nothing changed. Try "forget what I said about ...".')


def _by_topic(talk: Conversation, request: forget.ForgetRequest) -> None:
    with talk.context.reading() as store:
        scopes = talk.context.settings.scopes
        proposed = [note for note in store.notes("proposed", scopes) if not note.supersedes]
        notes = forget.fitting(request, [*store.notes("active", scopes), *proposed])
    if not notes:
        if request.kind == "about" and not request.moves_on:
            talk.tell(f"no note is about {quoted(request.topic)}, so nothing changed.")
        return
    own = [note for note in notes if request.of_any_origin or note.origin in _FROM_THE_PERSON]
    said_here = any(own[0].id in each["notes"] for each in talk.earlier.changes()) if own else False
    # "Forget what I said about tests, just fix the build" may be about this conversation alone.
    is_clear = said_here or not request.moves_on or len(forget.terms_of(request.topic)) > 1
    if len(notes) == 1 and own and is_clear:
        retract(talk, notes)
    else:
        _offer(talk, notes)


def _offer(talk: Conversation, notes: list[Note]) -> None:
    more = [f"and {len(notes) - _MOST_LISTED} more"] if notes[_MOST_LISTED:] else []
    which = f"{len(notes)} notes fit" if notes[1:] else "you may mean this note"
    talk.tell(
        f"nothing changed; {which}. To drop one, type: stilltrue forget {'ID' if notes[1:] else notes[0].id}",
        *map(named, notes[:_MOST_LISTED]),
        *more,
    )
    talk.instruct("no note was forgotten, and the user has been asked which they mean. Leave that to them.")
