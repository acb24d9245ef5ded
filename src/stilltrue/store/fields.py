"""What a note's fields may hold."""

from collections.abc import Callable, Iterable, Iterator

from stilltrue.base.decoding import well_formed
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.screen import mask, screen

MAX_TEXT, MAX_TAGS, MAX_CHECKS, MAX_FIELD = 8000, 32, 32, 4000
MAX_CUES = 64
# The codes of the errors that are one note's fault, and need not end a batch.
FAULTS = ("empty-note", "too-large", "bad-text", "bad-check")
MANUAL = "manual"


def tidy(values: Iterable[str]) -> tuple[str, ...]:
    """Tags or sources without blanks or repeats."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


def excess(note: Note) -> str | None:
    """The limit that a note is past, if any."""
    longest_cue = max(map(len, ("", *note.paths, *note.when)))
    longest_label = max(map(len, ("", *note.tags, *note.sources)))
    for amount, limit, unit in (
        (len(note.text), MAX_TEXT, "characters"),
        (len(note.tags), MAX_TAGS, "tags"),
        (len(note.specs), MAX_CHECKS, "checks"),
        (len(note.paths), MAX_CUES, "paths"),
        (len(note.when), MAX_CUES, "`when` words"),
        (longest_cue, MAX_FIELD, "characters in a path or `when` word"),
        (longest_label, MAX_FIELD, "characters in a tag or source"),
    ):
        if amount > limit:
            return f"A note may have {limit:,} {unit}, and this one has {amount:,}"
    return None


def validate(note: Note) -> None:
    if not note.text.strip():
        raise StilltrueError("empty-note", "The note is empty. Give the text to remember.")
    problem = excess(note)
    if problem:
        raise StilltrueError("too-large", f"{problem}. Shorten it, or split it.")
    try:
        "".join(_values(note)).encode()
    except UnicodeEncodeError:
        detail = "The note holds bytes that are not UTF-8 text. Convert it first."
        raise StilltrueError("bad-text", detail) from None


def reasons_against(
    note: Note, passed: Note | None = None, screen: Callable[[str], list[str]] = screen
) -> tuple[str, ...]:
    """What the screen finds in any field, leaving out the values that `passed` was admitted with."""
    known = set(_values(passed)) if passed else ()
    reasons = {reason for value in _values(note) if value not in known for reason in screen(value)}
    return tuple(sorted(reasons))


def mark(reason: str) -> str:
    """The reason of a note that is quarantined by hand. Agents can read it, so flagged words are left out."""
    words = mask(well_formed(reason[:MAX_FIELD]))[:200]
    return f"{MANUAL}:{words}" if words and not screen(words) else MANUAL


def marks(note: Note) -> tuple[str, ...]:
    return tuple(reason for reason in note.reasons if reason.partition(":")[0] == MANUAL)


def is_marked(note: Note) -> bool:
    """Whether a note was quarantined by hand, and not released. A request to quarantine does not count."""
    return bool(marks(note)) and not note.action


def is_hidden(note: Note) -> bool:
    """Rejecting a note that was quarantined by hand keeps its text for `restore`, but does not make it readable."""
    return note.status == "quarantined" or is_marked(note)


def redacted(note: Note) -> Note:
    """A note as it may leave the library: a quarantined one keeps nothing that could have been flagged."""
    if not is_hidden(note):
        return note
    return note.but(
        text="", tags=_clean(note.tags), sources=_clean(note.sources), specs=(), extra=(), paths=(), when=()
    )


def retracted(note: Note, reason: str) -> Note:
    return note.but(status="retracted", reasons=(reason,), conflicts_with=(), file="", line=0)


def masked(note: Note) -> Note:
    """A note for the eyes of the person who reviews it."""
    lists = ("tags", "sources", "specs", "paths", "when")
    fields = {name: tuple(map(mask, getattr(note, name))) for name in lists}
    return note.but(text=mask(note.text), extra=(), **fields)


def _clean(values: Iterable[str]) -> tuple[str, ...]:
    clean = tuple(value for value in values if not screen(value))
    return () if clean[1:] and screen(" ".join(clean)) else clean


def _values(note: Note) -> Iterator[str]:
    yield note.text
    yield from (*note.tags, *note.sources, *note.specs, *note.paths, *note.when)
    yield from (" ".join(words) for words in (note.tags, note.when) if len(words) > 1)
    yield from (f"{key}: {value}" for key, value in note.extra)
