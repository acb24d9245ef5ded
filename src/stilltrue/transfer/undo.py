"""The receipt of the last import of each path."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import Any

from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.receipt import NoteChange, Receipt
from stilltrue.note import Note, from_record
from stilltrue.transfer import following

# Private state: by path, when it was imported.
_IMPORTS = "imports"


def record(gate: Gate, path: str, new: Iterable[Note], changes: Iterable[tuple[Note, Note]]) -> None:
    """An import that changed nothing leaves the receipt of the one before."""
    receipt = Receipt({note.id: NoteChange(None, note) for note in new if note.status != "retracted"})
    for old, now in changes:
        # A change that waits for review is a new note, with an id of its own.
        receipt.changes[now.id] = NoteChange(old if old.id == now.id else None, now)
    if receipt.changes:
        receipt.save(gate.store.private, path)
        gate.store.private.put(_IMPORTS, {path: {"at": time.time()}})


def take_back(gate: Gate, path: str | None) -> list[Note]:
    """Undo the last import of `path`, or the last of all."""
    private = gate.store.private
    imports = private.all(_IMPORTS)
    chosen = path or max(imports, key=lambda each: imports[each]["at"], default="")
    if chosen not in imports:
        detail = f"There is no import{f' of {path}' if path else ''} to undo on this machine."
        raise StilltrueError("not-found", f"{detail} To take notes back: stilltrue retract ID...")
    is_inline = "added" in imports[chosen]
    receipt = _inline_receipt(gate, imports[chosen]) if is_inline else Receipt.load(private, chosen)
    notes = receipt.revert(gate, following.UNDONE)
    Receipt().save(private, chosen)
    private.delete(_IMPORTS, [chosen])
    return notes


def _inline_receipt(gate: Gate, record: dict[str, Any]) -> Receipt:
    """Version 0.1 stored ids and former fields in the import's own record."""
    receipt = Receipt()
    for note in filter(None, map(gate.current, [*record["added"], *record["changed"], *record["retired"]])):
        fields = dict(record["changed"].get(note.id, {}))
        if fields.pop("revision", None) == note.revision and note.status != "retracted":
            receipt.changes[note.id] = NoteChange(from_record(fields, note), note)
        elif note.id in record["retired"] and following.may_return(note) and note.text:
            receipt.changes[note.id] = NoteChange(note.but(status="active", reasons=()), note)
        elif note.id in record["added"] and note.origin != "user":
            receipt.changes[note.id] = NoteChange(None, note)
    return receipt
