"""Serves "forget that": retract the one note that is clearly meant, or say which ones fit."""

from stilltrue.errors import StilltrueError
from stilltrue.handlers.conversation.state import CHANGED, Conversation, named, quoted
from stilltrue.learn import forget
from stilltrue.note import Note

_MOST_LISTED = 8


def serve(conversation: Conversation, request: forget.ForgetRequest) -> None:
    (_the_last if request.kind == "that" else _by_topic)(conversation, request)


def retract(conversation: Conversation, notes: list[Note]) -> None:
    for note in notes:
        # Turning down a withheld line deletes it from the person's own file, so that needs `review`'s question.
        if note.file and note.status != "active":
            raise StilltrueError("wrong-status", f"{note.id} is a withheld line. Review it in a terminal.")
    for note in notes:
        conversation.notes.retract(note.id)
        if note.status == "active":
            conversation.tell(f"forgot {named(note)}", f"To undo, type: stilltrue restore {note.id}")
            conversation.instruct(
                f"the user has retracted the note {note.id}. Do not rely on it, or save it again."
            )
        elif note.status == "retracted":
            conversation.tell(f"{named(note)} was already forgotten.")
        else:
            conversation.tell(
                f"rejected {named(note)}", f"To keep it after all, type: stilltrue restore {note.id}"
            )
    conversation.record([(note, "forgot" if note.status == "active" else "rejected") for note in notes])


def put_back(conversation: Conversation, note_id: str) -> None:
    """Give a note the text that it had before the person replaced it."""
    revision = conversation.earlier.latest(CHANGED)["revisions"][note_id]
    *earlier, now = (version.note for version in conversation.notes.history(note_id))
    before = next((each for each in reversed(earlier) if each.revision != now.revision), now)
    note = conversation.notes.supersede(
        note_id, before.text, if_revision=revision, paths=before.paths, when=before.when
    )
    conversation.tell(f"put back {named(note)}")
    conversation.instruct(f"the user has taken back their change to the note {note.id}.")
    conversation.record([(note, "undone")])


def _the_last(conversation: Conversation, request: forget.ForgetRequest) -> None:
    changed = conversation.earlier.latest(CHANGED, turns_ago=1)["notes"]
    said = [note_id for note_id, action in changed.items() if action in ("saved", "repeated", "replaced")]
    if request.moves_on and not said:
        return
    with conversation.context.reading() as store:
        notes = [note for note in map(store.get, said) if note and note.status != "retracted"]
    if len(notes) == 1 and not request.moves_on:
        if changed.get(notes[0].id) == "replaced":
            put_back(conversation, notes[0].id)
        else:
            retract(conversation, notes)
    elif notes:
        _offer(conversation, notes)
    else:
        conversation.tell(
            "the last turn saved no note, so nothing changed. What was only proposed from it will be dropped.",
            'For an older note, try "forget what I said about ...".',
        )


def _by_topic(conversation: Conversation, request: forget.ForgetRequest) -> None:
    with conversation.context.reading() as store:
        scopes = conversation.context.settings.scopes
        proposed = [note for note in store.notes("proposed", scopes) if not note.supersedes]
        notes = forget.fitting(request, [*store.notes("active", scopes), *proposed])
    if not notes:
        if request.kind == "about" and not request.moves_on:
            conversation.tell(f"no note is about {quoted(request.topic)}, so nothing changed.")
        return
    # "Forget what I said about tests, just fix the build" may be about this conversation alone.
    is_clear = not request.moves_on or len(forget.terms_of(request.topic)) > 1
    if len(notes) == 1 and is_clear and forget.is_meant(request, notes[0]):
        retract(conversation, notes)
    else:
        _offer(conversation, notes)


def _offer(conversation: Conversation, notes: list[Note]) -> None:
    more = [f"and {len(notes) - _MOST_LISTED} more"] if notes[_MOST_LISTED:] else []
    which = f"{len(notes)} notes fit" if notes[1:] else "you may mean this note"
    conversation.tell(
        f"nothing changed; {which}. To drop one, type: stilltrue forget {'ID' if notes[1:] else notes[0].id}",
        *map(named, notes[:_MOST_LISTED]),
        *more,
    )
    conversation.instruct(
        "no note was forgotten, and the user has been asked which they mean. Leave that to them."
    )
