"""JSON lines, streamed from where the last read stopped, and safe ways into rows of unknown shape."""

from __future__ import annotations

import codecs
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

from stilltrue.learn.transcript import Cursor

Row = dict[str, Any]

_CHUNK = 1 << 20
_BUFFER = 1 << 17
_STRING_END = 1 << 15
_LONGEST_ROW = 8 << 20
_EDGE = 1 << 14
_CUT_ESCAPE = re.compile(rb"\\[^\\]{0,5}\Z")
_decode = json.JSONDecoder(strict=False).raw_decode


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string(value: object, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def objects(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: object) -> str:
    """The text of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return content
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
    data = text.encode(errors="replace")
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


def rows(path: str, cursor: Cursor, wanted: Callable[[bytes], bytes] = bytes) -> Iterator[Row]:
    """The rows after `cursor`, or all if the file was rewritten. `wanted` gives the part of a line to parse."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as stream:
        start = stream.peek()
        if (encoding := json.detect_encoding(start)) == "utf-16" or b"}\r{" in start:
            # No harness writes this, but a copy may have been saved so. It is read whole each time.
            yield from filter(None, map(parse, io.TextIOWrapper(stream, encoding, errors="replace")))
            return
        if cursor.offset and cursor.fingerprint != _fingerprint(stream, cursor.offset):
            cursor.offset = 0
            cursor.open_calls.clear()
            cursor.state.clear()
        stream.seek(cursor.offset)
        while line := stream.readline(_CHUNK):
            end = cursor.offset + len(line)
            if len(line) == _CHUNK and not line.endswith(b"\n"):
                line = _shortened(line, stream)
                end = stream.tell()
            if not line.endswith(b"\n") and parse(line) is None:
                break  # The harness is still writing this line.
            cursor.offset = end
            if (line := wanted(line)) and (row := parse(line)):
                yield row
        cursor.fingerprint = _fingerprint(stream, cursor.offset)


def move(path: str, cursor: Cursor, offset: int) -> None:
    with open(path, "rb") as stream:
        cursor.offset, cursor.fingerprint = offset, _fingerprint(stream, offset)


def _fingerprint(stream: BinaryIO, offset: int) -> str:
    edge = min(_EDGE, offset)
    stream.seek(0)
    start = stream.read(edge)
    stream.seek(offset - edge)
    return f"{zlib.crc32(start + stream.read(edge)):08x}"


def _shortened(chunk: bytes, stream: BinaryIO) -> bytes:
    """The rest of a huge line, with the middle of each long string (an image, a log) left out."""
    kept, piece = bytearray(), b""
    chunk = chunk.removeprefix(codecs.BOM_UTF8)
    while chunk:
        if (len(chunk) - len(chunk.rstrip(b"\\"))) % 2:
            chunk += stream.read(1)
        # With these two escapes spelt out, every quote that is left opens or closes a string.
        *whole, rest = chunk.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022").split(b'"')
        for part in whole:
            if len(kept) < _LONGEST_ROW:
                kept += _ends(piece + part) + b'"'
            piece = b""
        piece = _ends(piece + rest)
        chunk = b"" if chunk.endswith(b"\n") else stream.readline(_CHUNK)
    return bytes(kept + piece)


def _ends(piece: bytes) -> bytes:
    if len(piece) <= 2 * _STRING_END:
        return piece
    return _CUT_ESCAPE.sub(b"", piece[:_STRING_END]) + b" " + piece[-_STRING_END:]
