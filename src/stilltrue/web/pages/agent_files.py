"""A project's own agent files: their stale lines, and sharing a note into them."""

from __future__ import annotations

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import digest
from stilltrue.web import wording
from stilltrue.web.outcomes import Message
from stilltrue.web.pages import notes
from stilltrue.web.request import PageRequest


def show(request: PageRequest) -> Response:
    projects = [place for place in request.places if place.checkout]
    place = next((place for place in projects if request["workspace"] in ("", place.id)), None)
    memory = request.memory_in(place)
    return request.page(
        "agent_files.html",
        projects=projects,
        place=place,
        lines=memory.stale_lines() if place else [],
        suggestions=memory.share_suggestions() if place else [],
    )


def share(request: PageRequest) -> Response:
    """Shows the diff, and writes it once the form comes back with that very diff's hash."""
    note = request.note
    memory = request.memory_in(request.place_of(note))
    try:
        [planned] = memory.share(note.id, dry_run=True)
        shown = digest(note.revision, planned)
        if request["diff"] != shown:
            changed = Message(
                "Not shared: the note or the file has changed. This is the diff now.", (), "warning"
            )
            message = changed if request["diff"] else None
            return request.page("share.html", None, message, note=note, planned=planned, shown=shown)
        [shared] = memory.share(note.id)
    except StilltrueError as error:
        return notes.show(request, error)
    said = (
        f"Shared to {shared.file}:{shared.line}. Commit that file."
        if shared.line
        else f"{shared.file} said it already."
    )
    fate = (
        f"It also stays in the memory, as {shared.kept}." if shared.kept else "The file now stands in for it."
    )
    return request.redirect(f"/notes/{note.id}", Message(said, [wording.name(note), fate]))
