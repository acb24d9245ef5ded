"""What the hooks know about one session. Files are only appended to or created, so no lock is needed. Light."""

from __future__ import annotations

import os
import time
import zlib

from stilltrue.base import fast_json, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def folder(private: str) -> str:
    return os.path.join(private, "sessions")


def read_records(path: str) -> list[dict[str, Any]]:
    """The records of a session file, oldest first. A torn line is skipped."""
    records = []
    for line in (files.read(path) or b"").splitlines():
        try:
            record = fast_json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict) and "kind" in record:
            records.append(record)
    return records


class Session:
    """A record is `{"kind", "at", ...}`. Records hold ids and verdicts, never a prompt or a note's text."""

    __slots__ = ("_records", "harness", "id", "path")

    def __init__(self, private: str, harness: str, session_id: str) -> None:
        self.harness = harness
        self.id = session_id
        self.path = os.path.join(folder(private), f"{harness}-{_file_name(session_id)}.jsonl")
        self._records: list[dict[str, Any]] | None = None

    @property
    def due_path(self) -> str:
        """A file that exists while a report on the agent files waits for the next prompt."""
        return f"{self.path[:-6]}.due"

    def records(self, kind: str | None = None) -> list[dict[str, Any]]:
        if self._records is None:
            # Sessions that a harness gives no id cannot be told apart, so they remember nothing.
            self._records = read_records(self.path) if self.id else []
        return [record for record in self._records if kind in (None, record["kind"])]

    def reread(self) -> list[dict[str, Any]]:
        """The records, with those that other processes have added since."""
        self._records = None
        return self.records()

    def record(self, kind: str, **values: object) -> None:
        record = {"kind": kind, "at": round(time.time(), 3), **values}
        if self._records is not None:
            self._records.append(record)
        try:
            files.append(self.path, b"\n" + fast_json.dumps(record).encode())
        except OSError:
            pass  # On a full disk a note may be injected twice, which beats not at all.

    def claim(self, key: str) -> bool:
        """True for the first caller with this key in this session."""
        return files.claim(f"{self.path[:-6]}.{_file_name(key)}.claim")


def _file_name(text: str) -> str:
    plain = "".join(char for char in text[:40] if char.isascii() and (char.isalnum() or char == "-"))
    return f"{plain}-{zlib.crc32(text.encode(errors='replace')):08x}"
