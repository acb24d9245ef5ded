"""What a session's agent has been told: no note is repeated, and dreams see what is used. Light."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from stilltrue.session import Session
    from stilltrue.store.catalog import Row

INJECTED = "injected"
_FORGOTTEN = "forgotten"


def record(session: Session, notes: Iterable[tuple[Row, str]]) -> None:
    """Keep that these notes were given, each with its verdict."""
    given = {row.id: [row.revision, verdict] for row, verdict in notes}
    if given:
        session.record(INJECTED, notes=given)


def forget(session: Session) -> None:
    """The agent's context was compacted or cleared, so every note is news again."""
    session.record(_FORGOTTEN)


def recollect(session: Session) -> dict[str, list[str]]:
    """The revision and verdict that the agent last saw of each note, by id."""
    known: dict[str, list[str]] = {}
    for entry in session.records():
        if entry["kind"] == _FORGOTTEN:
            known.clear()
        elif entry["kind"] == INJECTED and isinstance(entry.get("notes"), dict):
            known.update(entry["notes"])
    return known
