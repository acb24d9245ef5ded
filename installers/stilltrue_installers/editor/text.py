"""A settings file as text that turns back into the same bytes."""

import re

_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_LINE_END = re.compile(r"\r\n?|\n")


class UneditableError(ValueError):
    """A file that cannot be edited safely. The message names the line."""

    @classmethod
    def at(cls, text: str, position: int, reason: str) -> "UneditableError":
        return cls(f"line {len(_LINE_END.findall(text, 0, position)) + 1}: {reason}")


def _codec(data: bytes) -> tuple[bytes, str]:
    return next((pair for pair in _MARKS.items() if data.startswith(pair[0])), (b"", "utf-8"))


def decode(data: bytes) -> str:
    """The text after any byte order mark. Bytes of a legacy code page pass through unread."""
    mark, codec = _codec(data)
    try:
        return data[len(mark) :].decode(codec, "surrogateescape")
    except UnicodeDecodeError as error:
        good = error.object[: error.start].decode(codec, "replace")
        raise UneditableError.at(good, len(good), f"not valid {codec}") from None


def encode(text: str, like: bytes) -> bytes:
    mark, codec = _codec(like)
    return mark + text.encode(codec, "surrogateescape")


def line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found.group() if found else "\n"
