"""Whether a sentence relies on what it names, or says to avoid, create or delete it."""

from __future__ import annotations

import re
from functools import lru_cache

from stilltrue.checks.derive import words
from stilltrue.checks.mentions import Mention

_REACH = 240  # characters either side in which a cue counts; it keeps a long note linear
_OBJECT_WORDS = 4  # how far from an acting word its object may stand
_CLAUSE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?:\s|$)|[;\n—–。]| --? |\([^()]*\)")
_ROLES = {
    "resume": words.RESUMING,
    "disown": words.DISOWNING + words.WRITING,
    "act": words.ACTING,
    "place": (words.PLACING,),
}
_ANY_CUE = "|".join(f"(?P<{role}>{'|'.join(cues)})" for role, cues in _ROLES.items())
_CUE = re.compile(rf"(?:(?<![\w-])|(?=[,:]))(?:{_ANY_CUE})(?![\w-])")
_SIBLINGS = r"(?:(?:,| and| or|, and|, or) §)*(?: (?:file|folder|directory|dir|script|module|target)s?)?"
_TRAILING = re.compile(rf"{_SIBLINGS}[ ,:(—–-]*(?:which |that )?(?:{'|'.join(words.TRAILING)})(?!\w)")
_PRESENCE = re.compile(rf"{_SIBLINGS} {words.PRESENCE}")
_SINCE = r"\bsince (?:\S+ ){0,2}v?$"  # What began with a version stays true after it.
_JUST_BEFORE = re.compile(rf"{words.JUST_BEFORE}(?: an?| the)? $")


def relied_on(text: str, mention: Mention, others: list[Mention]) -> bool:
    """Whether the note would be stale if the thing were gone."""
    if mention.line and text.endswith(("(", "(`"), 0, mention.start):
        return True  # It is the source of what the sentence says, whatever that is.
    end = mention.end
    start = mention.start
    if text.count("`", 0, start) % 2:  # the rest of a command line is not prose
        end = text.find("`", end) + 1 or end
    before = _masked(text, max(0, start - _REACH), start, others)
    after = _masked(text, end, end + _REACH, others)
    if mention.kind == "name" and before.endswith(("in ", "to ", "inside ")):
        before = re.sub(words.INSIDE, "", before)
    return not (
        _TRAILING.match(after)
        or (mention.given and re.search(_SINCE, before))
        or _JUST_BEFORE.search(before[-32:])
        or (_PRESENCE.match(after) and re.search(words.CONDITION, before))
        or (mention.kind == "value" and re.search(words.CONDITION, "".join(before.split()[-1:])))
        or (not text.isascii() and re.search(words.UNSPACED_DISOWNING, text))
        or (_has_no_extension(mention) and _is_name(before, after))
        or is_illustration(before.rpartition("\n")[2])
        or disowns(before)
    )


def is_illustration(prose: str) -> bool:
    """Whether lower-case words start with the label of an example that shows how things were, or must not be."""
    return bool(re.match(words.ILLUSTRATION, prose))


def _has_no_extension(mention: Mention) -> bool:
    return mention.kind == "path" and "." not in mention.value


def _is_name(before: str, after: str) -> bool:
    return bool(re.search(words.NAMING_BEFORE, before[-80:]) or re.match(words.NAMING_AFTER, after))


def speaks_of_change(prose: str) -> bool:
    """Whether words tell of creating or deleting something, so that what they go on to name may not exist."""
    return any(cue.lastgroup == "act" for cue in _CUE.finditer(prose.lower()))


@lru_cache(maxsize=16)  # Each reading of a word asks in turn.
def disowns(prose: str, *, is_object: bool = True) -> bool:
    """Whether what follows these lower-case words is to be avoided or, if it is their object, created or deleted."""
    clause, position = "", 0
    if "\n" in prose:
        prose = re.sub(words.LIST, ": ", prose)
    for end in _CLAUSE_END.finditer(prose):
        # A remark in brackets is skipped, and the clause around it goes on.
        clause = clause + prose[position : end.start()] if end.group().startswith("(") else ""
        position = end.end()
    clause += prose[position:]
    if "," in clause:
        clause = re.sub(words.OPENING, "", clause)
    disowned, acting_end = False, 0
    for cue in _CUE.finditer(clause):
        if cue.lastgroup in ("resume", "disown"):
            disowned = cue.lastgroup == "disown"
        acting_end = cue.end() if cue.lastgroup == "act" else 0
    if disowned or not (is_object and acting_end):
        return disowned
    return sum("§" not in word for word in clause[acting_end:].split()) <= _OBJECT_WORDS


def _masked(text: str, start: int, end: int, others: list[Mention]) -> str:
    """Part of the text as cues read it, so that a word inside a path is not taken for one."""
    parts = []
    for other in others:
        if start <= other.start and other.end <= end:
            parts += [text[start : other.start], "§"]
            start = other.end
    parts.append(text[start:end])
    return "".join(parts).lower().replace("`", "").replace("*", "").replace('"', "").replace("’", "'")
