"""What a text says, whatever its wording: its words that matter, each marked if it is denied."""

from __future__ import annotations

import re

from stilltrue.learn import prose
from stilltrue.learn.discoveries import COMMAND_NOTE
from stilltrue.learn.wording.cue import TOOLS
from stilltrue.learn.wording.gist import CLAUSE_ENDS, DENIALS, FILLER, ORDERING
from stilltrue.text.terms import stem

Gist = frozenset[tuple[str, bool]]

_TOKEN = re.compile(r"\w[\w'./:@+-]*\w|\w|[.,;!?\n]")
_NAME = re.compile(rf"{TOOLS}$|.*[\d./_:]")
_COMMAND_NOTE = re.compile(re.escape(COMMAND_NOTE).replace(r"\{\}", "([^`]+)"))
# Portuguese "no CLAUDE.md que" is "in", and denies nothing.
_IN_A_FILE = re.compile(r"\bno (?=\S+\.mdc?`? (?:que|dizendo|para)\b)")
_UNSPACED = re.compile("[\u3040-\u9fff]")
_ENOUGH = 0.7


def gist(text: str) -> Gist:
    """Equal for a lesson and its repeat."""
    commands = _COMMAND_NOTE.fullmatch(text)
    if commands:
        # `python a.py` and `python b.py` teach the same thing about `python3`.
        failed, worked = (set(command.split()) for command in commands.groups())
        replaced = commands[1].split()[0] not in worked
        context = set() if replaced else {commands[1].split()[0]}
        return frozenset((word, word not in worked) for word in failed ^ worked | context)
    found: set[tuple[str, bool]] = set()
    denied, side = False, ""
    for word in _TOKEN.findall(_IN_A_FILE.sub("", prose.folded(text))):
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


def says(message: str, note: str) -> bool:
    """Whether a message bears a note out: most of its words, all of its names and numbers, none reversed."""
    # Scripts without spaces have no words to compare.
    if _UNSPACED.search(note) and prose.folded(note).rstrip(".。") in prose.folded(message):
        return True
    said, claimed = gist(message), gist(note)
    missing = claimed - said
    if not claimed or any(_NAME.match(word) or (word, not denied) in said for word, denied in missing):
        return False
    return len(missing) <= len(claimed) * (1 - _ENOUGH)


def bears_out(target: str, note: str) -> bool:
    """Whether a command or path that worked is the one that a note recommends."""
    if _COMMAND_NOTE.fullmatch(note):
        return all(word in target for word, denied in gist(note) if not denied)
    return any(span in target.replace("\\", "/") for span in note.split("`")[-2:-1])
