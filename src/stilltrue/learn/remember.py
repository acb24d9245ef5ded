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
_STATEMENT = re.compile(rewriting.STATEMENT, re.I | re.X)
_COUNTERPART = re.compile(rewriting.COUNTERPART, re.I)
_ERRAND = re.compile(rewriting.ERRAND, re.I | re.X)
_ONE_LINE_BLOCK = re.compile(r"\s*```[\w-]*\n([^\n`]+)\n```")
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?。])[ \t]*\n[ \t]*(?=[a-z`/~])|(?<=:)[ \t]*\n(?=[^\n]+\Z)(?![-*•\d])")
_SHORTEST = 4
_MOST_SENTENCES = 3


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
    taken = 1 + len(list(takewhile(_continues, parts[1:_MOST_SENTENCES])))
    note = _note(parts[:taken])
    return [note] if note else [], "\n".join([" ".join(parts[taken:]), *lines[1:]])


def _verb_last(text: str) -> tuple[list[str], str]:
    line, _, rest = text.partition("\n")
    closing = _CLOSING.search(line) if "覚えて" in line and len(line) < 500 else None
    note = _note([line[: closing.start()]]) if closing else ""
    return ([note], rest) if note else ([], text)


def _continues(sentence: str) -> bool:
    if _NOT_A_NOTE.search(sentence) or _ERRAND.search(sentence):
        return False
    return bool(
        _STATEMENT.search(sentence) or _COUNTERPART.search(sentence) or rewrite.gives_a_reason(sentence)
    )


def _note(parts: list[str]) -> str:
    text = rewrite.without_errands(" ".join(parts).replace("。 ", "。"))
    return "" if sum(map(str.isalnum, text)) < _SHORTEST or _NOT_A_NOTE.search(text) else rewrite.tidy(text)
