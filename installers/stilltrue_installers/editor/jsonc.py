"""JSON with comments: read as plain values, and rewritten only where a value has changed."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import reduce
from itertools import zip_longest
from typing import Any, NamedTuple

from stilltrue_installers.editor.text import UneditableError, line_end

# All else is matched first, so that nothing in a string is taken for syntax, and in long runs, which is quick.
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf'(?:[^"/]++|{_STRING})++|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_TRAILING_COMMA = re.compile(rf'(?:[^",]++|{_STRING}|,(?!\s*[]}}]))++|(,)')
_TOKEN = re.compile(r"[^\s,:]")
_INDENT = re.compile(r"[\r\n]([ \t]*)[^\r\n]*\Z")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Of an object or array. `before` and `after` are the blanks and comments up to the commas on its two sides."""

    key: str | None
    value: Any
    before: str = ""
    label: str = ""  # the key and the colon, as they are written
    source: str = ""
    after: str = ""


def parse(text: str, trailing_commas: bool = False) -> dict[str, Any]:
    """Comments become spaces, which keeps every position, and the standard library parses the rest."""
    bare = _blanked(_COMMENT, text)
    strict = _blanked(_TRAILING_COMMA, bare)
    if strict != bare and not trailing_commas:
        position = next(n for n, char in enumerate(bare) if char != strict[n])
        raise UneditableError.at(text, position, "a comma before a closing bracket")
    try:
        value = json.loads(strict.rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise UneditableError.at(text, error.pos, error.msg) from None
    except (ValueError, RecursionError):
        raise UneditableError("line 1: it is nested too deeply, or holds too long a number") from None
    if not isinstance(value, dict):
        raise UneditableError.at(text, _next_token(bare, 0), "the file should be an object")
    return value


def rewrite(text: str, settings: dict[str, Any]) -> str:
    """A text that parses, changed to hold `settings`. New values take its layout, and no comment is lost."""
    bare, newline = _blanked(_COMMENT, text), line_end(text)
    if not bare.strip():
        return rewrite(text + ("" if text[-1:] in "\r\n" else newline) + "{}" + newline, settings)
    start, end = bare.index("{"), bare.rindex("}") + 1
    members, _ = _split(text[start:end])
    layout = _Layout(newline, _indent_of(members) if members else "  ")
    root = _Member(None, parse(text, trailing_commas=True), source=text[start:end])
    return text[:start] + layout.edited(root, settings, "") + text[end:]


class _Layout(NamedTuple):
    """A file's line end and its unit of indentation, which is None if it is all on one line."""

    newline: str
    unit: str | None

    def rendered(self, value: Any, margin: str | None) -> str:
        """With no margin, on one line."""
        text = json.dumps(value, ensure_ascii=False, indent=None if margin is None else self.unit)
        return text.replace("\n", self.newline + (margin or ""))

    def edited(self, member: _Member, value: Any, margin: str) -> str:
        """The source of a member on a line with this margin, changed to spell `value`."""
        source = member.source
        if member.value == value:
            return source
        if not (isinstance(value, dict | list) and isinstance(member.value, type(value))):
            return self._joined(self.newline.join(_comments_in(source)), self.rendered(value, margin))
        members, tail = _split(source)
        inner = _indent_of(members) if members or self.unit is None else margin + self.unit
        parts: list[str] = []
        comments = ""  # those of removed members, which go before whatever comes next
        for old, new in _paired(members, value):
            if old and new:
                before = old.before
                text = old.label + self.edited(old, new.value, inner or margin) + old.after
            elif new:
                label = "" if new.key is None else f"{self.rendered(new.key, None)}: "
                before, text = " " * bool(parts), label + self.rendered(new.value, inner)
                if inner is not None:
                    # After the closing comments, so that each stays beside the line that it is about.
                    before = tail.rstrip() + self.newline + inner
                    tail = tail[len(tail.rstrip()) :] if members or "\n" in tail else self.newline + margin
            elif old:
                inside = _comments_in(old.label + old.source + old.after)
                comments = reduce(self._joined, filter(None, (old.before.rstrip(), *inside)), comments)
                continue
            parts.append(self._joined(comments, before) + text)
            comments = ""
        comma = "," if parts and _blanked(_COMMENT, source)[:-1].rstrip().endswith(",") else ""
        tail = self._joined(comments, tail)
        return source[0] + ",".join(parts) + comma + (tail if parts or tail.strip() else "") + source[-1]

    def _joined(self, comments: str, following: str) -> str:
        """Only a line break ends a `//` comment."""
        needs_break = comments and not following.startswith(("\r", "\n"))
        return comments + (self.newline if needs_break else "") + following


def _split(source: str) -> tuple[list[_Member], str]:
    """An object's or array's members, and the blanks and comments before its closing bracket."""
    bare = _blanked(_COMMENT, source)
    strict, members, position = _blanked(_TRAILING_COMMA, bare), [], 1
    while (start := _next_token(strict, position)) < len(source) - 1:
        key, key_end = _DECODER.raw_decode(strict, start) if source[0] == "{" else (None, start)
        value_start = _next_token(strict, key_end)
        value, end = _DECODER.raw_decode(strict, value_start)
        comma = bare.find(",", end, _next_token(strict, end))
        texts = source[position:start], source[start:value_start], source[value_start:end]
        members.append(_Member(key, value, *texts, source[end : max(end, comma)]))
        position = max(end, comma + 1)
    return members, source[position:-1]


def _paired(members: list[_Member], value: Any) -> Iterator[tuple[_Member | None, _Member | None]]:
    """Each member with what it becomes. None stands for one that is added or removed."""
    if isinstance(value, dict):
        # Of repeated keys the last counts, as in every harness.
        last = {member.key: member for member in members}
        for old in members:
            new = _Member(old.key, value.get(old.key)) if old is last[old.key] else old
            yield old, new if old.key in value else None
        yield from ((None, _Member(key, item)) for key, item in value.items() if key not in last)
    else:
        matcher = SequenceMatcher(None, [repr(old.value) for old in members], [*map(repr, value)], False)
        for _, a, a_end, b, b_end in matcher.get_opcodes():
            yield from zip_longest(members[a:a_end], [_Member(None, item) for item in value[b:b_end]])


def _indent_of(members: list[_Member]) -> str | None:
    """Of the last one that begins a line, if any does."""
    return next((found[1] for each in reversed(members) if (found := _INDENT.search(each.before))), None)


def _comments_in(source: str) -> list[str]:
    return [comment for comment in _COMMENT.findall(source) if comment]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[1]) if found[1] else found[0], text)


def _next_token(text: str, position: int) -> int:
    found = _TOKEN.search(text, position)
    return found.start() if found else len(text)
