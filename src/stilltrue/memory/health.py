"""What `doctor` finds in each part of the memory, and repairs."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from typing import Literal

from stilltrue.base import git, log, notices
from stilltrue.errors import explain
from stilltrue.learn import health as learn_health
from stilltrue.memory import repo_health
from stilltrue.memory.context import Context, UseCases, refresh_index, use_case
from stilltrue.memory.learn import LearnCases
from stilltrue.memory.repo_health import RUN_FIX, HealthLines
from stilltrue.recall import semantic
from stilltrue.store import health
from stilltrue.store.index_write import Index


@dataclass(frozen=True)
class HealthFinding:
    area: str
    status: Literal["ok", "info", "fixed", "problem"]
    detail: str

    def to_json(self) -> dict[str, str]:
        return asdict(self)


class HealthCases(UseCases):
    @use_case
    def health(self, *, fix: bool = False) -> list[HealthFinding]:
        """Examine every part. With `fix`, repair what can be repaired with no loss."""
        context = self._context
        areas = {
            "config": _config_health(context),
            "git": _git_health(context),
            "private": _private_health(context, fix),
            "index": _index_health(context, fix),
            "store": repo_health.examine(context),
            "learning": _learning_health(context),
            "model": _model_health(context),
            "semantic": _semantic_health(context),
            "log": _log_health(context),
            "messages": _unseen_messages(context),
        }
        findings = []
        for area, found in areas.items():
            try:
                for status, detail in found:
                    findings.append(HealthFinding(area, status, detail))
            except Exception as error:  # one broken part must not hide the others
                findings.append(HealthFinding(area, "problem", explain(error).detail))
        return findings


def _config_health(context: Context) -> HealthLines:
    settings = context.settings
    source = settings.config if os.path.exists(settings.config) else "the defaults"
    yield "ok", f"Profile {settings.profile}, from {source}."
    for key in settings.unknown:
        yield "problem", f"{settings.config} has a key that means nothing: {key}. Correct or remove it."
    if not settings.enabled:
        yield "info", "`enabled` is false for this folder, so the hooks do nothing here."


def _git_health(context: Context) -> HealthLines:
    version = git.text(context.folder, "version")
    if problem := git.age_problem(version):
        yield "problem", problem
    else:
        yield "ok", version


def _private_health(context: Context, fix: bool) -> HealthLines:
    folder = context.settings.private
    if fault := health.unwritable(folder):
        yield "problem", fault
        return
    if health.is_exposed(folder) and fix:
        os.chmod(folder, 0o700)
        yield "fixed", f"{folder} is closed to other users again."
    elif health.is_exposed(folder):
        yield "problem", f"Other users can enter {folder}. {RUN_FIX}"
    with context.store() as store:
        damage = health.database_damage(store.private.path)
        if damage and fix:
            with store.locked():
                moved = health.move_away(store.private.path)
                Index.delete(context.settings)  # it holds lines that only the lost approvals had let in
            yield (
                "fixed",
                f"Damaged private state was moved to {moved}. Trust and approve again as asked.",
            )
        elif damage:
            yield "problem", f"{store.private.path} is damaged ({damage}). {RUN_FIX}"
        else:
            yield "ok", folder


def _index_health(context: Context, fix: bool) -> HealthLines:
    path = context.settings.index
    if fault := health.unwritable(os.path.dirname(path)):
        yield "problem", fault
    elif not (damage := health.database_damage(path)):
        yield "ok", path
    elif fix:
        with context.store() as store, store.locked():
            Index.delete(context.settings)
        refresh_index(context)
        yield "fixed", f"The index was corrupt ({damage}), and has been rebuilt."
    else:
        yield "problem", f"The index {path} is corrupt ({damage}), so nothing is primed. {RUN_FIX}"


def _learning_health(context: Context) -> HealthLines:
    for problem in learn_health.problems(context.settings):
        yield "problem", problem


def _model_health(context: Context) -> HealthLines:
    use = LearnCases(context).model_use()
    if use["model"] == "off":
        yield "info", "No model reads here, so lessons are found by word lists. See `install-hooks --model`."
        return
    yield (
        "ok",
        f"Model: {use['model']}. Calls today: {use['calls']} of {use['daily_calls']}, with {use['characters']:,} "
        f"characters. Sessions that wait for it: {use['waiting_sessions']}.",
    )
    if use["last_error"]:
        yield "problem", f"The last call failed: {use['last_error']} The turns wait, and word lists stand in."


def _semantic_health(context: Context) -> HealthLines:
    if found := semantic.problem(context.settings):
        yield "problem", found


def _log_health(context: Context) -> HealthLines:
    """A worker has nobody to tell of a failure but the log."""
    if line := log.last():
        yield "info", f"The latest entry in {log.path()}: {line}"


def _unseen_messages(context: Context) -> HealthLines:
    """Cursor and Devin show no hook's message, so this is where their users read them."""
    private = context.settings.private
    messages = notices.read(private, keep=context.agent or not notices.was_mentioned(private))
    if messages and context.agent:
        yield "info", f"Waiting for the person to run this in their own terminal: {len(messages)}."
    else:
        for message in messages:
            yield "info", message.removeprefix("stilltrue: ")
