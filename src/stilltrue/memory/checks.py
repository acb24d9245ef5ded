"""Checking notes against the code, correcting them, and allowing the checks that need trust."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.check import Check
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.correction import applied, correction, followed, rebased
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.result import FAILED, STALE, UNVERIFIABLE, VERIFIED, Reason, Result, Untrusted
from stilltrue.checks.spec import DECLARED_KINDS
from stilltrue.checks.worktree import Worktree
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.recall.checkers import Checkers
from stilltrue.store.fields import redacted


class PlannedCheck(NamedTuple):
    """One check of the note `id`. `obstacle` says why it would not run in `folder`, and is empty if it would."""

    id: str
    kind: str
    spec: str
    derived: bool
    folder: str
    obstacle: str


class CheckCases(UseCases):
    def verify(
        self, id: str | None = None, *, all_workspaces: bool = False, sessions_db: str | None = None
    ) -> list[Note]:
        """Check the active notes, and give the stale ones first. With `id`: that note, with its provenance."""
        notes = self._context.checked(_chosen(self._context, id, all_workspaces))
        if id is not None:
            from stilltrue.learn import provenance

            return [notes[0].but(provenance=provenance.audit(self._context.settings, notes[0], sessions_db))]
        return sorted(notes, key=lambda note: note.verdict != "stale")

    def fix(
        self,
        id: str | None = None,
        *,
        all_workspaces: bool = False,
        confirm: Callable[[Note, Note], bool] | None = None,
    ) -> list[Note]:
        """Follow the moves and renames that git and the parser prove. Returns the notes' new versions.

        `confirm(old, new)` is asked about those, and then about each new value or version, which only it can allow.
        """
        checkers = Checkers(self._context.settings)
        active = [note for note in _chosen(self._context, id, all_workspaces) if note.status == "active"]
        offers = [
            (old, new)
            for old in checkers.check(active)
            if old.verdict == STALE and (new := _agreed(old, checkers, confirm)) is not old
        ]
        if not offers:
            return []
        fixed = []
        with self._context.writing("Correct stale notes") as gate:
            for old, new in offers:
                current = gate.current(old.id)
                # Someone else may have changed the note while the person was deciding.
                if current and current.status == "active" and current.revision == old.revision:
                    mended = current.but(text=new.text, specs=new.specs, paths=new.paths)
                    fixed.append(gate.amend(current, mended, self._context.origin))
        return self._context.checked(fixed)

    def correction(self, id: str) -> str | None:
        """The text that `fix` would give a stale note, if it has a correction. Nothing changes."""
        fixed = _corrected(*_checked_in_root(self._context, id))
        return fixed.text if fixed and fixed.status == "active" else None

    def suggestions(self, id: str) -> list[str]:
        """A stale note's text with each value or version of the code, for a person to take or leave."""
        found = _suggested(*_checked_in_root(self._context, id)).values()
        return [new.text for new in found if new.status == "active"]

    def check(self, id: str) -> list[PlannedCheck]:
        """What verifying a note would do. Nothing is run."""
        return [planned for planned, _ in _plan(self._context, _chosen(self._context, id))]

    def survey(self, *, all_workspaces: bool = False) -> dict[str, Any]:
        """How many active notes there are, their checks by kind, and their verdicts."""
        notes = self._context.checked(_chosen(self._context, None, all_workspaces))
        results = [result for note in notes for result in note.checks]
        verdicts = Counter(note.verdict for note in notes)
        return {
            "notes": len(notes),
            "without_checks": sum(not note.checks for note in notes),
            "checks": {**dict.fromkeys(DECLARED_KINDS, 0), **Counter(result.kind for result in results)},
            "untrusted": sum(result.reason == Reason.UNTRUSTED for result in results),
            "verdicts": {verdict: verdicts[verdict] for verdict in (VERIFIED, STALE, UNVERIFIABLE)},
        }

    def trust(
        self, id: str | None = None, *, confirm: Callable[[PlannedCheck, Note], bool] | None = None
    ) -> list[PlannedCheck]:
        """Allow the untrusted cmd and codegraph checks that `confirm` agrees to. Returns those."""
        self._context.person_only("Trusting a check")
        notes = {note.id: note for note in _chosen(self._context, id)}
        allowed = []
        for planned, allow in _plan(self._context, list(notes.values())):
            if allow and (confirm is None or confirm(planned, notes[planned.id])):
                allow()
                allowed.append(planned._replace(obstacle=""))
        return allowed


