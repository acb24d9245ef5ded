"""The page's addresses, and its one error boundary."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from anyio import from_thread
from starlette.applications import Starlette
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from stilltrue.base import log
from stilltrue.errors import StilltrueError, explain
from stilltrue.web.guard import Guard
from stilltrue.web.pages import agent_files, dreams, edit, notes, overview, preview, review, undo
from stilltrue.web.request import Instance, PageRequest

_View = Callable[[PageRequest], Response]
_MAX_FORM_BYTES = 1 << 20
_PAGES: dict[str, _View] = {
    "/": overview.show,
    "/notes": notes.search,
    "/notes/new": edit.blank,
    "/notes/{id}": notes.show,
    "/notes/{id}/edit": edit.filled,
    "/files": agent_files.show,
    "/review": review.show,
    "/dreams": dreams.show,
    "/preview": preview.show,
}
# What carries out each form, and the page that is shown if that is refused.
_FORMS: dict[str, tuple[_View, _View | None]] = {
    "/notes/new": (edit.add, edit.blank),
    "/notes/{id}": (notes.act, notes.show),
    "/notes/{id}/edit": (edit.save, edit.filled),
    "/notes/{id}/share": (agent_files.share, notes.show),
    "/files": (agent_files.correct, agent_files.show),
    "/review": (review.decide, review.show),
    "/dreams/{id}/undo": (dreams.undo, dreams.show),
    "/undo": (undo.undo, None),
    "/preview": (preview.ask, None),
}


def application(instance: Instance, port: int) -> ASGIApp:
    def no_route(raw: Request, error: Exception) -> Response:
        code = "wrong-method" if getattr(error, "status_code", 0) == 405 else "not-found"
        return PageRequest(instance, raw).failure(StilltrueError(code, "There is no such page."))

    answer = partial(_answer, instance)
    routes = [
        *(Route(path, partial(answer, view, None)) for path, view in _PAGES.items()),
        *(Route(path, partial(answer, *views), methods=["POST"]) for path, views in _FORMS.items()),
        Mount("/static", StaticFiles(packages=[("stilltrue.web", "static")])),
    ]
    return Guard(Starlette(routes=routes, exception_handlers={HTTPException: no_route}), instance.token, port)


def _answer(instance: Instance, view: _View, refused: _View | None, raw: Request) -> Response:
    """Starlette runs this in a thread."""
    request = PageRequest(instance, raw)
    try:
        if raw.method == "POST":
            request.fields = _form(from_thread.run(raw.body))
        try:
            return view(request)
        except StilltrueError as error:
            if not refused:
                raise
            request.refusal = error
            return refused(request)
    except Exception as error:
        if not isinstance(error, StilltrueError):
            log.failure("page", error)
        return request.failure(explain(error))


def _form(body: bytes) -> ImmutableMultiDict[str, str]:
    if len(body) > _MAX_FORM_BYTES:
        raise StilltrueError("too-large", "The form is over 1 MiB. Shorten it.")
    pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    # A browser sends each line break as CRLF, whatever was typed.
    return ImmutableMultiDict([(name, value.replace("\r\n", "\n")) for name, value in pairs])
