"""Whether a person is at the harness. Only some harnesses tell their hooks that a run is headless."""

from __future__ import annotations

import os

from stilltrue.config.harnesses import CLAUDE_CODE, CODEX
from stilltrue.handlers.event import Event
from stilltrue.learn.readers import codex

_PRINT_FLAGS = ("-p", "--print", "--prompt", "--prompt-file")
# A shell or two, and perhaps a launcher, lie between a harness and its hook.
_ANCESTORS = 4


def is_headless(event: Event) -> bool:
    if event.headless:
        return True
    if event.harness == CLAUDE_CODE.name:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    if event.harness == CODEX.name:
        return codex.is_scripted(event.transcript)
    return _was_given_its_prompt(event.harness)


def _was_given_its_prompt(harness: str) -> bool:
    """Whether the harness's own command line has the flag for a single, printed answer."""
    import psutil  # Slow to load, and the two most used harnesses say themselves whether they are headless.

    try:
        for process in psutil.Process().parents()[:_ANCESTORS]:
            words = process.cmdline()
            programs = [os.path.basename(word) for word in words if not word.startswith("-")][:2]
            if any(name.startswith(harness) or name == "agent" for name in programs):
                is_piped = os.name == "posix" and not process.terminal() and "acp" not in " ".join(words)
                has_flag = any(word.partition("=")[0] in _PRINT_FLAGS for word in words)
                return has_flag or (is_piped and harness == "gemini")
    except psutil.Error:
        pass  # Another user's process is no harness of ours.
    return False
