"""Catching up with what happened outside stilltrue: edited files, and a checkout whose remote has changed."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from stilltrue import log
from stilltrue.errors import StilltrueError
from stilltrue.gate.intake import Intake
from stilltrue.known_checkouts import KnownCheckouts
from stilltrue.note import text_hash
from stilltrue.store import records, scan
from stilltrue.store.change import Change
from stilltrue.store.store import Store


def refresh(store: Store) -> None:
    """Bring the index up to date, and commit the outside edits that pass. The caller holds the lock."""
    known, found = store.index.signatures(), scan.signatures(store.settings.repo)
    changed = {path for path, _ in known.items() ^ found.items()}
    if not known:
        # With the index lost, only private state and git still know of the files that are gone.
        changed |= {note.file for note in store.private.held("file != ''")}
        changed |= set(filter(scan.holds_notes, store.repo.tree())) if found else set()
    intake = Intake(store)
    if changed:
        intake.read(changed)
    sidecar = _derive(store)
    try:
        _commit(store, intake.clean, sidecar)
        _follow_checkout(store)
    except (OSError, StilltrueError) as error:
        # The notes are indexed and can be read, though the repo cannot be written just now.
        log.failure("refresh", error)


def follow_write(store: Store, paths: Collection[str]) -> None:
    """Index the files that a write changed, and commit those whose last withheld line it settled."""
    held, intake = store.index.held_files(), Intake(store)
    intake.read(paths)
    _commit(store, {path: data for path, data in intake.clean.items() if path in held}, {})


def _derive(store: Store) -> dict[str, bytes]:
    """The sidecar with checks for the hand-written notes that this checkout can speak for, if any are new."""
    rows = store.index.awaits_checks()
    if not rows:
        return {}
    from stilltrue.verify.derive import Deriver

    workspace = store.settings.workspace
    here, anywhere = Deriver(workspace.root if workspace else None), Deriver(None)
    derived = {
        row.id: {"id": row.id, "hash": text_hash(row.text), "checks": checks}
        for row in rows
        if (checks := (here if row.scope else anywhere).derive(row.text))
    }
    with store.index.transaction():
        store.index.db.executemany(
            "UPDATE notes SET underived = 0 WHERE num = ?", [(row.num,) for row in rows]
        )
    if not derived:
        return {}
    kept = [record for record in records.parse(store.repo.read(scan.SIDECAR)) if record["id"] not in derived]
    return {scan.SIDECAR: records.render([*kept, *derived.values()])}


def _commit(store: Store, edited: Mapping[str, bytes | None], written: dict[str, bytes]) -> None:
    changed = store.repo.uncommitted(edited) if edited else {}
    if changed or written:
        written = {**records.missing_marks(store.repo), **written}
        message = "Take in edits made by hand" if changed else "Derive checks for hand-written notes"
        store.repo.commit(message, {**changed, **written}, written)
        Intake(store).read(written)


def _follow_checkout(store: Store) -> None:
    """Make the files under a checkout's earlier ids list its present one, so that other clones find them."""
    workspace, checkouts = store.settings.workspace, KnownCheckouts(store.settings.private)
    if not workspace or checkouts.is_current(workspace):
        return
    change = Change(store)
    for earlier in set(checkouts.ids(workspace)) - {workspace.id}:
        for (path,) in store.index.db.execute(
            "SELECT path FROM files WHERE scope = ?", (earlier,)
        ).fetchall():
            change.document(path).add_alias(workspace.id)
    follow_write(store, change.commit(f"Follow a workspace to {workspace.id}"))
    checkouts.record(workspace)
