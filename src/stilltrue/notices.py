"""Short messages that the person is to see once. A file each, and whoever deletes it shows it. Light."""

from __future__ import annotations

import os
import time

from stilltrue import files

_SHOWN = 3
_EXCERPT = 70


def folder(private: str) -> str:
    return os.path.join(private, "notices")


def post(private: str, message: str, *, at_start: bool = False) -> None:
    """Leave a message for the next prompt or session start; with `at_start`, for a session start alone."""
    name = f"{time.time_ns()}-{os.getpid()}.{'start' if at_start else 'any'}"
    try:
        files.write(os.path.join(folder(private), name), message.encode(errors="replace"), durable=False)
    except OSError:
        pass  # The write that it tells of has succeeded, and must be reported so.


def take(private: str, *, at_start: bool = False) -> str:
    """The waiting messages, the newest few in full."""
    endings = (".any", ".start") if at_start else (".any",)
    messages = []
    try:
        for name in sorted(name for name in os.listdir(folder(private)) if name.endswith(endings)):
            path = os.path.join(folder(private), name)
            data = files.read(path)
            if data and files.remove(path):
                messages.append(data.decode(errors="replace"))
    except OSError:
        pass
    lines = list(dict.fromkeys(messages))
    if len(lines) > _SHOWN:
        lines = [
            *lines[-_SHOWN:],
            f"stilltrue: {len(lines) - _SHOWN} more updates; see `stilltrue list --all`.",
        ]
    return "\n".join(lines)


def excerpt(text: str) -> str:
    """The start of a text, on one line, with nothing that a terminal would act on."""
    line = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return line if len(line) <= _EXCERPT else line[: _EXCERPT - 3] + "..."
