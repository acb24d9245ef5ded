"""What each dream changed, and undoing one."""

from __future__ import annotations

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.web.request import PageRequest


def show(request: PageRequest, error: StilltrueError | None = None) -> Response:
    return request.page("dreams.html", error, dreams=request.memory.dream_history(), whole=request["whole"])


def undo(request: PageRequest) -> Response:
    try:
        request.memory.undo_dream(request.id)
    except StilltrueError as error:
        return show(request, error)
    return request.redirect("/dreams", done="undo")
