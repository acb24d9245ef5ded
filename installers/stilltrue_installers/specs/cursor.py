"""Cursor IDE and CLI."""

from pathlib import Path
from typing import Any

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import McpServer, RequiredKey
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import SettingsFile

_VERSION = RequiredKey(("version",), 1)


class CursorSpec(Spec):
    name, title = "cursor", "Cursor"
    programs = ("cursor", "cursor-agent")
    project_folder = ".cursor"
    # `cursor-agent -p` fires no stop event, so the end of the session is one too.
    events = ("sessionStart", "beforeSubmitPrompt", "stop", "sessionEnd")
    tool = ("postToolUse", "^(Shell|Read|Write|Delete|Grep|List)$")
    compaction = ("preCompact", "")
    grouped = typed = False

    def homes(self) -> list[Path]:
        """The second is for the CLI's own settings. Only those move: hooks and servers stay in the home folder."""
        usual = self.machine.home / ".cursor"
        if self.machine.env.get("CURSOR_CONFIG_DIR", "").strip():
            return [usual, self.machine.folder("CURSOR_CONFIG_DIR")]
        if self.machine.env.get("XDG_CONFIG_HOME", "").strip():
            return [usual, self.machine.folder("XDG_CONFIG_HOME") / "cursor"]
        return [usual, usual]

    def payload(self, folder: str) -> dict[str, Any]:
        return {"cursor_version": "", "workspace_roots": [folder], "transcript_path": None}

    def files(self) -> list[SettingsFile]:
        # Cursor does not start a server in the project's folder.
        server = self.server("${userHome}", CURSOR_PROJECT_DIR="${workspaceFolder}")
        return [
            SettingsFile(self.folder / "hooks.json", [_VERSION, *self.hooks()]),
            SettingsFile(self.folder / "mcp.json", [McpServer({"type": "stdio", **server})]),
            *self._permissions(),
        ]

    def obstacles(self, hooks_file: SettingsFile) -> list[str]:
        if self.project and hooks_file.path.is_symlink():
            return [f"Cursor refuses a symlink for a project's hooks. Make {hooks_file.path} a plain file."]
        return []

    def _permissions(self) -> list[SettingsFile]:
        denied = [f"Shell(stilltrue:{words}*)" for words in deny_rules.COMMANDS]
        denied += [f"Shell(stilltrue:{verb} *{option}*)" for verb, option in deny_rules.OPTIONS]
        denied += [f"Write({glob.as_posix()})" for glob in self.machine.protected]
        entries = [RequiredKey(("permissions", "allow"), []), *self.rules(denied, "Mcp(stilltrue:{})")]
        if self.project:
            return [SettingsFile(self.folder / "cli.json", entries)]
        usual, chosen = (folder / "cli-config.json" for folder in self.homes())
        # A shell without the variable reads the usual file.
        paths = dict.fromkeys([chosen, usual] if usual.exists() else [chosen])
        return [SettingsFile(path, [_VERSION, *entries]) for path in paths]
