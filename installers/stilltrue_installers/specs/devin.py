"""Devin CLI, and Desktop's Devin Local agent. Desktop's Cascade agent has other hooks, and is not wired."""

from pathlib import Path
from typing import Any

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import McpServer
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import SettingsFile


class DevinSpec(Spec):
    """Devin also imports Claude Code's hooks, but one event that it does not know voids that import."""

    name, title = "devin", "Devin"
    programs = ("devin",)
    project_folder = ".devin"
    tool = ("PostToolUse", "^(exec|read|write|edit|notebook_edit|apply_patch)$")
    compaction = ("PostCompaction", "")
    windows_shell = "sh"

    def homes(self) -> list[Path]:
        config = ("APPDATA", "AppData", "Roaming") if self.machine.windows else ("XDG_CONFIG_HOME", ".config")
        return [
            self.machine.folder(*each) / "devin" for each in (config, ("XDG_DATA_HOME", ".local", "share"))
        ]

    def payload(self, folder: str) -> dict[str, Any]:
        return {}

    def files(self) -> list[SettingsFile]:
        paths = (self.machine.with_tilde(path) or path.as_posix() for path in self.machine.protected)
        denied = [f"Exec(stilltrue {words})" for words in deny_rules.PREFIXES]
        rules = self.rules([*denied, *map("Write({})".format, paths)])
        # In a project, only the `.local` files stay out of git.
        suffix = ".local.json" if self.project else ".json"
        return [
            SettingsFile(self.folder / f"config{suffix}", [*self.hooks(), *rules], trailing_commas=True),
            SettingsFile(
                self.folder / f"mcp_config{suffix}", [McpServer(self.server())], trailing_commas=True
            ),
        ]
