"""A prompt that opens with "remember that" or the like."""

from __future__ import annotations

import re
from itertools import takewhile

from stilltrue.learn import prose, rewrite
from stilltrue.learn.wording import explicit, rewriting

_OPENING = re.compile(explicit.REMEMBER, re.I)
_CLOSING = re.compile(explicit.REMEMBER_LAST)
_NOT_A_NOTE = re.compile(f"^{explicit.RECOLLECTION}|{explicit.JUST_FOR_NOW}|{explicit.QUESTION_END}", re.I)
_KEEP_THE_LAST = re.compile(rewriting.KEEP_THE_LAST, re.I | re.X)
_GOES_ON = re.compile(f"{rewriting.STATEMENT}|{rewriting.COUNTERPART}|^(?:always|sempre)\\b", re.I)
_ONE_LINE_BLOCK = re.compile(r"\s*```[\w-]*\n([^\n`]+)\n```")
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?。])[ \t]*\n[ \t]*(?=[a-z`/~])|(?<=:)[ \t]*\n(?=[^\n]+\Z)(?![-*•\d])")
_SHORTEST = 4


def split_off(message: str) -> tuple[list[str], str]:
    """The notes that a message opens with, and the rest of it."""
    text = message[: prose.LONGEST_MESSAGE].replace("\r\n", "\n").lstrip("\ufeff \n\t")
    opening = _OPENING.match(text)
    if not opening:
        return _verb_last(text)
    if _KEEP_THE_LAST.match(text):
        return [], ""
    # German moves the verb after "dass", so that clause cannot stand without its opening.
    body = text if opening[0].lower().endswith("dass ") else text[opening.end() :]
    lines = _WRAPPED_LINE.sub(" ", _ONE_LINE_BLOCK.sub(r" `\1`", body).strip()).split("\n")
    start = int(lines[0].endswith(":"))
    items = list(takewhile(prose.BULLET.match, lines[start:]))
    if items:
        notes = [_note([*lines[:start], prose.BULLET.sub("", item)]) for item in items]
        return list(filter(None, notes)), "\n".join(lines[start + len(items) :])
    if lines[0].startswith(("```", ">", "<")) or start:
        return [], ""
    parts = prose.split(lines[0])
    taken = 2 if len(parts) > 1 and _continues(parts[1]) else 1
    note = _note(parts[:taken])
    return [note] if note else [], "\n".join([" ".join(parts[taken:]), *lines[1:]])


def _verb_last(text: str) -> tuple[list[str], str]:
    line, _, rest = text.partition("\n")
    closing = _CLOSING.search(line) if "覚えて" in line and len(line) < 500 else None
    note = _note([line[: closing.start()]]) if closing else ""
    return ([note], rest) if note else ([], text)


def _continues(sentence: str) -> bool:
    return not _NOT_A_NOTE.search(sentence) and bool(
        _GOES_ON.search(sentence) or rewrite.gives_a_reason(sentence)
    )


def _note(parts: list[str]) -> str:
    text = rewrite.without_errands(" ".join(parts))
    return "" if sum(map(str.isalnum, text)) < _SHORTEST or _NOT_A_NOTE.search(text) else rewrite.tidy(text)
