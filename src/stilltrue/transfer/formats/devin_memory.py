"""The SQLite database of the devin-memory tool. It is opened read-only."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from stilltrue.errors import StilltrueError
from stilltrue.transfer.formats.jsonl import record_from
from stilltrue.transfer.record import Record

SIGNATURE = b"SQLite format 3\0"


def read(path: str) -> Iterator[Record | str]:
    """One record for each chain of versions, with the status of its last."""
    records: dict[object, Record] = {}
    for row in _rows(path):
        where = f"{path}: row {row['id']}"
        try:
            record = _record(where, row)
        except ValueError as error:
            yield f"{where}: {error}"
            continue
        former = records.get(row.get("supersedes_id"))
        if former and former.status == "retracted":
            del records[row["supersedes_id"]]
            record = record._replace(earlier=(*former.earlier, former._replace(earlier=())))
        records[row["id"]] = record
    yield from records.values()


def _rows(path: str) -> list[dict[str, Any]]:
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="surrogateescape")
            # Older databases lack the later columns, so only those that all have are named.
            found = db.execute("SELECT id, content, * FROM entries ORDER BY id")
            names = [column[0].lower() for column in found.description]
            return [dict(zip(names, row, strict=True)) for row in found]
    except sqlite3.Error as error:
        detail = f"{path} cannot be read as a devin-memory database ({error}). Name that tool's memory.db."
        raise StilltrueError("bad-file", detail) from None


def _record(where: str, row: dict[str, Any]) -> Record:
    """A row has what a line of that tool's export has, partly under other names."""
    keys = {name: value for name, value in row.items() if value not in (None, "")}
    keys |= {"tags": _listed(row, "tags"), "ts": row.get("created_at")}
    if session := row.get("source_session_id"):
        keys["source"] = f"session:{session}"
    return record_from(where, keys)._replace(reason=", ".join(_listed(row, "quarantine_reasons")))


def _listed(row: dict[str, Any], column: str) -> list[str]:
    try:
        values = json.loads(row.get(column) or "[]")
    except (ValueError, TypeError, RecursionError):
        values = None
    if not isinstance(values, list):
        raise ValueError(f"its `{column}` is not a JSON list")
    return [str(value) for value in values]
