"""The form that every prompt to a model has, and the reading of an answer."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

# A harness may keep a transcript of our call. This sentence marks it, so that nothing is learned from it.
OPENING = "You help to keep the memory of a coding agent."

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_JSON_START = re.compile(r"\[\s*\{|\[\s*\]\s*(?:```)?\s*$|\{\s*\"", re.M)


def compose(instructions: str, rows: Iterable[Mapping[str, object]]) -> str:
    """People's text only ever stands inside JSON strings, so none can pose as another row or as ours."""
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    return f"{OPENING} {instructions}\n" + "\n".join(lines) + "\n"


def objects_in(answer: str) -> list[dict[str, Any]] | None:
    """None unless the answer is whole JSON: one that was cut short must not pass for a shorter one.

    Models wrap their JSON in prose or a code fence, or give an object to a line.
    """
    answer = _THINKING.sub("", answer)
    found: list[dict[str, Any]] | None = None
    position = 0
    while start := _JSON_START.search(answer, position):
        try:
            value, position = json.JSONDecoder().raw_decode(answer, start.start())
        except (ValueError, RecursionError):
            return None
        if isinstance(value, dict) and isinstance(value.get("result"), str):
            return objects_in(value["result"])  # A harness's own JSON output holds the answer as text.
        if isinstance(value, dict) and len(value) == 1 and isinstance(next(iter(value.values())), list):
            (value,) = value.values()  # Some models can only answer with an object.
        values = value if isinstance(value, list) else [value]
        found = [*(found or ()), *(item for item in values if isinstance(item, dict))]
    return found


def shortened(text: str, start: int, end: int = 0) -> str:
    """At most the first `start` and the last `end` characters."""
    if len(text) <= start + end:
        return text
    return f"{text[:start]} […] {text[len(text) - end :]}".strip()


def strings(value: object) -> list[str]:
    """A list of short texts in an answer, whatever the model put there."""
    values = value if isinstance(value, list) else [value]
    # JSON can spell half of a character, which no file can hold.
    texts = (each.encode(errors="ignore").decode() for each in values if isinstance(each, str))
    return [" ".join(text.split()) for text in texts if text.strip()]
