"""Taking an import back. What it did is kept in private state, under the path that was imported."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from typing import Any

from stilltrue.errors import StilltrueError
from stilltrue.gate import policy
from stilltrue.gate.gate import Gate
from stilltrue.note import Note
from stilltrue.transfer import following

_KIND = "imports"


def record(gate: Gate, path: str, new: Iterable[Note], changes: Sequence[tuple[Note, Note]]) -> None:
    """An import that changed nothing leaves the record of the one before."""
    waiting = [now for old, now in changes if now.id != old.id]
    done = {
        "added": [note.id for note in (*new, *waiting) if note.status != "retracted"],
        "retired": [old.id for old, now in changes if now.id == old.id and now.status == "retracted"],
        "changed": {
            old.id: {"revision": now.revision, **_fields(old)}
            for old, now in changes
            if now.id == old.id and now.status != "retracted"
        },
    }
    if any(done.values()):
        gate.store.private.put(_KIND, {path: {"at": time.time(), **done}})


def take_back(gate: Gate, path: str | None) -> list[Note]:
    """Undo the last import of `path`, or the last of all. A note that the person has reworded since stays."""
    imports = gate.store.private.all(_KIND)
    chosen = path or max(imports, key=lambda each: imports[each]["at"], default="")
    if chosen not in imports:
        detail = f"There is no import{f' of {path}' if path else ''} to undo on this machine."
        raise StilltrueError("not-found", f"{detail} To take notes back: stilltrue retract ID...")
    done, notes = imports[chosen], []
    for note in filter(None, map(gate.current, done["added"])):
        if note.status != "retracted" and note.origin != "user":
            notes.append(gate.withdraw(note, "user", reason=following.UNDONE))
    for note in filter(None, map(gate.current, done["changed"])):
        before = dict(done["changed"][note.id])
        if note.status != "retracted" and note.revision == before.pop("revision"):
            notes.append(gate.amend(note, note.but(**_thawed(before)), policy.UPKEEP))
    for note in filter(None, map(gate.current, done["retired"])):
        if following.lapsed(note) and note.text:
            notes.append(gate.restore(note, "user"))
    gate.store.private.delete(_KIND, [chosen])
    return notes


def _fields(note: Note) -> dict[str, object]:
    return {
        name: getattr(note, name)
        for name in ("text", "origin", "updated", "pinned", "paths", "specs", "extra")
    }


def _thawed(fields: dict[str, Any]) -> dict[str, Any]:
    lists = {name: tuple(fields[name]) for name in ("paths", "specs")}
    return fields | lists | {"extra": tuple(map(tuple, fields["extra"]))}
