"""JSON lines, streamed from where the last read stopped, and safe ways into rows of unknown shape."""

from __future__ import annotations

import io
import json
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

from stilltrue.base import decoding
from stilltrue.learn.transcript import Cursor

Row = dict[str, Any]

_BUFFER = 1 << 17
_EDGE = 1 << 14
_decode = json.JSONDecoder(strict=False).raw_decode


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string(value: object, *keys: str) -> str:
    value = dig(value, *keys)
    return decoding.well_formed(value) if isinstance(value, str) else ""


def objects(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: object) -> str:
    """The text of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return string(content)
    blocks = (
        block for block in objects(content) if block.get("type", "text") in ("text", "Text", "input_text")
    )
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


def parse(line: bytes | str) -> Row | None:
    text = line if isinstance(line, str) else line.decode(errors="replace")
    try:
        row = _decode(text, text.index("{", 0, 64))[0]
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def head(path: str, count: int = 200) -> Iterator[Row]:
    return islice(rows(path, Cursor()), count)


def rows(path: str, cursor: Cursor, skips: Callable[[bytes], bool] = bytes.isspace) -> Iterator[Row]:
    """The rows after `cursor`, or all if the file was rewritten. `skips` names the lines not to parse."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as stream:
        start = stream.peek()
        if b"\0" in start[:4] or b"}\r{" in start:
            # A copy that was saved as UTF-16, or with CR alone, has no byte that ends a line. It is read whole.
            yield from filter(None, map(parse, decoding.decode(stream.read(), "replace").split("\n")))
            return
        if cursor.offset and cursor.fingerprint != _fingerprint(stream, cursor.offset):
            cursor.offset = 0
            cursor.open_calls.clear()
            cursor.state.clear()
            cursor.turns.clear()
        stream.seek(cursor.offset)
        for line in stream:
            if not line.endswith(b"\n") and parse(line) is None:
                break  # The harness is still writing this line.
            cursor.offset += len(line)
            if not skips(line) and (row := parse(line)):
                yield row
        cursor.fingerprint = _fingerprint(stream, cursor.offset)


def _fingerprint(stream: BinaryIO, offset: int) -> str:
    edge = min(_EDGE, offset)
    stream.seek(0)
    start = stream.read(edge)
    stream.seek(offset - edge)
    return f"{zlib.crc32(start + stream.read(edge)):08x}"
