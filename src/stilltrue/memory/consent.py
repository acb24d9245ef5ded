"""What the person is told before a model reads anything: what is sent, to whom, and how much."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.config.routing import Settings
from stilltrue.learn.model.plain import CALLS

QUESTION = "Let your own model read your sessions and notes?"


def terms(settings: Settings, choice: str, harnesses: Sequence[str]) -> list[str]:
    """`choice` is a value of `model`. `harnesses` are those that the person uses."""
    readers = [name for name in CALLS if name == choice or (choice == "harness" and name in harnesses)]
    if choice == "harness":
        whom = "only the harness in which you typed them, under your own login"
    else:
        whom = f"{CALLS[choice].title}, from every harness's sessions"
    lines = [
        "What is sent: what you type to your agent, its replies, the paths of the project's files that it touched, "
        "commands that kept failing, and your notes. Never a file's content, tool output, <private> text "
        "or what looks like a secret.",
        f"To whom: {whom}.",
        f"How much: in the background, at most {settings['model_daily_calls']} calls a day (`model_daily_calls`), "
        "usually of 2,000 to 15,000 tokens each. They count against your plan.",
        *(CALLS[name].caveat for name in readers if CALLS[name].caveat),
    ]
    unread = [name.title() for name in harnesses if name not in CALLS]
    if unread and choice == "harness":
        lines.append(
            f"{' and '.join(unread)} cannot run without tools, so no model reads those sessions unless you name "
            f"another harness: `stilltrue config set model {'|'.join(CALLS)}`."
        )
    return lines


def warning(settings: Settings, replaced_command: str) -> str | None:
    """What the person should know on setting `model`, before it is used."""
    lines = [plain.caveat for name, plain in CALLS.items() if settings["model"] in (name, "harness")]
    lines.append(replaced_command and f"`model_command` is now empty. It was: {replaced_command}")
    return " ".join(filter(None, lines)) or None
