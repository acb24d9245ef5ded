"""The form for a new note, and for changing one. When a write fails, what was typed comes back."""

import json
from typing import Any, NamedTuple

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import CUE_FIELDS, Note, split_list, text_hash
from stilltrue.web import wording
from stilltrue.web.pages.notes import redirect_to_note
from stilltrue.web.request import GLOBAL, Message, PageRequest


class _Form(NamedTuple):
    text: str = ""
    tags: str = ""
    workspace: str = GLOBAL
    pinned: bool = False
    paths: str = ""
    when: str = ""
    checks: str = ""


def blank(request: PageRequest) -> Response:
    empty = _Form(workspace=request["workspace"] or request.nearest_workspace())
    return request.page("edit.html", note=None, form=_submitted(request, empty) if request.refusal else empty)


def add(request: PageRequest) -> Response:
    form, place = _submitted(request, _Form()), request.chosen_place()
    memory = request.memory_in(place)
    with memory.undoable() as receipt:
        checks = [line for line in form.checks.split("\n") if line.strip()]
        note = memory.retain(**_arguments(form._asdict()), checks=checks, is_global=not place.id)
    before, _ = receipt.changes.get(note.id, (note, note))
    said = "Saved."
    if before and before.status == "active":
        said = "That note was there already." + " It now has what you added." * bool(receipt.changes)
    elif before and before.status == "retracted":
        said = "That note had been retracted. It is back with its tags, paths and cues, and with new checks."
    return redirect_to_note(request, note, Message(said, wording.written(note), receipt=receipt))


def filled(request: PageRequest) -> Response:
    """After a refusal, the edits on top of the note as it is now. The person sees both, and may save again."""
    note, refusal = request.note, request.refusal
    if note.status != "active" and not refusal:
        return request.redirect(f"/notes/{note.id}")
    stored = _form_of(request, note)
    form = stored._replace(**_edited(request, _shown(request, stored))) if refusal else stored
    has_changed = note.status == "active" and request["revision"] != note.revision
    overtaken = refusal and (has_changed or refusal.code == "stale-revision")
    message = Message(wording.OVERTAKEN, [wording.name(note)], "warning") if overtaken else None
    shown = json.dumps(stored._asdict())
    return request.page("edit.html", message, note=note, form=form, shown=shown, overtaken=overtaken)


def save(request: PageRequest) -> Response:
    """Only edited fields are written: the others may have changed meanwhile, and a form cannot carry every text."""
    note = request.note
    stored, memory = _form_of(request, note), request.memory_of(note)
    shown = _shown(request, stored)
    edited = _edited(request, shown)
    if note.status != "active":
        detail = f"Not saved: this note is now {note.status}. Your text is below."
        raise StilltrueError("wrong-status", detail)
    # Paths and cues are no part of the revision.
    if any(getattr(stored, name) != getattr(shown, name) for name in edited):
        raise StilltrueError("stale-revision", wording.OVERTAKEN)
    arguments = _arguments(edited)
    if "workspace" in edited:
        place = request.chosen_place()
        arguments.update(workspace=place.checkout, is_global=not place.id)
    with memory.undoable() as receipt:
        note = memory.edit(note.id, if_revision=request["revision"], **arguments)
    others = (each for each in request.memory_of(note).list() if each.id != note.id)
    if not receipt.changes:
        message = Message("Nothing was edited, so nothing changed.", [wording.name(note)])
    elif any(text_hash(each.text) == text_hash(note.text) for each in others):
        said = "Saved, but another note says the same. Retract one of them, or undo this."
        message = Message(said, wording.written(note), "warning", receipt)
    else:
        message = Message("Saved.", wording.written(note), receipt=receipt)
    return redirect_to_note(request, note, message)


def _edited(request: PageRequest, shown: _Form) -> dict[str, Any]:
    submitted = _submitted(request, shown)._asdict()
    return {name: value for name, value in submitted.items() if value != getattr(shown, name)}


def _arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """What `retain` and `edit` both take of these fields."""
    arguments: dict[str, Any] = {name: split_list(fields[name]) for name in CUE_FIELDS if name in fields}
    if "text" in fields:
        arguments["text"] = fields["text"].strip()
    if "tags" in fields:
        arguments["tags"] = fields["tags"].split(",")
    return {**arguments, "pin": fields.get("pinned")}


def _submitted(request: PageRequest, shown: _Form) -> _Form:
    """A field that was not sent is as it was shown, except a tick box, which a browser sends only if it is ticked."""
    sent: dict[str, Any] = {name: request[name] for name in _Form._fields if name in request.fields}
    return shown._replace(**sent)._replace(pinned=bool(request["pinned"]))


def _shown(request: PageRequest, stored: _Form) -> _Form:
    """What the form held when it was opened."""
    try:
        return _Form(**json.loads(request["shown"]))
    except (ValueError, TypeError):
        return stored


def _form_of(request: PageRequest, note: Note) -> _Form:
    place = request.place_of(note)
    return _Form(
        note.text.replace("\r\n", "\n").replace("\r", "\n"),
        ", ".join(note.tags),
        (place.id if place else note.scope) or GLOBAL,
        note.pinned,
        ", ".join(note.paths),
        ", ".join(note.when),
    )
