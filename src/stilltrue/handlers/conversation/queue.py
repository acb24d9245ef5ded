"""The requests that wait, in order, while another writer has the lock. Each is a file until it is served."""

from __future__ import annotations

import json
import os
import time
from dataclasses import asdict

from stilltrue.base import background, files, log, notices
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.handlers.conversation.serving import Request, conversation_for, serve
from stilltrue.learn import forget as forget_words
from stilltrue.learn import remember as remember_words
from stilltrue.memory.context import Context

_FOLDER = "requests"


def add(settings: routing.Settings, request: Request) -> None:
    path = os.path.join(settings.private, _FOLDER, f"{time.time_ns()}.json")
    files.write(path, json.dumps(asdict(request)).encode())
    background.spawn(settings, "requests")


def serve_waiting(context: Context) -> None:
    """The worker's job. The person hears the result with their next prompt."""
    from filelock import FileLock

    private = context.settings.private
    if not waiting(private):
        return
    with FileLock(os.path.join(private, "requests.lock"), mode=0o600):
        while paths := waiting(private):
            request = _decoded(files.read(paths[0]) or b"")
            if request:
                there = context.under(routing.resolve(request.folder, context.settings.profile))
                there.agent, there.folder = request.by_agent, request.folder or context.folder
                talk = conversation_for(there, Session(private, request.harness, request.session), request)
                if not serve(talk, request):
                    return
                if talk.for_person:
                    notices.post(private, "\n".join(talk.for_person))
            files.remove(paths[0])


def waiting(private: str) -> list[str]:
    folder = os.path.join(private, _FOLDER)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def _decoded(data: bytes) -> Request | None:
    try:
        request = Request(**json.loads(data))
        request.forget = request.forget and forget_words.Request(*request.forget)
        request.statements = [remember_words.Statement(*each) for each in request.statements]
    except (ValueError, TypeError) as error:
        log.failure("requests", error)
        return None
    return request
