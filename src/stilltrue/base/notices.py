"""Short messages that the person is to see once. A file each, and whoever deletes it shows it. Light."""

from __future__ import annotations

import os
import time

from stilltrue.base import days, files

_SHOWN = 3
_EXCERPT = 70
_KEPT = 50
_IMPORTANT = ".important"
# More than these wait for the next session start, so that a hook's output has room for all else.
_SHOWN_IMPORTANT = 6


def folder(private: str) -> str:
    return os.path.join(private, "notices")


def post(private: str, message: str, *, at_start: bool = False, important: bool = False) -> None:
    """Leave a message for the next prompt or session start; with `at_start`, for a session start alone.

    An `important` one is for a session start too, and no number of newer ones crowds it out.
    """
    kind = _IMPORTANT if important else ".start" if at_start else ".any"
    name = f"{time.time_ns()}-{os.getpid()}{kind}"
    try:
        files.write(os.path.join(folder(private), name), message.encode(errors="replace"), durable=False)
    except OSError:
        pass  # The write that it tells of has succeeded, and must be reported so.


def read(private: str, *, at_start: bool = True, keep: bool = False) -> list[str]:
    """The waiting messages, oldest first. Unless they are to be kept, they now count as shown."""
    return _read(private, (".any", ".start", _IMPORTANT) if at_start else (".any",), keep)


def _read(private: str, endings: tuple[str, ...], keep: bool, most: int | None = None) -> list[str]:
    messages = []
    try:
        for path in _waiting(private, endings)[:most]:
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
        paths = _waiting(private, (".any", ".start", _IMPORTANT))
        for path in paths[:-_KEPT]:
            if not path.endswith(_IMPORTANT):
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


def _waiting(private: str, endings: tuple[str, ...]) -> list[str]:
    names = sorted(name for name in os.listdir(folder(private)) if name.endswith(endings))
    return [os.path.join(folder(private), name) for name in names]


def take(private: str, *, at_start: bool = False) -> str:
    """The waiting messages, the important ones and the newest few others in full."""
    important = _read(private, (_IMPORTANT,), False, _SHOWN_IMPORTANT) if at_start else []
    lines = _read(private, (".any", ".start") if at_start else (".any",), False)
    if len(lines) > _SHOWN:
        lines = [
            *lines[-_SHOWN:],
            f"stilltrue: {len(lines) - _SHOWN} more updates; see `stilltrue list --all`.",
        ]
    return "\n".join([*important, *lines])


def excerpt(text: str, length: int = _EXCERPT) -> str:
    """The start of a text, on one line, with nothing that a terminal would act on."""
    line = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return line if len(line) <= length else line[: length - 3] + "..."
