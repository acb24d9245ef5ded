"""Commands that failed, and worked when started in another way. Only calls and exit statuses count, never output."""

import re
from collections.abc import Sequence
from itertools import takewhile

from stilltrue.learn.lessons import Lesson
from stilltrue.learn.transcript import Call
from stilltrue.learn.wording.words import FAMILIES, LAUNCHERS
from stilltrue.text.command_line import program

# With a pipe, a list or a script inside it, the exit status is not the command's own.
_NOT_SIMPLE = re.compile(r"[|;\n`<>$]|(?<!&)&(?!&)")
_LONGEST = 120
_NEXT_CALLS = 8
# Killed, or out of time: the command itself may be right.
_INTERRUPTED = (124, 130, 137, 143)


def lessons_in(calls: Sequence[Call], folder: str) -> list[Lesson]:
    """`folder` is where the session ran."""
    found: dict[str, Lesson] = {}
    for at, call in enumerate(calls):
        failed = words_of(call.target, folder) if call.kind == "shell" else []
        if call.status == 0:
            found.pop(" ".join(failed), None)
        elif failed and call.status not in (None, *_INTERRUPTED):
            # After an edit, a command may pass because the code was mended.
            for later in takewhile(lambda each: each.kind != "edit", calls[at + 1 : at + 1 + _NEXT_CALLS]):
                is_comparable = (later.kind, later.status, later.folder) == ("shell", 0, call.folder)
                if is_comparable and (text := advice(failed, words_of(later.target, folder))):
                    found[" ".join(failed)] = Lesson(text, later.id, command=text.split("`")[-2])
    return list(found.values())


def words_of(command: str, folder: str) -> list[str]:
    """A simple command's words, as they would be typed in `folder`; none for any other command."""
    text = command.replace(" 2>&1", "").strip().removeprefix(f"cd {folder} && ")
    text = text.replace(f" {folder}/", " ") if folder else text
    return [] if len(text) > _LONGEST or _NOT_SIMPLE.search(text) else text.split()


def advice(failed: list[str], worked: list[str]) -> str:
    """The note, if two commands differ only in what launches them, as `pytest` and `uv run pytest` do."""
    old, new = (list(takewhile(lambda word: program(word) in LAUNCHERS, each)) for each in (failed, worked))
    task = failed[len(old) :]
    if not task or task != worked[len(new) :] or failed[0] == worked[0]:
        return ""
    if old and new and not any({program(old[0]), program(new[0])} <= family for family in FAMILIES):
        return ""
    # Arguments and a script's name belong to that one run.
    shown = [] if old and new and ("." in task[0] or task[0].startswith("-")) else task[:1]
    return f"`{' '.join(old + shown)}` fails here; use `{' '.join(new + shown)}`."
