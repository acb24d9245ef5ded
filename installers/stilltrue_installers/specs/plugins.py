"""OpenCode and pi, which have no command hooks. `plugins/NAME.js` runs ours, and registers the server."""

from importlib import resources
from pathlib import Path

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import McpServer, Rules, SettingsEntry
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import OwnFile, SettingsFile


class PluginSpec(Spec):
    events = ("start", "prompt", "stop")
    tool = ("tool", "")
    compaction = ("compaction", "")
    grouped = typed = asks = False

    def _plugin(self, folder: str, *more: SettingsEntry) -> OwnFile:
        sources = resources.files("stilltrue_installers") / "plugins"
        script = "\n".join((sources / f"{part}.js").read_text("utf-8") for part in ("hook", self.name))
        entries = [*self.hooks(), McpServer(self.server("~")), *more]
        return OwnFile(self.folder / folder / "stilltrue.js", entries, body=script)


class OpenCodeSpec(PluginSpec):
    name, title = "opencode", "OpenCode"
    programs = ("opencode",)
    project_folder = ".opencode"
    tails = (" opencode", " opencode")

    def homes(self) -> list[Path]:
        return [self.machine.folder("XDG_CONFIG_HOME", ".config") / "opencode"]

    def files(self) -> list[SettingsFile]:
        denied = tuple(f"stilltrue {glob}" for glob in deny_rules.GLOBS)
        return [self._plugin("plugins", Rules("deny", denied))]


class PiSpec(PluginSpec):
    """Other programs are called `pi` too, so only its folder shows that it is here."""

    name = title = "pi"
    home = ("PI_CODING_AGENT_DIR", ".pi", "agent")
    project_folder = ".pi"
    tails = (" pi", " pi")

    def files(self) -> list[SettingsFile]:
        return [self._plugin("extensions")]
