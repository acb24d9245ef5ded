"""Lets in only the person who started the page, and tells the browser to load nothing from elsewhere."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under no-referrer a browser would send our own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NAMES = ("127.0.0.1", "localhost")


class Guard:
    """The token travels in each address. A cookie would also go to every other server on localhost."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {f"{name}:{port}" for name in _NAMES}.union(_NAMES if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(Request(scope))
        answer = PlainTextResponse(objection, 403) if objection else self._app
        await answer(scope, receive, send_with_headers)

    def _objection(self, request: Request) -> str:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return "This page answers only at the address that `stilltrue ui` printed."
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return "This page takes no requests from other sites."
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self._token):
            return "The token is missing, or is from an earlier run. Open the address that `stilltrue ui` printed."
        return ""
