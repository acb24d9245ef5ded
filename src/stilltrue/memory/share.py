"""Notes to and from other files: import, export, and sharing into a project's agent files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.base import files, session
from stilltrue.base.heartbeat import Pulse
from stilltrue.config.harnesses import HARNESSES, Harness
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.store.fields import redacted

if TYPE_CHECKING:
    from stilltrue.transfer.audit import Finding

# A lesson keeps coming up if the person has said it this often, or this many sessions have needed it.
_OFTEN_SAID, _OFTEN_NEEDED = 2, 5


class Imported(NamedTuple):
    """The new `notes`, how many records were `read`, and a line for each that was left out.

    `changed` has the notes that followed their file: reworded, or retracted.
    """

    notes: list[Note]
    read: int
    problems: list[str]
    changed: Sequence[Note] = ()


class Shared(NamedTuple):
    """A note that now stands at `file` and `line`; `line` is 0 if the file held it already.

    `diff` is the whole change to that file. `kept` says why the note is still in the memory too, if it is.
    """

    id: str
    file: str
    line: int
    diff: str
    kept: str

    def to_json(self) -> dict[str, object]:
        return self._asdict()


class ShareCases(UseCases):
    @use_case
    def import_notes(self, path: str | os.PathLike[str], *, is_global: bool = False) -> Imported:
        """Take in a file or folder of another tool. What the store knows, or has taken back, is not added.

        A note keeps the workspace that its source gives it, unless this `Memory` was given one, or `is_global`.
        Notes that came from the same markdown files before are reworded or retracted, as those files were.
        """
        from stilltrue.transfer import sources, undo
        from stilltrue.transfer.importer import Importer, WorkspaceChooser

        context, named = self._context, os.path.expanduser(path)
        reading, source = sources.read(named), os.path.realpath(named)
        default = None if is_global else context.default_workspace
        chooser = WorkspaceChooser(context.settings, default, chose=is_global or context.named)
        importer = Importer("agent" if context.agent else "external", chooser, context.folder)
        if reading.records or os.path.isdir(context.settings.repo) or os.path.isdir(context.settings.private):
            with context.writing("Import") as gate:
                importer.start(gate, reading, source)
                gate.message = (
                    f"Import {sum(note.status == 'active' for note in importer.new.values())} notes"
                )
                undo.record(gate, source, importer.new.values(), importer.changes)
        while importer.unfinished:
            with context.writing("Import later versions") as gate:
                importer.advance(gate)
        problems = [str(problem) for problem in reading.problems + importer.problems]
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
        changed = [linked.get(note.id) or redacted(note) for _, note in importer.changes]
        return Imported(notes, len(reading.records), problems, changed)

    @use_case
    def undo_import(self, path: str | os.PathLike[str] | None = None) -> list[Note]:
        """Take back the last import of `path`, or the last of all. Returns the notes that this changed."""
        from stilltrue.transfer import undo

        self._context.person_only("Undoing an import")
        with self._context.writing("Undo an import") as gate:
            notes = undo.take_back(gate, os.path.realpath(os.path.expanduser(path)) if path else None)
        return [redacted(note) for note in notes]

    @use_case
    def share(
        self, *ids: str, to: str | os.PathLike[str] | None = None, dry_run: bool = False
    ) -> list[Shared]:
        """Move active notes into this project's agent files, or into the file `to`. Nothing is committed there."""
        from stilltrue.transfer import following
        from stilltrue.transfer.sharing import Sharing

        context, workspace = self._context, self._context.default_workspace
        context.person_only("Sharing a note")
        if not workspace:
            raise StilltrueError(
                "bad-workspace", "This folder is no project. Change to the one to share into."
            )
        target = None if to is None else os.path.join(context.folder, os.path.expanduser(to))
        with context.writing("Share") as gate:
            notes = list({note.id: note for note in map(gate.store.find, ids)}.values())
            for note in context.checked(notes):
                _refuse_unshareable(note, workspace.keys)
            sharing = Sharing(workspace.root, _harnesses_in_use(), target)
            places = [sharing.add(note) for note in notes]
            shared = []
            for note, (file, first) in zip(notes, places, strict=True):
                kept = sharing.shortfall(file) if note.workspace else "it is global"
                shared.append(Shared(note.id, file.name, file.number_of(first), file.diff(), kept))
                if not kept and not dry_run:
                    gate.withdraw(note, "user", reason=f"{following.SHARED} to {file.name}")
            # The files go first: should the commit then fail, a note is in both places, never in neither.
            if not dry_run:
                sharing.save()
            gate.message = f"Share {' '.join(note.id for note in notes)}"
        return shared

    @use_case
    def share_suggestions(self) -> list[Note]:
        """This project's lessons that keep coming up, and that its agent files do not hold yet."""
        from stilltrue.config import agent_files
        from stilltrue.recall.loaded import Wording
        from stilltrue.transfer import following

        workspace = self._context.default_workspace
        if not workspace:
            return []
        with self._context.reading() as store:
            notes = store.notes("active", workspace.keys)
        needed = _sessions_needing(self._context.settings.private)
        notes = [
            note
            for note in notes
            if (len(note.sources) >= _OFTEN_SAID or (needed[note.id] >= _OFTEN_NEEDED and not note.pinned))
            and note.origin != "external"
            and not (following.follows(note) or note.conflicts_with)
        ]
        paths = {
            path
            for row in (HARNESSES.values() if notes else ())
            for path in agent_files.loaded_from_project(row, workspace.root, workspace.root)
        }
        said = Wording("\n".join(map(agent_files.read, paths)))
        fresh = self._context.checked([note for note in notes if not said.says(note.text)])
        return [note for note in fresh if note.verdict != "stale"]

    @use_case
    def stale_lines(self) -> list[Finding]:
        """The stale lines of this project's agent files, which are named from its root."""
        from stilltrue.transfer.audit import audit

        workspace = self._context.default_workspace
        return [each for each in audit([], workspace.root) if each.verdict == "stale"] if workspace else []

    @use_case
    def export(
        self, out: str | os.PathLike[str], *, all_workspaces: bool = True, with_global: bool = True
    ) -> list[Note]:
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
        notes = [note for note in notes if with_global or note.workspace]
        files.write(target, "".join(map(jsonl.render, notes)).encode())
        return notes


