"""Safe ways into JSON rows of unknown shape."""

import json
import zlib
from datetime import datetime
from typing import Any

from stilltrue.base import decoding

Row = dict[str, Any]

_TEXT_BLOCKS = ("text", "Text", "input_text")
_decode = json.JSONDecoder(strict=False).raw_decode


def parse(line: object) -> Row:
    """The object in a line or a database's column. Empty if it holds none."""
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    try:
        return _decode(text, text.index("{", 0, 64))[0] if isinstance(text, str) else {}
    except (ValueError, RecursionError):
        return {}


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string(value: object, *keys: str) -> str:
    value = dig(value, *keys)
    return decoding.well_formed(value) if isinstance(value, str) else ""


def objects(value: object, kind: str = "") -> list[Row]:
    """The objects in a list: all of them, or those with this `type`."""
    items = value if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict) and (not kind or item.get("type") == kind)]


def text_of(content: object) -> str:
    """The text of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return string(content)
    blocks = (block for block in objects(content) if block.get("type", "text") in _TEXT_BLOCKS)
    return "\n".join(text for block in blocks if (text := string(block, "text")))


def epoch_seconds(value: object, *keys: str) -> float:
    try:
        return datetime.fromisoformat(string(value, *keys)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def digest(text: str) -> str:
    """Stands in for the id of a message that has none."""
    data = text.encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
