"""What the person's own words in a conversation do to the store."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from stilltrue.gate.draft import Draft
from stilltrue.gate.gate import Gate
from stilltrue.learn import corrections
from stilltrue.learn.quotes import SAVED, saved_key
from stilltrue.learn.remember import Statement
from stilltrue.memory.context import Context, use_case
from stilltrue.memory.notes import reworded
from stilltrue.note import Note, text_hash
from stilltrue.store.fields import redacted
from stilltrue.store.private import Private
from stilltrue.text import preferences


class Remembered(NamedTuple):
    """`replaced` is the note as it was before; it stays so while `note` is only proposed."""

    note: Note
    is_new: bool
    replaced: Note | None = None
    contradicts: Sequence[Note] = ()

    @property
    def took_over(self) -> bool:
        return bool(self.replaced) and self.note.status == "active"


@use_case
def remember(
    context: Context, statements: Sequence[Statement], source: str, said_at: float
) -> list[Remembered]:
    """Store statements in one commit. `source` names the session."""
    caller = context
    context, cited = caller.about(" ".join(each.text for each in statements))
    # In a folder of repos a text's paths start above its repo, where they would match no file.
    paths = {each: caller.about(each.text)[1] if cited else () for each in statements}
    with context.writing("Remember") as gate:
        results = [_remember(context, gate, each, paths[each], source, said_at) for each in statements]
        gate.message = f"Remember {', '.join(each.note.id for each in results)}"
    with closing(Private(context.settings.private)) as private:
        private.put(SAVED, {saved_key(source, each.text): "" for each in statements})
    return [each._replace(note=redacted(each.note)) for each in results]


def _remember(
    context: Context, gate: Gate, statement: Statement, paths: Sequence[str], source: str, said_at: float
) -> Remembered:
    text, index = statement.text, gate.store.index
    is_global = preferences.says_all_projects(text) and not context.agent
    workspace = None if is_global else context.settings.workspace
    # Outside any project a note can only be global, which the person has yet to choose.
    is_sure = not context.agent and bool(workspace or is_global)
    new = Note(text=text, workspace=workspace.id if workspace else None)
    active = gate.store.notes("active", context.settings.scopes)
    against = corrections.contradicted(index, new, active, changed=statement.corrects)
    is_known = bool(index.notes_with_hash(text_hash(text), context.settings.scopes))
    # As a global note's new text, one project's words would reach all the others.
    if statement.corrects and len(against) == 1 and not is_known and (against[0].scope or not workspace):
        return _replace(context, gate, against[0], text, source, is_sure=is_sure)
    draft = Draft(
        text,
        "user" if is_sure else "inferred",
        workspace,
        context.folder,
        paths=paths,
        sources=[source],
        pinned=is_sure and gate.pins_itself(text),
        said_at=said_at,
        needs_review=not is_sure,
    )
    note, is_new = gate.add(draft)
    return Remembered(note, is_new, None, [each for each in against if each.id != note.id])


def _replace(context: Context, gate: Gate, old: Note, text: str, source: str, *, is_sure: bool) -> Remembered:
    # The old sources said the old thing.
    new = reworded(context, gate, old, text).but(sources=(source,))
    note = gate.amend(old, new, "user" if is_sure else "inferred", needs_review=not is_sure)
    return Remembered(note, True, old if note.status in ("active", "proposed") else None)
