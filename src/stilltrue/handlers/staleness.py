"""What is stale, and who is told: notes and agent-file lines, at a start, at a prompt and after a tool call.

An agent is warned once in each context window. The person is told once in each checkout.
"""

import os
import time
import zlib
from collections.abc import Collection, Sequence
from functools import cached_property

from stilltrue.base import background, files, log, notices
from stilltrue.base.plural import counted
from stilltrue.checks.result import (
    RECHECK_SECONDS,
    STALE,
    UNCHECKED,
    WORKER_SECONDS,
    AgentLine,
    Reason,
    Unrunnable,
    Verdict,
)
from stilltrue.checks.verdict_table import SKIPPED, TOLD, Summary, all_unchanged, digest_of, is_unchanged
from stilltrue.config import agent_files, built_in_memory, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.workspace import own_git_dir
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
_READING_SECONDS = 1.0
# Up to these sizes in bytes, of the agent files and of git's index, a hook reads the files rather than a worker.
_SMALL_FILES, _SMALL_INDEX = 48_000, 200_000


class _Refresh:
    """Renews the verdicts that have expired, and only then imports the checker. It stops after `seconds`."""

    def __init__(self, report: Report, seconds: float = RECHECK_SECONDS) -> None:
        self._settings = report.settings
        self._table = report.table
        self._catalog = report.catalog
        self._deadline = time.monotonic() + seconds

    def everything(self) -> None:
        """For a session start: what any change may have expired, and the trusted commands."""
        table = self._table
        unjudged = self.unjudged_notes()
        expired = table.with_changed_files() | unjudged
        unsettled = table.unsettled()
        for key, verdict in table.get(unsettled.keys() - expired).items():
            if self._has_expired(verdict, unsettled[key]):
                expired.add(key)
        self.recheck(expired, at_start=True)
        if unjudged:
            self.unjudged_notes()  # Records that none is left, which spares the next hook the search.
        stale = [key for key, each in table.fresh.items() if each.state == STALE]
        table.mark_found_at_start(stale, self._worktree if stale else "")

    def unjudged_notes(self) -> set[str]:
        """The notes with no verdict on their present checks. The verdicts of notes that are gone are dropped."""
        table, catalog = self._table, self._catalog
        if not catalog or table.has_judged(stamp := catalog.stamp()):
            return set()
        checks, summaries = catalog.checks_in_scope(), table.summaries()
        table.remove([key for key, each in summaries.items() if key not in checks and not each.is_line])
        digests = {key: each.digest for key, each in summaries.items()}
        unjudged = {key for key, text in checks.items() if digests.get(key) != digest_of(text)}
        if not unjudged:
            table.mark_judged(stamp)
        return unjudged

    def recheck(self, keys: Collection[str], *, at_start: bool = False) -> None:
        table, catalog = self._table, self._catalog
        keys = [key for key in keys if key not in table.fresh]
        lines = {key: verdict.line for key, verdict in table.get(keys).items() if verdict.line}
        rows = catalog.rows(keys) if catalog and keys else []
        rows = [row for row in rows if row.checks and row.scope in self._settings.scopes]
        if catalog:
            table.remove(set(keys) - lines.keys() - {row.id for row in rows})
        if not (rows or lines):
            return
        from stilltrue.checks.recheck import recheck

        # Pinned notes go first, in case time runs out.
        subjects = [(row.id, row.checks, row.scope) for row in sorted(rows, key=lambda row: not row.pinned)]
        subjects += [(key, line.checks, self._settings.scopes[0]) for key, line in lines.items()]
        verdicts = recheck(
            self._settings, table, subjects, self._deadline - time.monotonic(), commands=at_start
        )
        for verdict in verdicts:
            if line := lines.get(verdict.key):
                verdict.line = line
                if verdict.failures:
                    from stilltrue.transfer.line_excerpts import describe  # loads the screen

                    describe(verdict, line)
            if at_start and verdict.label == UNCHECKED:
                verdict.context["."] = "unchecked"  # matches nothing, so a prompt that needs it checks it
        table.save(verdicts)

    def agent_files(self, loaded: Collection[str] = ()) -> None:
        """Read the agent files again if one has changed. A session start gives those that it has `loaded`."""
        root, state = self._table.root, self._table.state("agent files") or {}
        known = state.get("files", {}) if state.get("version") == digest_of("") else {}
        names = {*known, *(agent_files.name_in(root, path) for path in loaded)}
        edited = {name for name in names if name not in known or not is_unchanged(root, name, known[name])}
        if edited and self._read_if_small(names):
            return
        if edited:
            lines = self._table.get([key for key, each in self._table.summaries().items() if each.is_line])
            self._table.remove([key for key, each in lines.items() if each.line and each.line.file in edited])
        # A commit may give a check to a line that had none, or bring a subfolder's own file.
        is_behind = edited or (loaded and not all_unchanged(root, state["git"]))
        if is_behind and not 0 <= time.time() - (self._table.state("worker started") or 0) < WORKER_SECONDS:
            self._table.set_state("worker started", time.time())
            background.spawn(self._settings, "agent-files")

    def _has_expired(self, verdict: Verdict, summary: Summary) -> bool:
        has_command = any(each.needs_trust and each.reason != Reason.UNTRUSTED for each in verdict.outcomes)
        if has_command or summary.label == UNCHECKED or not all_unchanged(self._table.root, verdict.context):
            return True
        # What is missing from its own file can turn up in any other.
        return summary.label == STALE and not (summary.worktree and summary.worktree == self._worktree)

    @cached_property
    def _worktree(self) -> str:
        """A value that changes with any uncommitted edit. It is empty if git cannot say."""
        from stilltrue.checks.listing import Listing

        root = self._table.root
        listing = Listing(root, self._deadline)
        if not listing.is_git:
            return ""
        try:
            paths = sorted({*listing.modified, *listing.untracked})
        except Unrunnable:
            return ""
        signatures = "".join(f"{path} {files.signature(os.path.join(root, path))}\n" for path in paths)
        return str(zlib.crc32(os.fsencode(signatures)))

    def _read_if_small(self, names: Collection[str]) -> bool:
        if not self._is_small(names):
            return False
        from stilltrue.transfer import agent_lines

        try:
            names = agent_lines.find_files(self._settings)
            return self._is_small(names) and agent_lines.read_lines(
                self._settings, self._table, names, _READING_SECONDS
            )
        except Exception as error:  # A file that cannot be parsed must not cost the session its notes.
            log.failure("agent files", error)
            return False

    def _is_small(self, names: Collection[str]) -> bool:
        root = self._table.root
        index = os.path.join(own_git_dir(root) or root, "index")
        return (
            sum(_size(os.path.join(root, n)) for n in names) <= _SMALL_FILES and _size(index) <= _SMALL_INDEX
        )


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def at_start(report: Report) -> None:
    """The agent's warnings of stale notes are part of the opening."""
    table, refresh = report.table, _Refresh(report, report.settings["start_timeout"])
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
    table, injected, refresh = report.table, report.injected, _Refresh(report)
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
    table, injected, refresh = report.table, report.injected, _Refresh(report)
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
