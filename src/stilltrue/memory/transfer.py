"""Importing other tools' notes, and exporting ours."""

import os
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.config import routing
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.gate.receipt import Receipt
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.store.fields import redacted
from stilltrue.transfer import following, sources
from stilltrue.transfer.formats import jsonl
from stilltrue.transfer.importer import Importer, Placing, workspace_named
from stilltrue.transfer.record import Reading

# Private state: by path, when it was last imported.
_IMPORTS = "imports"


class Imported(NamedTuple):
    """The new `notes`, how many records were `read`, and a line for each that was left out.

    `changed` has the notes that followed their source: reworded, or retracted.
    """

    notes: list[Note]
    read: int
    problems: list[str]
    changed: list[Note]


class TransferCases(UseCases):
    def import_notes(self, path: str | os.PathLike[str], *, is_global: bool = False) -> Imported:
        """Take in a file or folder of another tool. What the store knows, or has taken back, is not added.

        A note keeps the workspace that its source gives it, unless this `Memory` was given one, or `is_global`.
        Notes that came from the same markdown files before are reworded or retracted, as those files were.
        """
        context, named = self._context, os.path.expanduser(path)
        reading, source = sources.read(named), os.path.realpath(named)
        if context.agent:
            from stilltrue.memory.agent_writes import refuse_private  # The person's import need not load it.

            refuse_private(context, (record.text for record in reading.records))
        default = context.workspace_for_note(is_global=is_global)
        is_chosen = is_global or context.named
        place = cache(
            lambda scope: default if is_chosen else workspace_named(context.settings, default, scope)
        )
        _leave_out_other_profiles(context, reading, place)
        importer = Importer("agent" if context.agent else "external", place, context.folder)
        if reading.records or os.path.isdir(context.settings.repo) or os.path.isdir(context.settings.private):
            with context.writing("Import") as gate:
                importer.start(gate, reading, source)
                gate.message = f"Import {len(importer.receipt.changes)} notes"
                _keep_receipt(gate, source, importer.receipt)
        while importer.unfinished:
            with context.writing("Import later versions") as gate:
                importer.advance(gate)
                _keep_receipt(gate, source, importer.receipt)
        problems, changes = reading.problems + importer.problems, importer.receipt.changes.values()
        if not changes:
            if problems and importer.refused >= len(reading.records):
                detail = f"Nothing could be imported. {problems[0].rstrip('.')}. Correct that and try again."
                raise StilltrueError("bad-file", detail)
            if os.path.isdir(source) and not reading.chosen:
                raise sources.unknown(named)
            return Imported([], len(reading.records), problems, [])
        with context.reading() as store:
            linked = {note.id: note for note in store.index.notes_in_conflict()}
        result = Imported([], len(reading.records), problems, [])
        for before, after in changes:
            if after:
                (result.changed if before else result.notes).append(linked.get(after.id) or redacted(after))
        return result

    def undo_import(self, path: str | os.PathLike[str] | None = None) -> list[Note]:
        """Take back the last import of `path`, or the last of all. Returns the notes that this changed."""
        self._context.person_only("Undoing an import")
        with self._context.writing("Undo an import") as gate:
            private, imports = gate.store.private, gate.store.private.all(_IMPORTS)
            latest = max(imports, key=lambda each: imports[each]["at"], default="")
            source = os.path.realpath(os.path.expanduser(path)) if path else latest
            if not (receipt := Receipt.load(private, source)).changes:
                detail = f"There is no import{f' of {path}' if path else ''} to undo on this machine."
                raise StilltrueError("not-found", f"{detail} To take notes back: stilltrue retract ID...")
            notes = receipt.revert(gate, following.UNDONE)
            Receipt().save(private, source)
            private.delete(_IMPORTS, [source])
        return [redacted(note) for note in notes]

    def export(
        self, out: str | os.PathLike[str], *, all_workspaces: bool = True, with_global: bool = True
    ) -> list[Note]:
        """Write the active notes to a file as memories.jsonl, and return them."""
        target = Path(out).expanduser().resolve()
        if target.exists() and (not target.is_file() or _is_protected(self._context, target)):
            raise StilltrueError("bad-file", f"The export would overwrite {target}. Name a .jsonl file.")
        notes = self._context.notes("active", all_workspaces=all_workspaces)
        notes = [note for note in notes if with_global or note.workspace]
        files.write(str(target), "".join(map(jsonl.render, notes)).encode())
        return notes


def _leave_out_other_profiles(context: Context, reading: Reading, place: Placing) -> None:
    """Their notes would be given to no session here, and would reach this profile's remote."""
    scopes = dict.fromkeys(record.scope for record in reading.records if record.scope)
    others = set(context.settings.profiles if scopes else ()) - {context.settings.profile}
    known = [KnownCheckouts(routing.resolve(None, profile).private) for profile in sorted(others)]
    for scope in scopes:
        if not (workspace := place(scope)):
            continue
        # With no checkout that any profile knows, only an entry for its remote can route it.
        root = workspace.root or next((path for each in known for path in each.folders(workspace.id)), None)
        there = routing.resolve(root, context.chosen_profile, workspace)
        if (root or there.routed_to) and there.profile != context.settings.profile:
            cause = f"The notes of {root or workspace.id} belong to the profile {there.profile}."
            problem = f"{cause} Import them from that folder."
            reading.records[:] = [record for record in reading.records if record.scope != scope]
            reading.problems.append(problem)
            if not reading.records:
                raise StilltrueError("bad-workspace", problem)


def _keep_receipt(gate: Gate, source: str, receipt: Receipt) -> None:
    """An import that changed nothing leaves the receipt of the one before."""
    if receipt.changes:
        receipt.save(gate.store.private, source)
        gate.store.private.put(_IMPORTS, {source: {"at": time.time()}})


def _is_protected(context: Context, path: Path) -> bool:
    """Whether it is one of stilltrue's own files, or markdown such as the CLAUDE.md that was imported."""
    ours = (Path(getattr(context.settings, name)).resolve() for name in ("repo", "private", "config"))
    return path.suffix.lower() in (".md", ".mdc") or any(map(path.is_relative_to, ours))
