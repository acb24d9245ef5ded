"""The person's own setup for reaching a remote. It is lent to fetch and push, and the rest of their config is not."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping

from stilltrue import git
from stilltrue.store.repo import Repo

_LENT_SETTINGS = re.compile(
    r"(credential|http|protocol)\..+|url\..+\.(push)?insteadof|ssh\.variant|core\.(sshcommand|askpass|gitproxy)"
    r"|safe\.directory",
    re.I,
)
_LENT_VARIABLES = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS", "GIT_EXEC_PATH")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


def environment(repo: Repo, attended: bool) -> dict[str, str | None]:
    """The variables for a git command that uses the network. Unless `attended`, nothing may ask a question."""
    settings = _lent_settings(repo)
    env: dict[str, str | None] = {
        **{name: value for name, value in os.environ.items() if name.startswith(_LENT_VARIABLES)},
        **repo.place,
        "GIT_ALLOW_PROTOCOL": os.environ.get("GIT_ALLOW_PROTOCOL"),
        "GIT_TERMINAL_PROMPT": os.environ.get("GIT_TERMINAL_PROMPT"),
    }
    if not attended:
        env.update(_UNATTENDED)
        settings.append(("credential.interactive", "false"))
        if not ({"GIT_SSH", "GIT_SSH_COMMAND"} & env.keys() or "core.sshcommand" in dict(settings)):
            env["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes"
    # In variables, as a command line would show a token to every user of the machine.
    env["GIT_CONFIG_COUNT"] = str(len(settings))
    for number, (key, value) in enumerate(settings):
        env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
    return env


def local_service(env: Mapping[str, str | None], service: str) -> list[str]:
    """Git hides its settings from the process that opens a remote on this machine, such as on a shared drive.

    This option hands that process the folders which the person has declared safe, though another user owns them.
    """
    keys = [
        name for name, key in env.items() if name.startswith("GIT_CONFIG_KEY_") and key == "safe.directory"
    ]
    words = [f"safe.directory={env[name.replace('KEY', 'VALUE')]}" for name in keys]
    command = shlex.join(["git", *(part for word in words for part in ("-c", word)), service])
    return [f"--{service}={command}"] if words else []


def _lent_settings(repo: Repo) -> list[tuple[str, str]]:
    """From the system's and the person's config. One that git cannot parse lends nothing."""
    theirs = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
    env = {"GIT_CONFIG_GLOBAL": None, "GIT_CONFIG_NOSYSTEM": None, **theirs, **repo.place}
    listing = git.run(repo.folder, "config", "--list", "--show-scope", "-z", env=env, check=False).stdout
    fields = os.fsdecode(listing).split("\0")
    settings = []
    for scope, entry in zip(fields[0::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        if scope != "local" and _LENT_SETTINGS.fullmatch(key):
            settings.append((key, value if has_value else "true"))
    return settings
