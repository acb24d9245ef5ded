"""The form for a new note, and for changing one. When a write fails, what was typed comes back."""

from __future__ import annotations

from typing import NamedTuple

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.web.pages.notes import landing
from stilltrue.web.request import GLOBAL, PageRequest


class _Form(NamedTuple):
    text: str = ""
    tags: str = ""
    workspace: str = GLOBAL
    pinned: bool = False
    checks: str = ""
    revision: str = ""


def blank(request: PageRequest) -> Response:
    workspace = request["workspace"] or request.nearest_workspace()
    return request.page("edit.html", note=None, form=_Form(workspace=workspace))


def add(request: PageRequest) -> Response:
    form = _submitted(request)
    try:
        place = request.chosen_place()
        note = request.memory_in(place).retain(
            form.text.strip(),
            tags=form.tags.split(","),
            checks=[line for line in form.checks.split("\n") if line.strip()],
            pin=form.pinned,
            is_global=not place.id,
        )
    except StilltrueError as error:
        return request.page("edit.html", error, note=None, form=form)
    return landing(request, note)


def filled(request: PageRequest) -> Response:
    note = request.note
    if note.status != "active":
        return request.redirect(f"/notes/{note.id}")
    return request.page("edit.html", note=note, form=_form_of(request, note))


def save(request: PageRequest) -> Response:
    form, note = _submitted(request), request.note
    memory, stored = request.memory_in(request.place_of(note)), _form_of(request, note)
    try:
        target = request.chosen_place() if form.workspace != stored.workspace else None
        # A field that was left alone is not written: a form cannot carry every text or tag exactly.
        text = form.text.strip() if form.text != stored.text else note.text
        reworded = memory.supersede(note.id, text, if_revision=form.revision)
        if reworded.id == note.id:
            form = form._replace(revision=reworded.revision)
        edited = memory.edit(
            note.id,
            pin=form.pinned,
            tags=form.tags.split(",") if form.tags != stored.tags else None,
            workspace=target.checkout if target else None,
            is_global=target is not None and not target.id,
            if_revision=form.revision,
        )
    except StilltrueError as error:
        note = request.note
        if error.code == "stale-revision":
            # The person now sees both versions, so saving again is a choice to replace the stored one.
            form = form._replace(revision=note.revision)
        return request.page("edit.html", error, note=note, form=form)
    return landing(request, edited if reworded.id == note.id else reworded)


def _submitted(request: PageRequest) -> _Form:
    return _Form(
        request["text"],
        request["tags"],
        request["workspace"],
        bool(request["pinned"]),
        request["checks"],
        request["revision"],
    )


def _form_of(request: PageRequest, note: Note) -> _Form:
    place = request.place_of(note)
    text = note.text.replace("\r\n", "\n").replace("\r", "\n")
    workspace = (place.id if place else note.scope) or GLOBAL
    return _Form(text, ", ".join(note.tags), workspace, note.pinned, revision=note.revision)
