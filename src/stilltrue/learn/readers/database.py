"""A harness's SQLite database of sessions, read in place while the harness writes it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stilltrue.errors import StilltrueError
from stilltrue.learn.readers.rows import Row, parse

_BUSY_SECONDS = 3


def is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


def json_column(value: object) -> Row:
    return (parse(value) if isinstance(value, str | bytes) else None) or {}


@contextmanager
def opened(path: str, title: str) -> Iterator[sqlite3.Connection]:
    db = None
    try:
        db = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True, timeout=_BUSY_SECONDS)
        db.row_factory = sqlite3.Row
        db.text_factory = lambda data: data.decode(errors="replace")
        # One snapshot for the whole walk.
        db.execute("BEGIN")
        yield db
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise StilltrueError("transcript-busy", f"{path} is locked. Try again in a moment.") from None
        detail = f"{path} cannot be read as {title} ({error}). Check the path, or update stilltrue."
        raise StilltrueError("bad-transcript", detail) from None
    finally:
        if db:
            db.close()
