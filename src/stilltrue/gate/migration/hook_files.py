"""Sessions, notices, watched transcripts and queued requests were files in the private folder."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from stilltrue.base import cache, notices, session
from stilltrue.base.database import Database
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError
from stilltrue.note import Note, derived_id
from stilltrue.store.store import Store

_Rows = Iterator[Sequence[object]]
# A hook may have added rows since the upgrade. Those from the files are older, so they get lower numbers.
_ADD_RECORD = "INSERT INTO records VALUES ((SELECT min(ifnull(min(num), 0), 0) - 1 FROM records), ?, ?, ?, ?)"
_ADD_NOTICE = "INSERT INTO notices VALUES ((SELECT min(ifnull(min(num), 0), 0) - 1 FROM notices), ?, ?, 0)"
_ADD_TRANSCRIPT = "INSERT OR IGNORE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)"


def move_into_tables(store: Store) -> None:
    move_sessions(store.settings.private)
    private = Path(store.settings.private)
    db = session.database(str(private), session.PATIENT_SECONDS)
    _insert(db, _ADD_NOTICE, _notices(private / "notices"))
    _insert(db, _ADD_TRANSCRIPT, _transcripts(private / "learning"))
    store.private.save_notes(_queued_notes(private / "requests"))
    for name in ("notices", "dreamt", "learning", "requests", "verdicts", "agent-files"):
        shutil.rmtree(private / name, ignore_errors=True)
    for name in ("fired", "deliveries"):
        shutil.rmtree(Path(cache.folder(), name), ignore_errors=True)


def move_sessions(private: str) -> None:
    """Also for a profile that is not open, since its sessions must be kept out of every other."""
    db = session.database(private, session.PATIENT_SECONDS)
    for path in Path(private, "sessions").glob("*.jsonl"):
        key = _session_key(path.stem)
        lines = map(_parsed, path.read_bytes().splitlines())
        records = [line for line in lines if isinstance(line, dict) and "kind" in line]
        _insert(db, "INSERT OR IGNORE INTO sessions(key) VALUES (?)", iter([(key,)]))
        rows = ((key, each.pop("kind"), each.pop("at", 0), json.dumps(each)) for each in reversed(records))
        _insert(db, _ADD_RECORD, rows)
        path.unlink(missing_ok=True)


def _session_key(name: str) -> str:
    """A file was named HARNESS-ID-CHECKSUM. The ids of all harnesses are plain enough to stand there whole."""
    harness = "claude-code" if name.startswith("claude-code-") else name.partition("-")[0]
    return session.key_of(harness, name[len(harness) + 1 :].rpartition("-")[0])


def _notices(folder: Path) -> _Rows:
    for path in sorted(folder.glob("*.*"), reverse=True):
        if path.suffix[1:] in (notices.ANY, notices.START, notices.IMPORTANT):
            yield path.suffix[1:], path.read_bytes().decode(errors="replace")


def _transcripts(folder: Path) -> _Rows:
    stopped = {path.suffix[1:] for path in (folder / "pending").glob("*.*")}
    for path in (folder / "watched").glob("*"):
        facts, read = _parsed(path.read_bytes()), path.with_suffix(".read")
        if not path.suffix and isinstance(facts, dict):
            read_path, signature = (read.exists() and _parsed(read.read_bytes())) or (None, None)
            key, at = session.key_of(facts["harness"], facts["session"]), facts.pop("at")
            stopped_at = at if path.name in stopped else None
            yield key, at, json.dumps(facts), stopped_at, read_path and json.dumps(read_path), signature


def _queued_notes(folder: Path) -> Iterator[Note]:
    """What a "remember" left while the store was busy. It was screened then, and now waits for review."""
    for request in filter(None, (_parsed(path.read_bytes()) for path in folder.glob("*.json"))):
        scope = workspace.id if (workspace := request["folder"] and locate(request["folder"])) else None
        for text, lifetime, _ in request["statements"]:
            if lifetime != "passing":
                note_id = derived_id(scope or "", text)
                yield Note(id=note_id, text=text, status="proposed", origin="inferred", workspace=scope)


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return None  # A write that a crash or a full disk cut short.


def _insert(db: Database, statement: str, rows: _Rows) -> None:
    if db.write_many(statement, rows) is None:
        raise StilltrueError("io", f"{db.path} cannot be written. `stilltrue doctor` shows why.")
