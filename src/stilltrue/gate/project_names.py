"""Keeping a project's notes with it when it moves, or gains or changes its remote."""

import shlex
from collections.abc import Collection

from stilltrue.base import notices
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.workspace import Workspace
from stilltrue.store.change import Changeset
from stilltrue.store.store import Store


def follow_checkout(store: Store) -> set[str]:
    """Record the checkout in use, and ask about notes that may be its own. Returns the paths that changed."""
    workspace, checkouts = store.settings.workspace, KnownCheckouts(store.settings.private)
    if not workspace or checkouts.is_current(workspace, needs_commit=True):
        return set()
    for scope in checkouts.in_doubt(workspace):
        if store.notes("active", [scope]) or store.notes("proposed", [scope]):
            question = (
                f"stilltrue: {workspace.main} may be another project than {scope}, so it is not given those notes."
                f" If it is the same, run there: stilltrue adopt {shlex.quote(scope)}"
            )
            notices.post(store.settings.private, notices.excerpt(question, 2000), important=True)
    paths = add_alias(store, workspace, checkouts.earlier_ids(workspace))
    checkouts.record(workspace)
    return paths


def add_alias(store: Store, workspace: Workspace, scopes: Collection[str]) -> set[str]:
    """Make the files of these scopes list the workspace's id, so that its other clones find them too."""
    change = Changeset(store)
    for path, scope in store.index.file_scopes().items():
        if scope in scopes:
            change.document(path).add_alias(workspace.id)
    return change.commit(f"Follow a workspace to {workspace.id}")
