"""What every reader of a file answers with."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple, Protocol

NUMBER = re.compile(r"-?\d[\d_,]*(?:\.\d+)?(?:[eE][-+]?\d{1,2})?(?=(?:[LlfFu]|_?[uif]\d+|_?usize)?$)")
CONSTANTS = frozenset({"true", "false", "none", "null", "nil"})
_MAX_OCCURRENCES = 200


class Kind(Enum):
    FUNCTION = auto()
    TYPE = auto()  # also a module or a namespace
    VARIABLE = auto()  # of a module, or a static one of a type
    FIELD = auto()  # a member of a type or an enum, or a key of a mapping
    LOCAL = auto()
    PARAMETER = auto()
    ARGUMENT = auto()  # one that a call passes by name


class Use(Enum):
    DEFINITION = auto()
    IMPORT = auto()
    CODE = auto()  # any other use in code
    STRING = auto()  # the whole of a string
    TEXT = auto()  # a part of a longer string
    COMMENT = auto()  # or a docstring
    UNKNOWN = auto()  # no parser reads the place, so it may be any of these


class Definition(NamedTuple):
    name: str
    kind: Kind
    parents: tuple[str, ...] = ()  # the definitions, tables or keys around it, outermost first
    lines: tuple[int, int] | None = None  # first and last, from 1; None where a format's parser keeps none
    body: str = ""  # those lines without comments
    value: str | None = None  # if it is written out
    is_assigned: bool = False  # it is given a value, written out or not
    is_public: bool = False  # marked `export`, `pub` or `public`


class Occurrence(NamedTuple):
    use: Use
    context: str  # its line, or the whole statement of an import
    definition: Definition | None = None  # with DEFINITION
    line: int | None = None


class File(Protocol):
    @property
    def code(self) -> str:
        """The text without its comments."""

    def definitions(self) -> list[Definition]:
        """All of them, in the file's order."""

    def occurrences(self, word: str) -> list[Occurrence]:
        """The first few hundred places where the word stands whole."""


def find_word(text: str, word: str, *, hyphenated: bool = False) -> Iterator[int]:
    """The offsets of a whole word. If `hyphenated`, `line` is not a word of `line-length`."""
    joiners = "_-" if hyphenated or "-" in word else "_"

    def offsets() -> Iterator[int]:
        at = text.find(word)
        while at >= 0:
            around = text[at - 1 : at] + text[at + len(word) : at + len(word) + 1]
            if not any(char.isalnum() or char in joiners for char in around):
                yield at
            at = text.find(word, at + 1)

    return islice(offsets(), _MAX_OCCURRENCES)


def has_whole_word(text: str, word: str, *, hyphenated: bool = False) -> bool:
    return next(find_word(text, word, hyphenated=hyphenated), None) is not None


def line_at(text: str, at: int) -> str:
    end = text.find("\n", at)
    return text[text.rfind("\n", 0, at) + 1 : end if end >= 0 else len(text)]
