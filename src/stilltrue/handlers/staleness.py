"""Who is told what is stale, and when: notes and agent-file lines, at a start, at a prompt and after a tool call.

An agent is warned once in each context window. The person is told once in each checkout.
"""

from __future__ import annotations

import os

from stilltrue.base import notices
from stilltrue.checks.verdict import RECHECK_SECONDS, STALE
from stilltrue.checks.verdict_table import SKIPPED, TOLD
from stilltrue.config import agent_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.handlers.refresh import Refresh
from stilltrue.recall import frame, warnings
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import MOST_CHARACTERS, Picker, fitted, states
from stilltrue.recall.places import MOST_NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from stilltrue.base.session import Session
    from stilltrue.checks.verdict import AgentLine, Verdict
    from stilltrue.checks.verdict_table import Summary, VerdictTable
    from stilltrue.config.routing import Settings
    from stilltrue.handlers.event import Event, Reply
    from stilltrue.recall.picks import Pick
    from stilltrue.store.index_read import Catalog

_ADVICE_CHARACTERS = 500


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
        self.lines = warnings.stale_lines(_agent_lines(own_lines))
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
        self.lines = warnings.stale_lines(_agent_lines(line for line in own_lines if line.key in unwarned))
        if unwarned:
            injected.warn(unwarned)
        # What is not announced here waits for the next session start, and is not checked at each prompt.
        self._table.mark_announced(news, SKIPPED)
        self._announce_lines([line for line in own_lines if line.key in news])
        self._announce_notes(self._stale_notes(news))

    def after_tool(self, injected: Injected, keys: Collection[str], written: Sequence[str], call: str) -> int:
        """Warn of these stale notes and lines. Returns how many notes were given."""
        injected.warn(keys)
        if lines := self._stale_lines(keys):
            self.lines = warnings.broken_lines(_agent_lines(lines), _is_caused_by(written, lines))
        notes = self._stale_notes(keys)
        if not notes:
            return 0
        notes.sort(key=lambda pick: (not pick.row.pinned, pick.row.id not in injected.notes, -pick.row.num))
        given = fitted(notes[:MOST_NOTES], MOST_CHARACTERS - _ADVICE_CHARACTERS, self.lines)
        if not injected.add(states(given), call=call):
            others = [pick.row.id for pick in notes if pick not in given]
            is_own_doing = _is_caused_by(written, [pick.checked for pick in notes])
            self.lines += warnings.broken_notes([pick.line for pick in given], others, is_own_doing)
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
        return agent_files.loaded_from_project(harness, settings.root, settings.folder or settings.root)

    def _of_loaded_files(self, lines: Sequence[Verdict], loaded: Sequence[str]) -> list[Verdict]:
        """Those in a file that this harness loads, at the start or when the agent touches its folder."""
        harness, root = HARNESSES[self._event.harness], self._settings.root
        names = {agent_files.name_in(root, path) for path in loaded}
        names.update(
            name
            for name in {line.file for line in _agent_lines(lines)}
            if loaded and agent_files.loads_when_touched(harness, os.path.join(root, *name.split("/")), root)
        )
        return [verdict for verdict in lines if verdict.line and verdict.line.file in names]

    def _announce_notes(self, picks: Sequence[Pick]) -> None:
        if picks and self._event.shows_messages:
            self._messages.append(warnings.notes_message(picks))
            self._table.mark_announced(pick.row.id for pick in picks)
        elif picks:
            self._relay = warnings.notes_relay(len(picks))

    def _announce_lines(self, verdicts: Sequence[Verdict]) -> None:
        if not verdicts or (self._event.headless and not self._event.shows_messages):
            return
        lines = _agent_lines(verdicts)
        is_fixable = any(all(outcome.is_fixable for outcome in each.failures) for each in verdicts)
        if self._event.shows_messages:
            self._messages.append(warnings.lines_message(lines, is_fixable))
        else:
            message = warnings.lines_message(lines, is_fixable, self._settings.root)
            notices.post(self._settings.private, message, at_start=True)
        self._table.mark_announced(verdict.key for verdict in verdicts)


def _agent_lines(verdicts: Iterable[Verdict]) -> list[AgentLine]:
    return [verdict.line for verdict in verdicts if verdict.line]


def _is_caused_by(written: Sequence[str], verdicts: Sequence[Verdict]) -> bool:
    """Whether each verdict has a file at, under or above a path that the call wrote."""
    return all(
        any(
            f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/")
            for path in verdict.files
            for each in written
        )
        for verdict in verdicts
    )
