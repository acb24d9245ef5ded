"""pi: `~/.pi/agent/sessions/<folder>/<time>_<session>.jsonl`, a tree of rows in the order of their writing."""

import hashlib
import os
import re

from stilltrue.config.harnesses import PI
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, objects, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

_EXIT_CODE = re.compile(r"^Command exited with code (\d{1,5})$", re.M)
# Files named on the command line come first. It is greedy, as a file may hold the closing tag.
_ATTACHED = re.compile(r'\A<file name=".*</file>\n', re.S)
_MOST_KEPT = 20


class Pi(LineReader):
    name = "pi"

    def locations(self, session: str) -> list[tuple[str, str]]:
        name, moved = f"*_{session}.jsonl", os.environ.get("PI_CODING_AGENT_SESSION_DIR")
        return [(PI.home(), f"sessions/*/{name}"), *([(moved, name)] if moved else [])]

    def header(self, row: Row, path: str) -> Transcript | None:
        is_start = row.get("type") == "session"
        return Transcript(self.name, string(row, "id"), path, string(row, "cwd")) if is_start else None

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        state, message = walk.state, row.get("message")
        role, content = dig(message, "role"), dig(message, "content")
        # The rows from the agent's last words on. To go back to one of them is to drop the next turn.
        recent, parent = state.get("recent", []), string(row, "parentId")
        if parent not in recent[-1:]:
            walk.rewind_to(parent)
            recent = [parent]
        state["recent"] = [*([] if role == "assistant" else recent[-_MOST_KEPT:]), string(row, "id")]
        if row.get("customType") == "stilltrue-typed":
            state["typed"] = [row.get("data"), *state.get("typed", [])[:_MOST_KEPT]]
        elif role == "user":
            walk.understood = True
            text, headless = _typed_part(text_of(content), state.get("typed", []))
            at, after = epoch_seconds(row, "timestamp"), list(filter(None, recent))
            walk.prompt(string(row, "id"), _ATTACHED.sub("", text), at, headless=headless, after=after)
        elif role == "assistant":
            walk.reply(text_of(content))
            for block in objects(content):
                walk.call(string(block, "id"), string(block, "name"), block.get("arguments"))
        elif role == "toolResult":
            failed = bool(dig(message, "isError"))
            codes = _EXIT_CODE.findall(text_of(content)) if failed else ["0"]
            walk.result(
                string(message, "toolCallId"), failed=failed, exit_code=int(codes[-1]) if codes else None
            )


def _typed_part(message: str, marks: list[object]) -> tuple[str, bool]:
    """With whether the run is headless. `marks` are our extension's digests; with none, all counts as typed."""
    for mark in marks:
        size = dig(mark, "bytes")
        start = message.encode()[:size] if isinstance(size, int) else b""
        if start and hashlib.sha256(start).hexdigest() == dig(mark, "sha256"):
            return start.decode(errors="ignore"), bool(dig(mark, "headless"))
    return "" if marks else message, False
