"""The kinds of rule. Each carries an example, which the tests require it to catch."""

from typing import NamedTuple


class PatternRule(NamedTuple):
    name: str
    marks: str  # the pattern is compiled only for a text that contains one of these
    pattern: str
    example: str
    judge: str = ""  # for a pattern that finds a value: the test in `secrets.JUDGES` that the value must pass


class PhraseRule(NamedTuple):
    name: str
    pattern: str  # in the notation of `screen/phrases.py`
    example: str
    excuses: str = ""  # the concepts whose presence lets a text pass


def patterns(name: str, *rows: tuple[str, ...]) -> list[PatternRule]:
    return [PatternRule(name, *row) for row in rows]


def phrases(name: str, *rows: tuple[str, ...]) -> list[PhraseRule]:
    return [PhraseRule(name, *row) for row in rows]
