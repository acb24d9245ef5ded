"""After a tool call: what it has made stale, and the notes about what it touched.

This runs hundreds of times in a session, and mostly has nothing to say.
"""

from __future__ import annotations

import os

from stilltrue.base.cache import checksum
from stilltrue.base.database import Database
from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply, ToolCall
from stilltrue.handlers.report import Report
from stilltrue.recall import places
from stilltrue.recall.injected import Injected
from stilltrue.store.index_read import Catalog

# How long a call waits for those that run beside it. The harness allows ten seconds.
_LOCK_SECONDS = 4
# For how many of a call's paths the repo is looked up.
_MOST_PLACED = 20
# The frame and one short line.
_LEAST_ROOM = 200
_CAUGHT_UP = "caught-up"


class Touched:
    """What a call did, with paths from the checkout's root.

    `affected` are the paths with the folders above them, as deleting a file may empty a folder that a note names.
    It is None for a command that may have written anywhere.
    """

    def __init__(self, call: ToolCall, folder: str, root: str) -> None:
        self.paths = places.from_root(call.paths, folder, root)
        self.may_write = call.edits
        self.commands: list[str] = []
        self.affected: set[str] | None = None
        if call.command or call.failed:
            from stilltrue.text.command_line import CommandLine

            command = CommandLine(call.command, *call.failed.values())
            self.commands += command.keys()
            self.paths += places.from_root(places.operand_files(command.operands, folder), folder, root)
            if command.may_write:
                self.may_write = True
                return
        parts = [path.split("/") for path in self.paths[:500]]
        self.affected = {"/".join(names[:depth]) for names in parts for depth in range(1, len(names) + 1)}


def handle(event: Event) -> Reply:
    # With no session id nothing could be given just once.
    if not (event.call and event.session_id):
        return Reply()
    settings, session = event.enter()
    if not (settings.enabled and settings["tool_hook"]):
        return Reply()
    call = event.call
    _take_failed(call, session)
    folder = os.path.join(event.folder or settings.root, call.folder)
    touched = Touched(call, folder, settings.root)
    contexts = [_in_project(event, touched, settings, session)]
    for repo in routing.repos_inside(settings, [folder, *touched.paths[:_MOST_PLACED]]):
        # Under its own id, the call would count as served.
        call.id = call.id and f"{call.id} {repo.root}"
        contexts.append(_in_project(event, Touched(call, folder, repo.root), repo, session))
    return Reply("\n".join(filter(None, contexts)))


def _in_project(event: Event, touched: Touched, settings: Settings, session: Session) -> str:
    with Report(event, settings, session, Catalog.open(settings)) as report:
        return context_for(report, touched)


def _take_failed(call: ToolCall, session: Session) -> None:
    """Drop the failed commands whose notes an earlier call has given, and record the others as served."""
    served = {key for record in session.records(_CAUGHT_UP) for key in record["calls"]}
    call.failed = {key: command for key, command in call.failed.items() if key not in served}
    if call.failed:
        session.record(_CAUGHT_UP, calls=list(call.failed))


def context_for(report: Report, touched: Touched) -> str:
    injected, catalog = report.injected, report.catalog
    injected.look_for_compaction(report.event.transcript)
    found = (
        places.find(catalog, touched.paths, touched.commands, injected.needs_no_telling) if catalog else []
    )
    # A read changes nothing, so only a note on what was read can be news.
    may_be_stale = bool(touched.may_write or found) and _may_be_stale(report, touched)
    matches = [match for match in found if not injected.needs_no_telling(match.id, match.revision)]
    if report.settings.budget - injected.spent < _LEAST_ROOM:
        matches = [match for match in matches if not match.is_broad]
    if not (may_be_stale or matches or report.lacks_start):
        return ""
    # An agent's parallel calls speak one at a time, each knowing what the others said.
    lock = _lock_of(injected.session, report.event.agent)
    lock.write("BEGIN IMMEDIATE")
    try:
        injected.session.reread()
        report.injected = injected = Injected(injected.session, report.event.agent)
        call = report.event.call.id if report.event.call else ""
        if call and call in injected.calls:
            return ""  # Two settings files register the hook.
        report.begin(Reply())
        if may_be_stale:
            from stilltrue.handlers import staleness

            staleness.after_tool(report, touched.affected, touched.may_write)
        if report.delivery:
            news = [match for match in matches if not injected.needs_no_telling(match.id, match.revision)]
            report.delivery.add_matches(news, report.settings.budget + report.frame.added)
        return report.finish(call=call).context
    finally:
        lock.close()


def _lock_of(session: Session, agent: str) -> Database:
    """An open transaction is the lock. Agents are spread over sixteen files, so that few wait for another."""
    name = f"tool-{checksum(f'{session.key} {agent}')[-1]}.lock"
    return Database(os.path.join(os.path.dirname(session.db.path), name), "", busy_seconds=_LOCK_SECONDS)


def _may_be_stale(report: Report, touched: Touched) -> bool:
    """Whether the saved verdicts are behind the files, or hold news for this agent."""
    from stilltrue.checks.verdict_table import all_unchanged

    table, catalog, affected = report.table, report.catalog, touched.affected
    if touched.may_write:
        agent_files = (table.state("agent files") or {}).get("files", {})
        if (catalog and not table.has_judged(catalog.stamp())) or not all_unchanged(table.root, agent_files):
            return True
    return bool(table.with_changed_files(affected) or report.injected.unwarned(table.stale(affected)))
