"""The page's addresses, and its one error boundary."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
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
_Endpoint = Callable[[Request], Awaitable[Response]]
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
    def failing(code: str, detail: str) -> Callable[[Request, Exception], Response]:
        return lambda raw, _: PageRequest(instance, raw).failure(StilltrueError(code, detail))

    routes = [
        *(Route(path, _endpoint(instance, view)) for path, view in _PAGES.items()),
        *(Route(path, _endpoint(instance, *views), methods=["POST"]) for path, views in _FORMS.items()),
        Mount("/static", StaticFiles(packages=[("stilltrue.web", "static")])),
    ]
    failures = {
        404: failing("not-found", "There is no page at this address."),
        HTTPException: failing("wrong-method", "This address cannot be used so."),
    }
    return Guard(Starlette(routes=routes, exception_handlers=failures), instance.token, port)


def _endpoint(instance: Instance, view: _View, refused: _View | None = None) -> _Endpoint:
    async def endpoint(raw: Request) -> Response:
        request = PageRequest(instance, raw)
        try:
            if raw.method == "POST":
                request.fields = await _form(raw)
            try:
                return await run_in_threadpool(view, request)
            except StilltrueError as error:
                if not refused:
                    raise
                request.refusal = error
                return await run_in_threadpool(refused, request)
        except Exception as error:
            if not isinstance(error, StilltrueError):
                log.failure("page", error)
            return request.failure(explain(error))

    return endpoint


async def _form(raw: Request) -> ImmutableMultiDict[str, str]:
    body = bytearray()
    async for chunk in raw.stream():
        if len(body) <= _MAX_FORM_BYTES:  # the rest is read too, or the browser would not get our answer
            body += chunk
    if len(body) > _MAX_FORM_BYTES:
        raise StilltrueError("too-large", "The form is over 1 MiB. Shorten it.")
    pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    # A browser sends each line break as CRLF, whatever was typed.
    return ImmutableMultiDict([(name, value.replace("\r\n", "\n")) for name, value in pairs])
