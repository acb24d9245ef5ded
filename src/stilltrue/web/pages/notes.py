"""Finding notes, and one note with what can be done to it at a click."""

from __future__ import annotations

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.web.visit import GLOBAL, Visit

_FILTERS = ("q", "status", "workspace", "verdict", "origin", "tag", "pinned")
_RIVALS_SHOWN = 10


def search(visit: Visit) -> Response:
    listing = visit.memory.browse(
        visit["q"],
        status=visit["status"] or "active",
        place={"": None, GLOBAL: ""}.get(visit["workspace"], visit["workspace"]),
        verdict=visit["verdict"],
        origin=visit["origin"],
        tag=visit["tag"],
        pinned=bool(visit["pinned"]),
        page=visit.number("page"),
    )
    return visit.page("notes.html", listing=listing, filters={name: visit[name] for name in _FILTERS})


def show(visit: Visit, error: StilltrueError | None = None, checked: Note | None = None) -> Response:
    dossier = visit.memory.dossier(visit.id)
    note = dossier.note.but(checks=checked.checks, verdict=checked.verdict) if checked else dossier.note
    return visit.page(
        "note.html",
        error,
        dossier=dossier,
        note=note,
        place=visit.place_of(note),
        rivals=visit.memory.glance(*note.conflicts_with[:_RIVALS_SHOWN]) if note.status == "active" else [],
        versions=visit.memory.history(note.id),
        last_used=visit.memory.last_used().get(note.id),
        typed_check=visit["check"] if error else "",
        just_checked=bool(checked),
    )


def act(visit: Visit) -> Response:
    note = visit.note
    memory, revision = visit.memory_in(visit.place_of(note)), visit["revision"]
    try:
        match visit["do"]:
            case "pin" | "unpin":
                note = memory.edit(note.id, pin=visit["do"] == "pin")
            case "retract":
                return landing(visit, memory.retract(note.id), "retract")
            case "restore":
                note = memory.restore(note.id)
            case "add-check":
                note = memory.edit(note.id, checks=[visit["check"]])
            case "drop-check":
                note = memory.edit(note.id, drop_checks=[visit.number("number")], if_revision=revision)
            case "follow-rename":
                note = next(iter(memory.fix(note.id)), note)
            case "run-checks":
                return show(visit, checked=memory.show(note.id))
            case _:
                raise StilltrueError("usage", "That is not something that can be done to a note.")
    except StilltrueError as error:
        return show(visit, error)
    return landing(visit, note, visit["do"])


def landing(visit: Visit, note: Note, done: str = "active") -> Response:
    """Where a write leads: to its note, or to the review if the gate held it."""
    if note.status in ("proposed", "quarantined"):
        return visit.redirect("/review", done=note.status, at=note.id)
    return visit.redirect(f"/notes/{note.id}", done=done)
