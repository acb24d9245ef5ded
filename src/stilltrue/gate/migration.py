"""Brings what an earlier release stored to the present layout, once for each profile.

A step must be safe to run again, as a process can die between two, and must do nothing in a new store. It writes
the new form before it deletes the old.
"""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from stilltrue.base import cache, files, notices, session
from stilltrue.base.database import Database
from stilltrue.checks.spec import DECLARED_KINDS
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError
from stilltrue.gate import removals
from stilltrue.gate.intake import LACKS_CHECKS
from stilltrue.note import CUE_FIELDS, Note, derived_id
from stilltrue.store import fields, scan
from stilltrue.store.bullet import read_cues
from stilltrue.store.store import Store
from stilltrue.text.preferences import says_all_projects

_Rows = Iterable[Sequence[object]]
# A hook may have added rows since the upgrade. Those from the files are older, so they get lower numbers.
_ADD_RECORD = "INSERT INTO records VALUES ((SELECT min(ifnull(min(num), 0), 0) - 1 FROM records), ?, ?, ?, ?)"
_ADD_NOTICE = "INSERT INTO notices VALUES ((SELECT min(ifnull(min(num), 0), 0) - 1 FROM notices), ?, ?, 0)"
_ADD_TRANSCRIPT = "INSERT OR IGNORE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)"
_NAMED_IN_FULL = 8


def run(store: Store) -> None:
    """The caller holds the lock. The index may be empty."""
    tree = store.repo.tree()
    committed = removals.notes_in(store.repo.read_files(tree, filter(scan.holds_notes, tree))).values()
    _move_cues_out_of_extra(store)
    _list_those_that_lack_checks(store, committed)
    _move_into_tables(store)
    _name_guessed_scopes(store, committed)
    files.claim(scan.migrated_path(store.settings.private))


def _move_cues_out_of_extra(store: Store) -> None:
    """A waiting or retracted note had its `paths` and `when` among its `extra` metadata."""
    moved = []
    for note in store.private.notes():
        if cues := {name: tuple(read_cues(value)) for name, value in note.extra if name in CUE_FIELDS}:
            moved.append(note.but(extra=tuple(pair for pair in note.extra if pair[0] not in cues), **cues))
    store.private.save_notes(moved, store.private.text_hashes())


def _list_those_that_lack_checks(store: Store, committed: Iterable[Note]) -> None:
    """The first release derived checks only for paths and scripts. A note gains the others in its own project."""
    lacking = [
        note.id
        for note in committed
        if note.scope and all(check.partition(" ")[0] in DECLARED_KINDS for check in note.specs)
    ]
    store.private.put(LACKS_CHECKS, dict.fromkeys(lacking, True))


def _name_guessed_scopes(store: Store, committed: Iterable[Note]) -> None:
    """The release made a note global if its wording, an agent or a model suggested so. The person is told which."""
    guessed = [
        note
        for note in committed
        # What was said in a session has that session as its source.
        if not note.scope and (note.sources or note.origin in ("agent", "inferred"))
        if not says_all_projects(note.text)
    ]
    if not guessed:
        return
    lines = [
        "stilltrue: these notes are given in all your projects, which you may not have chosen. To keep one so, do"
        " nothing. To move it, run in its project: stilltrue edit ID --workspace .",
        *(f"  {note.id} {notices.excerpt(fields.masked(note).text)}" for note in guessed[:_NAMED_IN_FULL]),
    ]
    if others := guessed[_NAMED_IN_FULL:]:
        lines.append(f"  Also (see `stilltrue list`): {' '.join(note.id for note in others)}")
    notices.post(store.settings.private, "\n".join(lines), notices.IMPORTANT)


def _move_into_tables(store: Store) -> None:
    """Sessions, notices, watched transcripts and queued requests were files in the private folder."""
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
        _insert(db, "INSERT OR IGNORE INTO sessions(key) VALUES (?)", [(key,)])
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
