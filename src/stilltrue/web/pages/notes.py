"""Finding notes, and one note with what can be done to it at a click."""

from starlette.responses import Response

from stilltrue.base.plural import counted
from stilltrue.errors import StilltrueError
from stilltrue.memory.api import Memory
from stilltrue.note import Note, digest
from stilltrue.web import wording
from stilltrue.web.request import GLOBAL, Message, PageRequest

_FILTERS = ("q", "status", "workspace", "verdict", "origin", "tag", "pinned")
_CONFLICTS_SHOWN = 10


def search(request: PageRequest) -> Response:
    listing = request.memory.browse(
        request["q"],
        status=request["status"] or "active",
        place={"": None, GLOBAL: ""}.get(request["workspace"], request["workspace"]),
        verdict=request["verdict"],
        origin=request["origin"],
        tag=request["tag"],
        pinned=bool(request["pinned"]),
        page=request.number("page"),
    )
    filters = {name: request[name] for name in _FILTERS}
    return request.page("notes.html", listing=listing, filters=filters, tags=request.memory.tags())


def show(request: PageRequest, checked: Note | None = None, message: Message | None = None) -> Response:
    dossier = request.memory.dossier(request.id)
    note = checked.but(provenance=dossier.note.provenance) if checked else dossier.note
    if request.refusal and request.refusal.code == "stale-revision":
        said = "Nothing was done: this note has changed since the page was loaded."
        message = Message(said, [wording.name(note)], "danger")
    rivals = note.conflicts_with[:_CONFLICTS_SHOWN] if note.status == "active" else ()
    return request.page(
        "note.html",
        message,
        dossier=dossier,
        note=note,
        place=request.place_of(note),
        rivals=request.memory.glance(*rivals),
        cited=request.notes_by_id(*(each.split()[-1] for each in note.reasons if " " in each.strip())),
        versions=request.memory.history(note.id),
        last_used=request.memory.last_used().get(note.id),
        offers=_offers(request.memory, note) if note.verdict == "stale" else [],
        typed_check=request["check"] if request.refusal else "",
    )


def act(request: PageRequest) -> Response:
    old, action = request.note, request["do"]
    memory = request.memory_of(old)
    if action == "run-checks":
        return _run_commands(request, memory, old)
    with memory.undoable() as receipt:
        note = _apply(request, memory, old)
    done, idle = wording.ACTIONS[action]
    if action == "restore" and note.id != old.id:
        said = "Not restored: this other note already says the same."
        message = Message(said, [wording.name(note)], "warning")
    else:
        message = Message(done if receipt.changes else idle, wording.written(note), receipt=receipt)
    return redirect_to_note(request, note, message)


def redirect_to_note(request: PageRequest, note: Note, message: Message) -> Response:
    """Where a write leads: to its note, or to the review if it waits there."""
    if note.status in wording.WAITING:
        held = message._replace(text=wording.WAITING[note.status], tone="warning")
        return request.redirect("/review", held, at=note.id)
    return request.redirect(f"/notes/{note.id}", message)


def _offers(memory: Memory, note: Note) -> list[tuple[str, bool]]:
    """The texts that one click can give a stale note, each with whether it is proven."""
    proven = memory.correction(note.id)
    return ([(proven, True)] if proven else []) + [(text, False) for text in memory.suggestions(note.id)]


def _apply(request: PageRequest, memory: Memory, note: Note) -> Note:
    revision = request["revision"] or None
    if revision not in (None, note.revision):
        raise StilltrueError("stale-revision", f"Note {note.id} has changed.")
    match request["do"]:
        case "pin" | "unpin":
            return memory.edit(note.id, pin=request["do"] == "pin", if_revision=revision)
        case "retract":
            return memory.retract(note.id, if_revision=revision)
        case "restore":
            return memory.restore(note.id)
        case "add-check":
            return memory.edit(note.id, checks=[request["check"]], if_revision=revision)
        case "drop-check":
            number = request.number("number")
            return memory.edit(note.id, drop_checks=[number], if_revision=request["revision"])
        case "follow-rename":
            # The code may have moved on, and then the correction is not the one that was shown.
            fixed = memory.fix(note.id, confirm=lambda _, new: digest(new.text) == request["correction"])
            return fixed[0] if fixed else note
    raise StilltrueError("usage", "That is not something that can be done to a note.")


def _run_commands(request: PageRequest, memory: Memory, note: Note) -> Response:
    commands = [planned for planned in memory.check(note.id) if planned.kind == "cmd"]
    skipped = [f"{planned.spec}: {planned.obstacle}" for planned in commands if planned.obstacle]
    ran = len(commands) - len(skipped)
    said = f"Ran {ran} of {counted(len(commands), 'command')}." if ran else "No command was run."
    message = Message(said, [wording.name(note), *skipped], "warning" if skipped else "")
    return show(request, checked=memory.show(note.id), message=message)
