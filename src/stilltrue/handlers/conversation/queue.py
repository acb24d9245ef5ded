"""The requests that wait, in order, while another writer has the lock."""

from __future__ import annotations

import json
import os
import time
from dataclasses import asdict

from filelock import FileLock

from stilltrue.base import background, log, notices
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.handlers.conversation.serving import MemoryRequest, conversation_for, serve
from stilltrue.learn import forget as forget_words
from stilltrue.learn import remember as remember_words
from stilltrue.memory.context import Context
from stilltrue.store import request_queue


def add(settings: routing.Settings, request: MemoryRequest) -> bool:
    """False if it could not be stored."""
    row = (time.time_ns(), json.dumps(asdict(request)))
    if not request_queue.database(settings.private).write("INSERT INTO requests VALUES (?, ?)", row):
        return False
    background.spawn(settings, "requests")
    return True


def serve_waiting(context: Context) -> None:
    """The worker's job. The person hears the result with their next prompt."""
    private = context.settings.private
    if not waiting(private):
        return
    with FileLock(os.path.join(private, "requests.lock"), mode=0o600):
        while rows := waiting(private):
            num, data = rows[0]
            request = _decoded(data)
            if request and not _serve_late(context, request):
                return
            if not request_queue.database(private).write("DELETE FROM requests WHERE num = ?", (num,)):
                return


def waiting(private: str) -> list[tuple[int, str]]:
    return request_queue.database(private).rows("SELECT num, request FROM requests ORDER BY num")


def _serve_late(context: Context, request: MemoryRequest) -> bool:
    private = context.settings.private
    there = context.under(routing.resolve(request.folder, context.settings.profile))
    there.agent, there.folder = request.by_agent, request.folder or context.folder
    conversation = conversation_for(there, Session(private, request.harness, request.session), request)
    is_served = serve(conversation, request)
    if is_served and conversation.for_person:
        notices.post(private, "\n".join(conversation.for_person))
    return is_served


def _decoded(data: str) -> MemoryRequest | None:
    try:
        request = MemoryRequest(**json.loads(data))
        request.forget = request.forget and forget_words.ForgetRequest(*request.forget)
        request.statements = [remember_words.Statement(*each) for each in request.statements]
    except (ValueError, TypeError) as error:
        log.failure("requests", error)
        return None
    return request
