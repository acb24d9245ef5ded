"""A TOML or YAML file, read by that format's own parser into keys and values."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from functools import cached_property

import yaml

from stilltrue.checks.syntax.model import Definition, Kind, Occurrence, Use, has_whole_word

Keys = tuple[str, ...]
_YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class DataFile:
    """An item of a list is a definition without a name, under the list's key."""

    def __init__(self, text: str, entries: list[Definition]) -> None:
        self._text = text
        self._entries = entries

    @cached_property
    def code(self) -> str:
        return "\n".join(entry.body for entry in self._entries)

    def definitions(self) -> list[Definition]:
        return [entry for entry in self._entries if entry.name]

    def occurrences(self, word: str) -> list[Occurrence]:
        found = []
        for entry in (entry for entry in self._entries if word in entry.body):
            line = entry.lines[0] if entry.lines else None
            if entry.name == word:
                found.append(Occurrence(Use.DEFINITION, entry.body, entry, line=line))
            elif entry.value == word:
                found.append(Occurrence(Use.STRING, entry.body, line=line))
            elif has_whole_word(entry.body, word, hyphenated=True):
                # A value is often a command or an expression, so a word of it is code.
                found.append(Occurrence(Use.CODE, entry.body, line=line))
        if not found and has_whole_word(self._text, word, hyphenated=True):
            return [Occurrence(Use.COMMENT, "")]
        return found


def read(text: str, path: str) -> DataFile | None:
    """None if the file is broken."""
    reader = _toml if path.endswith(".toml") else _yaml
    try:
        return DataFile(text, list(reader(text)))
    except (ValueError, yaml.YAMLError, RecursionError):
        return None


def _entry(name: str, parents: Keys, value: str | None, lines: tuple[int, int] | None = None) -> Definition:
    return Definition(name, Kind.FIELD, parents, lines, f"{name} = {value or ''}", value, value is not None)


def _toml(text: str) -> Iterator[Definition]:
    def entries(name: str, parents: Keys, data: object) -> Iterator[Definition]:
        inner = (*parents, name) if name else parents
        if isinstance(data, dict | list):
            yield _entry(name, parents, None)._replace(is_assigned=isinstance(data, list))
            for key, item in data.items() if isinstance(data, dict) else (("", item) for item in data):
                yield from entries(key, inner, item)
        else:
            yield _entry(name, parents, str(data).lower() if isinstance(data, bool) else str(data))

    return entries("", (), tomllib.loads(text, parse_float=str))


def _yaml(text: str) -> Iterator[Definition]:
    seen = set[int]()

    def entries(key: yaml.Node | None, parents: Keys, node: yaml.Node) -> Iterator[Definition]:
        name = key.value if isinstance(key, yaml.ScalarNode) else ""
        lines = ((key or node).start_mark.line + 1, node.end_mark.line + bool(node.end_mark.column))
        is_scalar = isinstance(node, yaml.ScalarNode)
        entry = _entry(name, parents, node.value if is_scalar else None, lines)
        if is_scalar and "${" in node.value:
            entry = entry._replace(value=None)
        yield entry
        # An alias repeats a node, and nested aliases would multiply it without bound.
        if not is_scalar and id(node) not in seen:
            seen.add(id(node))
            for item in node.value:
                inner_key, value = item if isinstance(item, tuple) else (None, item)
                yield from entries(inner_key, (*parents, name) if name else parents, value)

    for document in list(yaml.compose_all(text, _YAML_LOADER)):
        yield from entries(None, (), document)
