"""A settings file as text."""

import re

from stilltrue.base import decoding

_LINE_END = re.compile(r"\r\n?|\n")


class UneditableError(ValueError):
    """A file that cannot be edited safely. The message names the line."""

    @classmethod
    def at(cls, text: str, position: int, reason: str) -> "UneditableError":
        return cls(f"line {len(_LINE_END.findall(text, 0, position)) + 1}: {reason}")


def decode(data: bytes | None) -> str:
    """`encode_like` gives the same bytes back: those of a legacy code page pass through unread."""
    try:
        return decoding.decode_for_edit(data or b"", "surrogateescape")
    except UnicodeDecodeError as error:
        raise UneditableError(f"it is not valid {error.encoding}") from None


def line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found.group() if found else "\n"
