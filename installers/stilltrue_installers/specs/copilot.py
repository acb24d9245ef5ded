"""Copilot CLI. VS Code's agent reads the same hook file, if its events are in PascalCase and it has no `version`."""

from stilltrue_installers.entries import McpServer
from stilltrue_installers.spec import SAVING_TOOLS, Spec
from stilltrue_installers.targets import SettingsFile

_TOOLS = "Bash|powershell|Read|Edit|Write|Grep|Glob|apply_patch|run_in_terminal|[a-z_]+_file"


class CopilotSpec(Spec):
    name, title = "copilot", "Copilot"
    programs = ("copilot",)
    home = ("COPILOT_HOME", ".copilot")
    project_folder = ".github"
    tool = ("PostToolUse", f"^({_TOOLS})$")
    compaction = ("PreCompact", "")
    # Copilot has no allow rules for all of a user's projects, so the tool hook answers its question.
    saving = ("PermissionRequest", "|".join(f"stilltrue/{name}" for name in SAVING_TOOLS))
    grouped = False
    tails = (" copilot || true", " copilot; exit 0")

    def files(self) -> list[SettingsFile]:
        server = McpServer({"type": "stdio", **self.server()})
        return [
            SettingsFile(self.folder / "hooks" / "stilltrue.json", self.hooks()),
            SettingsFile(self.folder / ("mcp.json" if self.project else "mcp-config.json"), [server]),
        ]
