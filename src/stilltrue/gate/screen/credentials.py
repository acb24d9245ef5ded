"""Find the secrets in a text: known token formats, named values, and values too random to be anything else."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from stilltrue.gate.screen.rules import passwords
from stilltrue.gate.screen.rules.tokens import BLOCKS, TOKENS
from stilltrue.gate.screen.triggers import Outline, Triggers

Finding = tuple[str, int, int]  # the rule's name, and the span of the secret

_compiled = cache(re.compile)
_TOKEN_MARKS = [(mark, row) for row in TOKENS for mark in row[1].split()]
_PLACES = Triggers(passwords.PLACES)


def find_secrets(text: str, outline: Outline) -> list[Finding]:
    """Each secret under the most exact rule that knows it. Spans may overlap."""
    found = list(_formats(text, [row for row in BLOCKS if row[1] in text]))
    runs = list(_compiled(passwords.ODD_RUN).finditer(text)) if outline.has_long_run else []
    runs = [run for run in runs if not _compiled(passwords.PLAIN_WORDS).fullmatch(run[0])]
    if runs:
        found += _formats(text, dict.fromkeys(row for mark, row in _TOKEN_MARKS if mark in text))
    found += _named_values(text, outline)
    found += _bare_values(text, runs)
    taken = bytearray(len(text) if found else 0)
    kept: list[Finding] = []
    for name, start, end in found:
        # A later rule adds no name to a secret that is known, though it may widen what is masked.
        kept.append((kept[0][0] if taken.find(1, start, end) >= 0 else name, start, end))
        taken[start:end] = b"\1" * (end - start)
    return kept


def _formats(text: str, rows: Iterable[tuple[str, str, str, str]]) -> Iterator[Finding]:
    for name, _, pattern, _ in rows:
        for match in _compiled(r"(?<![A-Za-z0-9])" + pattern, re.ASCII).finditer(text):
            from stilltrue.gate.screen.plausibility import is_illustration

            if name == "private-key" or not is_illustration(match[0]):
                yield name, *match.span()


def _named_values(text: str, outline: Outline) -> Iterator[Finding]:
    rows = _PLACES.rows_for(outline)
    if not rows or not _compiled(passwords.MAY_HOLD_VALUE).search(text):
        return
    from stilltrue.gate.screen.plausibility import JUDGES, stands_in

    for name, _, pattern, judge, _ in rows:
        for match in _compiled(pattern, re.IGNORECASE).finditer(text):
            group = "bare" if match["bare"] else "quoted"
            value = match[group]
            if group == "bare":
                value = _compiled(passwords.VALUE_END).split(value)[0].rstrip(".,;:)]}")
            if value and JUDGES[judge](value, match) and not stands_in(value):
                yield name, match.start(group), match.start(group) + len(value)


def _bare_values(text: str, runs: list[re.Match[str]]) -> Iterator[Finding]:
    for run in runs:
        if len(run[0]) >= 28 and not run[0].islower() and not run[0].isupper():
            from stilltrue.gate.screen.plausibility import is_bare_secret

            if is_bare_secret(run):
                yield "high-entropy", *run.span()
