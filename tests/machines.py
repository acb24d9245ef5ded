"""Several machines in one test: each has a store of its own, and they share a bare remote."""

import os
from pathlib import Path

from stilltrue import Memory, worker
from stilltrue.base import notices
from tests.sandbox import commit, git, write_files


class Machine:
    """Acts as a `Memory`. Background syncs are off, so that a test decides what meets what."""

    def __init__(self, home, name, remote=None, config=""):
        self.home = home / name
        self._folder = home
        remote_line = f"remote = '{remote}'" if remote else ""
        settings = f"auto_sync = false\n[profiles.corporate]\n{remote_line}\n{config}"
        write_files(self.home, {"stilltrue/config/config.toml": settings})
        self.repo = Path(self.paths()["repo"])

    def enter(self):
        """Make this the machine that later commands run on."""
        os.environ["STILLTRUE_HOME"] = str(self.home / "stilltrue")

    def __getattr__(self, name):
        self.enter()
        return getattr(Memory(self._folder), name)

    def sync_as_the_worker(self):
        self.enter()
        worker.main("corporate", str(self._folder), "sync")

    def texts(self, status="active"):
        return sorted(note.text for note in self.list(status, all_workspaces=True))

    def news(self):
        """What the next session start would tell the person."""
        return "\n".join(notices.read(self.paths()["private"]))

    def files(self):
        paths = (path for path in self.repo.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.repo).as_posix(): path.read_bytes() for path in paths}

    def write(self, files):
        write_files(self.repo, files)

    def reword(self, path, old, new):
        self.write({path: self.files()[path].replace(old.encode(), new.encode())})


def make_remote(folder, branch="main"):
    folder.mkdir()
    git(folder, "init", "-q", "--bare", "-b", branch)
    return folder


def push_by_hand(remote, files):
    """What a person, or an agent without stilltrue, does in a clone of their own."""
    clone = remote.with_name("by-hand")
    if not clone.exists():
        git(remote.parent, "clone", "-q", str(remote), str(clone))
    elif git(remote, "for-each-ref"):
        git(clone, "pull", "-q", "--ff-only")
    write_files(clone, {path: data(clone / path) if callable(data) else data for path, data in files.items()})
    commit(clone, "By hand")
    git(clone, "push", "-q", "origin", "HEAD")
    return clone


def appending(line):
    return lambda path: path.read_text() + line + "\n"


def history(repo):
    """Every version of every file that a repo's branches lead to."""
    return git(repo, "log", "--all", "-m", "-p", "--text")


def pass_on(source, target):
    source.sync()
    target.sync()


def settle(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.sync()
