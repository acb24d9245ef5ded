"""memories.jsonl: `{id, ts, iso, content, tags, source}` to a line. Our further keys make a round trip whole."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from stilltrue.base import days, decoding, files
from stilltrue.note import STATUSES, Note, digest, split_list
from stilltrue.transfer.record import NOT_UTF8, UNDECODED, Record

# The format wants a source, so a tool names itself when it has none.
_NO_SOURCE = ("stilltrue", "devin-memory")
# Later than this, a count of seconds would be past the year 5000, so it counts milliseconds.
_MILLISECONDS_FROM = 1e11


def read(path: str) -> Iterator[Record | str]:
    for where, value in _values(path):
        try:
            yield record_from(where, value)
        except ValueError as error:
            yield f"{where}: {error}"


def render(note: Note) -> str:
    """A note's line."""
    noon = _noon(note.added)
    line: dict[str, object] = {
        "id": digest(note.id)[:12],
        "ts": noon.timestamp(),
        "iso": noon.strftime("%Y-%m-%dT%H:%M:%S%z"),
        "content": note.text,
        "tags": note.tags,
        "source": _plain_source(note.sources[0]) if note.sources else _NO_SOURCE[0],
        "workspace": note.workspace,
    }
    further = {
        "sources": note.sources,
        "verify": note.specs,
        "pinned": note.pinned,
        "paths": note.paths,
        "when": note.when,
    }
    return json.dumps(line | {key: value for key, value in further.items() if value}) + "\n"


def _values(path: str) -> Iterator[tuple[str, object]]:
    """Each record as JSON gives it, or the error that reading it raised."""
    text = decoding.decode(files.read(path) or b"", "replace")
    whole = _parsed(text)
    if isinstance(whole, list):
        yield from ((f"{path}: item {number}", item) for number, item in enumerate(whole, 1))
    elif isinstance(whole, dict):
        yield f"{path}: line 1", whole
    else:
        for number, line in enumerate(text.split("\n"), 1):
            # Files that were joined have a byte order mark each.
            if line.strip(" \t\ufeff\x1a"):
                yield f"{path}: line {number}", _parsed(line.lstrip("\ufeff"))


def _parsed(text: str) -> object:
    if UNDECODED in text:
        return ValueError(NOT_UTF8)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        return ValueError(f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    except (ValueError, RecursionError):
        return ValueError("it is nested too deeply, or holds too long a number")


def record_from(where: str, value: object) -> Record:
    """Raises ValueError, with the cause."""
    if isinstance(value, ValueError):
        raise value
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    keys = {key.strip().lower(): item for key, item in value.items()}
    text = keys.get("content", keys.get("text"))
    if not isinstance(text, str):
        raise ValueError("it has no text under `content`")
    status = str(keys.get("status") or "active").strip().lower()
    if status not in STATUSES:
        raise ValueError(f"its `status` is none of {', '.join(STATUSES)}")
    if not isinstance(keys.get("workspace") or "", str):
        raise ValueError("its `workspace` is not text")
    tags = keys.get("tags")
    return Record(
        where,
        text,
        tags=tags.split(",") if isinstance(tags, str) else _strings(keys, "tags"),
        paths=_cues(keys, "paths"),
        when=_cues(keys, "when"),
        checks=_strings(keys, "verify"),
        sources=_strings(keys, "sources") or _sources(keys),
        added=_day(keys),
        pinned=keys.get("pinned") is True,
        status=status,
        scope=(keys["workspace"] or "") if "workspace" in keys else None,
    )


def _strings(keys: dict[str, Any], key: str) -> list[str]:
    found = keys.get(key) or []
    values = found if isinstance(found, list) else [found]
    if any(isinstance(item, list | dict) for item in values):
        raise ValueError(f"its `{key}` is not a list of texts")
    return [str(item) for item in values if item is not None]


def _cues(keys: dict[str, Any], key: str) -> list[str]:
    return split_list(keys[key]) if isinstance(keys.get(key), str) else _strings(keys, key)


def _sources(keys: dict[str, Any]) -> list[str]:
    """A session with a row is Devin's, and is spelt as `retain --source-session` spells it."""
    row = keys.get("source_rowid")
    return [
        f"devin:{source[8:]}#row-{row}" if source.startswith("session:") and isinstance(row, int) else source
        for source in _strings(keys, "source")
        if source not in _NO_SOURCE
    ]


def _day(keys: dict[str, Any]) -> str:
    """From an epoch time in seconds or milliseconds, or else from a date. Empty if it has neither."""
    with suppress(ValueError):
        seconds = float(str(keys.get("ts")))
        seconds /= 1000 if seconds > _MILLISECONDS_FROM else 1
        if 0 < seconds < _MILLISECONDS_FROM:
            return days.day_of(seconds)
    with suppress(ValueError):
        return date.fromisoformat(str(keys.get("iso") or keys.get("added")).strip()[:10]).isoformat()
    return ""


def _noon(day: str) -> datetime:
    """A note has only a date, and noon is that date in most other time zones too."""
    try:
        return datetime.fromisoformat(f"{day}T12:00").astimezone()
    except (ValueError, OverflowError, OSError):
        return _noon(days.today())


def _plain_source(source: str) -> str:
    """`HARNESS:SESSION#MESSAGE` as the format's `session:SESSION`. A link stays as it is."""
    session, mark, _ = source.partition(":")[2].partition("#")
    return f"session:{session}" if mark and session and "/" not in session else source
