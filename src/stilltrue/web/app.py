"""The page's addresses, and its one error boundary."""

from __future__ import annotations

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
_MAX_FORM_BYTES = 1 << 20
_VIEWS: tuple[tuple[str, str, _View], ...] = (
    ("GET", "/", overview.show),
    ("GET", "/notes", notes.search),
    ("GET", "/notes/new", edit.blank),
    ("POST", "/notes/new", edit.add),
    ("GET", "/notes/{id}", notes.show),
    ("POST", "/notes/{id}", notes.act),
    ("GET", "/notes/{id}/edit", edit.filled),
    ("POST", "/notes/{id}/edit", edit.save),
    ("POST", "/notes/{id}/share", agent_files.share),
    ("GET", "/files", agent_files.show),
    ("POST", "/files", agent_files.correct),
    ("GET", "/review", review.show),
    ("POST", "/review", review.decide),
    ("GET", "/dreams", dreams.show),
    ("POST", "/dreams/{id}/undo", dreams.undo),
    ("POST", "/undo", undo.undo),
    ("GET", "/preview", preview.show),
    ("POST", "/preview", preview.ask),
)


def application(instance: Instance, port: int) -> ASGIApp:
    def no_such_page(raw: Request, error: Exception) -> Response:
        return PageRequest(instance, raw).failure(
            StilltrueError("not-found", "There is no page at this address.")
        )

    def refused(raw: Request, error: Exception) -> Response:
        return PageRequest(instance, raw).failure(
            StilltrueError("wrong-method", "This address cannot be used so.")
        )

    routes = [Route(path, _endpoint(instance, view), methods=[method]) for method, path, view in _VIEWS]
    static = Mount("/static", StaticFiles(packages=[("stilltrue.web", "static")]))
    app = Starlette(routes=[*routes, static], exception_handlers={404: no_such_page, HTTPException: refused})
    return Guard(app, instance.token, port)


def _endpoint(instance: Instance, view: _View) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(raw: Request) -> Response:
        request = PageRequest(instance, raw)
        try:
            if raw.method == "POST":
                request.fields = await _form(raw)
            return await run_in_threadpool(view, request)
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
