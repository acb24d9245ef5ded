"""Checks for the notes that did not get them as they were written: by hand, or by an earlier version.

They go in a file beside the notes, so that nobody's bullet is rewritten.
"""

from collections.abc import Collection, Sequence

from stilltrue.checks import spec
from stilltrue.checks.derive import coverage
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.note import text_hash
from stilltrue.store import records, scan
from stilltrue.store.index_read import Row
from stilltrue.store.store import Store


def updated(store: Store, rows: Sequence[Row], by_hand: Collection[str]) -> dict[str, bytes]:
    """The sidecar, if it has news. `rows` await their checks, and `by_hand` has the ids of the notes just edited."""
    # The sidecar is synced, and a check quotes its note.
    local = store.repo.kept_out({row.file for row in rows})
    rows = [row for row in rows if row.file not in local]
    known = {record["id"]: record for record in records.parse(store.repo.read(scan.SIDECAR))}
    workspace, news = store.settings.workspace, {}
    here, anywhere = Deriver(workspace.root if workspace else None), Deriver(None)
    here.prepare(row.text for row in rows if row.scope)
    for row in rows:
        derived = (here if row.scope else anywhere).derive(row.text)
        if row.id not in by_hand and row.origin != "external":
            # It had its paths and scripts when it was written. If one has no check, the person dropped that.
            derived = [check for check in derived if spec.compile_check(check).kind not in ("file", "task")]
        if gained := [check for check in derived if coverage.is_new(check, row.checks, row.text)]:
            before = known.get(row.id, {}).get("checks")
            kept = [check for check in row.checks if isinstance(before, list) and check in before]
            news[row.id] = {"id": row.id, "hash": text_hash(row.text), "checks": kept + gained, "names": True}
    return {scan.SIDECAR: records.render((known | news).values())} if news else {}
