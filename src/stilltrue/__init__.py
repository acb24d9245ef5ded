"""Memory for coding agents that checks whether it is still true."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.errors import StilltrueError
    from stilltrue.memory.api import Memory
    from stilltrue.note import Note

__all__ = ["Memory", "Note", "StilltrueError"]

_MODULES = {"Memory": "memory.api", "Note": "note", "StilltrueError": "errors"}


def __getattr__(name: str) -> object:
    # Lazy, because every hook imports this package before every prompt.
    if name not in _MODULES:
        raise AttributeError(f"module 'stilltrue' has no attribute {name!r}")
    return getattr(__import__(f"stilltrue.{_MODULES[name]}", fromlist=[name]), name)
