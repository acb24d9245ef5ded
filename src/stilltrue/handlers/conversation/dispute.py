"""A prompt that disputes a note which the agent was just given."""

from __future__ import annotations

from stilltrue.base.session import Session
from stilltrue.handlers.conversation.turns import Turns
from stilltrue.store.index_read import Catalog
from stilltrue.text.terms import stem, words

_NAMES_A_NOTE = frozenset({"note", "memori", "stilltru"})
# So short a denial, with one of these, is about what the agent has just said.
_SHORT = 8
_DENIALS = frozenset(
    {"wrong", "outdat", "obsolet", "true", "right", "incorrect", "longer", "anymor", "stale"}
)
_COMMON = frozenset({"the", "and", "not", "use", "for", "with", "that", "this", "are", "now", "you", "never"})
_ADVICE = (
    "stilltrue: the user may be disputing the saved note {ids}. If so, do not rely on it, and correct it with the"
    ' `supersede` tool or `stilltrue supersede ID "the right text"`, or drop it with `retract`. Then tell the user'
    " that typing `stilltrue review` shows the change for approval, and that `stilltrue forget ID` drops the note."
)


def advice(session: Session, catalog: Catalog, prompt: str) -> str:
    """For a prompt with words of disagreement in it, once its own turn has begun."""
    given = catalog.rows(Turns(session, Turns(session).last - 1).given())
    said = _stems(prompt)
    disputed = [row.id for row in given if row.id in prompt or said & _stems(row.text)]
    if not disputed and (said & _NAMES_A_NOTE or (len(prompt.split()) <= _SHORT and said & _DENIALS)):
        disputed = [row.id for row in given]
    return _ADVICE.format(ids=" or ".join(disputed)) if disputed else ""


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text.lower()) if len(word) > 2 and word not in _COMMON}
