"""What each dream changed, and undoing one."""

from __future__ import annotations

from starlette.responses import Response

from stilltrue.errors import StilltrueError
from stilltrue.web.visit import Visit


def show(visit: Visit, error: StilltrueError | None = None) -> Response:
    return visit.page("dreams.html", error, dreams=visit.memory.dream_history(), whole=visit["whole"])


def undo(visit: Visit) -> Response:
    try:
        visit.memory.undo_dream(visit.id)
    except StilltrueError as error:
        return show(visit, error)
    return visit.redirect("/dreams", done="undo")
