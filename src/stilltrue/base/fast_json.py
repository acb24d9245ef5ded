"""JSON for the hooks, by the standard library's C half alone. Light.

`import json` compiles six regular expressions and loads `re`, which together take a third of a hook's time.
"""

from __future__ import annotations

from _json import encode_basestring, encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False  # Some harnesses leave control characters unescaped.
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = make_scanner(_Options)  # type: ignore[arg-type]


def loads(text: str | bytes) -> Any:
    """Raises ValueError."""
    text = (text if isinstance(text, str) else text.decode()).strip()
    try:
        value, end = _scan(text, 0)
    except (StopIteration, SystemError, RecursionError):  # SystemError: its own error class is in `json`
        end = -1
    if end != len(text):
        raise ValueError("it is not JSON")
    return value


def dumps(value: object, *, ensure_ascii: bool = True) -> str:
    """On one line, with no spaces."""
    quote = encode_basestring_ascii if ensure_ascii else encode_basestring
    return "".join(make_encoder(None, _refuse, quote, None, ":", ",", False, False, True)(value, 0))


def _refuse(value: object) -> None:
    raise TypeError(f"JSON has no {type(value).__name__}")
