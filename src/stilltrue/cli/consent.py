"""install-hooks' question: whether the person's own model may read their sessions and notes."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from stilltrue.cli import output
from stilltrue.config.schema import MODELS
from stilltrue.memory import consent
from stilltrue.memory.context import Context
from stilltrue.memory.settings import SettingCases

model_option = click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    help="Whether your own model reads sessions for lessons: the harness in which you typed, or this one for all.",
)


def choose_model(
    answer: str | None, profile: str | None, harnesses: Sequence[str], *, dry_run: bool
) -> list[str]:
    """Store `--model`, or else ask, once and only a person at a terminal. Returns what to tell them at the end."""
    context = Context(Path.home(), profile)
    if answer is None and context.settings.model_is_chosen:
        return []
    terms = [] if answer == "off" else consent.terms(context.settings, answer or "harness", harnesses)
    if answer is None:
        if dry_run or not (output.can_ask() and sys.stdout.isatty()):
            return [
                "No model reads your sessions. One finds far more lessons: see `install-hooks --model harness`."
            ]
        output.say("\n".join(["Your own model finds far more lessons than word lists do.", *terms]))
        answer, terms = "harness" if click.confirm(consent.QUESTION, default=False) else "off", []
    if not dry_run:
        SettingCases(context).set_setting("model", answer)
    state = f"`model` {'would be' if dry_run else 'is'} {answer} in the profile {context.settings.profile}."
    return [state, *terms]
