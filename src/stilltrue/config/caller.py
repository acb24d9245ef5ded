"""Whether an agent started this process. It is a hint, not a boundary: an agent can unset a variable."""

from __future__ import annotations

import os

from stilltrue.config import harnesses
from stilltrue.config.session_starts import SessionStart


def is_agent(*, in_hook: bool = False) -> bool:
    """With `in_hook`, true if an agent ran the hook by hand, or ran the harness that called it."""
    marks = {
        name
        for name in harnesses.every(lambda row: row.agent_variables)
        if os.environ.get(name, "") not in ("", "0")
    }
    if in_hook:
        marks.difference_update(harnesses.every(lambda row: row.hook_variables))
    # Claude Code marks its hooks as it marks its agent's shell, but for the end of this value.
    if in_hook and os.environ.get("AI_AGENT", "").endswith("harness"):
        marks -= {"AI_AGENT", "CLAUDE_CODE_CHILD_SESSION"}
    # Its IDE extensions set this one in the person's terminals too. Its agent's shell never has a terminal.
    if in_hook or ("CLAUDE_CODE_ENTRYPOINT" not in os.environ and any(map(os.isatty, (0, 1, 2)))):
        marks.discard("CLAUDECODE")
    return bool(marks)


def agents_session() -> SessionStart | None:
    """How the session began whose agent started this process, if its harness names it."""
    rows = (row for row in harnesses.HARNESSES.values() if os.environ.get(row.session_variable))
    found = (SessionStart.load(row.name, os.environ[row.session_variable]) for row in rows)
    return next(filter(None, found), None) if is_agent() else None
