"""pi: `~/.pi/agent/sessions/<folder>/<time>_<session>.jsonl`, a tree of rows in the order of their writing."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator

from stilltrue.config.harnesses import PI
from stilltrue.learn.readers import folders, tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, head, objects, rows, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn, in_file

_EXIT_CODE = re.compile(r"^Command exited with code (\d{1,5})$", re.M)
# Files named on the command line come first. It is greedy, as a file may hold the closing tag.
_ATTACHED = re.compile(r'<file name=".*</file>\n', re.S)
_MOST_KEPT = 20


class Pi:
    name = "pi"

    def find(self, session: str = "") -> Iterator[Transcript]:
        yield from folders.matching(self, PI.home(), "sessions/*/*_{}.jsonl", session)
        if moved := os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
            yield from folders.matching(self, moved, "*_{}.jsonl", session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        starts = [row for row in head(path, 1) if row.get("type") == "session"]
        return [in_file(self.name, session or string(row, "id"), path, string(row, "cwd")) for row in starts]

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        state = cursor.state
        for row in rows(transcript.path, cursor):
            message, role = row.get("message"), string(row, "message", "role")
            # The rows from the agent's last words on. To go back to one of them is to drop the next turn.
            recent, parent = state.get("recent", []), string(row, "parentId")
            if parent not in recent[-1:]:
                gone = (n for n, (_, before) in enumerate(cursor.turns) if parent in before.split())
                yield from cursor.rewind(len(cursor.turns) - next(gone, len(cursor.turns)))
                recent = [parent]
            state["recent"] = [*([] if role == "assistant" else recent[-_MOST_KEPT:]), string(row, "id")]
            if row.get("customType") == "stilltrue-typed":
                state["typed"] = [row.get("data"), *state.get("typed", [])[:_MOST_KEPT]]
            elif role == "user":
                cursor.understood = True
                if turn := _turn(row, state.get("typed")):
                    cursor.add_turn(turn.id, " ".join(recent))
                    yield turn
            elif role == "assistant":
                yield from cursor.reply(text_of(dig(message, "content")))
                for block in objects(dig(message, "content")):
                    tools.begin(cursor, string(block, "id"), string(block, "name"), block.get("arguments"))
            elif role == "toolResult":
                failed = bool(dig(message, "isError"))
                codes = _EXIT_CODE.findall(text_of(dig(message, "content"))) if failed else ["0"]
                code = int(codes[-1]) if codes else None
                yield from tools.finish(cursor, string(message, "toolCallId"), failed=failed, exit_code=code)


def _turn(row: Row, marks: list[object] | None) -> Turn | None:
    """`marks` are our extension's digests of what was typed. With none, every message counts as typed."""
    text, headless = text_of(dig(row, "message", "content")), False
    if marks is not None:
        data, text = text.encode(), ""
        for mark in marks:
            size = dig(mark, "bytes")
            if (
                isinstance(size, int)
                and size
                and hashlib.sha256(data[:size]).hexdigest() == dig(mark, "sha256")
            ):
                text, headless = data[:size].decode(errors="ignore"), bool(dig(mark, "headless"))
                break
    text = typed(text[found.end() :] if (found := _ATTACHED.match(text)) else text)
    return Turn(string(row, "id"), text, headless, epoch_seconds(row, "timestamp")) if text else None
