"""Add, change and remove single values of a JSON file, in the file's own layout."""

import json
import re
from typing import Any

from stilltrue_installers.editor.syntax import JsonNode, is_blank, parse
from stilltrue_installers.editor.text import UneditableError, line_end

Keys = tuple[str | int, ...]
_BLANK = " \t\r\n"


def lookup(value: Any, keys: Keys) -> Any:
    """The value at `keys` in parsed settings, or None if the way there is missing or of another shape."""
    for step in keys:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


class JsonDocument:
    def __init__(self, text: str, *, trailing_commas: bool = False) -> None:
        self._trailing_commas = trailing_commas
        self._newline = line_end(text)
        if is_blank(text):
            text += ("" if text[-1:] in "\r\n" else self._newline) + "{}" + self._newline
        self._load(text)
        self._expect((), dict)
        first = self._root.items[0].start if self._root.items else None
        self._one_line = first is not None and not self._has_break(self._root.start, self._root.end)
        self._unit = (self._margin(first) if first is not None else "") or "  "

    def get(self, keys: Keys) -> Any:
        return lookup(self._root.value, keys)

    def set(self, keys: Keys, value: Any) -> None:
        """Replace or add a value, making the objects that lead to it."""
        if node := self._find(keys):
            self._splice((node.start, node.end, self._render(value, self._margin(node.start))))
        elif self.get(keys[:-1]) is None:
            self.set(keys[:-1], {keys[-1]: value})
        else:
            self._insert(self._expect(keys[:-1], dict), keys[-1], value)

    def append(self, keys: Keys, value: Any) -> None:
        if self.get(keys) is None:
            self.set(keys, [value])
        else:
            self._insert(self._expect(keys, list), None, value)

    def remove(self, keys: Keys) -> None:
        parent = self._find(keys[:-1])
        index = parent.index(keys[-1]) if parent else None
        if parent is None or index is None:
            return
        item = parent.items[index]
        around = self.text[parent.start + 1 : item.start] + self.text[item.node.end : parent.end - 1]
        if not around.strip(_BLANK + ","):
            self._splice((parent.start + 1, parent.end - 1, ""))
            return
        start, end = item.start, item.node.end
        comma, earlier = item.comma, parent.items[index - 1].comma if index else None
        # If a comment precedes the item's own comma, remove the comma directly before the item instead.
        follows_comma = earlier is not None and not self.text[earlier + 1 : start].strip(" ")
        if comma is None or (follows_comma and comma != end):
            comma = earlier
        if comma == end:
            end, comma = end + 1, None
        before = len(self.text[:start].rstrip(_BLANK))
        # The line break before the item may be what ends a comment: take it only if another follows.
        if not self._has_break(before, start) or self.text[end] in "\r\n":
            start = before
        self._splice((start, end, ""), *([] if comma is None else [(comma, comma + 1, "")]))

    def is_empty(self, keys: Keys) -> bool:
        """Whether this is an object or array with nothing in it, not even a comment."""
        node = self._find(keys)
        return node is not None and "".join(self.text[node.start : node.end].split()) in ("{}", "[]")

    def _load(self, text: str) -> None:
        self.text, self._root = text, parse(text, self._trailing_commas)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
            text = text[:start] + new + text[end:]
        self._load(text)

    def _find(self, keys: Keys) -> JsonNode | None:
        node = self._root
        for step in keys:
            index = node.index(step)
            if index is None:
                return None
            node = node.items[index].node
        return node

    def _expect(self, keys: Keys, kind: type) -> JsonNode:
        node = self._find(keys)
        assert node
        if not isinstance(node.value, kind):
            name = f'"{keys[-1]}"' if keys else "the file"
            shape = "an object" if kind is dict else "an array"
            raise UneditableError.at(self.text, node.start, f"{name} should be {shape}")
        return node

    def _has_break(self, start: int, end: int) -> bool:
        return bool(re.search(r"[\r\n]", self.text[start:end]))

    def _margin(self, position: int) -> str:
        """The indentation of the line that holds `position`."""
        line = self.text[max(self.text.rfind(end, 0, position) for end in "\r\n") + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Any, margin: str | None) -> str:
        if margin is None or self._one_line:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=self._unit).replace("\n", self._newline + margin)

    def _insert(self, parent: JsonNode, key: str | int | None, value: Any) -> None:
        label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
        last = parent.items[-1] if parent.items else None
        if last and not self._has_break(parent.start, last.start):
            self._splice((last.node.end, last.node.end, f", {label}{self._render(value, None)}"))
            return
        close = parent.end - 1
        # After any comments at the end, so that each stays beside the line that it is about.
        at = len(self.text[:close].rstrip(_BLANK))
        margin = self._margin(last.start) if last else self._margin(parent.start) + self._unit
        entry = ("" if self._one_line else self._newline + margin) + label + self._render(value, margin)
        if last and last.comma is None:
            self._splice((last.node.end, last.node.end, ","), (at, at, entry))
        elif last:
            self._splice((at, at, entry + ","))
        elif self._one_line or self._has_break(at, close):
            self._splice((at, at, entry))
        else:
            self._splice((at, close, entry + self._newline + self._margin(parent.start)))
