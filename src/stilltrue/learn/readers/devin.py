"""Devin: `sessions.db`, read in place while Devin writes it. A session is a tree, and only its main chain counts."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator

from stilltrue.errors import StilltrueError
from stilltrue.learn.readers import tools
from stilltrue.learn.readers.database import is_database, json_column, opened
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, objects, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn
from stilltrue.text.off_record import on_record

_TITLE = "Devin's sessions.db"


class Devin:
    name = "devin"

    def find(self, session: str = "") -> Iterator[Transcript]:
        found = [each for path in stores() for each in self.inside(path, session)]
        # Two builds may each hold a session. The one that was written last counts.
        return iter({each.session: each for each in sorted(found, key=lambda each: each.modified)}.values())

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        path = os.path.join(path, "sessions.db") if os.path.isdir(path) else path
        log = os.path.join(os.path.dirname(path), "sessions", session, "log.jsonl")
        if session and os.path.isfile(log):
            raise StilltrueError(
                "bad-transcript", f"{log} is in Devin's files backend. Only sessions.db is read."
            )
        if not is_database(path):
            return []
        with opened(path, _TITLE) as db:
            found = db.execute("SELECT * FROM sessions WHERE ?1 = '' OR id = ?1", [session])
            return [_transcript(path, row) for row in map(dict, found) if not row.get("hidden")]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        with opened(transcript.path, _TITLE) as db:
            # Node ids change when Devin rebuilds a session, so the last one read must still be that message.
            last = cursor.state.get("node")
            if string(_message(db, transcript.session, last), "message_id") != cursor.fingerprint:
                last = None
            seen: set[str] = set()
            for node in _main_chain(db, transcript.session, last):
                message = _message(db, transcript.session, node)
                name = string(message, "message_id")
                if not name or name not in seen:
                    yield from _entries(message, cursor)
                seen.add(name)
                cursor.state["node"], cursor.fingerprint = node, name
                cursor.offset += 1


def stores() -> list[str]:
    """Where a database may be."""
    if os.name == "nt":
        data = os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
    else:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    usual = [os.path.join(data, "devin", build, "sessions.db") for build in ("cli", "cli-next")]
    return list(dict.fromkeys(filter(None, [os.environ.get("CHISEL_SESSION_DB"), *usual])))


def said_in_row(transcript: Transcript, row_id: int) -> str | None:
    """What the person or the agent said in a row of this session; None if it has no such row."""
    with opened(transcript.path, _TITLE) as db:
        query = "SELECT chat_message FROM message_nodes WHERE session_id = ? AND rowid = ?"
        row = db.execute(query, (transcript.session, row_id)).fetchone()
    if row is None:
        return None
    message = json_column(row[0])
    by_agent = message.get("role") == "assistant"
    return on_record(text_of(message.get("content")) if by_agent else _typed_text(message))


def _main_chain(db: sqlite3.Connection, session: str, last_read: object) -> list[int]:
    """The nodes that lead to the session's tip, oldest first, through compactions and back to `last_read`."""
    row = db.execute("SELECT * FROM sessions WHERE id = ?", [session]).fetchone()
    tip = dict(row or {}).get("main_chain_id")
    if not _node(db, session, tip):
        [tip] = db.execute(
            "SELECT max(node_id) FROM message_nodes WHERE session_id = ?", [session]
        ).fetchone()
    walked: dict[int, None] = {}
    waiting = [tip]
    while waiting:
        node = waiting.pop()
        if node == last_read and node is not None:
            break
        if isinstance(node, int) and node not in walked and (found := _node(db, session, node)):
            walked[node] = None
            # The turns before a compaction come first; the summary's parents are only a fallback.
            waiting += [found["parent_node_id"], json_column(found.get("metadata")).get("summarized_from")]
    return list(reversed(walked))


def _node(db: sqlite3.Connection, session: str, node: object) -> Row:
    # Naming the columns makes a changed schema an error of SQLite's. Older stores lack `metadata`.
    query = "SELECT chat_message, parent_node_id, * FROM message_nodes WHERE session_id = ? AND node_id = ?"
    return dict(db.execute(query, (session, node)).fetchone() or {})


def _message(db: sqlite3.Connection, session: str, node: object) -> Row:
    return json_column(_node(db, session, node).get("chat_message"))


def _entries(message: Row, cursor: Cursor) -> Iterator[Entry]:
    cursor.understood |= message.get("role") == "user"
    if text := _typed_text(message):
        said_at = epoch_seconds(message, "metadata", "created_at")
        yield Turn(string(message, "message_id") or digest(text), text, at=said_at)
    if message.get("role") == "assistant":
        yield from cursor.reply(text_of(message.get("content")))
    for call in objects(message.get("tool_calls")):
        arguments = call.get("arguments")
        tools.begin(cursor, string(call, "id"), string(call, "name"), json_column(arguments) or arguments)
    extensions = dig(message, "metadata", "extensions")
    terminal = dig(extensions, "chisel/terminal_output")
    yield from tools.finish(
        cursor,
        string(message, "tool_call_id"),
        failed=dig(extensions, "chisel/tool_result_meta", "success") is False,
        exit_code=dig(terminal, "exit", "exit_code"),
        folder=string(terminal, "cwd"),
    )


def _typed_text(message: Row) -> str:
    extensions = dig(message, "metadata", "extensions")
    if message.get("role") != "user" or not dig(message, "metadata", "is_user_input"):
        return ""
    if dig(extensions, "subagent/handoff") is not None:
        return ""
    # `content` has skills expanded in it; the blocks are what was typed.
    return typed(text_of(dig(extensions, "chisel/acp-content-blocks") or message.get("content")))


def _transcript(path: str, row: Row) -> Transcript:
    active = row.get("last_activity_at")
    when = active if isinstance(active, int | float) else 0
    return Transcript(
        "devin", str(row.get("id")), os.path.realpath(path), string(row, "working_directory"), when
    )
