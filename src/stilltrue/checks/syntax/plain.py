"""A file that no parser reads: .env, INI, a Makefile, a language without a grammar.

Only a line that is one `KEY = value` is understood. Any other use of a word is UNKNOWN.
"""

from __future__ import annotations

import re
from functools import cached_property

from stilltrue.checks.memo import memoized
from stilltrue.checks.syntax.model import Definition, Kind, Occurrence, Use, find_word, line_at

# Only at the start of a line is `--` a comment for sure: in `npm test -- --watch` it is none.
_COMMENT = r"(?m)(?:^|(?<=\s))(?:#(?![\w\[])|//)[^\n]*|^[ \t]*(?:;|-- )[^\n]*"
_SETTING = (
    r"""\s*(?:export |ENV |ARG )?["']?(?P<key>[\w.-]+)["']?\s*(?:[:?]?=|:\s)\s*(?P<value>.*)"""
    r"""|\s*(?:ENV )?(?P<spaced>[\w.-]+) +(?P<scalar>[\d.]+|"[^"]*"|'[^']*')$"""
)
_SCALAR = r""""([^"$]*)"|'([^']*)'|([^\s$(){}\[\]"']+)"""
_SECTION = r"\[([^\[\]]+)\]"


class PlainFile:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def code(self) -> str:
        return re.sub(_COMMENT, lambda comment: " " * len(comment[0]), self._text)

    def definitions(self) -> list[Definition]:
        return list(filter(None, map(self._setting, range(1, len(self._lines) + 1))))

    @memoized
    def occurrences(self, word: str) -> list[Occurrence]:
        found, previous, number = [], 0, 1
        for at in find_word(self._text, word):
            number += self._text.count("\n", previous, at)
            previous, line = at, line_at(self._text, at)
            if not self.code.startswith(word, at):
                found.append(Occurrence(Use.COMMENT, line, line=number))
            elif (setting := self._setting(number)) and f".{setting.name}".endswith(f".{word}"):
                found.append(Occurrence(Use.DEFINITION, line, setting, line=number))
            else:
                found.append(Occurrence(Use.UNKNOWN, line, line=number))
        return found

    def _setting(self, number: int) -> Definition | None:
        line = self._lines[number - 1].rstrip()
        if not (setting := re.match(_SETTING, line)):
            return None
        scalar = re.fullmatch(_SCALAR, (setting["value"] or setting["scalar"] or "").rstrip(",;"))
        value = scalar[scalar.lastindex or 0] if scalar else None
        section = tuple(name for at, name in self._sections if at < number)[-1:]
        return Definition(
            setting["key"] or setting["spaced"], Kind.FIELD, section, (number, number), line, value, True
        )

    @cached_property
    def _lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def _sections(self) -> list[tuple[int, str]]:
        """The line and the name of each header."""
        opening = ((number, line) for number, line in enumerate(self._lines, 1) if line.startswith("["))
        return [
            (number, found[1]) for number, line in opening if (found := re.fullmatch(_SECTION, line.rstrip()))
        ]
