"""The kinds of rule. Each carries an example, which the tests require it to catch."""

from typing import NamedTuple, TypeVar


class PatternRule(NamedTuple):
    name: str
    marks: str  # the pattern is compiled only for a text that contains one of these
    pattern: str
    example: str


class ValueRule(NamedTuple):
    """Finds a value by the words around it."""

    name: str
    marks: str
    pattern: str
    judge: str  # the test in `secrets.JUDGES` that the value must pass
    example: str


class PhraseRule(NamedTuple):
    name: str
    pattern: str  # in the notation of `screen/phrases.py`
    example: str
    excuses: str = ""  # the concepts whose presence lets a text pass


_Rule = TypeVar("_Rule", PatternRule, ValueRule, PhraseRule)


def table(kind: type[_Rule], *rows: tuple[str, ...]) -> tuple[_Rule, ...]:
    return tuple(kind(*row) for row in rows)


def named(kind: type[_Rule], name: str, *rows: tuple[str, ...]) -> tuple[_Rule, ...]:
    """Rules that share one name."""
    return tuple(kind(name, *row) for row in rows)
