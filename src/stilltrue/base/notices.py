"""Short messages that the person is to see once. A file each, and whoever deletes it shows it. Light."""

from __future__ import annotations

import os
import time

from stilltrue.base import days, files

_SHOWN = 3
_EXCERPT = 70
_KEPT = 50


def folder(private: str) -> str:
    return os.path.join(private, "notices")


def post(private: str, message: str, *, at_start: bool = False) -> None:
    """Leave a message for the next prompt or session start; with `at_start`, for a session start alone."""
    name = f"{time.time_ns()}-{os.getpid()}.{'start' if at_start else 'any'}"
    try:
        files.write(os.path.join(folder(private), name), message.encode(errors="replace"), durable=False)
    except OSError:
        pass  # The write that it tells of has succeeded, and must be reported so.


def read(private: str, *, at_start: bool = True, keep: bool = False) -> list[str]:
    """The waiting messages, oldest first. Unless they are to be kept, they now count as shown."""
    messages = []
    try:
        for path in _waiting(private, at_start):
            data = files.read(path)
            if data and (keep or files.remove(path)):
                messages.append(data.decode(errors="replace"))
    except OSError:
        pass
    return list(dict.fromkeys(messages))


def claim_mention(private: str) -> bool:
    """Whether to say that messages wait, where they cannot be shown: once a day at most, and only of new ones."""
    marker, today = _marker(private), days.today()
    try:
        paths = _waiting(private, at_start=True)
        for path in paths[:-_KEPT]:
            files.remove(path)
        day, _, newest = (files.read(marker) or b"").decode(errors="replace").partition(" ")
        if not paths or day == today or newest == os.path.basename(paths[-1]):
            return False
        files.write(marker, f"{today} {os.path.basename(paths[-1])}".encode(), durable=False)
    except OSError:
        return False
    return True


def was_mentioned(private: str) -> bool:
    """Whether the person uses a harness that shows no message."""
    return os.path.exists(_marker(private))


def _marker(private: str) -> str:
    return os.path.join(folder(private), "mentioned")


def _waiting(private: str, at_start: bool) -> list[str]:
    endings = (".any", ".start") if at_start else (".any",)
    names = sorted(name for name in os.listdir(folder(private)) if name.endswith(endings))
    return [os.path.join(folder(private), name) for name in names]


def take(private: str, *, at_start: bool = False) -> str:
    """The waiting messages, the newest few in full."""
    lines = read(private, at_start=at_start)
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
