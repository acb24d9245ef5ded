"""Who is told what is stale, and when: notes and agent-file lines, at a start, at a prompt and after a tool call.

An agent is warned once in each context window. The person is told once in each checkout.
"""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Sequence

from stilltrue.base import notices
from stilltrue.base.plural import counted
from stilltrue.base.session import Session
from stilltrue.checks.verdict import RECHECK_SECONDS, STALE, AgentLine, Verdict
from stilltrue.checks.verdict_table import SKIPPED, TOLD, Summary, VerdictTable
from stilltrue.config import agent_files, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply
from stilltrue.handlers.refresh import Refresh
from stilltrue.recall import frame
from stilltrue.recall.frame import quote
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import MOST_CHARACTERS, Pick, Picker, fitted, states
from stilltrue.recall.places import MOST_NOTES
from stilltrue.store.index_read import Catalog

_ADVICE_CHARACTERS = 500
_HOW_TO_CORRECT = (
    "If the change is to stay, correct the note before you finish: stilltrue's `supersede` tool, or "
    '`stilltrue supersede ID "NEW TEXT"`. If it is only a step on the way, carry on. This is said once.'
)
_LINES_BYTES = 2000
_LINES_NAMED, _IDS_NAMED = 3, 10


class StaleReport:
    """Each of the three moments fills `lines`, for the agent's frame, and the person's messages."""

    def __init__(
        self, settings: Settings, session: Session, event: Event, table: VerdictTable, catalog: Catalog | None
    ) -> None:
        self.lines: list[str] = []
        self._messages: list[str] = []
        self._relay = ""
        self._settings = settings
        self._session = session
        self._event = event
        self._table = table
        self._catalog = catalog

    def at_start(self) -> list[Pick]:
        """Returns the stale notes, most important first, for the start report to fit among the pinned ones."""
        refresh = self._refresh(self._settings["start_timeout"])
        loaded = self._loaded_files()
        if loaded:
            refresh.agent_files(loaded)
        refresh.everything()
        stale = self._table.stale()
        keys = {*stale, *self._table.fresh}
        notes, lines = self._stale_notes(keys), self._stale_lines(keys)
        news = {key for key in keys if key not in stale or stale[key].announced != TOLD}
        own_lines = self._of_loaded_files(lines, loaded)
        self.lines = _line_warnings(own_lines)
        if lines and not HARNESSES[self._event.harness].may_drop_start:
            Injected(self._session).warn([line.key for line in lines])
        notes.sort(key=lambda pick: (not pick.row.pinned, pick.row.id not in news, -pick.row.num))
        self._announce_lines([line for line in own_lines if line.key in news])
        if self._event.shows_messages:
            self._announce_notes([pick for pick in notes if pick.row.id in news])
        return notes

    def at_prompt(self, stale: dict[str, Summary]) -> None:
        """What went stale during the last turn, and the lines that this context has not been warned of."""
        injected = Injected(self._session)
        unwarned = {key for key, each in stale.items() if each.is_line and not injected.is_warned(key)}
        news = {key for key, each in stale.items() if each.is_new and not each.announced}
        if self._event.headless and not self._event.shows_messages:
            news.clear()
        if not (unwarned or news):
            return
        # An edit that broke a note may have been the first half of a move.
        expired = {key for key, each in self._table.get(unwarned).items() if not self._table.is_valid(each)}
        refresh = self._refresh(RECHECK_SECONDS)
        if any(stale[key].is_line for key in unwarned | news):
            refresh.agent_files()
        refresh.recheck(news | expired)
        lines = self._stale_lines(unwarned | news)
        own_lines = self._of_loaded_files(lines, self._loaded_files()) if lines else []
        self.lines = _line_warnings([line for line in own_lines if line.key in unwarned])
        if unwarned:
            injected.warn(unwarned)
        # What is not announced here waits for the next session start, and is not checked at each prompt.
        self._table.mark_announced(news, SKIPPED)
        self._announce_lines([line for line in own_lines if line.key in news])
        self._announce_notes(self._stale_notes(news))

    def after_tool(
        self, injected: Injected, among: Collection[str] | None, written: Sequence[str], call: str
    ) -> int:
        """Warn of what is newly stale in the files `among`, or in any. Returns how many notes were given."""
        table, refresh = self._table, self._refresh(RECHECK_SECONDS)
        expired = set()
        if written or among is None:
            refresh.agent_files()
            expired = refresh.unjudged_notes()
        expired |= table.with_changed_files(among)
        refresh.recheck(expired - {key for key in table.stale(among) if injected.is_warned(key)})
        keys = injected.unwarned(table.stale(among))
        if not keys:
            return 0
        injected.warn(keys)
        if lines := self._stale_lines(keys):
            advice = f"{_cause(written, lines)}. Correct the line, so that the fix is in the same commit."
            self.lines = [*_line_warnings(lines), advice]
        notes = self._stale_notes(keys)
        if not notes:
            return 0
        notes.sort(key=lambda pick: (not pick.row.pinned, pick.row.id not in injected.notes, -pick.row.num))
        given = fitted(notes[:MOST_NOTES], MOST_CHARACTERS - _ADVICE_CHARACTERS, self.lines)
        if not injected.add(states(given), call=call):
            self.lines.append(f"{_cause(written, [pick.checked for pick in notes])}:")
            self.lines += [pick.line for pick in given]
            if others := [pick.row.id for pick in notes if pick not in given]:
                ids = quote(", ".join(others[:_IDS_NAMED]))
                self.lines.append(f"{len(others)} more went stale, as `stilltrue verify` shows: {ids}")
            self.lines.append(_HOW_TO_CORRECT)
        return len(given)

    def add_to(self, reply: Reply) -> Reply:
        if self.lines:
            reply.context = frame.prepend(self.lines, reply.context)
        reply.context = "\n".join(filter(None, (self._relay, reply.context)))
        reply.message = "\n".join(filter(None, (*self._messages, reply.message)))
        return reply

    def _refresh(self, seconds: float) -> Refresh:
        return Refresh(self._settings, self._table, self._catalog, seconds)

    def _stale(self, keys: Collection[str]) -> list[Verdict]:
        return [verdict for verdict in self._table.get(keys).values() if verdict.state == STALE]

    def _stale_lines(self, keys: Collection[str]) -> list[Verdict]:
        lines = {each: (each.line.file, each.line.numbers) for each in self._stale(keys) if each.line}
        return sorted(lines, key=lines.__getitem__)

    def _stale_notes(self, keys: Collection[str]) -> list[Pick]:
        stale = {verdict.key: verdict for verdict in self._stale(keys) if not verdict.line}
        if not (stale and self._catalog):
            return []
        picks = Picker(self._catalog, self._session, self._table).stale_picks(self._catalog.rows(stale))
        for pick in picks:
            pick.checked = stale[pick.row.id]
        return picks

    def _loaded_files(self) -> list[str]:
        settings, harness = self._settings, HARNESSES[self._event.harness]
        if not settings.workspace:
            return []
        return loaded_files.loaded_from_project(harness, settings.root, settings.folder or settings.root)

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

    def _announce_notes(self, picks: Sequence[Pick]) -> None:
        if picks and self._event.shows_messages:
            self._messages.append(_notes_message(picks))
            self._table.mark_announced(pick.row.id for pick in picks)
        elif picks:
            self._relay = (
                f"stilltrue: {len(picks)} of the user's saved notes went stale in this session. "
                "Tell them once, briefly, to run `stilltrue verify`."
            )

    def _announce_lines(self, verdicts: Sequence[Verdict]) -> None:
        if not verdicts or (self._event.headless and not self._event.shows_messages):
            return
        if self._event.shows_messages:
            self._messages.append(f"{_lines_message(verdicts)}.")
        else:
            # It may be shown in another project's session.
            message = f"{_lines_message(verdicts)} in {notices.excerpt(self._settings.root)}."
            notices.post(self._settings.private, message, at_start=True)
        self._table.mark_announced(verdict.key for verdict in verdicts)


