"""Claude Code: `~/.claude/projects/<slug>/<session>.jsonl`."""

import os
import re
from collections.abc import Iterator

from stilltrue.config.harnesses import CLAUDE_CODE
from stilltrue.learn.readers.reader import LineReader
from stilltrue.learn.readers.rows import Row, dig, epoch_seconds, objects, string, text_of
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_EXIT_CODE = re.compile(r"Exit code (\d{1,5})\b")
_REFUSAL_REASON = re.compile(r"the user said:\s*(.+)", re.S)
_MOST_ASKED = 8
# How the copies of a read's and an edit's result start. Nothing that is needed comes after one.
_LONG_RESULTS = (b'"type":', b'"filePath":')


class ClaudeCode(LineReader):
    name = "claude-code"

    def locations(self, session: str) -> list[tuple[str, str]]:
        return [(CLAUDE_CODE.home(), f"projects/*/{session}.jsonl")]

    def header(self, row: Row, path: str) -> Transcript | None:
        if row.get("type") not in ("user", "assistant") or "message" not in row:
            return None
        delegated = bool(row.get("isSidechain")) and os.path.basename(path).startswith("agent-")
        return Transcript(self.name, string(row, "sessionId"), path, string(row, "cwd"), delegated=delegated)

    def trim(self, line: bytes, with_replies: bool) -> bytes:
        """Progress reports, and copies of whole requests and of tools' results, are most of a file's bytes."""
        if line.startswith(b'{"type":"api-request-blob"') or b'"type":"progress"' in line[:400]:
            return b""
        if b'"type":"user"' in line[:400]:
            result, _, copy = line.partition(b',"toolUseResult":{')
            return result + b"}" if copy.startswith(_LONG_RESULTS) else line
        is_needed = with_replies or b'"tool_use"' in line or b'"user"' in line or b'"queued_command"' in line
        return line if is_needed else b""

    def take(self, row: Row, walk: Walk, folder: str) -> None:
        kind, content = row.get("type"), dig(row, "message", "content")
        walk.understood |= kind == "user" and isinstance(content, str | list)
        if row.get("isSidechain"):
            return
        if kind == "assistant":
            walk.reply("" if row.get("isApiErrorMessage") else text_of(content))
            for block in objects(content, "tool_use"):
                call, tool = string(block, "id"), string(block, "name")
                walk.call(call, tool, block.get("input"), string(row, "cwd"))
                if tool == "AskUserQuestion":
                    walk.state["asked"] = [*walk.state.get("asked", [])[-_MOST_ASKED:], call]
        elif kind == "user" and (results := objects(content, "tool_result")):
            for result in results:
                _take_result(row, result, walk)
        elif kind == "user" and _by_a_person(row):
            # After a rewind, or an edit of an interrupted prompt, a row has the parent of the first turn that is gone.
            if _parent(row) and string(row, "uuid") not in walk.turns:
                walk.rewind_to(_parent(row))
            if not any(map(row.get, _NOT_TYPED)):
                _take_prompt(row, text_of(content), walk)
        elif dig(row, "attachment", "type") == "queued_command":
            queued = row["attachment"]
            if _by_a_person(queued) and queued.get("commandMode", "prompt") == "prompt":
                _take_prompt(row, text_of(queued.get("prompt")), walk)


def _take_result(row: Row, result: Row, walk: Walk) -> None:
    call, failed = string(result, "tool_use_id"), bool(result.get("is_error"))
    output = text_of(result.get("content")) if failed else ""
    code = int(found[1]) if (found := _EXIT_CODE.match(output)) else None
    has_passed = not (failed or dig(row, "toolUseResult", "backgroundTaskId"))
    walk.result(call, failed=failed, exit_code=0 if has_passed else code)
    # Only the harness sets this mark, so a tool's output cannot pose as the person's refusal.
    if row.get("toolDenialKind") == "user-rejected" and (reason := _REFUSAL_REASON.search(output)):
        _take_prompt(row, reason[1], walk)
    elif call in walk.state.get("asked", []):
        _take_prompt(row, "\n".join(_typed_answers(row.get("toolUseResult"))), walk)


def _take_prompt(row: Row, message: str, walk: Walk) -> None:
    scripted = row.get("promptSource") == "sdk" or string(row, "entrypoint").startswith("sdk")
    headless = scripted and dig(row, "origin", "kind") != "human"
    at = epoch_seconds(row, "timestamp")
    walk.prompt(string(row, "uuid"), message, at, headless=headless, after=[_parent(row)])


def _typed_answers(result: object) -> Iterator[str]:
    """What the person wrote under the agent's questions. The labels of the options are the agent's own words."""
    if dig(result, "afkTimeoutMs"):
        return
    for question in objects(dig(result, "questions")):
        asked = string(question, "question")
        answer = f", {string(result, 'answers', asked)}, "
        for option in objects(question.get("options")):
            answer = answer.replace(f", {string(option, 'label')}, ", ", ")
        if not dig(result, "annotations", asked, "unanswered"):
            yield answer.strip(", ")
        yield string(result, "annotations", asked, "notes")
    yield string(result, "response")


def _parent(row: Row) -> str:
    # A session's first prompt has no parent, and only builds that number their prompts are known to say so.
    is_first = "parentUuid" in row and "promptId" in row
    return string(row, "parentUuid") or ("start" if is_first else "")


def _by_a_person(row: Row) -> bool:
    return dig(row, "origin", "kind") in (None, "human") and row.get("promptSource") != "system"
