"""Brings what an earlier release stored to the present layout, once for each profile.

A step must be safe to run again, as a process can die between two, and must do nothing in a new store. It writes
the new form before it deletes the old.
"""

import os
from collections.abc import Callable

from stilltrue.base import files
from stilltrue.config.routing import Settings
from stilltrue.gate.migration import cues, hook_files
from stilltrue.store.store import Store

STEPS: tuple[Callable[[Store], None], ...] = (
    cues.move_out_of_extra,
    hook_files.move_into_tables,
)


def is_pending(settings: Settings) -> bool:
    return os.path.isdir(settings.private) and not os.path.exists(_marker(settings))


def run(store: Store) -> None:
    """The caller holds the lock. The index may be empty."""
    if is_pending(store.settings):
        for step in STEPS:
            step(store)
        files.claim(_marker(store.settings))


def _marker(settings: Settings) -> str:
    return os.path.join(settings.private, "layout-2")
