"""Codex CLI."""

import hashlib
import json
import re
from typing import Any

from stilltrue_installers import deny_rules
from stilltrue_installers.entries import McpServer, lookup
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import OwnFile, SettingsFile, TomlFile

# Codex gives a server almost none of its environment, and these decide which memory is used.
_PASSED_ON = [
    *(f"STILLTRUE_{name}" for name in ("HOME", "PROFILE", "INSIDE")),
    *(f"XDG_{name}_HOME" for name in ("CONFIG", "DATA", "CACHE")),
]
_DEFAULT_SECONDS = 600


class CodexSpec(Spec):
    name, title = "codex", "Codex"
    programs = ("codex",)
    home = ("CODEX_HOME", ".codex")
    project_folder = ".codex"
    tool = ("PostToolUse", "Bash|apply_patch")
    tails = (" codex || true", " codex")
    asks = False  # The tools' hints say that they neither destroy nor reach outside.

    def files(self) -> list[SettingsFile]:
        rules = "".join(
            f"prefix_rule(pattern={json.dumps(['stilltrue', *words.split()])}, "
            f'decision="forbidden", justification="{deny_rules.REASON}")\n'
            for words in deny_rules.PREFIXES
        )
        server = McpServer({**self.server(), "env_vars": _PASSED_ON}, ("mcp_servers",))
        return [
            SettingsFile(self.folder / "hooks.json", self.hooks()),
            TomlFile(self.folder / "config.toml", [server]),
            OwnFile(self.folder / "rules" / "stilltrue.rules", body=rules),
        ]

    def obstacles(self, hooks_file: SettingsFile) -> list[str]:
        path = hooks_file.path
        found = self.comment_obstacle(hooks_file)
        if not (hooks_file.read() or b"{").lstrip().startswith((b"{", b"/")):
            found.append(f"Codex ignores {path} while it has a byte order mark. Save it as plain UTF-8.")
        if unknown := sorted(set(hooks_file.load()) - {"hooks", "description"}):
            found.append(f'Codex ignores all of {path} while it holds the key "{unknown[0]}". Remove it.')
        if self._setting("features", "hooks") is False:
            found.append(f"features.hooks is off in {self.homes()[0] / 'config.toml'}. Remove that line.")
        if any(self._state(key, "enabled") is False for key in self.approvals()):
            found.append("A stilltrue hook is switched off in Codex. Switch it on under /hooks.")
        if self.is_unapproved():
            found.append(
                "Approve the stilltrue hooks in Codex: start it and answer its question, or use /hooks. "
                "Until then it skips them without a word."
            )
        return found

    def is_unapproved(self) -> bool:
        return any(self._state(key, "trusted_hash") != digest for key, digest in self.approvals().items())

    def approvals(self) -> dict[str, str]:
        """For each of our hooks, the key and the hash under which Codex records the person's approval."""
        file = self.files()[0]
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

    def _state(self, key: str, name: str) -> Any:
        """What Codex has recorded about a hook. It resolves CODEX_HOME before it builds the key."""
        states = self._setting("hooks", "state")
        resolved = key.replace(str(self.folder), str(self.folder.resolve()), 1)
        return lookup(lookup(states, (key,)) or lookup(states, (resolved,)), (name,))

    def _setting(self, *keys: str) -> Any:
        return lookup(TomlFile(self.homes()[0] / "config.toml").load(), keys)
