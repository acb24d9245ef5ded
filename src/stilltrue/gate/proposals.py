"""Two notes into one: a change that waited with its target, and a repeat with the note that it repeats."""

from stilltrue.base.days import today
from stilltrue.checks import spec
from stilltrue.config.workspace import name_of
from stilltrue.note import Note, digest
from stilltrue.store import fields

_SINGLE, _LISTS = ("text", "workspace", "pinned"), ("tags", "specs", "paths", "when")


def base_of(target: Note) -> tuple[str, ...]:
    """A mark for each value that a note has now. With it, a proposal can later tell what it meant to change."""
    return (
        *(digest(name, getattr(target, name)) for name in _SINGLE),
        *(digest(name, value) for name in _LISTS for value in getattr(target, name)),
    )


def changes(proposal: Note, name: str) -> bool:
    return digest(name, getattr(proposal, name)) not in proposal.base


def applied(proposal: Note, target: Note) -> Note:
    """The target with what the proposal changed, and with all else that has happened to it meanwhile."""
    if changes(proposal, "text") or changes(proposal, "workspace"):
        # Derived checks go with the wording and the place that they were derived from.
        own = [check for check in proposal.specs if spec.is_derived(check)]
        specs = (*(check for check in _merged(proposal, target, "specs") if not spec.is_derived(check)), *own)
    else:
        specs = _merged(proposal, target, "specs")
    note = target.but(
        tags=_merged(proposal, target, "tags"),
        paths=_merged(proposal, target, "paths"),
        when=_merged(proposal, target, "when"),
        specs=specs,
        sources=fields.tidy(target.sources + proposal.sources),
        **{name: getattr(proposal, name) for name in _SINGLE if changes(proposal, name)},
    )
    return note if note.text == target.text else note.but(origin=proposal.origin, updated=today())


def effects(proposal: Note, target: Note) -> list[str]:
    """What approval would change besides the text and the checks that derive from it, in words."""
    after, found = applied(proposal, target), []
    if after.scope != target.scope:
        old, new = (name_of(note.scope) or "global" for note in (target, after))
        found.append(f"moves it from {old} to {new}")
    if after.pinned != target.pinned:
        found.append("pins it" if after.pinned else "unpins it")
    for verb, one, other in (("drops", target, after), ("adds", after, target)):
        found += [f"{verb} the tag {tag}" for tag in one.tags if tag not in other.tags]
        found += [f"{verb} the path {path}" for path in one.paths if path not in other.paths]
        found += [f"{verb} the cue {cue}" for cue in one.when if cue not in other.when]
        found += [
            f"{verb} the check {spec.shown(check)}"
            for check in one.specs
            if check not in other.specs and not (spec.is_derived(check) and after.text != target.text)
        ]
    return found


def enriched(note: Note, repeat: Note) -> Note:
    """A note with the sources, tags, cues, checks and pin of a repeat that the person vouches for."""
    known = {spec.subject(check) for check in note.specs}
    return note.but(
        **joined(note, repeat, "sources", "tags", "paths", "when"),
        specs=note.specs + tuple(check for check in repeat.specs if spec.subject(check) not in known),
        pinned=note.pinned or repeat.pinned,
    )


def joined(one: Note, other: Note, *names: str) -> dict[str, tuple[str, ...]]:
    """By name, these lists of two notes as one."""
    return {name: fields.tidy(getattr(one, name) + getattr(other, name)) for name in names}


def _merged(proposal: Note, target: Note, name: str) -> tuple[str, ...]:
    wanted, present = getattr(proposal, name), getattr(target, name)
    kept = [value for value in present if value in wanted or digest(name, value) not in proposal.base]
    return fields.tidy([*kept, *(value for value in wanted if digest(name, value) not in proposal.base)])
