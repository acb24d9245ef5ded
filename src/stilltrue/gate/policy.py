"""Who may do what, and which writes wait for the person."""

from __future__ import annotations

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.note import Note

# Not an origin: dreams and links between notes, which change the store in nobody's name and never wait.
UPKEEP = "upkeep"
MACHINES = ("agent", "inferred")
_SPEAK_FOR_THE_PERSON = ("user", "external", UPKEEP)


def refuse_agent(action: str) -> StilltrueError:
    detail = f"{action} is for the person, and this is an agent's shell. Ask them to run it in a terminal of their own."
    return StilltrueError("agent-refused", detail)


def check_pin(origin: str) -> None:
    if origin not in _SPEAK_FOR_THE_PERSON:
        raise refuse_agent("Pinning or unpinning a note")


def waits(settings: Settings, origin: str, target: Note | None = None) -> bool:
    """Whether a write by `origin`, perhaps to the note `target`, must be approved first."""
    if target and origin not in _SPEAK_FOR_THE_PERSON and (target.origin != origin or target.pinned):
        return True
    return origin in settings["review"]
