"""Who may do what, and which writes wait for the person."""

from collections.abc import Sequence

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.note import Note

# Not an origin: dreams and links between notes, which change the store in nobody's name and never wait.
UPKEEP = "upkeep"
MACHINES = ("agent", "inferred")
# Nothing is pinned unasked beyond these. The person can still pin more.
MOST_PINNED, MOST_PINNED_CHARACTERS = 10, 1500
_SPEAK_FOR_THE_PERSON = ("user", "external", UPKEEP)


def refuse_agent(action: str) -> StilltrueError:
    detail = f"{action} is for the person, and this is an agent's shell. Ask them to run it in a terminal of their own."
    return StilltrueError("agent-refused", detail)


def check_pin(origin: str) -> None:
    if origin not in _SPEAK_FOR_THE_PERSON:
        raise refuse_agent("Pinning or unpinning a note")


def has_room_to_pin(texts: Sequence[str]) -> bool:
    return len(texts) <= MOST_PINNED and sum(map(len, texts)) <= MOST_PINNED_CHARACTERS


def waits(settings: Settings, origin: str, target: Note | None = None) -> bool:
    """Whether a write by `origin`, perhaps to the note `target`, must be approved first."""
    if target and origin not in _SPEAK_FOR_THE_PERSON and (target.origin != origin or target.pinned):
        return True
    return origin in settings["review"]
