"""Reading and changing the settings."""

from __future__ import annotations

from typing import Any

from stilltrue.config import routing
from stilltrue.memory.base import Base


class Configuring(Base):
    def paths(self) -> dict[str, str]:
        """Where the config, and this profile's repo, private state and index are."""
        return {name: getattr(self._settings, name) for name in ("config", "repo", "private", "index")}

    def settings(self) -> dict[str, Any]:
        """Every setting, as it applies in this folder."""
        return _values(self._settings)

    def get_setting(self, key: str) -> Any:
        """One setting as it applies in this folder. `profiles.NAME.KEY` asks about another profile."""
        from stilltrue.config import file

        profile, name = file.split_key(key, self._settings.profile)
        return _values(routing.resolve(self._folder, profile))[name]

    def set_setting(self, key: str, value: object) -> str | None:
        """Change config.toml: `profile` sets the default profile, and any other key is set for this profile.

        Turning `semantic` on fetches the model. The result is a warning if the model cannot be used.
        """
        from stilltrue.config import file

        self._person_only("Changing the config")
        profile, name = file.split_key(key, self._settings.profile)
        file.store(profile, name, file.parse_value(name, value))
        self._settings = routing.resolve(self._folder, None if name == "profile" else self._settings.profile)
        if not name.startswith("semantic"):
            return None
        from stilltrue.recall import semantic

        warning = semantic.prepare(routing.resolve(self._folder, profile), fetch=name == "semantic")
        self._embed_new()
        return warning


def _values(settings: routing.Settings) -> dict[str, Any]:
    from stilltrue.config.remotes import without_credentials

    remote = without_credentials(settings["remote"])
    return {"profile": settings.profile, **settings.values, "repo": settings.repo, "remote": remote}
