"""Talking to a git remote, with the person's own git config. No hook of theirs runs, and nothing here forces."""

import os
import re
import shutil
from typing import NamedTuple

from stilltrue.base import git
from stilltrue.config.remotes import without_credentials
from stilltrue.errors import StilltrueError
from stilltrue.screen import mask
from stilltrue.store.branch import HEADS, recorded
from stilltrue.store.repo import Repo

# The variables that `git.run` sets in place of the person's, and the others that bear on reaching a remote.
_RESTORED = ("GIT_ALLOW_PROTOCOL", "GIT_TERMINAL_PROMPT")
_PASSED = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS", "GIT_EXEC_PATH")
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


class Tip(NamedTuple):
    """The remote's branch, as a full ref. `commit` is None if the branch has yet to be made."""

    branch: str
    commit: str | None


class Remote:
    """Unless `attended`, nothing may ask a question."""

    def __init__(self, repo: Repo, url: str, *, attended: bool) -> None:
        self.shown = without_credentials(url)
        self._repo, self._url, self._attended = repo, url, attended
        passed = {name: value for name, value in os.environ.items() if name.startswith(_PASSED)}
        restored = {name: os.environ.get(name) for name in _RESTORED}
        self._env = {**git.with_own_config(), **restored, **passed, **repo.git_env}
        if not attended:
            self._env |= _UNATTENDED
            own_ssh = git.run(repo.folder, "config", "core.sshCommand", env=self._env, check=False).stdout
            if not (own_ssh or "GIT_SSH" in passed):
                self._env.setdefault("GIT_SSH_COMMAND", "ssh -o BatchMode=yes")

    def tip(self) -> Tip:
        """The branch that the repo's own tracks, if the remote has it. Otherwise the remote's default."""
        listing = self._run("ls-remote", "--symref", "--", self._url, "HEAD", HEADS + "*", quick=True)
        pairs = [line.split("\t") for line in listing.splitlines() if "\t" in line]
        heads = {name: value for value, name in pairs if name.startswith(HEADS) and " " not in value}
        if not heads:
            return Tip(self._unborn_default(), None)
        default = [value.removeprefix("ref: ") for value, name in pairs if name == "HEAD"]
        tracked = self._tracked() if len(heads) > 1 else ""
        wanted = (tracked, *default, HEADS + "main", HEADS + "master", min(heads))
        branch = next(name for name in wanted if name in heads)
        return Tip(branch, heads[branch])

    def fetch(self, tip: Tip) -> None:
        options = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        self._run("-c", "core.fsync=committed", "fetch", "--quiet", *options, "--", self._url, tip.branch)

    def push(self, commit: str, tip: Tip) -> None:
        options = ("--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules")
        self._run("push", *options, "--", self._url, f"{commit}:{tip.branch}")

    def _tracked(self) -> str:
        key = f"branch.{recorded(self._repo.git_dir())}.merge"
        return os.fsdecode(self._repo.git("config", "--get", key, check=False)).strip()

    def _unborn_default(self) -> str:
        """Only a clone learns which branch an empty remote expects. With any other, later clones come out empty."""
        scratch = os.path.join(self._repo.git_dir(), "stilltrue-clone")
        shutil.rmtree(scratch, ignore_errors=True)
        command = ("-c", "init.defaultBranch=main", "clone", "-q", "--bare", "--template=")
        try:
            self._run(*command, "--", self._url, scratch, unset=tuple(self._repo.git_env))
            return git.text(scratch, "symbolic-ref", "HEAD")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _run(self, *args: str, quick: bool = False, unset: tuple[str, ...] = ()) -> str:
        seconds = _ANSWER_SECONDS if quick and not self._attended else _TRANSFER_SECONDS
        folder, env = self._repo.folder, self._env | dict.fromkeys(unset)
        try:
            done = git.run(folder, *args, timeout=seconds, env=env, check=False, detached=not self._attended)
        except StilltrueError as error:
            if error.code != "git-timeout":
                raise
            raise self._failure(f"no answer in {seconds} s") from None
        if done.returncode:
            lines = map(str.strip, (done.stderr + done.stdout).decode(errors="replace").splitlines())
            raise self._failure(" ".join(line for line in lines if not _FILLER.match(line)))
        return os.fsdecode(done.stdout)

    def _failure(self, said: str) -> StilltrueError:
        cause = mask(" ".join(without_credentials(said[:4000], self._url).split())[:400]).rstrip(".")
        if _REFUSAL.search(said):
            code, what, then = "remote-refused", "refused the sync", "Check your access to it"
        elif git.is_disk_full(said):
            code, what, then = "io", "could not be synced with", "Free some disk space"
        else:
            code, what, then = "remote-unreachable", "cannot be reached", "Check the address and the network"
        advice = f"Your notes are safe here. {then}, then run `stilltrue sync`."
        return StilltrueError(code, f"{self.shown} {what} ({cause}). {advice}")
