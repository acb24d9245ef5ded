"""A file that no parser reads: .env, INI, a Makefile, a language without a grammar.

Only a line that is one `KEY = value` is understood. Any other use of a word is UNKNOWN.
"""

from __future__ import annotations

import re
from functools import cached_property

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
        return list(self._settings.values())

    def occurrences(self, word: str) -> list[Occurrence]:
        found = []
        for at in find_word(self._text, word):
            number, line = self._text.count("\n", 0, at) + 1, line_at(self._text, at)
            if not self.code.startswith(word, at):
                found.append(Occurrence(Use.COMMENT, line, line=number))
            elif _sets(line, word) and (setting := self._settings.get(number)):
                found.append(Occurrence(Use.DEFINITION, line, setting, line=number))
            else:
                found.append(Occurrence(Use.UNKNOWN, line, line=number))
        return found

    @cached_property
    def _settings(self) -> dict[int, Definition]:
        found, section = {}, tuple[str, ...]()
        for number, line in enumerate(map(str.rstrip, self.code.split("\n")), 1):
            if header := re.fullmatch(_SECTION, line):
                section = (header[1],)
            elif setting := re.match(_SETTING, line):
                scalar = re.fullmatch(_SCALAR, (setting["value"] or setting["scalar"] or "").rstrip(",;"))
                value = scalar[scalar.lastindex or 0] if scalar else None
                name = setting["key"] or setting["spaced"]
                found[number] = Definition(name, Kind.FIELD, section, (number, number), line, value, True)
        return found


def _sets(line: str, word: str) -> bool:
    """Asked first, as reading all the settings of a large file of data takes seconds."""
    setting = re.match(_SETTING, line.partition(" #")[0].rstrip())
    return setting is not None and f".{setting['key'] or setting['spaced']}".endswith(f".{word}")
