"""OpenCode: `~/.local/share/opencode/opencode.db`, where a session has messages, and a message has parts."""

import glob
import os
from collections.abc import Iterator

from stilltrue.config.harnesses import OPENCODE
from stilltrue.learn.readers.reader import Reader, is_database, snapshot
from stilltrue.learn.readers.rows import Row, dig, parse, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

_TITLE = "OpenCode's opencode.db"
_SESSIONS = "SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL AND ? IN ('', id)"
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
_MESSAGE = "SELECT data FROM message WHERE id = ?"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


class OpenCode(Reader):
    name = "opencode"

    def find(self, session: str = "") -> Iterator[Transcript]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        for path in sorted(glob.glob(os.path.join(glob.escape(data), "opencode", "opencode*.db"))):
            yield from self.inside(path, session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        if not is_database(path):
            return []
        with snapshot(path, _TITLE) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'part'").fetchone():
                return []
            return [
                Transcript(self.name, name, os.path.realpath(path), folder, updated / 1000)
                for name, folder, updated in db.execute(_SESSIONS, [session])
            ]

    def read(self, transcript: Transcript, walk: Walk) -> None:
        with snapshot(transcript.path, _TITLE) as db:
            headless = bool(db.execute(_HEADLESS, [transcript.session]).fetchone())
            live = dict(map(tuple, db.execute(_LIVE, [transcript.session])))
            walk.withdraw([name for name in walk.turns if name not in live])
            for name, created in live.items():
                if [created, name] <= walk.state.get("last", [0, ""]):
                    continue
                message = parse(db.execute(_MESSAGE, [name]).fetchone()[0])
                parts = [parse(data) for (data,) in db.execute(_PARTS, [name])]
                is_prompt = message.get("role") == "user"
                is_whole = parts if is_prompt else dig(message, "time", "completed")
                if name == next(reversed(live)) and not is_whole:
                    break  # OpenCode is still writing it.
                walk.state["last"] = [created, name]
                if is_prompt:
                    walk.understood = True
                    text = text_of(list(filter(_is_typed, parts)))
                    walk.prompt(
                        name, OPENCODE.unquoted(text) if headless else text, created / 1000, headless=headless
                    )
                else:
                    _take_work(message, parts, walk)


def _is_typed(part: Row) -> bool:
    """Our plugin marks a command's template as `expanded`."""
    return not (part.get("synthetic") or part.get("ignored") or dig(part, "metadata", "expanded"))


def _take_work(message: Row, parts: list[Row], walk: Walk) -> None:
    for part in parts:
        call, state = string(part, "callID"), part.get("state")
        walk.call(call, string(part, "tool"), dig(state, "input"), string(state, "input", "workdir"))
        walk.result(
            call, failed=dig(state, "status") != "completed", exit_code=dig(state, "metadata", "exit")
        )
    walk.reply("" if message.get("summary") else text_of(parts))
