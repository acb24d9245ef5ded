"""Talking to a git remote, with only the part of the person's git config that reaches it. Nothing here forces."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from stilltrue.base import git
from stilltrue.config.remotes import without_credentials
from stilltrue.errors import StilltrueError
from stilltrue.screen import mask
from stilltrue.store.branch import HEADS
from stilltrue.store.repo import Repo

_PASSED_SETTINGS = re.compile(
    r"(credential|http|protocol)\..+|url\..+\.(push)?insteadof|ssh\.variant|core\.(sshcommand|askpass|gitproxy)"
    r"|safe\.directory",
    re.I,
)
_PASSED_VARIABLES = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS", "GIT_EXEC_PATH")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


_ANSWER_SECONDS, _TRANSFER_SECONDS = 30, 600
_REFUSAL = re.compile(
    r"authenticat|permission|denied|could not read (username|password)|error: 40[13]|rejected|declined|host key",
    re.I,
)
_FILLER = re.compile(r"hint:|To |Done$|Please make sure|and the repository exists|error: failed to push")


def environment(repo: Repo, attended: bool) -> dict[str, str | None]:
    """The variables for a git command that uses the network. Unless `attended`, nothing may ask a question."""
    settings = _network_settings(repo)
    env: dict[str, str | None] = {
        **{name: value for name, value in os.environ.items() if name.startswith(_PASSED_VARIABLES)},
        **repo.git_env,
        # Our own calls every folder safe, with which a remote on this machine would run another user's hooks.
        "GIT_CONFIG_GLOBAL": os.devnull,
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


def _network_settings(repo: Repo) -> list[tuple[str, str]]:
    """From the system's and the person's config. One that git cannot parse gives none."""
    theirs = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
    env = {"GIT_CONFIG_GLOBAL": None, "GIT_CONFIG_NOSYSTEM": None, **theirs, **repo.git_env}
    listing = git.run(repo.folder, "config", "--list", "--show-scope", "-z", env=env, check=False).stdout
    fields = os.fsdecode(listing).split("\0")
    settings = []
    for scope, entry in zip(fields[0::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        if scope != "local" and _PASSED_SETTINGS.fullmatch(key):
            settings.append((key, value if has_value else "true"))
    # The last is what `git.run` gives every command. Passed to a remote, it would run another user's hooks.
    return settings[:-1] if settings[-1:] == [("safe.directory", "*")] else settings


class Tip(NamedTuple):
    """The remote's branch, as a full ref. `commit` is None if the branch has yet to be made."""

    branch: str
    commit: str | None


class Remote:
    def __init__(self, repo: Repo, url: str, *, attended: bool) -> None:
        self.shown = without_credentials(url)
        self._repo = repo
        self._url = url
        self._attended = attended
        self._env = environment(repo, attended)

    def tip(self) -> Tip:
        """The branch that the repo's own tracks, if the remote has it. Otherwise the remote's default."""
        listing = self._run("ls-remote", "--symref", *self._address(), "HEAD", HEADS + "*", quick=True)
        pairs = [line.split("\t") for line in os.fsdecode(listing.stdout).splitlines() if "\t" in line]
        heads = {name: value for value, name in pairs if name.startswith(HEADS) and " " not in value}
        if not heads:
            return Tip(self._unborn_default(), None)
        default = [value.removeprefix("ref: ") for value, name in pairs if name == "HEAD"]
        wanted = (self._tracked(), *default, HEADS + "main", HEADS + "master", min(heads))
        branch = next(name for name in wanted if name in heads)
        return Tip(branch, heads[branch])

    def fetch(self, tip: Tip) -> None:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        self._run("-c", "core.fsync=committed", "fetch", *options, *self._address(), tip.branch)

    def push(self, commit: str, tip: Tip) -> None:
        options = ("--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules")
        self._run("push", *options, *self._address("receive-pack"), f"{commit}:{tip.branch}")

    def _address(self, service: str = "upload-pack") -> list[str]:
        is_local = os.path.isabs(self._url) or self._url.startswith("file://")
        return [*(local_service(self._env, service) if is_local else ()), "--", self._url]

    def _tracked(self) -> str:
        branch = self._repo.git("symbolic-ref", "-q", "HEAD", check=False).decode().strip()
        key = f"branch.{branch.removeprefix(HEADS)}.merge"
        return os.fsdecode(self._repo.git("config", "--get", key, check=False)).strip()

    def _unborn_default(self) -> str:
        """Only a clone learns which branch an empty remote expects. With any other, later clones come out empty."""
        scratch = os.path.join(self._repo.git_dir(), "stilltrue-clone")
        shutil.rmtree(scratch, ignore_errors=True)
        command = ("-c", "init.defaultBranch=main", "clone", "-q", "--bare", "--template=")
        try:
            self._run(*command, *self._address(), scratch, env={"GIT_DIR": None, "GIT_WORK_TREE": None})
            return git.text(scratch, "symbolic-ref", "HEAD")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _run(
        self, *args: str, quick: bool = False, env: dict[str, None] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        seconds = _ANSWER_SECONDS if quick and not self._attended else _TRANSFER_SECONDS
        try:
            done = git.run(
                self._repo.folder,
                *args,
                timeout=seconds,
                env={**self._env, **(env or {})},
                check=False,
                detached=not self._attended,
            )
        except StilltrueError as error:
            if error.code != "git-timeout":
                raise
            raise self._failure(f"no answer in {seconds} s") from None
        if done.returncode:
            lines = (
                line.strip() for line in (done.stderr + done.stdout).decode(errors="replace").splitlines()
            )
            raise self._failure(" ".join(line for line in lines if line and not _FILLER.match(line)))
        return done

    def _failure(self, said: str) -> StilltrueError:
        cause = mask(" ".join(without_credentials(said[:4000], self._url).split())[:400]).rstrip(".")
        if _REFUSAL.search(said):
            code, what, then = "remote-refused", "refused the sync", "Check your access to it"
        elif git.is_disk_full(said):
            code, what, then = "io", "could not be synced with", "Free some disk space"
        else:
            code, what, then = "remote-unreachable", "cannot be reached", "Check the address and the network"
        detail = (
            f"{self.shown} {what} ({cause}). Your notes are safe here. {then}, then run `stilltrue sync`."
        )
        return StilltrueError(code, detail)
