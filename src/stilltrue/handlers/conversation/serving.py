"""A request to the memory, and carrying it out."""

from __future__ import annotations

from dataclasses import dataclass, field

from stilltrue.base import log
from stilltrue.base.session import Session
from stilltrue.errors import StilltrueError, explain
from stilltrue.handlers.conversation import commands, forget, remember
from stilltrue.handlers.conversation.state import Conversation
from stilltrue.learn import forget as forget_words
from stilltrue.learn import remember as remember_words
from stilltrue.memory.context import Context
from stilltrue.recall import frame


@dataclass
class MemoryRequest:
    """All that a worker needs to serve it later. `last` is the number of the turn before it."""

    harness: str
    session: str
    folder: str | None
    last: int
    said_at: float
    by_agent: bool
    command: list[str] = field(default_factory=list)
    forget: forget_words.ForgetRequest | None = None
    statements: list[remember_words.Statement] = field(default_factory=list)


def conversation_for(context: Context, session: Session, request: MemoryRequest) -> Conversation:
    return Conversation(context, session, request.last, request.last + (not request.command))


def serve(conversation: Conversation, request: MemoryRequest) -> bool:
    """False if the lock is held. What was done by then is taken out of the request."""
    try:
        if request.command:
            commands.run(conversation, request.command)
        if request.forget:
            forget.serve(conversation, request.forget)
            request.forget = None
        remember.save(conversation, request.statements, request.said_at)
    except Exception as error:
        if not isinstance(error, StilltrueError):
            log.failure("prompt hook", error)
        elif error.code == "busy":
            return False
        conversation.tell(f"that was not done. {frame.quote(explain(error).detail)}")
    return True