def _refuse_unshareable(note: Note, scopes: Sequence[str]) -> None:
    if note.status != "active":
        step = f"stilltrue restore {note.id}" if note.status == "retracted" else "stilltrue review"
        raise StilltrueError(
            "wrong-status", f"Note {note.id} is {note.status}, not active. Run `{step}` first."
        )
    if note.workspace and note.workspace not in scopes:
        raise StilltrueError(
            "bad-workspace", f"Note {note.id} belongs to {note.workspace}. Share it from there."
        )
    if note.verdict == "stale":
        raise StilltrueError(
            "wrong-status", f"Note {note.id} is stale. See `stilltrue verify {note.id}` first."
        )


def _harnesses_in_use() -> list[Harness]:
    """Those whose hooks have fired on this machine."""
    return [row for name, row in HARNESSES.items() if Pulse(name).latest]


def _sessions_needing(private: str) -> Counter[str]:
    """For each note's id, the number of recent sessions that were given it."""
    from stilltrue.recall.injected import INJECTED

    counts: Counter[str] = Counter()
    for records in session.every_history(private):
        given = (each.get("notes") for each in records if each["kind"] == INJECTED)
        counts.update({note_id for notes in given if isinstance(notes, dict) for note_id in notes})
    return counts


def _holds_notes(context: Context, path: str) -> bool:
    """Whether it is one of the memory's own files, or markdown such as the CLAUDE.md that was imported."""
    real = os.path.realpath(path)
    ours = (
        os.path.join(os.path.realpath(folder), "")
        for folder in (context.settings.repo, context.settings.private)
    )
    return real.lower().endswith((".md", ".mdc")) or real.startswith(tuple(ours))
