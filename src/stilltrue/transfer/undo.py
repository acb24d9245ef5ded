"""The receipt of the last import of each path."""

import time
from collections.abc import Iterable

from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.receipt import NoteChange, Receipt
from stilltrue.note import Note
from stilltrue.transfer import following

# Private state: by path, when it was imported.
_IMPORTS = "imports"


def record(gate: Gate, path: str, new: Iterable[Note], changes: Iterable[tuple[Note, Note]]) -> None:
    """An import that changed nothing leaves the receipt of the one before."""
    receipt = Receipt({note.id: NoteChange(None, note) for note in new if note.status != "retracted"})
    for old, now in changes:
        # A change that waits for review is a new note, with an id of its own.
        receipt.record({now.id: old if old.id == now.id else None}, {now.id: now})
    if receipt.changes:
        receipt.save(gate.store.private, path)
        gate.store.private.put(_IMPORTS, {path: {"at": time.time()}})


def take_back(gate: Gate, path: str | None) -> list[Note]:
    """Undo the last import of `path`, or the last of all."""
    private = gate.store.private
    imports = private.all(_IMPORTS)
    chosen = path or max(imports, key=lambda each: imports[each]["at"], default="")
    receipt = Receipt.load(private, chosen)
    if not receipt.changes:
        detail = f"There is no import{f' of {path}' if path else ''} to undo on this machine."
        raise StilltrueError("not-found", f"{detail} To take notes back: stilltrue retract ID...")
    notes = receipt.revert(gate, following.UNDONE)
    Receipt().save(private, chosen)
    private.delete(_IMPORTS, [chosen])
    return notes
