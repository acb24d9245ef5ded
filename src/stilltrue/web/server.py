"""Serves the page on loopback until it is interrupted."""

import os
import secrets
import socket
import threading
import webbrowser
from contextlib import closing, suppress

import uvicorn

from stilltrue.errors import StilltrueError
from stilltrue.web.app import application
from stilltrue.web.request import HarnessReport, Instance

_LOOPBACK = "127.0.0.1"


class PageServer:
    """Listens from the moment it is made, so `url` works as soon as anyone can know it."""

    def __init__(self, port: int, profile: str, harnesses: HarnessReport) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            detail = f"Port {port} cannot be used: {cause}. Leave out --port to take a free one."
            raise StilltrueError("port-unavailable", detail) from error
        port = self._socket.getsockname()[1]
        instance = Instance(os.getcwd(), profile, harnesses, secrets.token_urlsafe(32))
        self.url = f"http://{_LOOPBACK}:{port}{instance.url('/')}"
        # The access log is off, as every address holds the token.
        config = uvicorn.Config(
            application(instance, port),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self, *, browse: bool) -> None:
        if browse:
            # Opening blocks for as long as a text-mode browser runs.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()
        with closing(self._socket), suppress(KeyboardInterrupt):
            self._uvicorn.run([self._socket])
