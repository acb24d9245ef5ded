"""Keeping a project's notes with it when it moves, or gains or changes its remote."""

import shlex
from collections.abc import Collection

from stilltrue.config import routing
from stilltrue.config.workspace import KnownCheckouts, Workspace
from stilltrue.gate.announcements import warn
from stilltrue.store.change import Changeset
from stilltrue.store.store import Store


def follow_checkout(store: Store) -> set[str]:
    """Record the checkout in use, and ask about notes that may be its own. Returns the paths that changed."""
    settings = store.settings
    workspace, checkouts = settings.workspace, KnownCheckouts(settings.private)
    if not workspace or checkouts.is_current(workspace, needs_commit=True):
        return set()
    for scope in checkouts.in_doubt(workspace):
        if store.notes("active", [scope]) or store.notes("proposed", [scope]):
            other = "that had this path before" if scope.startswith(workspace.main) else f"known as {scope}"
            warn(
                store,
                f"{workspace.main} may be another project than the one {other}, so it is not given those"
                f" notes. If it is the same, run there: stilltrue adopt {shlex.quote(scope)}",
            )
    # A new remote or path can route a project to another profile, and notes never cross by themselves.
    for profile in set(settings.profiles) - {settings.profile}:
        if KnownCheckouts(routing.resolve(None, profile).private).has_notes_under_earlier_id(workspace):
            warn(
                store,
                f"{workspace.main} now uses the profile {settings.profile}, and its earlier notes are in {profile}."
                f" To bring them, run there: stilltrue --profile {profile} export --workspace . --no-global"
                " --out FILE, then stilltrue import FILE",
            )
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
