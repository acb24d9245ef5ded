"""OpenCode: `~/.local/share/opencode/opencode.db`, where a session has messages, and a message has parts."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator

from stilltrue.config.harnesses import OPENCODE
from stilltrue.learn.readers import tools
from stilltrue.learn.readers.database import is_database, json_column, opened
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn

_TITLE = "OpenCode's opencode.db"
# `opencode run` makes its sessions with this rule, as there is nobody to ask.
_HEADLESS = """
SELECT 1 FROM session, json_each(permission) AS rule WHERE session.id = ?
AND json_extract(rule.value, '$.permission') = 'question' AND json_extract(rule.value, '$.action') = 'deny'
"""
# The messages from an undone one on are kept until the next prompt.
_LIVE = """
SELECT message.id, message.time_created FROM message JOIN session ON session.id = session_id WHERE session_id = ?
AND message.id < coalesce(json_extract(revert, '$.messageID'), '~') ORDER BY message.time_created, message.id
"""


class OpenCode:
    name = "opencode"

    def find(self, session: str = "") -> Iterator[Transcript]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        for path in sorted(glob.glob(os.path.join(glob.escape(data), "opencode", "opencode*.db"))):
            yield from self.inside(path, session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        if not is_database(path):
            return []
        with opened(path, _TITLE) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'part'").fetchone():
                return []
            query = (
                "SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL AND ? IN ('', id)"
            )
            return [
                Transcript(self.name, name, os.path.realpath(path), folder, updated / 1000)
                for name, folder, updated in db.execute(query, [session])
            ]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        with opened(transcript.path, _TITLE) as db:
            headless = bool(db.execute(_HEADLESS, [transcript.session]).fetchone())
            live = dict(map(tuple, db.execute(_LIVE, [transcript.session])))
            undone = cursor.rewind(sum(name not in live for name, _ in cursor.turns))
            cursor.offset += len(undone)
            yield from undone
            for name, created in live.items():
                if [created, name] <= cursor.state.get("last", [0, ""]):
                    continue
                message = json_column(
                    db.execute("SELECT data FROM message WHERE id = ?", [name]).fetchone()[0]
                )
                query = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
                parts = [json_column(data) for (data,) in db.execute(query, [name])]
                is_prompt = message.get("role") == "user"
                if name == next(reversed(live)) and not (
                    parts if is_prompt else dig(message, "time", "completed")
                ):
                    break  # OpenCode is still writing it.
                cursor.state["last"], cursor.offset = [created, name], cursor.offset + 1
                cursor.understood |= is_prompt
                if not is_prompt:
                    yield from _work(message, parts, cursor)
                elif text := _typed_text(parts, headless):
                    cursor.add_turn(name)
                    yield Turn(name, text, headless, created / 1000)


def _typed_text(parts: list[Row], headless: bool) -> str:
    """Our plugin marks a command's template as `expanded`."""
    text = text_of(
        [
            part
            for part in parts
            if not (part.get("synthetic") or part.get("ignored") or dig(part, "metadata", "expanded"))
        ]
    )
    return typed(OPENCODE.unquoted(text) if headless else text)


def _work(message: Row, parts: list[Row], cursor: Cursor) -> Iterator[Entry]:
    for part in parts:
        call, state = string(part, "callID"), part.get("state")
        tools.begin(
            cursor, call, string(part, "tool"), dig(state, "input"), string(state, "input", "workdir")
        )
        failed = dig(state, "status") != "completed"
        yield from tools.finish(cursor, call, failed=failed, exit_code=dig(state, "metadata", "exit"))
    yield from cursor.reply("" if message.get("summary") else text_of(parts))
