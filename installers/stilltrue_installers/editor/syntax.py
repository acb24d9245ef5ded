"""JSON with comments, parsed into values with their positions in the text."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stilltrue_installers.editor.text import UneditableError

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_PLAIN = json.JSONDecoder(parse_constant=int)  # int refuses NaN, as the harnesses do
_MAX_DEPTH = 200


@dataclass
class JsonNode:
    start: int
    end: int
    value: Any
    find_items: Callable[[], list[JsonMember]] = list

    @cached_property
    def items(self) -> list[JsonMember]:
        return self.find_items()

    def index(self, step: str | int) -> int | None:
        """Which item has this key or position. Of repeated keys the last counts, as in every harness."""
        return next((n for n in reversed(range(len(self.items))) if self.items[n].step == step), None)


@dataclass(slots=True)
class JsonMember:
    step: str | int
    start: int  # of the key, in an object
    node: JsonNode
    comma: int | None  # the position of the comma after it


class JsonParser:
    def __init__(self, text: str, trailing_commas: bool) -> None:
        self.text = text
        self.trailing_commas = trailing_commas
        self.position = 0

    def document(self) -> JsonNode | None:
        """The top value, or None for a file of only blanks and comments."""
        if not self._peek():
            return None
        root = self._value(0)
        if self._peek():
            raise self._error("unexpected text after the end")
        return root

    def _error(self, reason: str) -> UneditableError:
        return UneditableError.at(self.text, min(self.position, len(self.text.rstrip())), reason)

    def _peek(self) -> str:
        gap = _GAP.match(self.text, self.position)
        self.position = gap.end() if gap else self.position
        return self.text[self.position : self.position + 1]

    def _value(self, depth: int) -> JsonNode:
        if depth > _MAX_DEPTH:
            raise self._error("nested too deeply")
        nested, start = self._peek() in ("{", "["), self.position
        try:
            # The built-in parser takes all that is plain JSON, and we look inside only on the way to an
            # edit: ~/.claude.json runs to megabytes.
            value, self.position = _PLAIN.raw_decode(self.text, start)
        except (ValueError, RecursionError):
            if nested:
                return self._container(start, depth)
            raise self._error("expected a JSON value") from None
        if nested:
            return JsonNode(start, self.position, value, lambda: self._container(start, depth).items)
        return JsonNode(start, self.position, value)

    def _key(self, depth: int) -> str:
        if self._peek() != '"':
            raise self._error("expected a name in double quotes")
        key: str = self._value(depth).value
        if self._peek() != ":":
            raise self._error("expected ':'")
        self.position += 1
        return key

    def _container(self, start: int, depth: int) -> JsonNode:
        closer = "}" if self.text[start] == "{" else "]"
        self.position = start + 1
        items: list[JsonMember] = []
        while self._peek() != closer:
            if items and items[-1].comma is None:
                raise self._error(f"expected ',' or '{closer}'")
            begins = self.position
            step = self._key(depth) if closer == "}" else len(items)
            items.append(JsonMember(step, begins, self._value(depth + 1), None))
            if self._peek() == ",":
                items[-1].comma = self.position
                self.position += 1
        if items and items[-1].comma is not None and not self.trailing_commas:
            raise UneditableError.at(self.text, items[-1].comma, f"a comma before '{closer}'")
        self.position += 1
        values = {item.step: item.node.value for item in items}
        return JsonNode(start, self.position, values if closer == "}" else list(values.values()), items.copy)
