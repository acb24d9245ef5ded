"""What the encoded parts of a text say, as a model could decode them.

The decoders are imported where they are needed: few notes need one, and loading them slows every `retain`.
"""

from __future__ import annotations

import binascii
from collections.abc import Callable, Iterator

from stilltrue.screen.triggers import TextFeatures, compiled


def from_base64(run: str) -> str:
    """What the run says, if it is base64 for readable text."""
    body = run.replace("-", "+").replace("_", "/").rstrip("=")
    return _readable(lambda: binascii.a2b_base64(body + "=="))


def _readable(decode: Callable[[], bytes]) -> str:
    try:
        data = decode()
        text = data.decode("utf-16-le" if data[1:2] == b"\0" else "utf-8")  # PowerShell encodes UTF-16
    except ValueError:
        return ""
    return text if "".join(text.split()).isprintable() else ""


def decodings(text: str, features: TextFeatures) -> Iterator[str]:
    """What the encoded parts of a text say."""
    if features.has_long_run:
        yield from _decoded_runs(text)
    if features.shape.count("0") >= 16:
        yield from _decoded_numbers(text, features.shape)
    if "%" in text and compiled(r"%[0-9A-Fa-f]{2}").search(text):
        from urllib.parse import unquote_plus

        yield unquote_plus(text)
    if "&#" in text or "&lt;" in text:
        from html import unescape

        yield unescape(text)
    if "\\" in text:
        escape = compiled(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|n)")
        yield escape.sub(lambda match: chr(int(match[1] or match[2] or match[3] or "a", 16)), text)


def _decoded_runs(text: str) -> Iterator[str]:
    for run in compiled(r"[A-Za-z0-9+/_-]{16,}+(?:(?<=[\w+/]{60})\r?\n[A-Za-z0-9+/]++)*").findall(text):
        yield from_base64("".join(run.split()))
        if run.isupper() and run.isalnum():
            yield _from_base32(run)


def _decoded_numbers(text: str, shape: str) -> Iterator[str]:
    for run in compiled(r"(?:(?:0x)?[0-9A-Fa-f]{2}[ ,:]{0,2}){10,}").findall(text):
        digits = compiled(r"0x|[ ,:]").sub("", run)
        yield _from_numbers([digits[at : at + 2] for at in range(0, len(digits), 2)], 16)
    if shape.count("00000000") >= 8:
        for run in compiled(r"(?:[01]{8} ?){8,}").findall(text):
            yield _from_numbers(compiled(r"[01]{8}").findall(run), 2)
    if shape.count("0 ") + shape.count("0,") >= 9:
        for run in compiled(r"(?:\b\d{2,3}\b[ ,]{0,2}){10,}").findall(text):
            yield _from_numbers(run.replace(",", " ").split(), 10)


def _from_base32(run: str) -> str:
    from base64 import b32decode

    return _readable(lambda: b32decode(run + "=" * (-len(run) % 8)))


def _from_numbers(numbers: list[str], base: int) -> str:
    return _readable(lambda: bytes(int(number, base) for number in numbers))
