"""The Undo button of a message."""

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.web import wording
from stilltrue.web.request import Message, PageRequest


def undo(request: PageRequest) -> Response:
    outcome = request.instance.outcomes.get(request["said"])
    if not (outcome and outcome.message and (receipt := outcome.message.receipt)):
        raise StilltrueError("not-found", "That change is too long ago to be undone here.")
    try:
        request.memory.undo(receipt)
    except StilltrueError as error:
        return request.redirect(outcome.path, Message(error.detail, tone="danger"), **outcome.query)
    notes = request.notes_by_id(*receipt.changes).values()
    details = [f"{wording.name(note)} {wording.UNDONE[note.status]}" for note in notes]
    details += [f"Line {mend.line} is back: {mend.before}" for mend in receipt.lines]
    waiting = outcome.message.item or next((note.id for note in notes if note.status in wording.WAITING), "")
    query = {**outcome.query, "at": waiting, "editing": ""} if outcome.path == "/review" else outcome.query
    return request.redirect(outcome.path, Message("Undone.", details), **query)
