"""Making a stale line of an agent file safe to quote to an agent or a person."""

from __future__ import annotations

from stilltrue.checks.result import AgentLine, Verdict
from stilltrue.recall.frame import quote
from stilltrue.screen import screen

_TEXT_LENGTH, _REASON_LENGTH = 120, 240


def describe(verdict: Verdict, line: AgentLine) -> Verdict:
    """Attach its line to a verdict, with the words for a warning if it is stale."""
    verdict.line = line
    if failures := verdict.failures:
        reason = "; ".join(dict.fromkeys(outcome.detail for outcome in failures))
        number = line.numbers[verdict.outcomes.index(failures[0])]
        line.reason = _screened(reason, _REASON_LENGTH) or "what it names has changed"
        line.excerpt = _screened(line.text, _TEXT_LENGTH) or "(its text is withheld)"
        line.place = f"{_screened(line.file, _REASON_LENGTH) or 'an agent file'}:{number}"
    return verdict


def _screened(text: str, length: int) -> str:
    """The start of a text, or nothing if the screen flags it. A file name is also screened as separate words."""
    start = text[: 40 * length]
    if screen(start) or screen(start.translate(str.maketrans("-_/", "   "))):
        return ""
    return quote(text if len(text) <= length else text[: length - 1] + "…")
