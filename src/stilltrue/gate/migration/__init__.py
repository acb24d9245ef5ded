"""Brings what an earlier release stored to the present layout, once for each profile.

A step must be safe to run again, as a process can die between two, and must do nothing in a new store. It writes
the new form before it deletes the old.
"""

from collections.abc import Callable

from stilltrue.base import files
from stilltrue.gate.migration import hook_files, notes
from stilltrue.store import scan
from stilltrue.store.store import Store

STEPS: tuple[Callable[[Store], None], ...] = (
    notes.move_cues_out_of_extra,
    notes.list_those_that_lack_checks,
    hook_files.move_into_tables,
    notes.name_guessed_scopes,
)


def run(store: Store) -> None:
    """The caller holds the lock. The index may be empty."""
    for step in STEPS:
        step(store)
    files.claim(scan.migrated_path(store.settings.private))
