"""Harnesses wrap their own text into the person's messages. This takes it out again."""

import re

from stilltrue.config import harnesses
from stilltrue.learn.model import prompts
from stilltrue.text.off_record import before_gap

# A harness's tags have a dash or an underscore in their names, which keeps `<div>` and `List<T>` as typed.
_OPENING = re.compile(r"<([a-z][a-z0-9]*(?:[-_][a-z0-9]+)+|timestamp|skill)(?:\s[^<>]{0,400})?>", re.I)
# These hold others' words, so without their closing tag they reach to the end.
_NEVER_TYPED = ("system-reminder", "pasted_content", "hook_context", "task-notification", "session_context")
_HARNESS_OPENINGS = (
    "[Request interrupted by user",
    "Stop hook feedback:",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "Implement the following plan:",
    "# AGENTS.md instructions",
    *harnesses.every(lambda row: row.own_prompts),
    "Implement the plan as specified, it is attached",
    "System: Please continue",
    prompts.OPENING,
)
_EDITOR_CONTEXT, _EDITOR_REQUEST = harnesses.CODEX.editor_wrapper
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*m|\0")
_IMAGE = re.compile(r"\[Image #\d+\] ?|</?image(?: name=[^<>]{0,80})?>")
_MOST_TAGS = 200


def typed(message: str) -> str:
    """The part of a message that the person typed; empty if there is none."""
    text = message.partition(harnesses.GEMINI.attachment_mark)[0]
    if text.lstrip().startswith(_EDITOR_CONTEXT):
        text = text.rpartition(_EDITOR_REQUEST)[2] if _EDITOR_REQUEST in text else ""
    text = _IMAGE.sub("", _without_blocks(text)).replace("\xa0", " ")
    text = (_TERMINAL_CODES.sub("", text) if "\x1b" in text or "\0" in text else text).strip()
    return "" if text.startswith(_HARNESS_OPENINGS) else text


def _without_blocks(text: str) -> str:
    kept: list[str] = []
    start = position = 0
    for _ in range(_MOST_TAGS):
        tag = _OPENING.search(text, position)
        if not tag:
            return "\n".join([*kept, text[start:]])
        end = _block_end(text, tag)
        # A harness puts its blocks on lines of their own, so `<app-icon>x</app-icon>` in a sentence is typed.
        follows_words = text[start : tag.start()].rpartition("\n")[2].strip()
        if follows_words and tag[1].lower() not in _NEVER_TYPED and "\n" not in text[tag.start() : end]:
            end = 0
        position = end or tag.end()
        if end:
            before = text[start : tag.start()]
            kept.append(before_gap(before) if tag[1] == "pasted_content" else before)
            start = end
    return "\n".join([*kept, text[start:position]])


def _block_end(text: str, tag: re.Match[str]) -> int:
    """Where the block that `tag` opens ends; 0 if the person only mentions the tag."""
    name = tag[1]
    # A closing tag that repeats the opening one's id cannot have come from the text inside.
    for closing in (f"</{tag[0][1:]}", f"</{name}>", f"</{name} "):
        found = text.find(closing, tag.end())
        if found >= 0:
            return text.find(">", found) + 1 or len(text)
    opens_a_line = tag.start() == 0 or text[tag.start() - 1] == "\n"
    return len(text) if name in _NEVER_TYPED and (opens_a_line or " " in tag[0]) else 0
