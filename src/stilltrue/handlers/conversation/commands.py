"""`stilltrue VERB ...`, typed as a whole prompt. None of them releases, trusts or purges."""

from __future__ import annotations

from collections.abc import Callable

from stilltrue.errors import StilltrueError
from stilltrue.handlers.conversation import forget, listings
from stilltrue.handlers.conversation.state import Conversation, named, scoped
from stilltrue.note import Note, text_hash
from stilltrue.store import fields

_SHORTEST_PREFIX = 4


def run(conversation: Conversation, command: list[str]) -> None:
    verb, *arguments = command
    if not arguments and verb not in ("review", "why", "undo"):
        raise StilltrueError("usage", f"Name the note: stilltrue {verb} ID")
    if arguments == ["all"] and verb not in ("approve", "reject"):
        raise StilltrueError("usage", f"Only approve and reject take `all`. Type: stilltrue {verb} ID")
    _VERBS[verb](conversation, list(dict.fromkeys(arguments)))


def _approve(conversation: Conversation, ids: list[str]) -> None:
    notes = _listed(conversation) if ids == ["all"] else _found(conversation, ids)
    if (
        len(notes) == 2
        and all(note.status == "active" for note in notes)
        and notes[1].id in notes[0].conflicts_with
    ):
        _refuse_reworded(conversation, notes)
        conversation.review.keep_both(notes[0].id, notes[1].id)
        conversation.tell(f"kept both {notes[0].id} and {notes[1].id}.")
        return
    _accept(conversation, notes, "approve")


def _reject(conversation: Conversation, ids: list[str]) -> None:
    notes = _listed(conversation) if ids == ["all"] else _found(conversation, ids)
    for note in notes:
        if note.status == "active":
            raise StilltrueError(
                "wrong-status", f"{note.id} is active. To drop it: stilltrue forget {note.id}"
            )
    _refuse_reworded(conversation, notes)
    forget.retract(conversation, notes)


def _forget(conversation: Conversation, ids: list[str]) -> None:
    notes = _found(conversation, ids)
    _refuse_reworded(conversation, notes)
    forget.retract(conversation, notes)


def _pin(conversation: Conversation, ids: list[str]) -> None:
    notes = _found(conversation, ids)
    for note in notes:
        if note.status == "active":
            conversation.tell(
                f"pinned {named(conversation.notes.edit(note.id, pin=True))} Every session will carry it."
            )
    _accept(conversation, [note for note in notes if note.status != "active"], "pin")


def _make_global(conversation: Conversation, ids: list[str]) -> None:
    notes = _found(conversation, ids)
    _refuse_reworded(conversation, notes)
    for note in notes:
        if note.status != "active":
            conversation.tell(f"{note.id} is {note.status}, so nothing changed. Type: stilltrue review")
            continue
        conversation.tell(
            f"saved {scoped(conversation.notes.edit(note.id, is_global=True))}",
            f"To move it back, run in a terminal: stilltrue edit {note.id} --workspace FOLDER",
        )


def _restore(conversation: Conversation, ids: list[str]) -> None:
    for note in _found(conversation, ids):
        # To reject a quarantined note and then restore it would release it.
        if note.status == "quarantined" or fields.is_marked(note) or "quarantined" in note.reasons:
            conversation.tell(f"{note.id} was quarantined. Only a terminal can bring it back.")
            continue
        restored = conversation.notes.restore(note.id)
        conversation.tell(
            f"restored {named(restored)}" + ("" if restored.status == "active" else f" as {restored.status}")
        )
        conversation.record([(restored, "undone")])


def _undo(conversation: Conversation, _: list[str]) -> None:
    done: dict[str, str] = next((each["notes"] for each in conversation.earlier.changes()[::-1]), {})
    by_action = {
        action: [key for key in done if done[key] == action] for action in ("replaced", "saved", "forgot")
    }
    if not any(by_action.values()):
        conversation.tell("there is nothing to undo. It takes back this session's last remember or forget.")
    for note_id in by_action["replaced"]:
        forget.put_back(conversation, note_id)
    forget.retract(conversation, _found(conversation, by_action["saved"]))
    _restore(conversation, by_action["forgot"])


def _accept(conversation: Conversation, notes: list[Note], choice: str) -> None:
    """A proposal that the person has not read as it now is, is shown instead."""
    unread, heading = [], "nothing is approved before you have read it."
    for note in notes:
        revision = conversation.earlier.revision_shown(note.id)
        if note.status != "proposed":
            way = " Only `stilltrue review` in a terminal can release it." * (note.status == "quarantined")
            conversation.tell(f"{note.id} is {note.status}, so nothing changed.{way}")
        elif not revision:
            unread.append(note.id)
        elif not _decide(conversation, note, choice, revision):
            unread.append(note.id)
            heading = f"{note.id} has changed since it was shown, so it still waits."
    if unread:
        # Another project's texts must not enter this session, where the agent may have to relay them.
        items = [item for item in conversation.review.queue() if item.note.id in unread]
        listings.show(
            conversation, items, heading if items else "that waits in another project. Review it there."
        )


def _decide(conversation: Conversation, note: Note, choice: str, revision: str) -> bool:
    try:
        result = conversation.review.decide(note.id, choice, if_revision=revision)
    except StilltrueError as error:
        if error.code != "stale-revision":
            raise
        return False
    if result.status == "active":
        conversation.tell(f"approved {named(result)}" + " (pinned)" * result.pinned)
    else:
        conversation.tell(f"approved {note.id}: {named(result)} is now {result.status}.")
    conversation.record([(result, "approved")])
    return True


def _refuse_reworded(conversation: Conversation, notes: list[Note]) -> None:
    shown = {key: text for note in notes for key, text in conversation.earlier.texts_shown(note.id).items()}
    with conversation.context.reading() as store:
        for now in filter(None, map(store.get, shown)):
            if text_hash(now.text) != shown[now.id]:
                detail = f"{now.id} has changed since it was listed. Type: stilltrue review"
                raise StilltrueError("stale-revision", detail)


def _listed(conversation: Conversation) -> list[Note]:
    listed = conversation.earlier.just_listed()
    with conversation.context.reading() as store:
        notes = [note for note in map(store.get, listed or ()) if note and note.status == "proposed"]
    if not notes:
        conversation.tell("`all` covers only what has just been listed, so nothing changed.")
        listings.review(conversation, [])
    return notes


def _found(conversation: Conversation, ids: list[str]) -> list[Note]:
    """All of them, before anything is done to one."""
    with conversation.context.reading() as store:
        for key in ids:
            if len(key) < _SHORTEST_PREFIX and not store.get(key):
                raise StilltrueError(
                    "not-found", f"No note has the id {key!r}. Give four characters or more."
                )
        return list({note.id: note for note in map(store.find, ids)}.values())


_VERBS: dict[str, Callable[[Conversation, list[str]], None]] = {
    "review": listings.review,
    "why": listings.why,
    "approve": _approve,
    "reject": _reject,
    "forget": _forget,
    "retract": _forget,
    "pin": _pin,
    "global": _make_global,
    "restore": _restore,
    "undo": _undo,
}
