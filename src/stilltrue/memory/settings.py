"""Reading and changing the settings."""

from typing import Any

from stilltrue.config import file, routing
from stilltrue.config.remotes import without_credentials
from stilltrue.memory import consent
from stilltrue.memory.context import UseCases
from stilltrue.recall import semantic


class SettingCases(UseCases):
    def paths(self) -> dict[str, str]:
        """Where the config, and this profile's repo, private state and index are."""
        return {
            name: getattr(self._context.settings, name) for name in ("config", "repo", "private", "index")
        }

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
            return consent.warning(routing.resolve(None, profile), command)
        if not name.startswith("semantic"):
            return None
        warning = semantic.problem(routing.resolve(self._context.folder, profile), fetch=name == "semantic")
        self._context.embed_new()
        return warning


def _values(settings: routing.Settings) -> dict[str, Any]:
    remote = without_credentials(settings["remote"])
    return {"profile": settings.profile, **settings.values, "repo": settings.repo, "remote": remote}
