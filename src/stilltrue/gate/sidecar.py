"""Checks for the notes that did not get them as they were written: by hand, or by an earlier version.

They go in a file beside the notes, so that nobody's bullet is rewritten.
"""

from collections.abc import Collection, Sequence

from stilltrue.checks import coverage, spec
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.gate import removals
from stilltrue.note import Note, text_hash
from stilltrue.store import records, scan
from stilltrue.store.index_read import Row
from stilltrue.store.store import Store


def updated(
    store: Store, rows: Sequence[Row], left: Sequence[Note], edited: Sequence[Note]
) -> dict[str, bytes]:
    """The sidecar, if it has news. `rows` await their checks, and hand edits made `edited` of the notes that `left`."""
    inherited = _inherited(left, edited)
    news: dict[str, dict[str, object]] = {
        note.id: {"id": note.id, "hash": text_hash(note.text), "checks": inherited[note.id]}
        for note in edited
        if inherited.get(note.id)
    }
    known = {record["id"]: record for record in records.parse(store.repo.read(scan.SIDECAR))}
    by_hand = {note.id for note in edited}
    for row, derived in zip(rows, _derived(store, rows, by_hand), strict=True):
        own = row.checks
        kept = [*own, *inherited.get(row.id, ())]
        gained = [check for check in derived if coverage.is_new(check, kept, row.text)]
        if gained:
            before = known.get(row.id, {}).get("checks")
            earlier = [check for check in own if isinstance(before, list) and check in before]
            checks = [*earlier, *inherited.get(row.id, ()), *gained]
            news[row.id] = {"id": row.id, "hash": text_hash(row.text), "checks": checks, "names": True}
    return {scan.SIDECAR: records.render((known | news).values())} if news else {}


def _derived(store: Store, rows: Sequence[Row], by_hand: Collection[str]) -> list[list[str]]:
    workspace = store.settings.workspace
    here, anywhere = Deriver(workspace.root if workspace else None), Deriver(None)
    here.prepare(row.text for row in rows if row.scope)
    found = []
    for row in rows:
        now = (here if row.scope else anywhere).derive(row.text)
        if row.id not in by_hand and row.origin != "external":
            # It had its paths and scripts when it was written. If one has no check, the person dropped that.
            now = [check for check in now if spec.compile_check(check).kind not in ("file", "task")]
        found.append(now)
    return found


def _inherited(left: Sequence[Note], edited: Sequence[Note]) -> dict[str, list[str]]:
    """The derived checks that hand edits would otherwise lose, as an edit gives a bullet with no id a new one."""
    found = {}
    for old, note in removals.compare(left, edited, ()).reworded:
        if old.scope == note.scope:
            own = [check for check in old.specs if spec.is_derived(check) and check not in note.specs]
            found[note.id] = coverage.carried(own, old.text, note.text)
    return found
