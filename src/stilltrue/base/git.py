"""The one way to run git: no prompt, and nothing that a user or a project has configured gets to run."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from stilltrue.errors import RUN_DOCTOR, StilltrueError

if TYPE_CHECKING:  # A `recall` loads this module and starts no git, so the functions import what they need.
    import subprocess

# Given on the command line, these outrank a repository's own config.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.warnAmbiguousRefs=false",  # or each object id is also looked for as a branch and a tag
    "color.ui=false",
    "commit.gpgSign=false",
    "log.showSignature=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "safe.directory=*",
)
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.path.join(os.path.dirname(os.path.abspath(__file__)), "gitconfig"),
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    # A partial clone would otherwise fetch what it lacks, through a command that its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_AUTHOR_NAME": "stilltrue",
    "GIT_AUTHOR_EMAIL": "stilltrue@localhost",
    "GIT_COMMITTER_NAME": "stilltrue",
    "GIT_COMMITTER_EMAIL": "stilltrue@localhost",
    "LC_ALL": "C",
}
_OWN_CONFIG = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_DISK_FULL = (
    "no space left",
    "out of diskspace",
    "quota exceeded",
    "file too large",
    "couldn't write",
    "died of signal 25",  # SIGXFSZ: past the limit on a file's size
)


def run(
    folder: str,
    *args: str,
    stdin: bytes = b"",
    timeout: float = 120,
    env: Mapping[str, str | None] | None = None,
    check: bool = True,
    detached: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder`. `env` is laid over the scrubbed environment, and None in it unsets a variable.

    `detached` leaves git and its children no terminal to ask on, and ends them all when time is up.

    Keep to commands that neither read file contents from a work tree nor print a patch: those go through
    filters and drivers, which a repository can define under any name.
    """
    import subprocess

    process = start(folder, *args, env=env, detached=detached)
    with process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except BaseException as error:
            end(process, detached)
            if isinstance(error, subprocess.TimeoutExpired):
                detail = f"git took over {timeout:g} s in {folder}. Try again."
                raise StilltrueError("git-timeout", detail) from None
            raise
    if check and process.returncode:
        raise failure(folder, process.returncode, errors)
    return subprocess.CompletedProcess(args, process.returncode, output, errors)


def failure(folder: str, status: int, errors: bytes) -> StilltrueError:
    complaint = errors.decode(errors="replace")
    if is_disk_full(complaint):
        return StilltrueError("io", f"There is no space left for {folder}. Free some, and try again.")
    lines = complaint.strip().splitlines() or [f"exit {status}"]
    return StilltrueError("git", f"git failed in {folder}: {lines[0]}.", RUN_DOCTOR)


def start(
    folder: str,
    *args: str,
    env: Mapping[str, str | None] | None = None,
    detached: bool = False,
    quiet: bool = False,
) -> subprocess.Popen[bytes]:
    """As `run`, for a caller that talks with git through its pipes. `quiet` discards its errors."""
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    variables = {**inherited, **_ENVIRONMENT, **(env or {})}
    options = [part for setting in _SETTINGS for part in ("-c", setting)]
    program = _executable()
    try:
        return subprocess.Popen(
            [program, "--no-pager", "-C", folder, *options, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else subprocess.PIPE,
            env={name: value for name, value in variables.items() if value is not None},
            start_new_session=detached,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        error.filename = program  # Windows does not say which program it could not start.
        raise


def text(folder: str, *args: str, stdin: bytes = b"", timeout: float = 120) -> str:
    """What a git command printed, without the last line end."""
    return os.fsdecode(run(folder, *args, stdin=stdin, timeout=timeout).stdout).rstrip("\n")


def with_own_config() -> dict[str, str | None]:
    """An `env` under which git reads the person's config, and the system's."""
    return {name: os.environ.get(name) for name in _OWN_CONFIG}


def age_problem(version: str) -> str | None:
    """Before 2.32 git has no GIT_CONFIG_GLOBAL, so the person's own settings would act on the memory repo."""
    found = re.search(r"(\d+)\.(\d+)", version)
    if found and (int(found[1]), int(found[2])) < (2, 32):
        return f"{version} is too old for history and sync. Upgrade to 2.32 or later."
    return None


def is_disk_full(complaint: str) -> bool:
    return any(words in complaint.lower() for words in _DISK_FULL)


def end(process: subprocess.Popen[bytes], with_children: bool = False) -> None:
    """Ask first, as git then removes its lock files."""
    import signal
    import subprocess

    from stilltrue.base.shell import end_tree

    if sys.platform == "win32":
        # There git.exe may be a launcher, and closing its pipes waits for every process that has them.
        end_tree(process)
    elif with_children and process.returncode is None:
        os.killpg(process.pid, signal.SIGTERM)
    process.terminate()
    try:
        process.wait(1)
    except subprocess.TimeoutExpired:
        process.kill()


def _executable() -> str:
    """Git from PATH's absolute folders, so that a project cannot supply its own."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in os.get_exec_path():
        path = os.path.join(folder, name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise StilltrueError("git-missing", "git is not on PATH. Install git and try again.")
