"""Adding, changing, taking back and looking at notes."""

import builtins
import os
import time
from collections.abc import Sequence

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.derive.coverage import dropped
from stilltrue.config.workspace import KnownCheckouts, Workspace
from stilltrue.errors import StilltrueError
from stilltrue.gate import proposals
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.gate.removals import removed_with
from stilltrue.memory import agent_writes
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import STATUSES, Note
from stilltrue.store.fields import is_hidden, reasons_against, redacted, tidy
from stilltrue.store.history import Version, versions
from stilltrue.text.off_record import without_private
from stilltrue.text.sameness import plain_form


class NoteCases(UseCases):
    def retain(
        self,
        text: str,
        *,
        tags: Sequence[str] = (),
        checks: Sequence[str] = (),
        pin: bool = False,
        is_global: bool = False,
        source_session: str | None = None,
        source_rowid: int | None = None,
        paths: Sequence[str] = (),
        when: Sequence[str] = (),
        quote: str = "",
    ) -> Note:
        """Store a note. The result's `status` says whether it is active, waits, or was quarantined.

        An agent's note with a `quote` waits until its session's hook finds those words in what the person typed.
        """
        if source_rowid is not None and not source_session:
            raise StilltrueError("usage", "A source row needs its session. Give the source session too.")
        row = f"devin:{source_session}#row-{source_rowid}"
        source = f"session:{source_session}" if source_rowid is None else row
        context, paths = self._context.about(text, _listed(paths))
        draft = Draft(
            text,
            context.origin,
            context.workspace_for_note(is_global=is_global),
            context.folder,
            tags=_listed(tags),
            paths=_globs(context, paths),
            when=_listed(when),
            checks=_listed(checks),
            sources=[source] if source_session else [],
            pinned=pin,
            said_at=time.time(),
            needs_review=context.agent and bool(quote),
        )
        agent_writes.refuse_private(context, [text, *draft.tags, *draft.paths, *draft.when, *draft.checks])
        with context.writing("Retain") as gate:
            alike = agent_writes.resembling(gate.store, text) if draft.needs_review else []
            if alike and agent_writes.amends(draft, alike[0]):
                note, alike = _amended(context, gate, alike[0], draft), []
            else:
                note = gate.add(draft).note
            gate.message = f"Retain {note.id}"
        note = context.stored(note).but(resembles=tuple(each.id for each in alike if each.id != note.id))
        return agent_writes.claim(context, note, quote)

    def supersede(
        self,
        id: str,
        text: str,
        *,
        if_revision: str | None = None,
        paths: Sequence[str] | None = None,
        when: Sequence[str] | None = None,
        quote: str = "",
    ) -> Note:
        """Give a note a new text. With `if_revision`, fail with `stale-revision` if it has changed since.

        `quote` is as in `retain`.
        """
        context = self._context
        with context.changing("Supersede", id, if_revision) as (gate, old):
            new = _with_cues(context, reworded(context, gate, old, text), paths, when)
            agent_writes.refuse_private_change(context, old, new)
            note = gate.amend(old, new, context.origin, needs_review=context.agent and bool(quote))
        return agent_writes.claim(context, _with_dropped(context.stored(note), old), quote)

    def edit(
        self,
        id: str,
        *,
        text: str | None = None,
        pin: bool | None = None,
        tags: Sequence[str] | None = None,
        workspace: str | os.PathLike[str] | None = None,
        is_global: bool = False,
        checks: Sequence[str] = (),
        drop_checks: Sequence[int] = (),
        if_revision: str | None = None,
        paths: Sequence[str] | None = None,
        when: Sequence[str] | None = None,
    ) -> Note:
        """Change a note, in one version or not at all.

        `tags`, `paths` and `when` replace the old ones; `drop_checks` count from 1.
        """
        context = self._context
        target = None if workspace is None else context.workspace_at(workspace)
        with context.changing("Edit", id, if_revision) as (gate, old):
            new = _without_checks(old, drop_checks)
            if text is not None:
                new = reworded(context, gate, new, text)
            if any(spec.is_derived(old.specs[number - 1]) for number in drop_checks):
                new = new.but(extra=tuple(dict.fromkeys((*new.extra, spec.CHOSEN))))
            anchor = Anchor(*place_of(context, old))
            if (is_global and old.workspace) or (target and old.workspace not in target.keys):
                new = moved(gate, new, target)
                anchor = Anchor(target.root, target.root) if target else Anchor(None, context.folder)
            new = _with_cues(context, new, paths, when).but(
                specs=tidy([*new.specs, *map(anchor.normalise, _listed(checks))]),
                pinned=old.pinned if pin is None else pin,
                tags=old.tags if tags is None else tidy(_listed(tags)),
            )
            agent_writes.refuse_private_change(context, old, new)
            note = gate.amend(old, new, context.origin)
        return _with_dropped(context.stored(note), old)

    def retract(self, id: str, *, if_revision: str | None = None) -> Note:
        """Take a note back, or reject a waiting one. No import, sync or extraction brings it back."""
        with self._context.changing("Retract", id, if_revision) as (gate, note):
            return redacted(gate.withdraw(note, self._context.origin))

    def retract_all(self, *ids: str) -> builtins.list[Note]:
        """As `retract`, for several notes in one step: all of them, or none if an id is wrong."""
        with self._context.writing("Retract") as gate:
            found = {note.id: note for note in map(gate.store.find, ids)}
            gate.message = f"Retract {' '.join(found)}" if len(found) < 6 else f"Retract {len(found)} notes"
            return [redacted(gate.withdraw(note, self._context.origin)) for note in found.values()]

    def restore_all(self, id: str) -> builtins.list[Note]:
        """Bring back a note and all that the same hand edit or sync removed, in one commit."""
        with self._context.changing("Restore all that went with", id) as (gate, note):
            gone = [each for each in removed_with(gate.store, note) if each.status == "retracted"]
            return [redacted(gate.restore(each, self._context.origin)) for each in gone]

    def restore(self, id: str) -> Note:
        """Undo a retraction."""
        with self._context.changing("Restore", id) as (gate, note):
            if note.status == "retracted":
                note = gate.restore(note, self._context.origin)
            elif note.status != "active":
                detail = f"Note {note.id} is {note.status}, not retracted. Run `stilltrue review`."
                raise StilltrueError("wrong-status", detail)
        return self._context.stored(note)

    def list(self, status: str = "active", *, all_workspaces: bool = False) -> builtins.list[Note]:
        """The notes of one status, oldest first: this workspace's and the global ones, unless told otherwise."""
        if status not in STATUSES:
            raise StilltrueError("usage", f"{status!r} is no status. Use one of: {', '.join(STATUSES)}.")
        return self._context.notes(status, all_workspaces=all_workspaces)

    def show(self, id: str) -> Note:
        """One note, with its checks run. A unique prefix serves as an id, here and everywhere."""
        return self._context.checked(self._context.find(id))[0]

    def history(self, id: str) -> builtins.list[Version]:
        """A note's versions, oldest first. The last has the note's present status."""
        with self._context.reading() as store:
            note = store.find(id)
            found = [] if is_hidden(note) else versions(store.repo, [note.id])[note.id]
        past = []
        for old, commit, date in found:
            # A commit that was made by hand may hold what the gate would have stopped.
            reasons = reasons_against(old, note)
            shown = redacted(old.but(status="quarantined", reasons=reasons)) if reasons else old
            past.append(Version(shown, commit, date))
        if past and past[-1].note.text == note.text:
            return [*past[:-1], past[-1]._replace(note=note)]
        return [*past, Version(redacted(note), None, note.updated or note.added)]

    def broken_files(self) -> dict[str, str]:
        """The memory files that cannot be read, each with the cause. Their notes are not served."""
        with self._context.reading() as store:
            return {store.repo.path(path): problem for path, problem in store.index.problems().items()}


