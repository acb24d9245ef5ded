"""Claude Code: `~/.claude/projects/<slug>/<session>.jsonl`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from stilltrue.config.harnesses import CLAUDE_CODE
from stilltrue.learn.readers import folders, tools
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import Row, dig, digest, epoch_seconds, head, objects, rows, string, text_of
from stilltrue.learn.transcript import Cursor, Entry, Transcript, Turn, in_file

_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_EXIT_CODE = re.compile(r"Exit code (\d{1,5})\b")
_REFUSAL_REASON = re.compile(r"the user said:\s*(.+)", re.S)
_MOST_ASKED = 8


class ClaudeCode:
    name = "claude-code"

    def find(self, session: str = "") -> Iterator[Transcript]:
        return folders.matching(self, CLAUDE_CODE.home(), "projects/*/{}.jsonl", session)

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        for row in head(path):
            if row.get("type") in ("user", "assistant") and "message" in row:
                name = session or string(row, "sessionId") or Path(path).stem
                delegated = bool(row.get("isSidechain")) and Path(path).stem.startswith("agent-")
                return [in_file(self.name, name, path, string(row, "cwd"), delegated=delegated)]
        return []

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
        for row in rows(transcript.path, cursor, _is_bulk):
            kind, content = row.get("type"), dig(row, "message", "content")
            if kind == "user" and isinstance(content, str | list):
                cursor.understood = True
            if row.get("isSidechain"):
                continue
            if kind == "assistant":
                yield from cursor.reply("" if row.get("isApiErrorMessage") else text_of(content))
                for block in objects(content):
                    if block.get("type") == "tool_use":
                        call, tool = string(block, "id"), string(block, "name")
                        tools.begin(cursor, call, tool, block.get("input"), string(row, "cwd"))
                        if tool == "AskUserQuestion":
                            cursor.state["asked"] = [*cursor.state.get("asked", [])[-_MOST_ASKED:], call]
            elif kind == "user":
                yield from _user_row(row, content, cursor)
            elif dig(row, "attachment", "type") == "queued_command":
                queued = row["attachment"]
                if _by_a_person(queued) and queued.get("commandMode", "prompt") == "prompt":
                    yield from _turn(row, text_of(queued.get("prompt")), cursor)


def _is_bulk(line: bytes) -> bool:
    """Copies of whole requests and progress reports are most of a file's bytes."""
    return line.startswith(b'{"type":"api-request-blob"') or b'"type":"progress"' in line[:400]


def _user_row(row: Row, content: object, cursor: Cursor) -> Iterator[Entry]:
    results = [block for block in objects(content) if block.get("type") == "tool_result"]
    for result in results:
        failed = bool(result.get("is_error"))
        output = text_of(result.get("content")) if failed else ""
        code: int | None = int(found[1]) if (found := _EXIT_CODE.match(output)) else None
        if not failed and not dig(row, "toolUseResult", "backgroundTaskId"):
            code = 0
        yield from tools.finish(cursor, string(result, "tool_use_id"), failed=failed, exit_code=code)
        # Only the harness sets this mark, so a tool's output cannot pose as the person's refusal.
        if row.get("toolDenialKind") == "user-rejected" and (reason := _REFUSAL_REASON.search(output)):
            yield from _turn(row, reason[1], cursor)
        elif string(result, "tool_use_id") in cursor.state.get("asked", []):
            yield from _turn(row, "\n".join(_typed_answers(row.get("toolUseResult"))), cursor)
    if not results and _by_a_person(row):
        yield from _rewound(row, cursor)
        if not any(map(row.get, _NOT_TYPED)):
            yield from _turn(row, text_of(content), cursor)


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


def _rewound(row: Row, cursor: Cursor) -> Iterator[Turn]:
    """After a rewind, or an edit of an interrupted prompt, a row has the same parent as the first turn that is gone."""
    parent, name = _parent(row), string(row, "uuid")
    for at, (earlier, earlier_parent) in enumerate(cursor.turns):
        if parent and earlier_parent == parent and earlier != name:
            yield from cursor.rewind(len(cursor.turns) - at)
            return


def _parent(row: Row) -> str:
    # A session's first prompt has no parent, and only builds that number their prompts are known to say so.
    is_first = "parentUuid" in row and "promptId" in row
    return string(row, "parentUuid") or ("start" if is_first else "")


def _by_a_person(row: Row) -> bool:
    return dig(row, "origin", "kind") in (None, "human") and row.get("promptSource") != "system"


def _turn(row: Row, message: str, cursor: Cursor) -> Iterator[Turn]:
    if text := typed(message):
        scripted = row.get("promptSource") == "sdk" or string(row, "entrypoint").startswith("sdk")
        headless = scripted and dig(row, "origin", "kind") != "human"
        name = string(row, "uuid") or digest(text)
        cursor.add_turn(name, _parent(row))
        yield Turn(name, text, headless, epoch_seconds(row, "timestamp"))
