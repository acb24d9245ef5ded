"""Removing a purged note from the tables that hooks write."""

from collections.abc import Callable

from stilltrue.base import session
from stilltrue.errors import StilltrueError

FILES = [session.FILE + suffix for suffix in ("", "-wal", "-shm")]


def scrub(
    private: str, without_text: Callable[[bytes], bytes], without_text_or_id: Callable[[bytes], bytes]
) -> None:
    """Each function gives what may stay of a value. A row of which nothing stays is deleted."""
    db = session.database(private, session.PATIENT_SECONDS)
    for table, column, keep in (
        ("notices", "message", without_text_or_id),
        ("records", "data", without_text),
    ):
        rows = db.rows(f"SELECT num, {column} FROM {table}")
        changed = [(kept, num) for num, value in rows if (kept := keep(value.encode()).decode()) != value]
        outcomes = (
            db.write_many(
                f"UPDATE {table} SET {column} = ? WHERE num = ?", [row for row in changed if row[0]]
            ),
            db.write_many(
                f"DELETE FROM {table} WHERE num = ?", [(num,) for kept, num in changed if not kept]
            ),
        )
        if None in outcomes or not db.compact():
            raise StilltrueError("busy", f"{db.path} is in use or cannot be written. Run the purge again.")
