"""The notes that a dream retires: aged temporary ones, and those long stale in every checkout."""

import os
import time
from collections.abc import Iterator

from stilltrue.base import days, git
from stilltrue.checks.checker import checker_for
from stilltrue.checks.result import STALE, verdict
from stilltrue.checks.spec import compile_check
from stilltrue.checks.verdict_table import checkout_roots
from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.dream import temporary
from stilltrue.gate.policy import MACHINES
from stilltrue.note import Note
from stilltrue.store.store import Store

_STALE_DAYS = 30
_STATE = "stale-everywhere"
_SECONDS_A_CHECKOUT = 60


def expiry(note: Note) -> str:
    """Why a temporary note has had its time; empty for any other."""
    written = days.written(note)
    life = temporary.lifetime(note.text) if written else None
    if not life or max(life.until, written) > days.shifted(days.today(), -life.days):
        return ""
    age = f"that held until {life.until}" if life.until else f"at least {life.days} days old"
    return f"a temporary detail {age}"


class Staleness:
    """Runs checks, so it is made before the lock is taken."""

    def __init__(self, store: Store) -> None:
        # Another machine may have a newer checkout, in which the note is true.
        repo = store.repo
        has_remote = store.settings["remote"] or (repo.exists() and repo.git("remote", check=False))
        notes = [] if has_remote else store.index.notes()
        suspects = [note for note in notes if note.specs and note.origin in MACHINES]
        verdicts: dict[Note, set[str]] = {note: set() for note in suspects}
        for settings in _checkouts(store, {note.scope for note in suspects}) if suspects else ():
            here = [note for note in suspects if note.scope in settings.scopes and verdicts[note] <= {STALE}]
            checker = checker_for(settings, seconds=_SECONDS_A_CHECKOUT, commands=False)
            subjects = [([*map(compile_check, note.specs)], note.scope, note.id) for note in here]
            for note, results in zip(here, checker.run_all(subjects), strict=True):
                verdicts[note].add(verdict(results))
        earlier, now = store.private.all(_STATE), time.time()
        # When a dream first found each note stale everywhere, if no later dream has found otherwise.
        stale = [_key(note) for note in suspects if verdicts[note] == {STALE}]
        self._since = {key: earlier.get(key, now) for key in stale}

    def overdue(self, note: Note) -> str:
        """Why a stale note has had its time; empty for any other. A conflict is the person's to settle."""
        since = self._since.get(_key(note)) if note.specs and not note.conflicts_with else None
        limit = days.shifted(days.today(), -_STALE_DAYS)
        is_overdue = since and max(days.day_of(since), days.written(note)) <= limit
        return f"stale in every checkout for {_STALE_DAYS} days" if is_overdue else ""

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
