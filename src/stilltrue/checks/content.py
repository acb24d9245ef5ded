"""Reading a file for a check: never blocking, never without bound."""

from __future__ import annotations

import os
import re
import stat
import zlib

from stilltrue.base import decoding
from stilltrue.checks.result import Unrunnable

MAX_BYTES = 16 << 20
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_text(path: str, shown: str) -> str:
    # Merely opening a device can have effects, so look first; and again after, as the path may have changed.
    _require_plain(os.stat(path), shown)
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        _require_plain(status, shown)
        return as_text(os.read(descriptor, status.st_size or 1 << 16), shown)
    finally:
        os.close(descriptor)


def as_text(data: bytes, shown: str) -> str:
    text = decoding.decode(data, "replace")
    if "\0" in text:
        raise Unrunnable(f"{shown} is a binary file")
    return text


def has_line(text: str, line: int) -> bool:
    return text.count("\n") + (bool(text) and not text.endswith("\n")) >= line


def has_needle(text: str, needle: str) -> bool:
    """Whether the text holds the literal, however a formatter has spaced or wrapped it."""
    if needle in text:
        return True
    longest = max(re.findall(r"\w+", needle), key=len, default="")
    return longest in text and _squeezed(needle) in _squeezed(text)


def line_digest(text: str, line: int) -> str:
    squeezed = "".join(text.split("\n", line)[line - 1].split())
    return f"{zlib.crc32(squeezed.encode(errors='replace')):08x}"


def _squeezed(text: str) -> str:
    """Text with space only between words, and without the comma that wrapping puts before a bracket."""
    text = re.sub(r" (?:(?!\w)|(?<!\w ))", "", " ".join(text.split()))
    return text.replace(",)", ")").replace(",]", "]").replace(",}", "}")


def _require_plain(status: os.stat_result, shown: str) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Unrunnable(f"{shown} is not a regular file")
    if status.st_size > MAX_BYTES:
        raise Unrunnable(f"{shown} is too large to read (over {MAX_BYTES >> 20} MiB)")
