"""Devin: `sessions.db`. A session is a tree, and only its main chain counts."""

import os
import sqlite3
from collections.abc import Iterator

from stilltrue.errors import StilltrueError
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.reader import Reader, is_database, snapshot
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, objects, parse, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript
from stilltrue.text.off_record import on_record

_TITLE = "Devin's sessions.db"
# Naming the columns makes a changed schema an error of SQLite's. Older stores lack `metadata`.
_NODE = "SELECT chat_message, parent_node_id, * FROM message_nodes WHERE session_id = ? AND node_id = ?"
_LAST_NODE = "SELECT max(node_id) FROM message_nodes WHERE session_id = ?"


class Devin(Reader):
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
        with snapshot(path, _TITLE) as db:
            found = db.execute("SELECT * FROM sessions WHERE ?1 = '' OR id = ?1", [session])
            return [_transcript(path, row) for row in map(dict, found) if not row.get("hidden")]

    def read(self, transcript: Transcript, walk: Walk) -> None:
        with snapshot(transcript.path, _TITLE) as db:
            # Node ids change when Devin rebuilds a session, so the last one read must still be that message.
            last = walk.state.get("node")
            if string(_message(db, transcript.session, last), "message_id") != walk.fingerprint:
                last = None
            for node in _main_chain(db, transcript.session, last):
                message = _message(db, transcript.session, node)
                name = string(message, "message_id")
                if not name or name not in walk.seen:
                    _take(message, walk)
                walk.seen.add(name)
                walk.state["node"], walk.fingerprint = node, name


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
    with snapshot(transcript.path, _TITLE) as db:
        query = "SELECT chat_message FROM message_nodes WHERE session_id = ? AND rowid = ?"
        row = db.execute(query, (transcript.session, row_id)).fetchone()
    if row is None:
        return None
    message = parse(row[0])
    by_agent = message.get("role") == "assistant"
    return on_record(text_of(message.get("content")) if by_agent else typed(_prompt(message)))


def _main_chain(db: sqlite3.Connection, session: str, last_read: object) -> list[int]:
    """The nodes that lead to the session's tip, oldest first, through compactions and back to `last_read`."""
    row = db.execute("SELECT * FROM sessions WHERE id = ?", [session]).fetchone()
    tip = dict(row or {}).get("main_chain_id")
    waiting = [tip] if _node(db, session, tip) else list(db.execute(_LAST_NODE, [session]).fetchone())
    walked: dict[int, None] = {}
    while waiting:
        node = waiting.pop()
        if node == last_read and node is not None:
            break
        if isinstance(node, int) and node not in walked and (found := _node(db, session, node)):
            walked[node] = None
            # The turns before a compaction come first; the summary's parents are only a fallback.
            waiting += [found["parent_node_id"], parse(found.get("metadata")).get("summarized_from")]
    return list(reversed(walked))


def _node(db: sqlite3.Connection, session: str, node: object) -> Row:
    return dict(db.execute(_NODE, (session, node)).fetchone() or {})


def _message(db: sqlite3.Connection, session: str, node: object) -> Row:
    return parse(_node(db, session, node).get("chat_message"))


def _take(message: Row, walk: Walk) -> None:
    walk.understood |= message.get("role") == "user"
    walk.prompt(
        string(message, "message_id"), _prompt(message), epoch_seconds(message, "metadata", "created_at")
    )
    if message.get("role") == "assistant":
        walk.reply(text_of(message.get("content")))
    for call in objects(message.get("tool_calls")):
        arguments = call.get("arguments")
        walk.call(string(call, "id"), string(call, "name"), parse(arguments) or arguments)
    extensions = dig(message, "metadata", "extensions")
    terminal = dig(extensions, "chisel/terminal_output")
    walk.result(
        string(message, "tool_call_id"),
        failed=dig(extensions, "chisel/tool_result_meta", "success") is False,
        exit_code=dig(terminal, "exit", "exit_code"),
        folder=string(terminal, "cwd"),
    )


def _prompt(message: Row) -> str:
    """Empty unless the person sent the message."""
    extensions = dig(message, "metadata", "extensions")
    is_input = message.get("role") == "user" and dig(message, "metadata", "is_user_input")
    if not is_input or dig(extensions, "subagent/handoff") is not None:
        return ""
    # `content` has skills expanded in it; the blocks are what was typed.
    return text_of(dig(extensions, "chisel/acp-content-blocks") or message.get("content"))


def _transcript(path: str, row: Row) -> Transcript:
    active, folder = row.get("last_activity_at"), string(row, "working_directory")
    when = active if isinstance(active, int | float) else 0
    return Transcript("devin", str(row.get("id")), os.path.realpath(path), folder, when)
