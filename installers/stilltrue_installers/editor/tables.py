"""Add, change and remove one table of a TOML file.

Edits are made on the text, then parsed: one that changed anything else is refused.
"""

import json
import re
import tomllib
from typing import Any

from stilltrue_installers.editor.text import UneditableError, line_end

# Strings and comments come first, so that a bracket inside one is not taken for syntax.
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|""?(?!"))*+"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*'|#[^\r\n]*|[][{}\n]''',
    re.DOTALL,
)
_STRING = r""""(?:[^"\\]|\\.)*"|'[^']*'"""


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        reason, _, where = str(error).partition(" (at ")
        if where.startswith("line"):
            raise UneditableError(f"{where.split(',')[0]}: {reason}") from None
        raise UneditableError.at(text, len(text.rstrip()), reason) from None


def add(text: str, parent: str, name: str, table: dict[str, Any]) -> str:
    """Append `[parent.name]`."""
    newline = line_end(text)
    lines = [f"[{parent}.{name}]", *(f"{key} = {_render(value)}" for key, value in table.items())]
    if not text or text.endswith("\n"):
        lines.append("")
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return _checked(text, text + gap + newline.join(lines), parent, name, table)


def set_string(text: str, parent: str, name: str, key: str, value: str) -> str:
    """Change one string in `[parent.name]`."""
    edited = text
    for start, end in _statements_of(text, parent, name):
        if found := re.match(rf"\s*{key}\s*=\s*({_STRING})", text[start:end]):
            edited = text[: start + found.start(1)] + _render(value) + text[start + found.end(1) :]
            break
    return _checked(text, edited, parent, name, {**parse(text)[parent][name], key: value})


def remove(text: str, parent: str, name: str) -> str:
    """Take out `[parent.name]` with its subtables. Comment lines stay."""
    edited, newline = text, line_end(text)
    for start, end in reversed(_statements_of(text, parent, name)):
        if text[start:end].lstrip().startswith("[") and edited[:start].endswith(newline * 2):
            start -= len(newline)
        edited = edited[:start] + edited[end:]
    if not text.endswith("\n"):
        edited = edited.removesuffix(newline)
    return _checked(text, edited, parent, name, None)


def _render(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_render(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def _statements_of(text: str, parent: str, name: str) -> list[tuple[int, int]]:
    """The spans of the headers and the key lines of a table and its subtables."""
    ends, depth = [], 0
    for token in _TOKEN.finditer(text):
        depth += (token.group() in ("[", "{")) - (token.group() in ("]", "}"))
        if token.group() == "\n" and not depth:
            ends.append(token.end())
    spans, inside = [], False
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        statement = text[start:end].strip()
        if statement.startswith("["):
            inside = name in parse(statement).get(parent, ())
        if inside and statement and not statement.startswith("#"):
            spans.append((start, end))
    return spans


def _checked(before: str, after: str, parent: str, name: str, table: dict[str, Any] | None) -> str:
    wanted = parse(before)
    try:
        wanted[parent] = {**wanted.get(parent, {}), name: table}
        found = parse(after)
        found[parent] = {name: None, **found.get(parent, {})}
        if found == wanted:
            return after
    except (UneditableError, TypeError):
        pass
    reason = f"{parent} is written in a form that cannot be edited safely; use [{parent}.NAME] tables"
    raise UneditableError.at(before, max(before.find(parent), 0), reason)
