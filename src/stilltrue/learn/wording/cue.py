"""Reads a language's cues from its TOML file.

Patterns are matched against a sentence in lower case, without accents, where `CODE` stands for inline code, a
path or an identifier and `QUOTE` for quoted words. `{NAME}` is any of the `[words]` or one of the `[pieces]`.

A cue has a weight, and belongs to a group, of which only the strongest match counts. `[evidence]` cues say that
a sentence may last. Each names words of which one must be there, which spares most sentences most patterns.
`[weighing]` cues are only tried on a sentence that has evidence.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stilltrue.learn.wording.words import TOOLS
from stilltrue.text.word_lists import any_of, word_set

_WORD = re.compile(r"[a-z0-9']+")


class Cue(NamedTuple):
    group: str
    weight: float
    pattern: str


class Cues:
    def __init__(self, name: str) -> None:
        data = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
        self._terms = {"TOOLS": TOOLS, **{key: any_of(words) for key, words in data["words"].items()}}
        for key, piece in data["pieces"].items():
            self._terms[key] = self._expanded(piece)
        self.markers = word_set(data["markers"])
        self.question, self.commission, self.contradiction = (
            re.compile(self._expanded(data[key])) for key in ("question", "commission", "contradiction")
        )
        # By the word that calls for them. Every sentence has the empty word.
        self.evidence: dict[str, list[Cue]] = {}
        for group, cues in data["evidence"].items():
            for weight, triggers, pattern in cues:
                cue = Cue(group, weight, self._expanded(pattern))
                for word in triggers.split() or [""]:
                    self.evidence.setdefault(word, []).append(cue)
        self._weighing = [
            Cue(group, weight, self._expanded(pattern))
            for group, cues in data["weighing"].items()
            for weight, pattern in cues
        ]

    def evidence_in(self, sentence: str) -> dict[str, float]:
        called = {cue for word in ("", *_WORD.findall(sentence)) for cue in self.evidence.get(word, ())}
        return _strongest(called, sentence)

    def weight_of(self, sentence: str) -> float:
        return sum(_strongest(self._weighing, sentence).values())

    def _expanded(self, pattern: str) -> str:
        return re.sub(r"\{([A-Z_]+)\}", lambda name: self._terms[name[1]], pattern)


language = cache(Cues)


def language_of(sentence: str) -> Cues:
    words = _WORD.findall(sentence)
    return max(
        map(language, ("english", "portuguese")), key=lambda each: len(each.markers.intersection(words))
    )


def _strongest(cues: Iterable[Cue], sentence: str) -> dict[str, float]:
    """The weight of each group's strongest match."""
    ordered = sorted(cues, key=lambda cue: abs(cue.weight))
    return {cue.group: cue.weight for cue in ordered if re.search(cue.pattern, sentence)}
