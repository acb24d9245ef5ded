"""What a model suggests. It is a guess, so it only ever becomes a proposal, whatever `review` says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from stilltrue.base import log
from stilltrue.dream.duplicates import is_protected, rank
from stilltrue.dream.journal import DreamChange
from stilltrue.dream.model import Excerpt
from stilltrue.errors import StilltrueError
from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.note import Note
from stilltrue.recall import semantic
from stilltrue.store import fields
from stilltrue.store.store import Store
from stilltrue.text import sameness

# The person has to read each one.
_MOST = 10
_SHORTEST_QUOTE = 15
_ALIKE = 0.9


def proposed(note: Note, reason: str) -> DreamChange:
    return DreamChange(note.id, "propose", fields.redacted(note).text or None, reason, note.supersedes)


def from_command(
    gate: Gate, suggestions: Sequence[dict[str, Any]], items: Sequence[Excerpt]
) -> Iterator[DreamChange]:
    for suggestion in suggestions[:_MOST]:
        try:
            note = _file(gate, suggestion, items)
        except ValueError as refusal:
            log.write("dream", f"rejected a suggestion of the model: {refusal}")
            yield DreamChange("", "reject", None, str(refusal))
            continue
        if note:
            log.write("dream", f"the model's suggestion {note.id} is {note.status}")
            yield proposed(note, f"suggested by the model, and {note.status}")


def lookalikes(store: Store, notes: Sequence[Note]) -> list[tuple[Note, Note]]:
    """Pairs that the embedding model takes for one note, the better one first. It cannot see a negation."""
    by_id = {note.id: note for note in notes if not note.conflicts_with}
    asked = {note.supersedes for note in store.private.held() if note.action}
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
    now = gate.current(lesser.id)
    if now and now.status == "active":
        relation, claim = (
            ("contradicts", "may contradict") if contradicts else ("similar", "may say the same as")
        )
        reasons = ("request:retract", f"{relation}:{keeper.id}", *filter(None, [why and f"model:{why}"]))
        request = gate.propose(now, now.but(origin="inferred", action="retract", reasons=reasons), ())
        if request.status == "proposed":
            yield proposed(request, f"{claim} {keeper.id}" + (why and f": {why}"))


def _file(gate: Gate, suggestion: dict[str, Any], items: Sequence[Excerpt]) -> Note | None:
    """The new proposal; None if the store knows the text. Raises ValueError with the reason to reject it."""
    text, quote = suggestion.get("text"), suggestion.get("quote")
    if not isinstance(text, str):
        raise ValueError("it has no text")
    wanted = " ".join(quote.split()) if isinstance(quote, str) else ""
    quoted = [item for item in items if wanted in " ".join(item.text.split())]
    if len(wanted) < _SHORTEST_QUOTE or not quoted:
        raise ValueError("it quotes no real turn or note")
    replaces = suggestion.get("replaces") is True
    item = next((item for item in quoted if bool(item.note) == replaces), quoted[0])
    if gate.known(text, item.workspace) or gate.known(text, None):
        return None
    try:
        if replaces and item.note and (old := gate.current(item.note.id)) and old.status == "active":
            return _reword(gate, old, text, item)
        return gate.add(Draft(text, "inferred", item.workspace, sources=item.sources, held=True)).note
    except StilltrueError as error:
        if error.code not in fields.FAULTS:
            raise
        raise ValueError("it is empty, too long, or not text") from None


def _reword(gate: Gate, old: Note, text: str, item: Excerpt) -> Note:
    if is_protected(old):
        raise ValueError("it rewords what the person stated or pinned")
    root = item.workspace.root if item.workspace else None
    new = old.but(text=text, origin="inferred", specs=gate.rederive(old, text, root))
    fields.validate(new)
    return gate.propose(old, new, fields.reasons_against(new, old))
