"""Whether a text still speaks of what a check is about. A reworded note must not go stale by an old check."""

from __future__ import annotations

from stilltrue.verify.spec import compile_check

_SUBJECTS = ("target", "symbol", "name", "path", "run")


def is_cited(spec: str, text: str) -> bool:
    check = compile_check(spec)
    subject = next((check[key] for key in _SUBJECTS if key in check), "")
    name = subject.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return name.casefold() in text.casefold() and ("derived" not in check or check.get("line", "") in text)
