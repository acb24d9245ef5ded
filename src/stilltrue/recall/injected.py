"""The notes that a session's agent has been given: no note is repeated, and dreams see what is used. Light."""

from __future__ import annotations

from stilltrue.base import days
from stilltrue.base.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from stilltrue.store.index_read import Row

INJECTED, RECALLED = "injected", "recalled"
# After a session start from one of these, the agent's context is gone and every note is news again.
_FORGETTING = ("compact", "clear")


def record(session: Session, notes: Iterable[tuple[Row, str]]) -> None:
    """Keep that these notes were given, each with its verdict."""
    given = {row.id: [row.revision, verdict] for row, verdict in notes}
    if given:
        session.record(INJECTED, notes=given)


def record_recall(private: str, ids: list[str]) -> None:
    """A recall belongs to no session, so each day's go in a file of their own."""
    if ids:
        Session(private, "recall", days.today()).record(RECALLED, notes=ids)


def recollect(session: Session) -> dict[str, list[str]]:
    """The revision and verdict that the agent last saw of each note, by id."""
    known: dict[str, list[str]] = {}
    for entry in session.records():
        if entry["kind"] == "started" and entry.get("source") in _FORGETTING:
            known.clear()
        elif entry["kind"] == INJECTED and isinstance(entry.get("notes"), dict):
            known.update(entry["notes"])
    return known
