"""Finding notes, and one note with what can be done to it at a click."""

from __future__ import annotations

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.web.request import GLOBAL, PageRequest

_FILTERS = ("q", "status", "workspace", "verdict", "origin", "tag", "pinned")
_RIVALS_SHOWN = 10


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
    return request.page("notes.html", listing=listing, filters={name: request[name] for name in _FILTERS})


def show(request: PageRequest, error: StilltrueError | None = None, checked: Note | None = None) -> Response:
    dossier = request.memory.dossier(request.id)
    note = dossier.note.but(checks=checked.checks, verdict=checked.verdict) if checked else dossier.note
    return request.page(
        "note.html",
        error,
        dossier=dossier,
        note=note,
        place=request.place_of(note),
        rivals=request.memory.glance(*note.conflicts_with[:_RIVALS_SHOWN]) if note.status == "active" else [],
        versions=request.memory.history(note.id),
        last_used=request.memory.last_used().get(note.id),
        typed_check=request["check"] if error else "",
        just_checked=bool(checked),
    )


def act(request: PageRequest) -> Response:
    note = request.note
    memory, revision = request.memory_in(request.place_of(note)), request["revision"]
    try:
        match request["do"]:
            case "pin" | "unpin":
                note = memory.edit(note.id, pin=request["do"] == "pin")
            case "retract":
                return landing(request, memory.retract(note.id), "retract")
            case "restore":
                note = memory.restore(note.id)
            case "add-check":
                note = memory.edit(note.id, checks=[request["check"]])
            case "drop-check":
                note = memory.edit(note.id, drop_checks=[request.number("number")], if_revision=revision)
            case "follow-rename":
                note = next(iter(memory.fix(note.id)), note)
            case "run-checks":
                return show(request, checked=memory.show(note.id))
            case _:
                raise StilltrueError("usage", "That is not something that can be done to a note.")
    except StilltrueError as error:
        return show(request, error)
    return landing(request, note, request["do"])


def landing(request: PageRequest, note: Note, done: str = "active") -> Response:
    """Where a write leads: to its note, or to the review if the gate held it."""
    if note.status in ("proposed", "quarantined"):
        return request.redirect("/review", done=note.status, at=note.id)
    return request.redirect(f"/notes/{note.id}", done=done)
