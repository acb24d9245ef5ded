"""Sharing notes into a project's agent files. A note stays in the memory until its line has been merged."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.base.heartbeat import Pulse
from stilltrue.config import agent_files, loaded_files
from stilltrue.config.harnesses import HARNESSES, Harness
from stilltrue.errors import StilltrueError
from stilltrue.gate.announcements import announce
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.note import Note
from stilltrue.recall.loaded import Wording
from stilltrue.store.private import SHARED
from stilltrue.transfer import following
from stilltrue.transfer.project_file import save_all
from stilltrue.transfer.sharing import Sharing


class Shared(NamedTuple):
    """A note that now stands at `file` and `line`; `line` is 0 if the file held it already.

    `diff` is the whole change to that file. `kept` says why the note is still in the memory too, if it is.
    """

    id: str
    file: str
    line: int
    diff: str
    kept: str


class ShareCases(UseCases):
    def share(
        self, *ids: str, to: str | os.PathLike[str] | None = None, dry_run: bool = False
    ) -> list[Shared]:
        """Write active notes into this project's agent files, or into `to`: a file, or `FILE#HEADING`.

        Nothing is committed there. A note leaves the memory once its line is on the default branch.
        """
        context, workspace = self._context, self._context.default_workspace
        context.person_only("Sharing a note")
        if not workspace:
            detail = "This folder is no project. Change to the one to share into."
            raise StilltrueError("bad-workspace", detail)
        name, _, heading = os.fspath(to or "").partition("#")
        target = os.path.join(context.folder, os.path.expanduser(name)) if name else None
        with context.writing("Share") as gate:
            notes = list({note.id: note for note in map(gate.store.find, ids)}.values())
            for note in context.checked(notes):
                _refuse_unshareable(note, workspace.keys)
            # A plain folder's root may be one above it, whose files its neighbours load too.
            root = workspace.root if workspace.git_dir else workspace.main
            sharing = Sharing(root, _harnesses_in_use(), target, heading)
            places = [sharing.add(note) for note in notes]
            save_all(sharing.files.values(), dry_run=dry_run)
            shared = [
                Shared(note.id, file.name, line, file.diff(), sharing.reason_to_keep(note, file))
                for note, (file, line) in zip(notes, places, strict=True)
            ]
            if not dry_run:
                written = {each.id: [workspace.id, each.file, heading] for each in shared}
                gate.store.private.put(SHARED, written)
        if not dry_run and not all(each.kept for each in shared):
            retire_merged(context)
        return shared

    def share_suggestions(self) -> list[Note]:
        """This project's lessons that keep coming up, and that its agent files do not hold yet."""
        workspace = self._context.default_workspace
        if not workspace:
            return []
        with self._context.reading() as store:
            notes = store.notes("active", workspace.keys)
        repeated = [note for note in notes if len(note.sources) > 1 and note.origin != "external"]
        notes = [note for note in repeated if not (following.follows(note) or note.conflicts_with)]
        root, rows = workspace.root, HARNESSES.values()
        paths = {path for row in rows for path in loaded_files.loaded_from_project(row, root, root)}
        said = Wording("\n".join(map(agent_files.read, paths)))
        fresh = self._context.checked([note for note in notes if not said.says(note.text)])
        return [note for note in fresh if note.verdict != "stale"]


@use_case
def retire_merged(context: Context) -> None:
    """Retract the shared notes of this project that its merged files now stand in for."""
    workspace = context.settings.workspace
    merged: dict[Note, str] = {}
    with context.reading() as store:
        for note_id, (_, name, heading) in store.private.all(SHARED).items():
            note = store.index.note(note_id)
            if not (note and note.workspace):
                store.private.delete(SHARED, [note_id])
            elif workspace and note.workspace in workspace.keys:
                path = os.path.join(workspace.root, name)
                sharing = Sharing(workspace.root, _harnesses_in_use(), path, heading)
                if not sharing.reason_to_keep(note, sharing.file_for(note)):
                    merged[note] = name
    if not merged:
        return
    with context.writing(f"Share {' '.join(note.id for note in merged)}") as gate:
        notes = [note for note in merged if gate.current(note.id) == note]
        for note in notes:
            gate.withdraw(note, "user", reason=f"{following.SHARED} to {merged[note]}")
        gate.store.private.delete(SHARED, [note.id for note in notes])
    announce(gate.store, "shared", notes)


def _refuse_unshareable(note: Note, scopes: Sequence[str]) -> None:
    if note.workspace and note.workspace not in scopes:
        raise StilltrueError("bad-workspace", f"Note {note.id} belongs to {note.scope}. Share it there.")
    state = "stale" if note.status == "active" and note.verdict == "stale" else note.status
    if state != "active":
        step = {"retracted": f"restore {note.id}", "stale": f"verify {note.id}"}.get(state, "review")
        raise StilltrueError("wrong-status", f"Note {note.id} is {state}. Run `stilltrue {step}` first.")


def _harnesses_in_use() -> list[Harness]:
    """Those whose hooks have fired on this machine."""
    return [row for name, row in HARNESSES.items() if Pulse(name).latest]
