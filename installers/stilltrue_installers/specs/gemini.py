"""Gemini CLI."""

import json
import re
from pathlib import Path

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import SERVER, McpServer, lookup
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import OwnFile, SettingsFile


class GeminiSpec(Spec):
    name, title = "gemini", "Gemini"
    programs = ("gemini",)
    project_folder = ".gemini"
    events = ("SessionStart", "BeforeAgent", "AfterAgent")
    tool = ("AfterTool", "^(run_shell_command|read_file|replace|write_file)$")
    compaction = ("PreCompress", "manual")  # With the trigger "auto" it fires before every model call.
    per_second = 1000
    tails = (" gemini || true", " gemini; exit 0")

    def homes(self) -> list[Path]:
        return [self.machine.folder("GEMINI_CLI_HOME") / ".gemini"]

    def files(self) -> list[SettingsFile]:
        server = self.server("${HOME}")
        # Gemini refuses, with a warning at every start, to set Python's variables for a server.
        del server["env"]
        # The lowest priority lets any rule of the person's own win.
        allowed = [
            _rule(mcpName=SERVER, toolName=name, decision="allow", priority=0) for name in self.allowed()
        ]
        policies = {"stilltrue.toml": self._denied(), "stilltrue-saving.toml": allowed}
        folder = self.homes()[0] / "policies"  # Gemini reads no policy from a project.
        return [
            SettingsFile(self.folder / "settings.json", [*self.hooks(), McpServer(server)]),
            *(OwnFile(folder / name, body="\n".join(rules)) for name, rules in policies.items() if rules),
        ]

    def obstacles(self, hooks_file: SettingsFile) -> list[str]:
        is_off = lookup(hooks_file.load(), ("hooksConfig", "enabled")) is False
        return [f"hooksConfig.enabled is off in {hooks_file.path}. Remove it."] if is_off else []

    def _denied(self) -> list[str]:
        """Patterns are in RE2 syntax, and are matched against a tool's arguments written as JSON."""
        actions = [rf"{words}\b" for words in deny_rules.COMMANDS] + [*map(".*".join, deny_rules.OPTIONS)]
        rules = [_deny("run_shell_command", commandRegex=rf"\S*\bstilltrue ({'|'.join(actions)})")]
        for glob in self.machine.protected:
            inside = json.dumps(str(glob), ensure_ascii=False).replace("**", "*")
            literal = re.sub(r"[][\\.+?(){}|^$]", r"\\\g<0>", inside).replace("*", '[^"]*')
            rules.append(_deny(["write_file", "replace"], argsPattern=f'"file_path":{literal}'))
        return rules


def _deny(tools: str | list[str], **pattern: str) -> str:
    return _rule(toolName=tools, **pattern, decision="deny", priority=999, denyMessage=deny_rules.REASON)


def _rule(**rule: object) -> str:
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rule.items()]
    return "[[rule]]\n" + "".join(lines)
