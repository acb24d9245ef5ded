"""Importing other tools' notes, and exporting ours."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.store.fields import redacted
from stilltrue.transfer import sources, undo
from stilltrue.transfer.formats import jsonl
from stilltrue.transfer.importer import Importer, workspace_named


class Imported(NamedTuple):
    """The new `notes`, how many records were `read`, and a line for each that was left out.

    `changed` has the notes that followed their source: reworded, or retracted.
    """

    notes: list[Note]
    read: int
    problems: list[str]
    changed: Sequence[Note] = ()


class TransferCases(UseCases):
    def import_notes(self, path: str | os.PathLike[str], *, is_global: bool = False) -> Imported:
        """Take in a file or folder of another tool. What the store knows, or has taken back, is not added.

        A note keeps the workspace that its source gives it, unless this `Memory` was given one, or `is_global`.
        Notes that came from the same markdown files before are reworded or retracted, as those files were.
        """
        context, named = self._context, os.path.expanduser(path)
        reading, source = sources.read(named), os.path.realpath(named)
        default = context.workspace_for_note(is_global=is_global)
        is_chosen = is_global or context.named
        importer = Importer(
            "agent" if context.agent else "external",
            lambda scope: default if is_chosen else workspace_named(context.settings, default, scope),
            context.folder,
        )
        if reading.records or os.path.isdir(context.settings.repo) or os.path.isdir(context.settings.private):
            with context.writing("Import") as gate:
                importer.start(gate, reading, source)
                gate.message = f"Import {len(importer.new)} notes"
                undo.record(gate, source, importer.new.values(), importer.changes)
        while importer.unfinished:
            with context.writing("Import later versions") as gate:
                importer.advance(gate)
                undo.record(gate, source, importer.new.values(), importer.changes)
        problems = reading.problems + importer.problems
        if not importer.new and not importer.changes:
            if problems and importer.refused >= len(reading.records):
                detail = f"Nothing could be imported. {problems[0].rstrip('.')}. Correct that and try again."
                raise StilltrueError("bad-file", detail)
            if os.path.isdir(source) and not reading.chosen:
                raise sources.unknown(named)
            return Imported([], len(reading.records), problems)
        with context.reading() as store:
            linked = {note.id: note for note in store.index.notes_in_conflict()}
        notes = [linked.get(note.id) or redacted(note) for note in importer.new.values()]
        latest = {note.id: note for _, note in importer.changes}
        changed = [linked.get(note.id) or redacted(note) for note in latest.values()]
        return Imported(notes, len(reading.records), problems, changed)

    def undo_import(self, path: str | os.PathLike[str] | None = None) -> list[Note]:
        """Take back the last import of `path`, or the last of all. Returns the notes that this changed."""
        self._context.person_only("Undoing an import")
        with self._context.writing("Undo an import") as gate:
            notes = undo.take_back(gate, os.path.realpath(os.path.expanduser(path)) if path else None)
        return [redacted(note) for note in notes]

    def export(
        self, out: str | os.PathLike[str], *, all_workspaces: bool = True, with_global: bool = True
    ) -> list[Note]:
        """Write the active notes to a file as memories.jsonl, and return them."""
        target = os.path.expanduser(out)
        if os.path.exists(target) and (not os.path.isfile(target) or _holds_notes(self._context, target)):
            raise StilltrueError("bad-file", f"The export would overwrite {target}. Name a .jsonl file.")
        with self._context.reading() as store:
            notes = store.notes("active", None if all_workspaces else self._context.settings.scopes)
        notes = [note for note in notes if with_global or note.workspace]
        files.write(target, "".join(map(jsonl.render, notes)).encode())
        return notes


def _holds_notes(context: Context, path: str) -> bool:
    """Whether it is one of the memory's own files, or markdown such as the CLAUDE.md that was imported."""
    real = os.path.realpath(path)
    ours = (
        os.path.join(os.path.realpath(folder), "")
        for folder in (context.settings.repo, context.settings.private)
    )
    return real.lower().endswith((".md", ".mdc")) or real.startswith(tuple(ours))
