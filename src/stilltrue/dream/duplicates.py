"""Merging the notes that say the same into one, which keeps the sources, tags and checks of all."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from stilltrue.base.days import written
from stilltrue.checks import spec
from stilltrue.dream import temporary
from stilltrue.note import Note
from stilltrue.store import fields, layout
from stilltrue.text import sameness

_ORIGIN_RANK = {"user": 0, "quoted": 0, "external": 1, "agent": 2, "inferred": 2}


class Merge(NamedTuple):
    """`merged` is `keeper` with what it gains. Each of `folded` comes with its reason."""

    keeper: Note
    merged: Note
    folded: list[tuple[Note, str]]


def is_protected(note: Note) -> bool:
    """What the person stated or pinned."""
    return note.pinned or note.origin in ("user", "quoted")


def merges(notes: Iterable[Note], headings: dict[str, str]) -> list[Merge]:
    """Every machine picks the same keeper, or two that dream at once would each drop the other's."""
    kept: dict[tuple[str, str], dict[str, Merge]] = {}
    for note in sorted(notes, key=rank):
        group = kept.setdefault((note.scope, sameness.plain_form(note.text)), {})
        context = _context(note, headings)
        if not _fold(group, context, note):
            group.setdefault(context, Merge(note, note, []))
    for (scope, _), group in sorted(kept.items(), key=lambda item: len(item[0][1])):
        for context, longer in list(group.items()):
            openings = [] if temporary.has_cue(longer.keeper.text) else sameness.openings(longer.keeper.text)
            for form in openings:
                _absorb(group, context, kept.get((scope, form), {}))
    return [merge for group in kept.values() for merge in group.values() if merge.folded]


def rank(note: Note) -> tuple[object, ...]:
    """Lowest for the note to keep. A temporary detail ages from the last time that it was said."""
    day = int(written(note).replace("-", "") or 0)
    return not note.pinned, _ORIGIN_RANK[note.origin], -day if temporary.has_cue(note.text) else day, note.id


def _context(note: Note, headings: dict[str, str]) -> str:
    """In a person's own file, "Runs on port 80" means one thing under "Staging" and another under "Shop"."""
    heading = headings[note.id]
    return layout.own_heading(heading, note.scope, note.file) if heading else note.file


def _fold(group: dict[str, Merge], context: str, note: Note) -> bool:
    place = next((key for key in (context, "") if key in group), None if context else next(iter(group), None))
    if place is None or not (merged := _combined(group[place].merged, note)):
        return False
    group[place].folded.append((note, f"says the same as {merged.id}"))
    group[place] = group[place]._replace(merged=merged)
    return True


def _absorb(group: dict[str, Merge], context: str, shorter: dict[str, Merge]) -> None:
    """Let a note take in the one that it opens with, unless that has the better origin."""
    longer, short = group[context], shorter.get(context)
    if not short or is_protected(short.merged):
        return
    if _ORIGIN_RANK[short.keeper.origin] >= _ORIGIN_RANK[longer.keeper.origin] and (
        merged := _combined(longer.merged, short.merged)
    ):
        notes = [short.keeper, *(note for note, _ in short.folded)]
        longer.folded.extend((note, f"is said in full by {merged.id}") for note in notes)
        group[context] = longer._replace(merged=merged)
        del shorter[context]


def _combined(keeper: Note, other: Note) -> Note | None:
    """None if the result would be past a limit, or would let another's check call the person's note stale."""
    known = {spec.subject(check) for check in keeper.specs}
    checks = [
        check for check in other.specs if not spec.is_derived(check) and spec.subject(check) not in known
    ]
    if checks and is_protected(keeper) and not is_protected(other):
        return None
    merged = keeper.but(
        origin=min(keeper.origin, other.origin, key=_ORIGIN_RANK.__getitem__),
        sources=fields.tidy(keeper.sources + other.sources),
        tags=fields.tidy(keeper.tags + other.tags),
        paths=fields.tidy(keeper.paths + other.paths),
        when=fields.tidy(keeper.when + other.when)[: fields.MAX_CUES],
        specs=(*keeper.specs, *checks),
        extra=tuple(dict.fromkeys(keeper.extra + other.extra)),
    )
    return None if fields.excess(merged) else merged
