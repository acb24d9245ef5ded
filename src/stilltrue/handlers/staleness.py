"""What is stale, and who is told: notes and agent-file lines, at a start, at a prompt and after a tool call.

An agent is warned once in each context window. The person is told once in each checkout.
"""

import os
from collections.abc import Collection, Sequence

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.checks.result import (
    AgentLine,
)
from stilltrue.checks.verdict_table import SKIPPED, TOLD
from stilltrue.config import agent_files, built_in_memory, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.refresh import Refresh
from stilltrue.handlers.report import Report
from stilltrue.recall import instructions
from stilltrue.recall.frame import Pick, quote

_LINES_DISAGREE = "These lines of your instructions and the code disagree, and either may be wrong:"
_WHAT_TO_DO = (
    "A change and {what} now disagree. If the change is yours and the user did not want it, undo it or ask them: never"
    " reword a rule to suit your own work. If they wanted it, correct {repair}. If it is only a step on the way, carry"
    " on. This is said once:"
)
_LINES_CHARACTERS = 2000
_NOTES_SHOWN, _LINES_NAMED = 3, 3


def at_start(report: Report) -> None:
    """The agent's warnings of stale notes are part of the opening."""
    table, refresh = report.table, Refresh(report, report.settings["start_timeout"])
    if loaded := _loaded_files(report):
        refresh.agent_files(loaded)
    refresh.everything()
    stale = table.stale()
    keys = {*stale, *(key for key, each in table.fresh.items() if each.failures)}
    news = {key for key in keys if key not in stale or stale[key].announced != TOLD}
    lines = _stale_lines(report, keys)
    own_lines = _of_loaded_files(report, lines, loaded)
    _warn_of_lines(report, [*own_lines.values()], _LINES_DISAGREE)
    if lines and not HARNESSES[report.event.harness].may_drop_start:
        report.injected.warn(lines)
    _announce_lines(report, {key: line for key, line in own_lines.items() if key in news})
    if report.event.shows_messages:
        _announce_notes(report, news)


def at_prompt(report: Report) -> None:
    """What went stale during the last turn, and what this context holds and has not been warned of."""
    table, injected, refresh = report.table, report.injected, Refresh(report)
    refresh.recheck(table.expired(injected.verified()))
    stale = table.stale_for_prompt(injected.notes)
    news = {key for key, each in stale.items() if each.is_news and _can_tell(report)}
    held = [key for key, each in stale.items() if each.is_line or key in injected.notes]
    unwarned = {key for key in held if not injected.is_warned(key)}
    # An edit that broke a note may have been the first half of a move.
    expired = {key for key, each in table.get(unwarned).items() if not table.is_valid(each)}
    if any(stale[key].is_line for key in unwarned | news):
        refresh.agent_files()
    refresh.recheck(news | expired)
    lines = _stale_lines(report, unwarned | news)
    own_lines = _of_loaded_files(report, lines, _loaded_files(report)) if lines else {}
    _warn_of_lines(report, [line for key, line in own_lines.items() if key in unwarned], _LINES_DISAGREE)
    _warn_of_notes(report, unwarned, "")
    if unwarned:
        injected.warn(unwarned)
    # What is not announced here waits for the next session start, and is not checked at each prompt.
    table.mark_announced(news, SKIPPED)
    _announce_lines(report, {key: line for key, line in own_lines.items() if key in news})
    _announce_notes(report, news)


def after_tool(report: Report, among: Collection[str] | None, may_write: bool) -> None:
    """Warn of what is newly stale in the files `among`, or in any."""
    table, injected, refresh = report.table, report.injected, Refresh(report)
    expired = set()
    if may_write:
        refresh.agent_files()
        expired = refresh.unjudged_notes()
    expired |= table.with_changed_files(among)
    refresh.recheck(expired - {key for key in table.stale(among) if injected.is_warned(key)})
    keys = injected.unwarned(table.stale(among))
    if not keys:
        return
    injected.warn(keys)
    # A harness's own memory lies outside the project, and is only that harness's to correct.
    lines = [line for line in _stale_lines(report, keys).values() if not os.path.isabs(line.file)]
    heading = _WHAT_TO_DO.format(what="your instructions", repair="the line in the same commit")
    _warn_of_lines(report, lines, heading)
    repair = f"the note with {instructions.how_to_repair()}"
    _warn_of_notes(report, keys, _WHAT_TO_DO.format(what="these notes", repair=repair))


