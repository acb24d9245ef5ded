"""Merging the notes that say the same into one, which keeps the sources, tags and checks of all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from stilltrue.base.days import written
from stilltrue.checks import spec
from stilltrue.dream import temporary
from stilltrue.gate.proposals import enriched
from stilltrue.note import Note
from stilltrue.store import fields, layout
from stilltrue.text import sameness

_ORIGIN_RANK = {"user": 0, "quoted": 0, "external": 1, "agent": 2, "inferred": 2}


@dataclass
class Merge:
    """`keeper` has all that it has gained. Each of `folded` comes with its reason."""

    keeper: Note
    folded: list[tuple[Note, str]] = field(default_factory=list)

    def take(self, other: Note) -> bool:
        """False if the result would be past a limit, or would let another's check call the person's note stale."""
        keeper, declared = self.keeper, tuple(check for check in other.specs if not spec.is_derived(check))
        merged = enriched(keeper, other.but(specs=declared))
        merged = merged.but(
            origin=min(keeper.origin, other.origin, key=_ORIGIN_RANK.__getitem__),
            when=merged.when[: fields.MAX_CUES],
            extra=tuple(dict.fromkeys(keeper.extra + other.extra)),
        )
        is_exposed = merged.specs != keeper.specs and _is_protected(keeper) and not _is_protected(other)
        if fields.excess(merged) or is_exposed:
            return False
        self.keeper = merged
        return True


def merges(notes: Iterable[Note], headings: dict[str, str]) -> list[Merge]:
    """Every machine picks the same keeper, or two that dream at once would each drop the other's."""
    # By scope and plain form, and then by context.
    groups: dict[tuple[str, str], dict[str, Merge]] = {}
    for note in sorted(notes, key=rank):
        group = groups.setdefault((note.scope, sameness.plain_form(note.text)), {})
        # In a person's own file, "Runs on port 80" means one thing under "Staging" and another under "Shop".
        heading = headings[note.id]
        context = layout.own_heading(heading, note.scope, note.file) if heading else note.file
        same = group.get(context) or group.get("") or (None if context else next(iter(group.values()), None))
        if same and same.take(note):
            same.folded.append((note, f"says the same as {same.keeper.id}"))
        else:
            group.setdefault(context, Merge(note))
    for (scope, _), group in sorted(groups.items(), key=lambda item: len(item[0][1])):
        for context, longer in list(group.items()):
            text = longer.keeper.text
            for form in () if temporary.has_cue(text) else sameness.openings(text):
                short = groups.get((scope, form), {}).get(context)
                if short and _absorb(longer, short):
                    del groups[scope, form][context]
    return [merge for group in groups.values() for merge in group.values() if merge.folded]


def rank(note: Note) -> tuple[object, ...]:
    """Lowest for the note to keep. A temporary detail ages from the last time that it was said."""
    day = int(written(note).replace("-", "") or 0)
    return not note.pinned, _ORIGIN_RANK[note.origin], -day if temporary.has_cue(note.text) else day, note.id


def _absorb(longer: Merge, short: Merge) -> bool:
    """Let a note take in the one that it opens with, unless that has the better origin."""
    is_better = _ORIGIN_RANK[short.keeper.origin] < _ORIGIN_RANK[longer.keeper.origin]
    if is_better or _is_protected(short.keeper) or not longer.take(short.keeper):
        return False
    notes = [short.keeper, *(note for note, _ in short.folded)]
    longer.folded += [(note, f"is said in full by {longer.keeper.id}") for note in notes]
    return True


def _is_protected(note: Note) -> bool:
    """What the person stated or pinned."""
    return note.pinned or note.origin in ("user", "quoted")
