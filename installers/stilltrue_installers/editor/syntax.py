"""JSON with comments, parsed into values with their positions in the text.

Comments become spaces, which keeps every position, and the standard library parses the rest.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stilltrue_installers.editor.text import UneditableError

# A string is matched first, so that nothing inside one is taken for syntax.
_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[]}}])")
_SEPARATOR = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass
class JsonMember:
    step: str | int
    start: int  # of the key, in an object
    node: JsonNode
    comma: int | None  # the position of the comma after it


class JsonNode:
    """The value at `start` of `plain`, which is strict JSON. `with_commas` also has the trailing commas."""

    def __init__(self, plain: str, with_commas: str, start: int) -> None:
        self._plain, self._with_commas, self.start = plain, with_commas, start
        self.value, self.end = _DECODER.raw_decode(plain, start)

    @cached_property
    def items(self) -> list[JsonMember]:
        """Found only on the way to an edit, as ~/.claude.json runs to megabytes."""
        items: list[JsonMember] = []
        position = _next_token(self._plain, self.start + 1)
        while isinstance(self.value, dict | list) and position < self.end - 1:
            start = position
            step: Any = len(items)
            if isinstance(self.value, dict):
                step, position = _DECODER.raw_decode(self._plain, position)
            node = JsonNode(self._plain, self._with_commas, _next_token(self._plain, position))
            position = _next_token(self._plain, node.end)
            comma = self._with_commas.find(",", node.end, position)
            items.append(JsonMember(step, start, node, comma if comma >= 0 else None))
        return items

    def index(self, step: str | int) -> int | None:
        """Which item has this key or position. Of repeated keys the last counts, as in every harness."""
        return next((n for n in reversed(range(len(self.items))) if self.items[n].step == step), None)


def is_blank(text: str) -> bool:
    return not _blanked(_COMMENT, text).strip()


def parse(text: str, trailing_commas: bool) -> JsonNode:
    with_commas = _blanked(_COMMENT, text)
    plain = _blanked(_TRAILING_COMMA, with_commas)
    if plain != with_commas and not trailing_commas:
        position = next(n for n, char in enumerate(with_commas) if char != plain[n])
        raise UneditableError.at(text, position, "a comma before a closing bracket")
    try:
        json.loads(plain)
    except json.JSONDecodeError as error:
        raise UneditableError.at(text, min(error.pos, len(text.rstrip())), error.msg) from None
    except (ValueError, RecursionError):
        raise UneditableError("line 1: it is nested too deeply, or holds too long a number") from None
    return JsonNode(plain, with_commas, _next_token(plain, 0))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[1]) if found[1] else found[0], text)


def _next_token(text: str, position: int) -> int:
    found = _SEPARATOR.match(text, position)
    return found.end() if found else position
