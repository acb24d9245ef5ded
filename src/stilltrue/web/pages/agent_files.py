"""A project's own agent files: correcting their stale lines, and sharing a note into them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.note import digest
from stilltrue.web import wording
from stilltrue.web.request import Message, PageRequest

if TYPE_CHECKING:
    from stilltrue.memory.api import Memory
    from stilltrue.transfer.findings import Finding
    from stilltrue.transfer.mends import Mend


def show(request: PageRequest) -> Response:
    projects = [place for place in request.places if place.checkout]
    place = next((place for place in projects if request["workspace"] in ("", place.id)), None)
    memory = request.memory_in(place)
    lines, doubts, problem = [], [], ""
    try:
        found = memory.stale_lines(with_doubts=True) if place else []
        lines = [(line, _offers(memory, line)) for line in found if line.verdict == "stale"]
        doubts = [line for line in found if line.verdict != "stale"]
    except StilltrueError as failure:  # The other projects' tabs must stay in reach.
        problem = failure.detail
    return request.page(
        "agent_files.html",
        projects=projects,
        place=place,
        lines=lines,
        doubts=doubts,
        problem=problem,
        suggestions=memory.share_suggestions() if place else [],
    )


def correct(request: PageRequest) -> Response:
    """The form holds only a hash, so nothing is written but a correction that was shown and is still right."""
    memory = request.memory_in(request.chosen_place())
    for line in memory.stale_lines():
        for mends, _ in _offers(memory, line):
            if digest(mends) == request["correction"]:
                with memory.undoable() as receipt:
                    memory.correct_lines(mends)
                said = f"Corrected {line.file}:{mends[0].line}. Nothing is committed."
                message = Message(said, [mend.after for mend in mends], receipt=receipt)
                return request.redirect("/files", message, workspace=request["workspace"])
    raise StilltrueError("stale-revision", "Nothing was written: that line or the code has changed since.")


def _offers(memory: Memory, line: Finding) -> list[tuple[list[Mend], bool]]:
    """What one click can write, each with whether it is proven. A suggestion is always taken alone."""
    proven = memory.line_corrections(line)
    return [(proven, True)] * bool(proven) + [([mend], False) for mend in memory.line_suggestions(line)]


def share(request: PageRequest) -> Response:
    """Shows the diff, and writes it once the form comes back with that very diff's hash."""
    note = request.note
    place, memory = request.place_of(note), request.memory_of(note)
    [planned] = memory.share(note.id, dry_run=True)
    shown = digest(note.revision, planned)
    if request["diff"] != shown:
        changed = "Not shared: the note or the file has changed. This is the diff now."
        message = Message(changed, tone="warning") if request["diff"] else None
        project = place if place and place.id else next(each for each in request.places if each.is_here)
        return request.page("share.html", message, note=note, planned=planned, shown=shown, project=project)
    [(_, file, line, _, kept)] = memory.share(note.id)
    said = f"Shared to {file}:{line}. Nothing is committed." if line else f"{file} said it already."
    fate = f"It also stays in the memory, as {kept}." if kept else "The file now stands in for it."
    return request.redirect(f"/notes/{note.id}", Message(said, [wording.name(note), fate]))
