"""After a tool call: the notes that it has made stale, and the notes about what it touched. Light.

This runs hundreds of times in a session and mostly has nothing to say, so whatever only a note needs is loaded late.
"""

from __future__ import annotations

import os

from stilltrue.errors import StilltrueError
from stilltrue.handlers.event import Reply, enter
from stilltrue.recall import places
from stilltrue.recall.injected import Injected
from stilltrue.recall.watch import Watch
from stilltrue.store.index_read import Catalog
from stilltrue.store.places import watched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.base.session import Session
    from stilltrue.handlers.event import Event, ToolCall
    from stilltrue.text.command_line import CommandLine

# The frame and one short line.
_LEAST_ROOM = 170
_CAUGHT_UP = "caught-up"


class Touched:
    """What a call did, with paths from the checkout's root. `written` are those that it may have changed."""

    __slots__ = ("command", "may_write_anywhere", "paths", "written")

    def __init__(self, call: ToolCall, earlier: list[str], folder: str, root: str) -> None:
        self.command: CommandLine | None = None
        self.paths = places.from_root(call.paths, folder, root)
        self.written = list(self.paths) if call.edits else []
        self.may_write_anywhere = False
        if call.command or earlier:
            from stilltrue.text.command_line import CommandLine

            self.command = CommandLine(call.command, *earlier)
            self.paths += places.from_root(places.operand_files(self.command, folder), folder, root)
            self.may_write_anywhere = self.command.may_write
            if self.command.may_write:
                self.written += [*self.paths, *places.from_root(self.command.operands[:40], folder, root)]

    def with_folders(self) -> set[str]:
        """The paths and the folders above them: deleting a file may empty a folder that a note names."""
        parts = [path.split("/") for path in self.paths[:500]]
        return {"/".join(names[:depth]) for names in parts for depth in range(1, len(names) + 1)}


def handle(event: Event) -> Reply:
    # With no session id nothing could be given just once.
    if not (event.call and event.session_id):
        return Reply()
    try:
        settings, session = enter(event)
    except StilltrueError:
        return Reply()  # Each prompt already says what is wrong.
    if not (settings.enabled and settings["tool_hook"]):
        return Reply()
    reply = Reply()
    root = settings.root
    folder = os.path.join(event.folders[0] if event.folders else root, event.call.folder)
    touched = Touched(event.call, _take_failed(event.call, session), folder, root)
    if catalog := Catalog.open(settings):
        try:
            reply.context = _context(event, touched, session, catalog)
        finally:
            catalog.close()
    if settings.workspace and (touched.written or touched.may_write_anywhere):
        from stilltrue.handlers.agent_file_report import AgentFileReport

        AgentFileReport(settings, session, event).after_tool(lambda: touched.written).add_to(reply)
    return reply


def _take_failed(call: ToolCall, session: Session) -> list[str]:
    """The failed commands that no call before this one has stood in for."""
    served = {key for record in session.records(_CAUGHT_UP) for key in record["calls"]}
    new = {key: command for key, command in call.failed.items() if key not in served}
    if new:
        session.record(_CAUGHT_UP, calls=list(new))
    return list(new.values())


def _context(event: Event, touched: Touched, session: Session, catalog: Catalog) -> str:
    injected, call_id = Injected(session, event.agent, event.turn), event.call.id if event.call else ""
    if call_id and call_id in injected.calls:
        return ""  # Two settings files register the hook.
    injected.look_for_compaction(event.transcript)
    resting = watched(catalog, None if touched.may_write_anywhere else touched.with_folders())
    resting += [
        path for path in injected.homes.values() if touched.may_write_anywhere or path in touched.paths
    ]
    changed = Watch(session, catalog.settings.root).take_changes(resting)
    room = catalog.settings.budget - injected.spent
    matches = []
    if room >= _LEAST_ROOM:
        matches = places.find(
            catalog, touched.paths, touched.command, injected.needs_no_telling, injected.homes
        )
        # Notes about whole folders leave half of the turn's budget to those about one file.
        matches = [match for match in matches if match.is_specific or room > injected.spent]
    if not (changed or matches or injected.lacks_pins):
        return ""
    from stilltrue.handlers import tool_report

    report = tool_report.ToolReport(session, catalog, injected)
    report.add_broken(changed, touched.written)
    report.add_pinned()
    report.add_matches(matches, room)
    return report.deliver(call_id)
