"""The settings, and the memory's own health as `doctor` reports it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any, Literal

from stilltrue.base import git, log, notices
from stilltrue.config import routing
from stilltrue.errors import explain
from stilltrue.memory.context import Context, UseCases, refresh_index, use_case
from stilltrue.memory.model import model_health
from stilltrue.store.index_write import Index
from stilltrue.store.store import Store

Status = Literal["ok", "info", "fixed", "problem"]
_Found = Iterator[tuple[Status, str]]
_FIX = "Run `stilltrue doctor --fix`."


@dataclass(frozen=True)
class HealthFinding:
    area: str
    status: Status
    detail: str

    def to_json(self) -> dict[str, str]:
        return asdict(self)


class AdminCases(UseCases):
    @use_case
    def paths(self) -> dict[str, str]:
        """Where the config, and this profile's repo, private state and index are."""
        return {
            name: getattr(self._context.settings, name) for name in ("config", "repo", "private", "index")
        }

    @use_case
    def settings(self) -> dict[str, Any]:
        """Every setting, as it applies in this folder."""
        return _values(self._context.settings)

    @use_case
    def get_setting(self, key: str) -> Any:
        """One setting as it applies in this folder. `profiles.NAME.KEY` asks about another profile."""
        from stilltrue.config import file

        profile, name = file.split_key(key, self._context.settings.profile)
        return _values(routing.resolve(self._context.folder, profile))[name]

    @use_case
    def set_setting(self, key: str, value: object) -> str | None:
        """Change config.toml: `profile` sets the default profile, and any other key is set for this profile.

        Turning `semantic` on fetches the model. The result is a warning if the model cannot be used.
        """
        from stilltrue.config import file

        self._context.person_only("Changing the config")
        profile, name = file.split_key(key, self._context.settings.profile)
        file.store(profile, name, file.parse_value(name, value))
        command = routing.resolve(None, profile)["model_command"] if name == "model" else ""
        if command:
            file.store(profile, "model_command", "")  # It would go on being used in place of this choice.
        self._context.settings = routing.resolve(
            self._context.folder, None if name == "profile" else self._context.settings.profile
        )
        if name == "model":
            from stilltrue.memory import consent

            return consent.warning(routing.resolve(None, profile), command)
        if not name.startswith("semantic"):
            return None
        from stilltrue.recall import semantic

        warning = semantic.prepare(routing.resolve(self._context.folder, profile), fetch=name == "semantic")
        self._context.embed_new()
        return warning

    @use_case
    def health(self, *, fix: bool = False) -> list[HealthFinding]:
        """Examine every part. With `fix`, repair what can be repaired with no loss."""
        from stilltrue.memory import repo_health

        areas = {
            "config": _config_health(self._context),
            "git": _git_health(self._context),
            "private": _private_health(self._context, fix),
            "index": _index_health(self._context, fix),
            "store": repo_health.examine(self._context, fix),
            "profiles": _hidden_by_profile(self._context),
            "learning": _learning_health(self._context),
            "model": model_health(self._context),
            "semantic": _semantic_health(self._context),
            "log": _log_health(self._context),
            "messages": _unseen_messages(self._context),
        }
        findings = []
        for area, found in areas.items():
            try:
                for status, detail in found:
                    findings.append(HealthFinding(area, status, detail))
            except Exception as error:  # one broken part must not hide the others
                findings.append(HealthFinding(area, "problem", explain(error).detail))
        return findings


def _config_health(context: Context) -> _Found:
    settings = context.settings
    source = settings.config if os.path.exists(settings.config) else "the defaults"
    yield "ok", f"Profile {settings.profile}, from {source}."
    for key in settings.unknown:
        yield "problem", f"{settings.config} has a key that means nothing: {key}. Correct or remove it."
    if not settings.enabled:
        yield "info", "`enabled` is false for this folder, so the hooks do nothing here."


def _git_health(context: Context) -> _Found:
    version = git.text(context.folder, "version")
    if problem := git.age_problem(version):
        yield "problem", problem
    else:
        yield "ok", version


def _private_health(context: Context, fix: bool) -> _Found:
    from stilltrue.store import health

    folder = context.settings.private
    if fault := health.unwritable(folder):
        yield "problem", fault
        return
    if health.is_exposed(folder) and fix:
        os.chmod(folder, 0o700)
        yield "fixed", f"{folder} is closed to other users again."
    elif health.is_exposed(folder):
        yield "problem", f"Other users can enter {folder}. {_FIX}"
    with closing(Store(context.settings)) as store:
        damage = health.database_damage(store.private.path)
        if damage and fix:
            with store.locked():
                aside = health.set_aside(store.private.path)
                Index.delete(context.settings)  # it holds lines that only the lost approvals had let in
            yield (
                "fixed",
                f"Damaged private state was moved to {aside}. Trust and approve again as asked.",
            )
        elif damage:
            yield "problem", f"{store.private.path} is damaged ({damage}). {_FIX}"
        else:
            yield "ok", folder


def _index_health(context: Context, fix: bool) -> _Found:
    from stilltrue.store import health

    path = context.settings.index
    if fault := health.lacks_search() or health.unwritable(os.path.dirname(path)):
        yield "problem", fault
    elif not (damage := health.index_damage(context.settings)):
        yield "ok", path
    elif fix:
        with closing(Store(context.settings)) as store, store.locked():
            Index.delete(context.settings)
        refresh_index(context)
        yield "fixed", f"The index was corrupt ({damage}), and has been rebuilt."
    else:
        yield "problem", f"The index {path} is corrupt ({damage}), so nothing is primed. {_FIX}"


def _hidden_by_profile(context: Context) -> _Found:
    data = os.path.dirname(os.path.dirname(context.settings.private))
    # On macOS and Windows the config, and on Windows the cache, lie among the profiles' folders.
    names = os.listdir(data) if os.path.isdir(data) else []
    used = [name for name in names if _is_profile_folder(os.path.join(data, name))]
    for name in sorted({*context.settings.profiles, *used} - {context.settings.profile}):
        with Context(context.folder, name).reading() as store:
            count = len(store.index.in_scope())
        if count:
            detail = f"Notes hidden here because they are in the profile {name}: {count}."
            yield "info", f"{detail} See `stilltrue list --profile {name}`."


def _learning_health(context: Context) -> _Found:
    from stilltrue.learn.health import problems

    for problem in problems(context.settings):
        yield "problem", problem


def _semantic_health(context: Context) -> _Found:
    from stilltrue.recall.semantic import problem

    if found := problem(context.settings):
        yield "problem", found


def _log_health(context: Context) -> _Found:
    """A worker has nobody to tell of a failure but the log."""
    if line := log.last():
        yield "info", f"The latest entry in {log.path()}: {line}"


def _unseen_messages(context: Context) -> _Found:
    """Cursor and Devin show no hook's message, so this is where their users read them."""
    private = context.settings.private
    messages = notices.read(private, keep=context.agent or not notices.was_mentioned(private))
    if messages and context.agent:
        yield "info", f"Waiting for the person to run this in their own terminal: {len(messages)}."
    else:
        for message in messages:
            yield "info", message.removeprefix("stilltrue: ")


def _values(settings: routing.Settings) -> dict[str, Any]:
    from stilltrue.config.remotes import without_credentials

    remote = without_credentials(settings["remote"])
    return {"profile": settings.profile, **settings.values, "repo": settings.repo, "remote": remote}


def _is_profile_folder(folder: str) -> bool:
    return any(os.path.isdir(os.path.join(folder, part)) for part in ("memory", "private"))
