"""Who is told what is stale, and when: notes and agent-file lines, at a start, at a prompt and after a tool call.

An agent is warned once in each context window. The person is told once in each checkout.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.checks.result import RECHECK_SECONDS, STALE, AgentLine, Verdict
from stilltrue.checks.verdict_table import SKIPPED, TOLD, VerdictTable
from stilltrue.config import agent_files, built_in_memory, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event
from stilltrue.handlers.refresh import Refresh
from stilltrue.recall import instructions
from stilltrue.recall.delivery import Delivery
from stilltrue.recall.frame import quote
from stilltrue.recall.picks import Pick

_LINES_DISAGREE = "These lines of your instructions and the code disagree, and either may be wrong:"
_WHAT_TO_DO = (
    "A change and {what} now disagree. If the change is yours and the user did not want it, undo it or ask them: never"
    " reword a rule to suit your own work. If they wanted it, correct {repair}. If it is only a step on the way, carry"
    " on. This is said once:"
)
_LINES_CHARACTERS = 2000
_NOTES_SHOWN, _LINES_NAMED = 3, 3


class StaleReport:
    """Each of the three moments adds its warnings to the delivery. Two return messages for the person."""

    def __init__(self, settings: Settings, event: Event, table: VerdictTable, delivery: Delivery) -> None:
        self._settings = settings
        self._event = event
        self._table = table
        self._delivery = delivery
        self._injected = delivery.injected

    def at_start(self) -> list[str]:
        """The agent's warnings of stale notes are part of the opening."""
        refresh = self._refresh(self._settings["start_timeout"])
        loaded = self._loaded_files()
        if loaded:
            refresh.agent_files(loaded)
        refresh.everything()
        stale = self._table.stale()
        keys = {*stale, *(key for key, each in self._table.fresh.items() if each.failures)}
        news = {key for key in keys if key not in stale or stale[key].announced != TOLD}
        lines = self._stale_lines(keys)
        own_lines = self._of_loaded_files(lines, loaded)
        self._warn_of_lines(own_lines, _LINES_DISAGREE)
        if lines and not HARNESSES[self._event.harness].may_drop_start:
            self._injected.warn([line.key for line in lines])
        return [
            self._announce_lines([line for line in own_lines if line.key in news]),
            self._announce_notes(self._stale_notes(news)) if self._event.shows_messages else "",
        ]

    def at_prompt(self) -> list[str]:
        """What went stale during the last turn, and what this context holds and has not been warned of."""
        table, injected, refresh = self._table, self._injected, self._refresh(RECHECK_SECONDS)
        refresh.recheck(table.expired(injected.verified()))
        stale = table.stale_for_prompt(injected.notes)
        news = {key for key, each in stale.items() if each.is_new and not each.announced}
        held = [key for key, each in stale.items() if each.is_line or key in injected.notes]
        unwarned = {key for key in held if not injected.is_warned(key)}
        if not self._event.shows_messages and self._event.headless:
            news.clear()
        # An edit that broke a note may have been the first half of a move.
        expired = {key for key, each in table.get(unwarned).items() if not table.is_valid(each)}
        if any(stale[key].is_line for key in unwarned | news):
            refresh.agent_files()
        refresh.recheck(news | expired)
        lines = self._stale_lines(unwarned | news)
        own_lines = self._of_loaded_files(lines, self._loaded_files()) if lines else []
        self._warn_of_lines([line for line in own_lines if line.key in unwarned], _LINES_DISAGREE)
        self._warn_of_notes(self._stale_notes(unwarned), "")
        if unwarned:
            injected.warn(unwarned)
        # What is not announced here waits for the next session start, and is not checked at each prompt.
        table.mark_announced(news, SKIPPED)
        return [
            self._announce_lines([line for line in own_lines if line.key in news]),
            self._announce_notes(self._stale_notes(news)),
        ]

    def after_tool(self, among: Collection[str] | None, may_write: bool) -> None:
        """Warn of what is newly stale in the files `among`, or in any."""
        table, injected, refresh = self._table, self._injected, self._refresh(RECHECK_SECONDS)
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
        if lines := [
            each for each in self._stale_lines(keys) if each.line and not os.path.isabs(each.line.file)
        ]:
            heading = _WHAT_TO_DO.format(what="your instructions", repair="the line in the same commit")
            self._warn_of_lines(lines, heading)
        repair = f"the note with {instructions.how_to_repair()}"
        self._warn_of_notes(self._stale_notes(keys), _WHAT_TO_DO.format(what="these notes", repair=repair))

    def _warn_of_notes(self, picks: Sequence[Pick], heading: str) -> None:
        for pick in picks[:_NOTES_SHOWN]:
            self._delivery.add([pick], stale_heading=heading)
        if others := [pick for pick in picks if not self._delivery.has(pick)]:
            self._delivery.frame.say(
                f"{len(others)} more went stale: {instructions.command('verify')} lists them."
            )

    def _warn_of_lines(self, verdicts: Sequence[Verdict], heading: str) -> None:
        frame = self._delivery.frame
        limit = frame.characters + _LINES_CHARACTERS
        for shown, line in enumerate(_agent_lines(verdicts)):
            warning = f"- WARNING [{line.place}; stale: {line.reason}] {line.excerpt}"
            if not frame.add([(heading, warning)], limit):
                frame.say(f"{len(verdicts) - shown} more stale: {instructions.command('audit')} lists them.")
                break

    def _refresh(self, seconds: float) -> Refresh:
        picker = self._delivery.picker
        return Refresh(self._settings, self._table, picker.catalog if picker else None, seconds)

    def _stale_lines(self, keys: Collection[str]) -> list[Verdict]:
        stale = [each for each in self._table.get(keys).values() if each.state == STALE]
        lines = {each: (each.line.file, each.line.numbers) for each in stale if each.line}
        return sorted(lines, key=lines.__getitem__)

    def _stale_notes(self, keys: Collection[str]) -> list[Pick]:
        """The pinned ones first, then those that the agent was given, then the newest."""
        picks = self._delivery.picker.stale_picks(keys) if self._delivery.picker and keys else []
        given = self._injected.notes
        return sorted(picks, key=lambda pick: (not pick.row.pinned, pick.row.id not in given, -pick.row.num))

    def _loaded_files(self) -> list[str]:
        settings, harness = self._settings, HARNESSES[self._event.harness]
        if not settings.workspace:
            return []
        loaded = loaded_files.loaded_from_project(harness, settings.root, settings.folder or settings.root)
        return loaded + built_in_memory.paths(harness, settings.workspace)

    def _of_loaded_files(self, lines: Sequence[Verdict], loaded: Sequence[str]) -> list[Verdict]:
        """Those in a file that this harness loads, at the start or when the agent touches its folder."""
        harness, root = HARNESSES[self._event.harness], self._settings.root
        names = {agent_files.name_in(root, path) for path in loaded}
        names.update(
            name
            for name in {line.file for line in _agent_lines(lines)}
            if loaded and loaded_files.loads_when_touched(harness, os.path.join(root, *name.split("/")), root)
        )
        return [verdict for verdict in lines if verdict.line and verdict.line.file in names]

    def _announce_notes(self, picks: Sequence[Pick]) -> str:
        if picks and self._event.shows_messages:
            self._table.mark_announced(pick.row.id for pick in picks)
            return _notes_message(picks)
        if picks:
            self._delivery.frame.instruct(
                f"stilltrue: {len(picks)} of the user's saved notes went stale in this session. "
                "Tell them once, briefly, to run `stilltrue verify`."
            )
        return ""

    def _announce_lines(self, verdicts: Sequence[Verdict]) -> str:
        if not verdicts or (not self._event.shows_messages and self._event.headless):
            return ""
        self._table.mark_announced(verdict.key for verdict in verdicts)
        if self._event.shows_messages:
            return f"{_lines_message(verdicts)}."
        # It may be shown in another project's session.
        message = f"{_lines_message(verdicts)} in {notices.excerpt(self._settings.root)}."
        notices.post(self._settings.private, message, at_start=True)
        return ""


def _agent_lines(verdicts: Iterable[Verdict]) -> list[AgentLine]:
    return [verdict.line for verdict in verdicts if verdict.line]


def _lines_message(verdicts: Sequence[Verdict]) -> str:
    lines = _agent_lines(verdicts)
    named = "\n".join(f"stilltrue: {line.place} is stale: {line.reason}." for line in lines[:_LINES_NAMED])
    more = f" So are {len(lines) - _LINES_NAMED} more." if lines[_LINES_NAMED:] else ""
    if all(os.path.isabs(line.file) for line in lines):
        return f"{named}{more} Ask the agent to correct its own memory"
    return f"{named}{more} Run `stilltrue audit`"


def _notes_message(picks: Sequence[Pick]) -> str:
    first = picks[0]
    step = "Run `stilltrue verify`"
    if all(pick.correction for pick in picks):
        step = "The agent's correction waits: `stilltrue review`"
    return (
        f'stilltrue: {counted(len(picks), "note")} went stale: {first.row.id} "{notices.excerpt(first.row.text)}"'
        f" ({quote(first.checked.failures[0].detail[:200])}){' and others' if picks[1:] else ''}. {step}."
    )
