"""Claude Code."""

import re
from pathlib import Path

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import McpServer
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import SettingsFile

_OVERRIDE = "CLAUDE_CONFIG_DIR"
# The searches are here because a subagent often starts with one, and its first call brings the pinned notes.
_TOOLS = "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|WebFetch|WebSearch"


class ClaudeCodeSpec(Spec):
    name, title = "claude-code", "Claude Code"
    programs = ("claude",)
    home = (_OVERRIDE, ".claude")
    project_folder = ".claude"
    tool = ("PostToolUse", _TOOLS)

    def files(self) -> list[SettingsFile]:
        shells = ("Bash", "PowerShell") if self.machine.windows else ("Bash",)
        denied = [f"{shell}(stilltrue {glob})" for shell in shells for glob in deny_rules.GLOBS]
        denied += [f"Edit({self._pattern(glob)})" for glob in self.machine.protected]
        name = "settings.local.json" if self.project else "settings.json"
        # A project's own .mcp.json is committed; its private servers are kept in the user's file.
        under = ("projects", self.project.as_posix()) if self.project else ()
        server = McpServer({"type": "stdio", **self.server()}, (*under, "mcpServers"))
        return [
            SettingsFile(self.folder / name, [*self.hooks(), *self.rules(denied)]),
            SettingsFile(self.machine.folder(_OVERRIDE) / ".claude.json", [server]),
        ]

    def obstacles(self, hooks_file: SettingsFile) -> list[str]:
        found = self.comment_obstacle(hooks_file)
        if hooks_file.load().get("disableAllHooks"):
            found.append(f'"disableAllHooks" is set in {hooks_file.path}. Remove it.')
        return found

    def _pattern(self, glob: Path) -> str:
        # One leading slash would mean the project's root, and C:/x is written /c/x.
        absolute = "/" + re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", glob.as_posix())
        return re.sub(r"[][?]", r"\\\g<0>", self.machine.with_tilde(glob) or absolute)
