"""Gemini CLI."""

import json
import re
from pathlib import Path

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.entries import SERVER, McpServer, lookup
from stilltrue_installers.machine import Machine
from stilltrue_installers.targets import OwnFile, SettingsFile

_EVENTS = {"SessionStart": command.START, "BeforeAgent": command.PROMPT, "AfterAgent": command.STOP}


def _folder(machine: Machine) -> Path:
    return machine.folder("GEMINI_CLI_HOME") / ".gemini"


def _deny(tools: str | list[str], **pattern: str) -> str:
    return _rule(toolName=tools, **pattern, decision="deny", priority=999, denyMessage=deny_rules.REASON)


def _rule(**rule: object) -> str:
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rule.items()]
    return "[[rule]]\n" + "".join(lines)


def _policy(machine: Machine) -> str:
    """Patterns are in RE2 syntax, and are matched against a tool's arguments written as JSON."""
    actions = [
        *(rf"{words}\b" for words in deny_rules.COMMANDS),
        *(".*".join(pair) for pair in deny_rules.OPTIONS),
    ]
    rules = [_deny("run_shell_command", commandRegex=rf"\S*\bstilltrue ({'|'.join(actions)})")]
    for glob in machine.protected:
        inside = json.dumps(str(glob), ensure_ascii=False).replace("**", "*")
        literal = re.sub(r"[][\\.+?(){}|^$]", r"\\\g<0>", inside).replace("*", '[^"]*')
        rules.append(_deny(["write_file", "replace"], argsPattern=f'"file_path":{literal}'))
    return "\n".join(rules)


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    hooks = spec.hooks(
        machine,
        _EVENTS,
        lambda program: command.never_failing(machine, program, SPEC.name, "; exit 0"),
        tool=("AfterTool", "^(run_shell_command|read_file|replace|write_file)$"),
        # With the trigger "auto" it fires before every model call.
        compaction=("PreCompress", "manual"),
        per_second=1000,
    )
    folder = project / ".gemini" if project else _folder(machine)
    # Gemini refuses, with a warning at every start, to set Python's variables for a server.
    server = McpServer({key: value for key, value in spec.server(machine, "${HOME}").items() if key != "env"})
    # The lowest priority lets any rule of the person's own win.
    allowed = (
        _rule(mcpName=SERVER, toolName=tool, decision="allow", priority=0) for tool in spec.allowed(machine)
    )
    policies = {"stilltrue.toml": _policy(machine), "stilltrue-saving.toml": "\n".join(allowed)}
    # Gemini reads no policy from a project.
    own = [
        OwnFile(_folder(machine) / "policies" / name, text=text) for name, text in policies.items() if text
    ]
    return [SettingsFile(folder / "settings.json", [*hooks, server]), *own]


def _obstacles(machine: Machine, file: SettingsFile) -> list[str]:
    if lookup(file.load(), ("hooksConfig", "enabled")) is False:
        return [f"hooksConfig.enabled is off in {file.path}. Remove it."]
    return []


SPEC = spec.Spec("gemini", "Gemini", ("gemini",), (_folder,), _layout, obstacles=_obstacles)
