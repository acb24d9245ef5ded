"""The one way between bytes and text: UTF-8, or the encoding that a byte order mark names."""

from __future__ import annotations

import io
from json import detect_encoding


def decode(data: bytes, errors: str = "strict") -> str:
    """For reading: without the mark, and with LF line ends. Raises UnicodeDecodeError."""
    return io.TextIOWrapper(io.BytesIO(data), detect_encoding(data), errors).read()


def decode_for_edit(data: bytes, errors: str = "strict") -> str:
    """With its own line ends, so that `encode_like` gives the same bytes back. Raises UnicodeDecodeError."""
    return data.decode(detect_encoding(data), errors)


def encode_like(text: str, original: bytes) -> bytes:
    """With the encoding and the mark of `original`."""
    encoding = detect_encoding(original)
    if encoding in ("utf-16", "utf-32"):
        # These codecs would write the machine's byte order, whatever the file had.
        return f"\ufeff{text}".encode(encoding + ("-le" if original[0] == 0xFF else "-be"))
    return text.encode(encoding, "surrogateescape")


def well_formed(text: str) -> str:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot. It becomes "?"."""
    return text if text.isascii() else text.encode(errors="replace").decode()
