"""Checking notes against the code, correcting them, and allowing the checks that need trust."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from stilltrue.checks import spec
from stilltrue.checks.result import STALE, UNVERIFIABLE, VERIFIED, Reason, Untrusted
from stilltrue.checks.spec import DECLARED_KINDS
from stilltrue.memory.context import Context, UseCases
from stilltrue.memory.note_correction import corrected, suggested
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

    def check(self, id: str) -> list[PlannedCheck]:
        """What verifying a note would do. Nothing is run."""
        return [planned for planned, _ in _plan(self._context, _chosen(self._context, id, False))]

    def survey(self, *, all_workspaces: bool = False) -> dict[str, Any]:
        """How many active notes there are, their checks by kind, and their verdicts."""
        notes = self._context.checked(_chosen(self._context, None, all_workspaces))
        results = [result for note in notes for result in note.checks]
        return {
            "notes": len(notes),
            "without_checks": sum(not note.checks for note in notes),
            "checks": {**dict.fromkeys(DECLARED_KINDS, 0), **Counter(result.kind for result in results)},
            "untrusted": sum(result.reason == Reason.UNTRUSTED for result in results),
            "verdicts": {
                v: sum(note.verdict == v for note in notes) for v in (VERIFIED, STALE, UNVERIFIABLE)
            },
        }

    def trust(
        self, id: str | None = None, *, confirm: Callable[[PlannedCheck, Note], bool] | None = None
    ) -> list[PlannedCheck]:
        """Allow the untrusted cmd and codegraph checks that `confirm` agrees to. Returns those."""
        self._context.person_only("Trusting a check")
        notes = {note.id: note for note in _chosen(self._context, id, False)}
        allowed = []
        for planned, allow in _plan(self._context, list(notes.values())):
            if allow and (confirm is None or confirm(planned, notes[planned.id])):
                allow()
                allowed.append(planned._replace(obstacle=""))
        return allowed


def _agreed(note: Note, checkers: Checkers, confirm: Callable[[Note, Note], bool] | None) -> Note:
    """The note after each change that is agreed to. Each is offered on top of the last."""
    root = checkers.of(note.scope).root
    if (new := corrected(note, root)) and (confirm is None or confirm(note, new)):
        [note] = checkers.check([new])
    for check in list(suggested(note, root)) if confirm else ():
        if confirm and (new := suggested(note, root).get(check)) and confirm(note, new):
            [note] = checkers.check([new])
    return note


def _chosen(context: Context, id: str | None, all_workspaces: bool) -> list[Note]:
    with context.reading() as store:
        if id is not None:
            return [redacted(store.find(id))]
        return store.notes("active", None if all_workspaces else context.settings.scopes)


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