def _stale_notes(report: Report, keys: Collection[str]) -> list[Pick]:
    """The pinned ones first, then those that the agent was given, then the newest."""
    picks = report.delivery.stale_picks(keys) if keys and report.delivery else []
    given = report.injected.notes
    return sorted(picks, key=lambda pick: (not pick.row.pinned, pick.row.id not in given, -pick.row.num))


def _warn_of_notes(report: Report, keys: Collection[str], heading: str) -> None:
    if not (delivery := report.delivery):
        return
    picks = _stale_notes(report, keys)
    for pick in picks[:_NOTES_SHOWN]:
        delivery.add([pick], stale_heading=heading)
    if others := [pick for pick in picks if not delivery.has(pick)]:
        report.frame.say(f"{len(others)} more went stale: {instructions.command('verify')} lists them.")


def _announce_notes(report: Report, keys: Collection[str]) -> None:
    if not (picks := _stale_notes(report, keys)):
        return
    if not report.event.shows_messages:
        report.frame.instruct(
            f"stilltrue: {len(picks)} of the user's saved notes went stale in this session. "
            "Tell them once, briefly, to run `stilltrue verify`."
        )
        return
    report.table.mark_announced(pick.row.id for pick in picks)
    first, step = picks[0], "Run `stilltrue verify`"
    if all(pick.correction for pick in picks):
        step = "The agent's correction waits: `stilltrue review`"
    report.tell(
        f'stilltrue: {counted(len(picks), "note")} went stale: {first.row.id} "{notices.excerpt(first.row.text)}"'
        f" ({quote(first.checked.failures[0].detail[:200])}){' and others' if picks[1:] else ''}. {step}."
    )


def _stale_lines(report: Report, keys: Collection[str]) -> dict[str, AgentLine]:
    """By key, in the order of their files."""
    lines = [(key, each.line) for key, each in report.table.get(keys).items() if each.line and each.failures]
    return dict(sorted(lines, key=lambda item: (item[1].file, item[1].numbers)))


def _warn_of_lines(report: Report, lines: Sequence[AgentLine], heading: str) -> None:
    limit = report.frame.characters + _LINES_CHARACTERS
    for shown, line in enumerate(lines):
        warning = f"- WARNING [{line.place}; stale: {line.reason}] {line.excerpt}"
        if not report.frame.add([(heading, warning)], limit):
            report.frame.say(f"{len(lines) - shown} more stale: {instructions.command('audit')} lists them.")
            break


def _announce_lines(report: Report, lines: dict[str, AgentLine]) -> None:
    if not (lines and _can_tell(report)):
        return
    report.table.mark_announced(lines)
    first = [*lines.values()][:_LINES_NAMED]
    named = "\n".join(f"stilltrue: {line.place} is stale: {line.reason}." for line in first)
    more = f" So are {len(lines) - len(first)} more." if len(lines) > len(first) else ""
    is_own_memory = all(os.path.isabs(line.file) for line in lines.values())
    step = "Ask the agent to correct its own memory" if is_own_memory else "Run `stilltrue audit`"
    if report.event.shows_messages:
        report.tell(f"{named}{more} {step}.")
    else:
        project = notices.excerpt(report.settings.root)  # It may be shown in another project's session.
        notices.post(report.settings.private, f"{named}{more} {step} in {project}.", notices.START)


def _can_tell(report: Report) -> bool:
    """Whether a message can reach a person: at once, or through the agent or a later session."""
    return report.event.shows_messages or not report.event.headless


def _loaded_files(report: Report) -> list[str]:
    settings, harness = report.settings, HARNESSES[report.event.harness]
    if not settings.workspace:
        return []
    loaded = loaded_files.loaded_from_project(harness, settings.root, settings.folder or settings.root)
    return loaded + built_in_memory.paths(harness, settings.workspace)


def _of_loaded_files(
    report: Report, lines: dict[str, AgentLine], loaded: Sequence[str]
) -> dict[str, AgentLine]:
    """Those in a file that this harness loads, at the start or when the agent touches its folder."""
    harness, root = HARNESSES[report.event.harness], report.settings.root
    names = {agent_files.name_in(root, path) for path in loaded}
    names.update(
        name
        for name in {line.file for line in lines.values()}
        if loaded and loaded_files.loads_when_touched(harness, os.path.join(root, *name.split("/")), root)
    )
    return {key: line for key, line in lines.items() if line.file in names}
