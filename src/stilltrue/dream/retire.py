"""The notes that a dream retires: aged temporary ones, and those long stale in every checkout."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator

from stilltrue.base import days, git
from stilltrue.checks.checker import checker_for
from stilltrue.checks.result import STALE, verdict
from stilltrue.checks.spec import compile_check
from stilltrue.checks.verdict_table import VerdictTable, checkout_roots
from stilltrue.config import routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.routing import Settings
from stilltrue.dream import temporary
from stilltrue.gate.policy import MACHINES
from stilltrue.note import Note
from stilltrue.store.store import Store

STALE_DAYS = 30
_STATE = "stale-everywhere"
_SECONDS_A_CHECKOUT = 60


def expired(notes: Iterable[Note]) -> Iterator[tuple[Note, str]]:
    for note in notes:
        if (written := days.written(note)) and (life := temporary.lifetime(note.text)):
            age = f"that held until {life.until}" if life.until else f"at least {life.days} days old"
            if max(life.until, written) <= days.shifted(days.today(), -life.days):
                yield note, f"a temporary detail {age}"


class Staleness:
    """Runs checks, so it is made before the lock is taken."""

    def __init__(self, store: Store) -> None:
        # Another machine may have a newer checkout, in which the note is true.
        is_shared = store.settings["remote"] or (
            store.repo.exists() and store.repo.git("remote", check=False)
        )
        checked = () if is_shared else store.index.notes_with_checks()
        suspects = {note.id: note for note in checked if note.origin in MACHINES}
        # By id: since when each checkout has found it stale, if a session there has.
        found: dict[str, list[float | None]] = {}
        for settings in _checkouts(store, {note.scope for note in suspects.values()}) if suspects else ():
            here = [note for note in suspects.values() if note.scope in settings.scopes]
            checker = checker_for(settings, seconds=_SECONDS_A_CHECKOUT, commands=False)
            since = VerdictTable(settings.private, settings.root).stale_since()
            subjects = [([*map(compile_check, note.specs)], note.scope, note.id) for note in here]
            for note, results in zip(here, checker.run_all(subjects), strict=True):
                if verdict(results) == STALE:
                    found.setdefault(note.id, []).append(since.get(note.id))
                else:
                    del suspects[note.id]
        earlier, now = store.private.all(_STATE), time.time()
        self._since: dict[str, float] = {}
        for note_id in found.keys() & suspects.keys():
            key = _key(suspects[note_id])
            # Where no session has started since, only earlier dreams can tell how long it has been.
            self._since[key] = max(start or earlier.get(key, now) for start in found[note_id])

    def overdue(self, note: Note) -> bool:
        since = self._since.get(_key(note)) if note.specs else None
        limit = days.shifted(days.today(), -STALE_DAYS)
        return since is not None and max(days.day_of(since), days.written(note)) <= limit

    def save(self, store: Store) -> None:
        with store.private.transaction():
            store.private.delete(_STATE, store.private.all(_STATE).keys() - self._since.keys())
            store.private.put(_STATE, self._since)


def _key(note: Note) -> str:
    return f"{note.id}:{note.revision}"


def _checkouts(store: Store, scopes: set[str]) -> Iterator[Settings]:
    """Every checkout that this machine knows, with its worktrees."""
    private = store.settings.private
    known = KnownCheckouts(private)
    folders = [store.settings.folder or os.path.expanduser("~"), *checkout_roots(private)]
    folders += [folder for scope in sorted(scopes) if scope for folder in known.folders(scope)]
    seen = set()
    for folder in folders:
        settings = routing.resolve(folder, store.settings.profile)
        workspace = settings.workspace
        if (root := workspace and workspace.root) in seen:
            continue
        seen.add(root)
        if workspace and workspace.git_dir:
            folders += filter(os.path.isdir, (workspace.main, *_worktrees(workspace.main)))
        store.index.adopt_aliases(settings)
        yield settings


def _worktrees(checkout: str) -> list[str]:
    listing = os.fsdecode(git.run(checkout, "worktree", "list", "--porcelain", check=False).stdout)
    return [line.removeprefix("worktree ") for line in listing.split("\n") if line.startswith("worktree ")]
