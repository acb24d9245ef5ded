"""A project's own agent files: auditing and correcting them, and sharing notes into them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.base.heartbeat import Pulse
from stilltrue.config import agent_files, loaded_files
from stilltrue.config.harnesses import HARNESSES, Harness
from stilltrue.errors import StilltrueError, explain
from stilltrue.memory.context import UseCases, use_case
from stilltrue.note import Note
from stilltrue.recall.loaded import Wording
from stilltrue.transfer import audit, following, mends
from stilltrue.transfer.audit import Finding
from stilltrue.transfer.mends import Mend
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

    def to_json(self) -> dict[str, object]:
        return self._asdict()


class AgentFileCases(UseCases):
    @staticmethod
    def audit(*paths: str | os.PathLike[str], since: str | None = None) -> list[Finding]:
        """Check agent files or memory folders in place; by default this project's. It needs no instance.

        With `since`, a git ref, a line is stale only if it has become so since this branch left that ref.
        """
        try:
            return audit.audit([os.fspath(path) for path in paths], os.path.realpath(os.getcwd()), since)
        except OSError as error:
            raise explain(error) from error

    @staticmethod
    def fix_audited(*paths: str | os.PathLike[str], since: str | None = None) -> list[Mend]:
        """Write the certain corrections of what `audit` finds stale into its files. Returns the changed lines."""
        try:
            return audit.fix([os.fspath(path) for path in paths], os.path.realpath(os.getcwd()), since)
        except OSError as error:
            raise explain(error) from error

    @use_case
    def line_corrections(self, finding: Finding) -> list[Mend]:
        """What `audit --fix` would write for one of `stale_lines()`. Nothing changes."""
        workspace = self._context.default_workspace
        root = workspace.root if workspace else self._context.folder
        return mends.planned(os.path.join(root, finding.file), finding.checks, root)

    @use_case
    def correct_lines(self, corrections: Sequence[Mend]) -> None:
        """Write these, or fail with `stale-revision` if a line has changed. Nothing is committed."""
        self._context.person_only("Correcting an agent file")
        mends.write(corrections)
        if self._context.receipt:
            self._context.receipt.lines += corrections

    @use_case
    def share(
        self, *ids: str, to: str | os.PathLike[str] | None = None, dry_run: bool = False
    ) -> list[Shared]:
        """Move active notes into this project's agent files, or into the file `to`. Nothing is committed there."""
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
                kept = sharing.reason_to_keep(file) if note.workspace else "it is global"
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
        workspace = self._context.default_workspace
        if not workspace:
            return []
        with self._context.reading() as store:
            notes = store.notes("active", workspace.keys)
        notes = [
            note
            for note in notes
            if len(note.sources) > 1
            and note.origin != "external"
            and not (following.follows(note) or note.conflicts_with)
        ]
        paths = {
            path
            for row in (HARNESSES.values() if notes else ())
            for path in loaded_files.loaded_from_project(row, workspace.root, workspace.root)
        }
        said = Wording("\n".join(map(agent_files.read, paths)))
        fresh = self._context.checked([note for note in notes if not said.says(note.text)])
        return [note for note in fresh if note.verdict != "stale"]

    @use_case
    def stale_lines(self) -> list[Finding]:
        """The stale lines of this project's agent files, which are named from its root."""
        workspace = self._context.default_workspace
        return (
            [each for each in audit.audit([], workspace.root) if each.verdict == "stale"] if workspace else []
        )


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