def _agent_lines(verdicts: Iterable[Verdict]) -> list[AgentLine]:
    return [verdict.line for verdict in verdicts if verdict.line]


def _line_warnings(verdicts: Sequence[Verdict]) -> list[str]:
    warnings: list[str] = []
    room = _LINES_BYTES
    for line in _agent_lines(verdicts):
        warning = f"- WARNING [{line.place}; stale: {line.reason}] Do not rely on: {line.excerpt}"
        room -= len(json.dumps(warning))
        if room < 0:
            warnings.append(
                f"{len(verdicts) - len(warnings)} more stale lines: `stilltrue audit` lists them."
            )
            break
        warnings.append(warning)
    return warnings


def _lines_message(verdicts: Sequence[Verdict]) -> str:
    lines = _agent_lines(verdicts)
    is_fixable = any(all(outcome.is_fixable for outcome in each.failures) for each in verdicts)
    named = "\n".join(f"stilltrue: {line.place} is stale: {line.reason}." for line in lines[:_LINES_NAMED])
    more = f" So are {len(lines) - _LINES_NAMED} more." if lines[_LINES_NAMED:] else ""
    return f"{named}{more} Run `stilltrue audit{' --fix' if is_fixable else ''}`"


def _notes_message(picks: Sequence[Pick]) -> str:
    first = picks[0]
    is_fixable = any(outcome.is_fixable for pick in picks for outcome in pick.checked.failures)
    step = f"Run `stilltrue verify{' --fix' if is_fixable else ''}`"
    if all(pick.correction for pick in picks):
        step = "The agent's correction waits: `stilltrue review`"
    return (
        f'stilltrue: {counted(len(picks), "note")} went stale: {first.row.id} "{notices.excerpt(first.row.text)}"'
        f" ({quote(first.checked.failures[0].detail[:200])}){' and others' if picks[1:] else ''}. {step}."
    )


def _cause(written: Sequence[str], verdicts: Sequence[Verdict]) -> str:
    """The call is the cause if each verdict has a file at, under or above a path that it wrote."""
    is_own_doing = all(
        any(
            f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/")
            for path in verdict.files
            for each in written
        )
        for verdict in verdicts
    )
    return "You have just made this stale" if is_own_doing else "This has just gone stale"
