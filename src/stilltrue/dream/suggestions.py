"""What a dream may not do by itself. It only ever becomes a proposal, whatever `review` says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stilltrue.dream.duplicates import is_protected, rank
from stilltrue.dream.journal import DreamChange
from stilltrue.gate.gate import Gate
from stilltrue.note import Note
from stilltrue.recall import semantic
from stilltrue.store import fields
from stilltrue.store.store import Store
from stilltrue.text import sameness

# The person has to read each one.
_MOST = 10
_ALIKE = 0.9


def proposed(note: Note, reason: str) -> DreamChange:
    return DreamChange(note.id, "propose", fields.redacted(note).text or None, reason, note.supersedes)


def lookalikes(store: Store, notes: Sequence[Note]) -> list[tuple[Note, Note]]:
    """Pairs that the embedding model takes for one note, the better one first. It cannot see a negation."""
    by_id = {note.id: note for note in notes if not note.conflicts_with}
    asked = {note.supersedes for note in store.private.notes() if note.action}
    pairs: list[tuple[Note, Note]] = []
    taken: set[str] = set()
    for one, other, _ in semantic.similar(store.index, _ALIKE):
        if len(pairs) < _MOST and one in by_id and other in by_id and taken.isdisjoint((one, other)):
            keeper, lesser = sorted((by_id[one], by_id[other]), key=rank)
            agree = sameness.marks(keeper.text) == sameness.marks(lesser.text)
            if agree and not is_protected(lesser) and lesser.id not in asked:
                pairs.append((keeper, lesser))
                taken.update((one, other))
    return pairs


def ask_to_drop(
    gate: Gate, keeper: Note, lesser: Note, why: str = "", *, contradicts: bool = False
) -> Iterator[DreamChange]:
    """`why` is a model's reason."""
    relation, claim = ("contradicts", "may contradict") if contradicts else ("similar", "may say the same as")
    shown, reasons = f"{claim} {keeper.id}", [f"{relation}:{keeper.id}"]
    if why:
        shown, reasons = f"{shown}: {why}", [*reasons, f"model:{why}"]
    return ask_to_retract(gate, lesser, shown, *reasons)


def ask_to_retract(gate: Gate, note: Note, shown: str, *reasons: str) -> Iterator[DreamChange]:
    """File a request for review. `shown` is the reason in the dream's report, and `reasons` go into the request."""
    now = gate.current(note.id)
    if now and now.status == "active":
        wanted = now.but(origin="inferred", action="retract", reasons=("request:retract", *reasons))
        request = gate.propose(now, wanted, ())
        if request.status == "proposed":
            yield proposed(request, shown)
