"""Add, change and remove one table of a TOML file.

Edits are made on the text, then parsed: one that changed anything else is refused.
"""

import io
import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from stilltrue_installers.editor.text import UneditableError, line_end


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
    document: Any = tomlkit.parse(text)
    document[parent][name][key] = value
    return _checked(text, document.as_string(), parent, name, {**parse(text)[parent][name], key: value})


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


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A statement is the shortest run of lines that parses by itself."""
    source = ""
    for line in io.StringIO(text, newline="\n"):
        source += line
        with suppress(tomllib.TOMLDecodeError):
            yield source, tomllib.loads(source)
            source = ""


def _statements_of(text: str, parent: str, name: str) -> list[tuple[int, int]]:
    """The spans of the headers and the key lines of a table and its subtables."""
    spans, inside, end = [], False, 0
    for source, parsed in _statements(text):
        start, end, statement = end, end + len(source), source.strip()
        if statement.startswith("["):
            inside = name in parsed.get(parent, ())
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
