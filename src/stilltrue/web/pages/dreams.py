"""What each dream changed, and undoing one."""

from starlette.responses import Response

from stilltrue.web import wording
from stilltrue.web.request import Message, PageRequest

_FIRST_CHANGES = 8


def show(request: PageRequest) -> Response:
    dreams = [
        (dream, dream.changes if dream.id == request["whole"] else dream.changes[:_FIRST_CHANGES])
        for dream in request.memory.dream_history()
    ]
    ids = {change.into or change.id for _, shown in dreams for change in shown if change.id}
    return request.page("dreams.html", dreams=dreams, notes=request.notes_by_id(*ids))


def undo(request: PageRequest) -> Response:
    for dream in request.memory.dream_history() if request["ask"] else ():
        if dream.id == request.id:
            return request.confirmation(wording.dream_question(dream))
    dream = request.memory.undo_dream(request.id)
    name = f"The dream of {dream.date[:10]}: {dream.summary()}."
    message = Message("The dream is undone, and no later dream will redo it.", [name])
    return request.redirect("/dreams", message)