def reworded(context: Context, gate: Gate, old: Note, text: str) -> Note:
    """A note with a new text, and the checks that go with that."""
    if text == old.text:
        return old
    text = without_private(text)  # or a check would be derived from it
    checked = context.checked([old])[0]
    results = zip(checked.specs, checked.checks, strict=True)
    failing = [check for check, found in results if found.result == "failed"]
    specs = gate.rederive(old, text, *place_of(context, old), failing)
    return old.but(text=text, specs=specs, extra=tuple(pair for pair in old.extra if pair != spec.CHOSEN))


def moved(gate: Gate, note: Note, workspace: Workspace | None) -> Note:
    """A note in another project, or among the global ones, with its checks derived there."""
    declared = [check for check in note.specs if not spec.is_derived(check)]
    specs = gate.derive(note.text, declared, (workspace and workspace.root) or None)
    return note.but(workspace=workspace and workspace.id, file="", specs=specs)


def _without_checks(note: Note, numbers: Sequence[int]) -> Note:
    for number in numbers:
        if not 1 <= number <= len(note.specs):
            detail = f"Note {note.id} has no check {number}. `stilltrue show {note.id}` numbers them from 1."
            raise StilltrueError("not-found", detail)
    return note.but(specs=tuple(check for n, check in enumerate(note.specs, 1) if n not in numbers))


def _amended(context: Context, gate: Gate, old: Note, draft: Draft) -> Note:
    """A draft that rewords a note is a change to that note. One that says just the same can only add cues."""
    new = old if plain_form(draft.text) == plain_form(old.text) else reworded(context, gate, old, draft.text)
    cues = Note(text="", tags=tidy(draft.tags), paths=tidy(draft.paths), when=tidy(draft.when))
    return gate.amend(old, proposals.enriched(new, cues), context.origin, needs_review=True)


def _with_dropped(note: Note, old: Note) -> Note:
    return note.but(dropped=dropped(old.specs, note.specs)) if note.status in ("active", "proposed") else note


def place_of(context: Context, note: Note) -> tuple[str | None, str]:
    """The checkout and the folder that a note's paths are resolved from."""
    workspace = context.settings.workspace
    if workspace and note.workspace in workspace.keys:
        return workspace.root, context.folder
    roots = KnownCheckouts(context.settings.private).folders(note.workspace) if note.workspace else []
    return (roots[0], roots[0]) if roots else (None, context.folder)


def _with_cues(context: Context, note: Note, paths: Sequence[str] | None, when: Sequence[str] | None) -> Note:
    return note.but(
        paths=note.paths if paths is None else _globs(context, paths),
        when=note.when if when is None else tidy(_listed(when)),
    )


def _globs(context: Context, given: Sequence[str]) -> tuple[str, ...]:
    """As a note holds them: with forward slashes, and from the root, so that they fit every checkout."""
    workspace = context.settings.workspace
    root = workspace.root.replace(os.sep, "/") + "/" if workspace else ""
    globs = tidy(glob.strip().replace("\\", "/").removeprefix(root) for glob in _listed(given))
    for glob in globs:
        if ".." in glob.split("/"):
            raise StilltrueError("usage", f"The path {glob!r} has `..`. Give it from the project's root.")
    return globs


def _listed(values: Sequence[str]) -> Sequence[str]:
    """A lone string is one value, not a sequence of letters."""
    return [values] if isinstance(values, str) else values
