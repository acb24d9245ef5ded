"""Gemini: `~/.gemini/tmp/<project>/chats/session-<time>-<id8>.jsonl`, a log of updates to messages."""

import os
import re

from stilltrue.base import files
from stilltrue.config.harnesses import GEMINI
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, objects, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

# The harness adds these lines after a command's own output.
_EXIT_CODE = re.compile(
    r"^Exit Code: (\d{1,5})\s*(?:^(?:Signal|Background PIDs|Process Group PGID): .*\s*)*(?:</\w+>\s*)?\Z",
    re.M,
)
_MOST_UNTYPED = 20


class Gemini(LineReader):
    name = "gemini"

    def locations(self, session: str) -> list[tuple[str, str]]:
        return [(GEMINI.home(), f"tmp/*/chats/session-*{session[:8]}.jsonl")]

    def header(self, row: Row, path: str) -> Transcript | None:
        if "projectHash" not in row:
            return None
        project = os.path.dirname(os.path.dirname(os.path.abspath(path)))
        folder = os.fsdecode(files.read(os.path.join(project, ".project_root")) or b"").strip()
        delegated = row.get("kind") == "subagent"
        return Transcript(self.name, string(row, "sessionId"), path, folder, delegated=delegated)

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        for message in (row, *objects(row.get("messages") or dig(row, "$set", "messages"))):
            if message.get("type") == "user" and "content" in message:
                _take_prompt(message, walk)
            elif message.get("type") == "gemini" and "content" in message:
                walk.reply(text_of(message["content"]))
                for call in objects(message.get("toolCalls")):
                    _take_call(call, walk, folder)
        for update in objects(dig(row, "$patch", "updates")):
            if (name := string(update, "id")) in walk.turns and "displayContent" in update:
                after = walk.turns[name]
                walk.withdraw([name])
                walk.prompt(name, text_of(update["displayContent"]), after=after)
        walk.rewind_to(string(row, "$rewindTo"))
        removed = dig(row, "$patch", "removeIds")
        # What a summary replaces was still said. What the person took back was not.
        if isinstance(removed, list) and not walk.state.pop("summarised", False):
            walk.withdraw(list(map(str, removed)))


def _take_prompt(message: Row, walk: Walk) -> None:
    name, sent, state = string(message, "id"), text_of(message["content"]), walk.state
    walk.understood = True
    if "<state_snapshot>" in sent:
        state["summarised"] = True
    text = typed(text_of(message.get("displayContent")) or sent)
    # A stop hook's feedback is sent under the last prompt's display text.
    is_feedback = text not in sent and state.get("last") == digest(text)
    # A rewind may also go to a prompt in which nothing was typed.
    state["prompts"] = [*state.get("prompts", [])[-_MOST_UNTYPED:], *([name] if name and sent else [])]
    if text and not is_feedback:
        state["last"] = digest(text)
        walk.prompt(name, text, epoch_seconds(message, "timestamp"), after=state.pop("prompts"))


def _take_call(call: Row, walk: Walk, folder: str) -> None:
    name, status = string(call, "id"), call.get("status")
    if status not in ("success", "error") or name in walk.seen:
        return
    walk.seen.add(name)
    results = objects(call.get("result"))
    output = string(results[0], "functionResponse", "response", "output") if results else ""
    found = _EXIT_CODE.search(output[-400:])
    code = int(found[1]) if found else 0 if status == "success" else None
    inner = string(call, "args", "dir_path")
    walk.call(
        name, string(call, "name"), call.get("args"), inner and os.path.normpath(os.path.join(folder, inner))
    )
    walk.result(name, failed=status == "error", exit_code=code)
