"""The notes that a dream retires: aged temporary ones, unused ones, and those long stale in every checkout."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from functools import cache

from stilltrue.base import days, git
from stilltrue.checks.checker import checker_for
from stilltrue.checks.result import STALE, verdict
from stilltrue.checks.spec import compile_check
from stilltrue.checks.verdict_table import VerdictTable, checkout_roots
from stilltrue.config import routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.routing import Settings
from stilltrue.dream import temporary
from stilltrue.dream.usage import ACTIVE_DAYS, Usage
from stilltrue.gate.policy import MACHINES
from stilltrue.gate.removals import notes_in
from stilltrue.note import Note, text_hash
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store
from stilltrue.sync.paths import read_files

STALE_DAYS = 30
_STATE = "stale-everywhere"
_SECONDS_A_CHECKOUT = 60


class NoteHistory:
    """What a note's file had on an earlier day. A note's own date may be missing, or older than its import."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._notes_in = cache(self._read)

    def had(self, note: Note, before: str) -> bool:
        return text_hash(note.text) in self._notes_in(note.file, before)

    def _read(self, path: str, before: str) -> set[str]:
        latest = f"--min-age={days.start_of(before):.0f}"
        commit = self._repo.git("rev-list", "-1", latest, "HEAD", "--", check=False).decode().strip()
        contents = read_files(self._repo, self._repo.tree(commit), [path]) if commit else {}
        return {text_hash(note.text) for note in notes_in(contents)}


def expired(notes: Iterable[Note], history: NoteHistory) -> Iterator[tuple[Note, str]]:
    for note in notes:
        if life := temporary.lifetime(note.text):
            last_day = days.shifted(days.today(), -life.days)
            written = days.written(note)
            if life.until <= last_day and (written <= last_day if written else history.had(note, last_day)):
                age = f"that held until {life.until}" if life.until else f"at least {life.days} days old"
                yield note, f"a temporary detail {age}"


def unused(notes: Iterable[Note], usage: Usage, history: NoteHistory) -> Iterator[tuple[Note, str]]:
    busy_since = cache(usage.busy_since)
    for note in notes:
        since = busy_since(note.scope)
        if since and usage.idle_since(note) < since and history.had(note, since):
            yield note, f"unused through {ACTIVE_DAYS} days of work since {since}"


class Staleness:
    """Runs checks, so it is made before the lock is taken."""

    def __init__(self, store: Store) -> None:
        suspects = {note.id: note for note in store.index.notes_with_checks() if note.origin in MACHINES}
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

    def overdue(self, note: Note, last_good: str) -> bool:
        """`last_good` is the last day on which it was written, or served as true on any machine."""
        since = self._since.get(_key(note)) if note.specs else None
        limit = days.shifted(days.today(), -STALE_DAYS)
        return since is not None and max(days.day_of(since), last_good) <= limit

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
