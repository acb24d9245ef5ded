"""Audits a note's sources against the transcripts that they cite."""

import os
import re
from contextlib import closing
from typing import NamedTuple

from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn.extraction import PLACES
from stilltrue.learn.filing import LEARNED, learned_key
from stilltrue.learn.model import chat
from stilltrue.learn.model.prompts import shortened
from stilltrue.learn.readers import devin, registry
from stilltrue.learn.transcript import Call, Transcript
from stilltrue.learn.wording.words import CLAUSE_ENDS, DENIALS, FILLER, ORDERING, TOOLS
from stilltrue.note import Note
from stilltrue.screen import mask
from stilltrue.store.private import Private
from stilltrue.text.fold import fold
from stilltrue.text.terms import stem

_BEST_FIRST = ("confirmed", "mismatch", "not-found", "unavailable")
_ROW = re.compile(r"row-(-?\d{1,18})")
_QUOTED_ENDS = (300, 300)
_TOKEN = re.compile(r"\w[\w'./:@+-]*\w|\w|[.,;!?\n]")
_NAME = re.compile(rf"{TOOLS}$|.*[\d./_:]")
# Portuguese "no CLAUDE.md que" is "in", and denies nothing.
_IN_A_FILE = re.compile(r"\bno (?=\S+\.mdc?`? (?:que|dizendo|para)\b)")
_UNSPACED = re.compile("[\u3040-\u9fff]")
_ENOUGH = 0.7


class Citation(NamedTuple):
    result: str
    # What the cited message says.
    said: str = ""


def audit(settings: Settings, note: Note, sessions_db: str | None = None) -> tuple[dict[str, str], ...]:
    """`{"source", "result"}` for each source: confirmed, mismatch, not-found or unavailable."""
    database = sessions_db and os.path.expanduser(sessions_db)
    return tuple(
        {"source": each, "result": _look_up(settings, each, note, database).result} for each in note.sources
    )


def quote(settings: Settings, note: Note) -> str | None:
    """The first cited message that can be found, with secrets masked. For the person's eyes only."""
    said = next(filter(None, (_look_up(settings, each, note, None).said for each in note.sources)), None)
    return said and shortened(mask(said), *_QUOTED_ENDS)


def _look_up(settings: Settings, source: str, note: Note, database: str | None) -> Citation:
    harness, _, rest = source.partition(":")
    session, _, message = rest.partition("#")
    if not session or harness not in ("session", *registry.READERS):
        return Citation("unavailable")
    harness = "" if harness == "session" else harness
    with closing(Private(settings.private)) as private:
        key = private.get(LEARNED, learned_key(source, note.text, "inferred"))
        # `extract FILE` may have read a transcript outside its harness's folder.
        keys = [each.split("\n", 2) for each in private.all(PLACES)]
    files = [(name, path) for name, known, path in keys if known == session and os.path.exists(path)]
    found, failures = registry.find(session, harness, database)
    try:
        if not (found or (database and harness == "devin")):
            found = [each for name, path in files for each in registry.READERS[name].inside(path, session)]
        citations = [_examine(each, message, note, key) for each in found]
    except (StilltrueError, OSError):
        return Citation("unavailable")
    # A database that is there can say that it has no such session. A file that is gone says nothing.
    stores = [database] if database else devin.stores() if harness == "devin" else []
    is_absent = harness in ("", "devin") and not failures and any(map(os.path.exists, stores))
    otherwise = Citation("not-found" if is_absent else "unavailable")
    return min(citations, key=lambda each: _BEST_FIRST.index(each.result), default=otherwise)


def _examine(transcript: Transcript, message: str, note: Note, key: object) -> Citation:
    """A model or an agent writes in words of its own. Its quote was checked, so it is enough that the message stands.

    For a model's lesson, `key` is that of the passage which it quoted.
    """
    if transcript.harness == "devin" and (row := _ROW.fullmatch(message)):
        said = devin.said_in_row(transcript, int(row[1]))
        if said is None:
            return Citation("not-found")
        return Citation("confirmed" if says(said, note.text) else "mismatch", said)
    for turn in registry.read(transcript):
        for call in turn.calls:
            if call.id == message:
                return _examine_call(call, note, by_model=isinstance(key, str))
        if message in ("", turn.id) and turn.text:
            model_quoted_it = key == chat.key_of(transcript, turn.id, turn.text)
            if model_quoted_it or (message and note.origin == "quoted") or says(turn.text, note.text):
                return Citation("confirmed", turn.text)
            if message:
                return Citation("mismatch", turn.text)
    return Citation("not-found" if message else "mismatch")


def _examine_call(call: Call, note: Note, *, by_model: bool) -> Citation:
    # A discovery ends with the command that it recommends.
    is_advised = any(span in call.target.replace("\\", "/") for span in note.text.split("`")[-2:-1])
    agrees = call.status == 0 and (by_model or is_advised)
    shown = f"$ {call.target}" if call.kind == "shell" else call.target
    return Citation("confirmed" if agrees else "mismatch", shown)


def says(message: str, note: str) -> bool:
    """Whether a message supports a note: most of its words, all of its names and numbers, none reversed."""
    # Scripts without spaces have no words to compare.
    if _UNSPACED.search(note) and fold(note).rstrip(".。") in fold(message):
        return True
    said, claimed = _claims(message), _claims(note)
    missing = claimed - said
    if not claimed or any(_NAME.match(word) or (word, not denied) in said for word, denied in missing):
        return False
    return len(missing) <= len(claimed) * (1 - _ENOUGH)


def _claims(text: str) -> frozenset[tuple[str, bool]]:
    """The words that matter, each with whether it is denied."""
    found: set[tuple[str, bool]] = set()
    denied, side = False, ""
    for word in _TOKEN.findall(_IN_A_FILE.sub("", fold(text))):
        if word in DENIALS or word in CLAUSE_ENDS:
            denied = word in DENIALS
        elif word in ORDERING:
            # "Tabs over spaces" and "spaces over tabs" have the same words.
            side = f" {word}"
        elif word not in FILLER:
            found.add(((word if _NAME.match(word) else stem(word)) + side, denied))
        if word in CLAUSE_ENDS:
            side = ""
    return frozenset(found)
