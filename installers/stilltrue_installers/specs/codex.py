"""Codex CLI."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from stilltrue_installers import command, deny_rules, spec
from stilltrue_installers.editor.text import UneditableError
from stilltrue_installers.entries import McpServer, lookup
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import read
from stilltrue_installers.targets import OwnFile, SettingsFile, TomlFile

# Codex gives a server almost none of its environment, and these decide which memory is used.
_PASSED_ON = [
    *(f"STILLTRUE_{name}" for name in ("HOME", "PROFILE", "INSIDE")),
    *(f"XDG_{name}_HOME" for name in ("CONFIG", "DATA", "CACHE")),
]
_DEFAULT_SECONDS = 600


def _folder(machine: Machine) -> Path:
    return machine.folder("CODEX_HOME", ".codex")


def _layout(machine: Machine, project: Path | None) -> list[SettingsFile]:
    folder = project / ".codex" if project else _folder(machine)
    hooks = spec.hooks(
        machine,
        spec.CLAUDE_EVENTS,
        lambda name: command.never_failing(machine, name, SPEC.name),
        tool=("PostToolUse", "Bash|apply_patch"),
    )
    rules = "".join(
        f"prefix_rule(pattern={json.dumps(['stilltrue', *words.split()])}, "
        f'decision="forbidden", justification="{deny_rules.REASON}")\n'
        for words in deny_rules.PREFIXES
    )
    server = McpServer({**spec.server(machine), "env_vars": _PASSED_ON}, ("mcp_servers",))
    return [
        SettingsFile(folder / "hooks.json", hooks),
        TomlFile(folder / "config.toml", [server]),
        OwnFile(folder / "rules" / "stilltrue.rules", text=rules),
    ]


def _config(machine: Machine) -> dict[str, Any]:
    try:
        return TomlFile(_folder(machine) / "config.toml").load()
    except UneditableError:
        return {}  # reported where the server is registered


def approvals(file: SettingsFile) -> dict[str, str]:
    """For each of our hooks, the key and the hash under which Codex records the person's approval."""
    settings, found = file.load(), {}
    for hook in file.hooks:
        event = re.sub(r"(?<!^)(?=[A-Z])", "_", hook.event).lower()
        for place in hook.places(settings):
            handler = {"async": False, "timeout": _DEFAULT_SECONDS, **lookup(settings, place)}
            identity = {**lookup(settings, place[:-2]), "event_name": event, "hooks": [handler]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
            found[f"{file.path}:{event}:{place[2]}:{place[4]}"] = f"sha256:{digest}"
    return found


def _states(machine: Machine, file: SettingsFile) -> list[tuple[Any, str]]:
    """What Codex has recorded about each of our hooks, beside the hash that an approval would hold."""
    states = lookup(_config(machine), ("hooks", "state"))
    # Codex resolves CODEX_HOME before it builds the key.
    resolved = str(file.path.parent.resolve() / file.path.name)
    return [
        (lookup(states, (key,)) or lookup(states, (key.replace(str(file.path), resolved),)), digest)
        for key, digest in approvals(file).items()
    ]


def _unapproved(machine: Machine, file: SettingsFile) -> bool:
    return any(lookup(state, ("trusted_hash",)) != digest for state, digest in _states(machine, file))


def _obstacles(machine: Machine, file: SettingsFile) -> list[str]:
    path = file.path
    found = spec.comment_obstacle(SPEC.title, path)
    if not (read(path) or b"{").lstrip().startswith((b"{", b"/")):
        found.append(f"Codex ignores {path} while it has a byte order mark. Save it as plain UTF-8.")
    if unknown := sorted(set(file.load()) - {"hooks", "description"}):
        found.append(f'Codex ignores all of {path} while it holds the key "{unknown[0]}". Remove it.')
    if lookup(_config(machine), ("features", "hooks")) is False:
        found.append(f"features.hooks is off in {_folder(machine) / 'config.toml'}. Remove that line.")
    if any(lookup(state, ("enabled",)) is False for state, _ in _states(machine, file)):
        found.append("A stilltrue hook is switched off in Codex. Switch it on under /hooks.")
    if _unapproved(machine, file):
        found.append(
            "Approve the stilltrue hooks in Codex: start it and answer its question, or use /hooks. "
            "Until then it skips them without a word."
        )
    return found


SPEC = spec.Spec(
    "codex",
    "Codex",
    ("codex",),
    (_folder,),
    _layout,
    asks=False,  # The tools' hints say that they neither destroy nor reach outside.
    obstacles=_obstacles,
    unapproved=_unapproved,
)
