"""What the hooks would give a new session, by their own code. They record it in scratch tables."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.routing import Settings
from stilltrue.handlers import prompt as prompt_hook
from stilltrue.handlers import tool as tool_hook
from stilltrue.handlers.event import Event, Reply, ToolCall
from stilltrue.handlers.fresh_index import fresh_catalog
from stilltrue.handlers.report import Report


class Preview(NamedTuple):
    """The context of each step, in the order in which one session would get them."""

    start: str = ""
    prompt: str = ""
    tool: str = ""


def preview(
    settings: Settings, harness: str, prompt: str = "", paths: Sequence[str] = (), command: str = ""
) -> Preview:
    """A start, then the prompt, then one call that reads `paths` and runs `command`, which is not run."""
    if not settings.enabled:
        return Preview()
    event = Event(harness, "preview", settings.folder, prompt=prompt, source="startup")
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        session = Session(scratch, harness, event.session_id)
        table = VerdictTable(settings.private, settings.root).copy_to(scratch)
        if catalog := fresh_catalog(settings):
            stack.enter_context(closing(catalog))
        start = Report(event, settings, session, table, catalog).at_start()
        primed = prompt_hook.primed(event, settings, session, table, catalog, Reply())
        if not ((paths or command) and settings["tool_hook"]):
            return Preview(start.context, primed.context)
        event.call = ToolCall("", [*paths], command, "", edits=False)
        touched = tool_hook.Touched(event.call, [], settings.folder or settings.root, settings.root)
        return Preview(
            start.context,
            primed.context,
            tool_hook.reply(event, touched, settings, session, table, catalog).context,
        )
