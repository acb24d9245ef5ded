"""What the hooks would give a new session, by their own code. They record it in scratch tables."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply, ToolCall
from stilltrue.handlers.prompt import primed
from stilltrue.handlers.report import Report
from stilltrue.handlers.session_start import fresh_catalog, opened
from stilltrue.handlers.tool import Touched, context_for
from stilltrue.recall.injected import STARTED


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
        session.record(STARTED)
        table = VerdictTable(settings.private, settings.root).copy_to(scratch)
        if catalog := fresh_catalog(settings):
            stack.enter_context(closing(catalog))

        def report() -> Report:
            step = Report(event, settings, session, catalog)
            step.table = table
            return step

        contexts = [opened(report(), Reply()).context, primed(report(), Reply()).context]
        if (paths or command) and settings["tool_hook"]:
            event.call = ToolCall("", [*paths], command, "", edits=False)
            touched = Touched(event.call, settings.folder or settings.root, settings.root)
            contexts.append(context_for(report(), touched))
        return Preview(*contexts)
