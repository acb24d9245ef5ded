"""What an agent's write goes through besides the gate: no private words, no second copy, and a claim on its quote."""

import json
import os
import re
import time
from collections.abc import Iterable

from stilltrue.base import session
from stilltrue.errors import StilltrueError
from stilltrue.gate.draft import Draft
from stilltrue.gate.policy import MACHINES
from stilltrue.learn import quotes
from stilltrue.memory.context import Context
from stilltrue.note import Note, digest
from stilltrue.recall.injected import TURN
from stilltrue.recall.similar import notes_near
from stilltrue.store import claims
from stilltrue.store.store import Store
from stilltrue.text import rewording
from stilltrue.text.off_record import without_private
from stilltrue.text.sameness import plain_form

# The kind of record that has the hashes of a prompt's private words. They count while the session is in use.
PRIVATE = "private"
_IN_USE_SECONDS = 12 * 3600
_PRIVATE_MARKS = (
    "SELECT data FROM records WHERE kind = ? AND session IN (SELECT session FROM records WHERE at > ?)"
)
_COMPARED = 20
_CLAUSE_END = re.compile(r"[.,;:] | because ")


def refuse_private(context: Context, values: Iterable[str], known: Iterable[str] = ()) -> None:
    """An agent may repeat private text without its tag. What is `known`, or was typed openly too, is no leak."""
    db = session.database(context.settings.private)
    rows = db.rows(_PRIVATE_MARKS, (PRIVATE, time.time() - _IN_USE_SECONDS)) if context.agent else []
    marks = {mark for (data,) in rows for mark in json.loads(data)["marks"]}
    text = "\n".join(map(without_private, values))
    if not (marks and quotes.marked_words(text, marks)):
        return
    from stilltrue.learn.watcher import typed_lately  # Few writes get here, and the readers are slow to load.

    public = "\n".join([*known, *typed_lately(context.settings)])
    if found := quotes.marked_words(text, marks.difference(quotes.private_marks(public, ""))):
        detail = f"Not saved: the user said {found[0]!r} only in private. Leave out all that they marked as private."
        raise StilltrueError("private-text", detail)


def refuse_private_change(context: Context, old: Note, new: Note) -> None:
    before, after = ([each.text, *each.tags, *each.paths, *each.when] for each in (old, new))
    refuse_private(context, after, known=before)


def resembling(store: Store, text: str) -> list[Note]:
    """The active notes in reach that a text may be a rewording of, the likest first."""
    text = without_private(text)
    near = notes_near(store.index, [text], store.settings.scopes, _COMPARED)
    scores = {note: _opens_with(text, note) + rewording.likeness(note.text, text) for note in near}
    alike = [note for note in near if scores[note] >= rewording.REWORDED]
    return sorted(alike, key=lambda note: -scores[note])


def amends(draft: Draft, old: Note) -> bool:
    """Whether a draft can take a note's place unasked: it opens with the note, or is much like it on the same subjects.

    A wrong guess costs a fact, so the agent is left to judge the others.
    """
    if draft.pinned or (old.paths and draft.paths and set(old.paths).isdisjoint(draft.paths)):
        return False
    is_alike = rewording.likeness(old.text, draft.text) >= rewording.TOUCHED_UP
    return _opens_with(draft.text, old) or (
        is_alike and quotes.subjects(old.text) == quotes.subjects(draft.text)
    )


def claim(context: Context, note: Note, quote: str) -> Note:
    """Leave a note for its session's hooks to confirm and show. The result has the ticket."""
    if not context.agent or note.status not in ("active", "proposed") or note.origin not in MACHINES:
        return note
    private, root = context.settings.private, os.path.join(context.settings.root or "", "")
    db = session.database(private, session.PATIENT_SECONDS)
    folders = claims.open_turns(db, TURN)
    working = [key for key, folder in folders.items() if not folder or (folder + os.sep).startswith(root)]
    if not (quote or working):
        return note
    ticket = os.urandom(6).hex()
    parts = quotes.fingerprints(without_private(quote), note.text)
    claims.add(db, claims.AgentWrite(note.id, content_of(note), parts, ticket, working))
    for key in working:
        session.Session(private, *key.split(" ", 1)).record(session.CLAIMED)
    return note.but(ticket=ticket)


def content_of(note: Note) -> str:
    return digest(note.text, note.scope, note.status, note.supersedes, note.tags, note.when, note.paths)


def _opens_with(text: str, old: Note) -> bool:
    """Whether the note says what the text's first clauses say."""
    starts = [text[: end.start()] for end in _CLAUSE_END.finditer(text, 0, 2 * len(old.text))]
    return plain_form(old.text) in map(plain_form, (*starts, text))