def _agreed(note: Note, checkers: Checkers, confirm: Callable[[Note, Note], bool] | None) -> Note:
    """The note after each change that is agreed to. Each is offered on top of the last."""
    root = checkers.of(note.scope).root
    if (new := _corrected(note, root)) and (confirm is None or confirm(note, new)):
        [note] = checkers.check([new])
    for check in list(_suggested(note, root)) if confirm else ():
        if confirm and (new := _suggested(note, root).get(check)) and confirm(note, new):
            [note] = checkers.check([new])
    return note


def _corrected(note: Note, root: str) -> Note | None:
    """A checked note with all that git and the parser prove, or None if that is nothing."""
    return _next_version(note, [result for result in note.checks if result.is_proven], root)


def _suggested(note: Note, root: str) -> dict[Check, Note]:
    """For each check that differs from the code, the note if the code is right. Only a person can say that it is."""
    return {
        result.check: new
        for result in note.checks
        if result.check and not result.is_proven and (new := _next_version(note, [result], root))
    }


def _next_version(note: Note, results: Sequence[Result], root: str) -> Note | None:
    """The note with its text, its checks and its `paths` moved together.

    Every other check is kept, a failing one too: a correction must not hide what is still wrong.
    """
    tree = Worktree(root)
    drawn = [claim for claim in claims(note.text) if claim.kind == "entry"]
    corrections = [
        found
        for result in results
        if (found := correction(note.text, result, note.checks, tree))
        and not (result.moved_to and any(map(found.old.covers, drawn)))
    ]
    if not corrections:
        return None
    text = applied(note.text, (edit for each in corrections for edit in each.edits))
    derived = {check.gist: check for check in map(spec.compile_check, Deriver(root).derive(text))}
    anchor, replaced = Anchor(root, root), {}
    for old, new, _ in corrections:
        if old.derived and new.gist not in derived:
            return None  # the new text does not say what it was meant to
        replaced[old] = derived[new.gist] if old.derived else anchor.anchored(new)
    specs = []
    for written, result in zip(note.specs, note.checks, strict=True):
        old = spec.compile_check(written)
        new = replaced.get(old) or followed(old, corrections)
        if new is not old:
            specs.append(spec.spell(anchor.anchored(new)))
        elif not (result.result == FAILED and _is_reworded(old, note.text, text)):
            specs.append(written)
    paths = note.paths
    for old, new, _ in corrections:
        paths = tuple(rebased(path, old.path, new.path) for path in paths)
    return note.but(text=text, specs=tuple(dict.fromkeys(specs)), paths=paths)


def _is_reworded(check: Check, old: str, new: str) -> bool:
    was, now = (any(map(check.comes_from, claims(text))) for text in (old, new))
    return check.derived and was and not now


def _chosen(context: Context, id: str | None, all_workspaces: bool = False) -> list[Note]:
    if id is None:
        return context.notes("active", all_workspaces=all_workspaces)
    return [*map(redacted, context.find(id))]


def _checked_in_root(context: Context, id: str) -> tuple[Note, str]:
    """A note with its results, for which no `cmd` check is started, and the checkout that they are from."""
    checkers = Checkers(context.settings, commands=False)
    [note] = checkers.check(_chosen(context, id))
    return note, checkers.of(note.scope).root


def _plan(context: Context, notes: Sequence[Note]) -> list[tuple[PlannedCheck, Callable[[], None] | None]]:
    """Each check and, if it waits for trust, the call that would trust exactly what is shown of it."""
    checkers = Checkers(context.settings)
    plan: list[tuple[PlannedCheck, Callable[[], None] | None]] = []
    for note in notes:
        checker = checkers.of(note.scope)
        for written in note.specs:
            check = spec.compile_check(written)
            obstacle = checker.obstacle(check, note.scope, note.id)
            planned = PlannedCheck(
                note.id, check.kind, spec.shown(written), check.derived, checker.root, str(obstacle or "")
            )
            allow = partial(checker.allow, check, note.id) if isinstance(obstacle, Untrusted) else None
            plan.append((planned, allow))
    return plan
