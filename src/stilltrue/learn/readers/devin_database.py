"""Devin's `sessions.db`, read in place and read-only while Devin writes it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stilltrue.errors import StilltrueError
from stilltrue.learn.readers import devin_tree
from stilltrue.learn.readers.rows import Row, dig, parse, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript
from stilltrue.text.off_record import on_record

_NODE = "FROM message_nodes WHERE session_id = ? AND node_id = ?"
_BUSY_SECONDS = 3


def holds(path: str) -> bool:
    with open(path, "rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


def inside(path: str, session: str) -> list[Transcript]:
    with _opened(path) as db:
        found = db.execute(
            "SELECT * FROM sessions" + (" WHERE id = ?1" if session else " WHERE ?1 = ''"), [session]
        )
        return [_transcript(path, row) for row in map(dict, found) if not row.get("hidden")]


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
    session = transcript.session
    with _opened(transcript.path) as db:

        def links(node: int) -> devin_tree.Links | None:
            row = db.execute(f"SELECT * {_NODE}", (session, node)).fetchone()
            return row and (row["parent_node_id"], dig(_json(dict(row).get("metadata")), "summarized_from"))

        def message(node: object) -> devin_tree.DevinMessage:
            row = db.execute(f"SELECT chat_message {_NODE}", (session, node)).fetchone()
            return devin_tree.DevinMessage(_json(row and row[0]))

        # Node ids change when Devin rebuilds a session, so the last one read must still be that message.
        last = cursor.state.get("node")
        if last is not None and message(last).id != cursor.fingerprint:
            last = None
        nodes = devin_tree.chain(_tip(db, session), links, last)
        yield from devin_tree.entries(map(message, nodes), cursor)
        if nodes:
            cursor.state["node"], cursor.fingerprint = nodes[-1], message(nodes[-1]).id
            cursor.offset += len(nodes)


def said_in_row(transcript: Transcript, row_id: int) -> str | None:
    """What the person or the agent said in a row of this session; None if it has no such row."""
    with _opened(transcript.path) as db:
        query = "SELECT chat_message FROM message_nodes WHERE session_id = ? AND rowid = ?"
        row = db.execute(query, (transcript.session, row_id)).fetchone()
    if row is None:
        return None
    message = _json(row[0])
    by_agent = message.get("role") == "assistant"
    return on_record(text_of(message.get("content")) if by_agent else devin_tree.DevinMessage(message).typed)


def _tip(db: sqlite3.Connection, session: str) -> object:
    """The end of the main chain, or the newest node if the session does not name one that exists."""
    row = db.execute("SELECT * FROM sessions WHERE id = ?", [session]).fetchone()
    tip = dict(row or {}).get("main_chain_id")
    if db.execute(f"SELECT 1 {_NODE}", (session, tip)).fetchone():
        return tip
    return db.execute("SELECT max(node_id) FROM message_nodes WHERE session_id = ?", [session]).fetchone()[0]


def _transcript(path: str, row: Row) -> Transcript:
    active = row.get("last_activity_at")
    when = active if isinstance(active, int | float) else 0
    return Transcript(
        "devin", str(row.get("id")), os.path.realpath(path), string(row, "working_directory"), when
    )


def _json(value: object) -> Row:
    return (parse(value) if isinstance(value, str | bytes) else None) or {}


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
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
        detail = (
            f"{path} cannot be read as Devin's sessions.db ({error}). Check the path, or update stilltrue."
        )
        raise StilltrueError("bad-transcript", detail) from None
    finally:
        if db:
            db.close()
