"""Reading and changing the settings."""

from collections.abc import Sequence
from typing import Any

from stilltrue.config import file, routing
from stilltrue.config.remotes import without_credentials
from stilltrue.learn.model.plain import CALLS
from stilltrue.memory.context import UseCases
from stilltrue.recall import semantic


class SettingCases(UseCases):
    def paths(self) -> dict[str, str]:
        """Where the config, and this profile's repo, private state and index are."""
        settings = self._context.settings
        return {name: getattr(settings, name) for name in ("config", "repo", "private", "index")}

    def settings(self) -> dict[str, Any]:
        """Every setting, as it applies in this folder."""
        return _values(self._context.settings)

    def get_setting(self, key: str) -> Any:
        """One setting as it applies in this folder. `profiles.NAME.KEY` asks about another profile."""
        profile, name = file.split_key(key, self._context.settings.profile)
        return _values(routing.resolve(self._context.folder, profile))[name]

    def set_setting(self, key: str, value: object) -> str | None:
        """Change config.toml: `profile` sets the default profile, and any other key is set for this profile.

        Turning `semantic` on fetches the model. The result is a warning if the model cannot be used.
        """
        context = self._context
        context.person_only("Changing the config")
        profile, name = file.split_key(key, context.settings.profile)
        file.store(profile, name, file.parse_value(name, value))
        warnings = _on_choosing_a_model(routing.resolve(None, profile)) if name == "model" else []
        in_effect = None if name == "profile" else context.settings.profile
        context.settings = routing.resolve(context.folder, in_effect)
        if name.startswith("semantic"):
            problem = semantic.problem(routing.resolve(context.folder, profile), fetch=name == "semantic")
            context.embed_new()
            return problem
        return " ".join(filter(None, warnings)) or None


def consent_terms(settings: routing.Settings, choice: str, harnesses: Sequence[str]) -> list[str]:
    """What the person is told before they set `model` to `choice`. `harnesses` are those that they use."""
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


def _on_choosing_a_model(settings: routing.Settings) -> list[str]:
    """Empty `model_command`, which would go on being used in its place. Returns what the person should know."""
    warnings = [plain.caveat for name, plain in CALLS.items() if settings["model"] in (name, "harness")]
    if command := settings["model_command"]:
        file.store(settings.profile, "model_command", "")
        warnings.append(f"`model_command` is now empty. It was: {command}")
    return warnings


def _values(settings: routing.Settings) -> dict[str, Any]:
    remote = without_credentials(settings["remote"])
    return {"profile": settings.profile, **settings.values, "repo": settings.repo, "remote": remote}
