"""The words in which the agent and the person are told that a note or an agent-file line is stale."""

from __future__ import annotations

import json

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.recall.frame import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from stilltrue.checks.verdict import AgentLine
    from stilltrue.recall.picks import Pick

_HOW_TO_CORRECT = (
    "If the change is to stay, correct the note before you finish: stilltrue's `supersede` tool, or "
    '`stilltrue supersede ID "NEW TEXT"`. If it is only a step on the way, carry on. This is said once.'
)
_LINES_BYTES = 2000
_LINES_NAMED, _IDS_NAMED = 3, 10


def broken_notes(entries: Sequence[str], other_ids: Sequence[str], is_own_doing: bool) -> list[str]:
    lines = [f"{_cause(is_own_doing)}:", *entries]
    if other_ids:
        ids = quote(", ".join(other_ids[:_IDS_NAMED]))
        lines.append(f"{len(other_ids)} more went stale, as `stilltrue verify` shows: {ids}")
    return [*lines, _HOW_TO_CORRECT]


def broken_lines(lines: Sequence[AgentLine], is_own_doing: bool) -> list[str]:
    advice = f"{_cause(is_own_doing)}. Correct the line, so that the fix is in the same commit."
    return [*stale_lines(lines), advice]


def stale_lines(lines: Sequence[AgentLine]) -> list[str]:
    warnings: list[str] = []
    room = _LINES_BYTES
    for line in lines:
        warning = f"- WARNING [{line.place}; stale: {line.reason}] Do not rely on: {line.excerpt}"
        room -= len(json.dumps(warning))
        if room < 0:
            return [
                *warnings,
                f"{len(lines) - len(warnings)} more stale lines: `stilltrue audit` lists them.",
            ]
        warnings.append(warning)
    return warnings


def notes_message(picks: Sequence[Pick]) -> str:
    first = picks[0]
    is_fixable = any(outcome.is_fixable for pick in picks for outcome in pick.checked.failures)
    step = f"Run `stilltrue verify{' --fix' if is_fixable else ''}`"
    if all(pick.correction for pick in picks):
        step = "The agent's correction waits: `stilltrue review`"
    return (
        f'stilltrue: {counted(len(picks), "note")} went stale: {first.row.id} "{notices.excerpt(first.row.text)}"'
        f" ({quote(first.checked.failures[0].detail[:200])}){' and others' if picks[1:] else ''}. {step}."
    )


def notes_relay(count: int) -> str:
    """For a harness that shows the person no message."""
    return (
        f"stilltrue: {count} of the user's saved notes went stale in this session. "
        "Tell them once, briefly, to run `stilltrue verify`."
    )


def lines_message(lines: Sequence[AgentLine], is_fixable: bool, root: str = "") -> str:
    """`root` is for a message that may be shown in another project's session."""
    named = "\n".join(f"stilltrue: {line.place} is stale: {line.reason}." for line in lines[:_LINES_NAMED])
    more = f" So are {len(lines) - _LINES_NAMED} more." if lines[_LINES_NAMED:] else ""
    where = f" in {notices.excerpt(root)}" if root else ""
    return f"{named}{more} Run `stilltrue audit{' --fix' if is_fixable else ''}`{where}."


def _cause(is_own_doing: bool) -> str:
    return "You have just made this stale" if is_own_doing else "This has just gone stale"
