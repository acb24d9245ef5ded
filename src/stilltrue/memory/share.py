"""Importing the notes of other tools, and exporting ours."""

from __future__ import annotations

import os
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.store.fields import redacted


class Imported(NamedTuple):
    """The new `notes`, how many records were `read`, and a line for each that was left out."""

    notes: list[Note]
    read: int
    problems: list[str]


class ShareCases(UseCases):
    @use_case
    def import_notes(self, path: str | os.PathLike[str], *, is_global: bool = False) -> Imported:
        """Take in a file or folder of another tool. What the store knows, or has taken back, is not added.

        A note keeps the workspace that its source gives it, unless this `Memory` was given one, or `is_global`.
        """
        from stilltrue.transfer import sources
        from stilltrue.transfer.importer import Importer, WorkspaceChooser
        from stilltrue.transfer.record import Problem, Record

        found = list(sources.read(os.path.expanduser(path)))
        records = [item for item in found if isinstance(item, Record)]
        problems = [item for item in found if isinstance(item, Problem)]
        if problems and not records:
            detail = f"Nothing could be imported. {str(problems[0]).rstrip('.')}. Correct that and try again."
            raise StilltrueError("bad-file", detail)
        if not records:
            return Imported([], 0, [])
        default = None if is_global else self._context.default_workspace
        chooser = WorkspaceChooser(self._context.settings, default, chose=is_global or self._context.named)
        importer = Importer("agent" if self._context.agent else "external", chooser, self._context.folder)
        with self._context.writing("Import") as gate:
            importer.start(gate, records)
            gate.message = f"Import {sum(note.status == 'active' for note in importer.new.values())} notes"
        while importer.unfinished:
            with self._context.writing("Import later versions") as gate:
                importer.advance(gate)
        with self._context.reading() as store:
            linked = {note.id: note for note in store.index.notes_in_conflict()}
        notes = [linked.get(note.id) or redacted(note) for note in importer.new.values()]
        return Imported(notes, len(records), [*map(str, problems + importer.problems)])

    @use_case
    def export(self, out: str | os.PathLike[str], *, all_workspaces: bool = True) -> list[Note]:
        """Write the active notes to a file as memories.jsonl, and return them."""
        from stilltrue.transfer.formats import jsonl

        target = os.path.expanduser(out)
        if os.path.exists(target) and not os.path.isfile(target):
            raise StilltrueError("bad-file", f"{target} is not a regular file. Name the file to write.")
        if os.path.exists(target) and _holds_notes(self._context, target):
            raise StilltrueError(
                "bad-file", f"The export would overwrite {target}. Name a .jsonl file of its own."
            )
        with self._context.reading() as store:
            notes = store.notes("active", None if all_workspaces else self._context.settings.scopes)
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
