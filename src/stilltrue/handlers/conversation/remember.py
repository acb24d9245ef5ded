""" "Remember that ...": store it, and say what became of it."""

from __future__ import annotations

import time

from stilltrue.handlers.conversation.state import Conversation, named, offer_global, quoted, scoped
from stilltrue.learn.remember import Statement
from stilltrue.memory.conversation import Remembered, remember
from stilltrue.recall import instructions

_MOST_NAMED = 3
_NOT_AGAIN = (
    "Do not save it again, with stilltrue or in your own memory or instruction files. Only if that text lacks part of"
    " what they asked you to keep, complete it with stilltrue's `supersede`, giving their words as `quote`."
)


def save(conversation: Conversation, statements: list[Statement]) -> None:
    source = f"{conversation.session.harness}:{conversation.session.id}"
    results = remember(conversation.context, statements, source, time.time())
    for result in results:
        _report(conversation, result)
    conversation.record([(each.note, _action(each)) for each in results if each.note.status != "retracted"])
    for note in (each.note for each in results if each.note.status in ("active", "proposed")):
        state = "is saved as" if note.status == "active" else "waits for their approval as"
        conversation.instruct(
            f"what the user asked to have remembered {state} {named(note, whole=True)} {_NOT_AGAIN}"
        )


def ask_agent(conversation: Conversation) -> None:
    """The prompt hook cannot know what "that" was, or whether it outlasts the task, and the agent does."""
    conversation.tell(
        "nothing is saved yet. If that is for later sessions too, the agent will put it into words."
    )
    conversation.instruct(
        "the user may want something remembered, and nothing is saved yet. If it is meant to outlast this task, save"
        f" it now, whole and in words that stand alone. {instructions.how_to_save()}"
    )


def _action(result: Remembered) -> str:
    return "replaced" if result.took_over else "saved" if result.is_new else "repeated"


def _report(conversation: Conversation, result: Remembered) -> None:
    note = result.note
    below = [
        f"It contradicts {named(other)} To drop that one: stilltrue forget {other.id}"
        for other in result.contradicts[:_MOST_NAMED]
    ]
    if note.status == "quarantined":
        conversation.tell(
            f"not saved: {note.id} is in quarantine ({', '.join(note.reasons)}).",
            f"To drop it: stilltrue reject {note.id}. To release it, run `stilltrue review` in a terminal.",
        )
        conversation.instruct(
            "what the user asked to have remembered was flagged. Do not save it, in any words."
        )
    elif note.status == "retracted":
        conversation.tell(
            f"not saved, as you dropped {named(note)} before. To keep it: stilltrue restore {note.id}"
        )
    elif note.status == "proposed":
        below += [f"It would replace {quoted(result.replaced.text)}"] if result.replaced else []
        conversation.tell(
            f"only proposed {scoped(note)}",
            *below,
            f"To decide, type: stilltrue approve {note.id}, or stilltrue reject {note.id}",
        )
    elif result.replaced:
        conversation.tell(
            f"saved {scoped(note)}",
            f"It replaces {quoted(result.replaced.text)}",
            "To undo, type: stilltrue undo",
        )
        conversation.instruct(f"the earlier text of the note {note.id} no longer holds.")
    else:
        below += offer_global(note)
        conversation.tell(
            f"{'saved' if result.is_new else 'already saved as'} {scoped(note)}" + " (pinned)" * note.pinned,
            *below,
            f"To undo, type: stilltrue forget {note.id}",
        )
