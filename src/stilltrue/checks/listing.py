"""What a checkout holds. Each question costs one git process, however many paths are asked about."""

from __future__ import annotations

import math
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from stilltrue.base import git
from stilltrue.checks import generated
from stilltrue.checks.machine import checkout_id
from stilltrue.checks.objects import Objects
from stilltrue.checks.result import OutOfTime, Unrunnable
from stilltrue.errors import StilltrueError

MARK_LENGTH = 8  # of a commit's id, in a check's `seen` mark
# A project's config can change what `git log` prints, or have it run a program, unless told otherwise.
LOG = ("log", "--root", "--no-notes", "--no-follow", "--format=%H %ct", "--ignore-missing")


class Change(NamedTuple):
    """`old` and `new` are blobs' ids, or empty. `commit` is empty if it is only staged."""

    commit: str
    time: int  # only from `git log`
    path: str
    old: str
    new: str
    moved_to: str  # only with git's -M


class Listing:
    """Git's view of one checkout. Whatever git cannot answer by the deadline raises Unrunnable."""

    def __init__(self, root: str, deadline: float = math.inf) -> None:
        self.root = root
        # A linked work tree or a submodule has a `.git` file.
        self.is_git = any(os.path.isfile(os.path.join(root, name)) for name in (".git", ".git/HEAD"))
        self.objects = Objects(root, deadline)
        self._is_ancestor: dict[str, bool] = {}
        self._deadline = deadline
        self._refusals: dict[tuple[tuple[str, ...], bytes], Unrunnable] = {}

    def check_deadline(self) -> None:
        if time.monotonic() >= self._deadline:
            raise OutOfTime

    def run(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        if (args, stdin) in self._refusals:
            raise self._refusals[args, stdin]
        self.check_deadline()
        left = min(self._deadline - time.monotonic(), 120)
        try:
            done = git.run(self.root, *args, stdin=stdin, timeout=left, env=env, check=False)
            if done.returncode in (0, 1):  # 1 is git's "none of them"
                return done.stdout
            refusal = Unrunnable("git could not read this checkout")
        except (StilltrueError, OSError) as error:
            is_late = isinstance(error, StilltrueError) and error.code == "git-timeout"
            refusal = OutOfTime() if is_late else Unrunnable("git could not be run")
        self._refusals[args, stdin] = refusal
        raise refusal

    def fields(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> list[str]:
        """The output of a git command that was given -z."""
        return [field for field in os.fsdecode(self.run(*args, stdin=stdin, env=env)).split("\0") if field]

    @cached_property
    def head(self) -> str:
        """The commit that is checked out; empty if there is none, or git cannot say."""
        with suppress(Unrunnable):
            if self.is_git:
                return self.objects.commit("HEAD")
        return ""

    @cached_property
    def history_gap(self) -> str:
        """Why history is missing here, and how to get it. Empty if it is whole."""
        if not self.is_git:
            return "the folder is no git checkout: clone the project with its history"
        try:
            is_shallow = self.run("rev-parse", "--is-shallow-repository").strip() == b"true"
            if self.is_partial:
                return f"the clone is partial: run `git fetch --refetch --no-filter{' --unshallow' * is_shallow}`"
        except OutOfTime:
            raise
        except Unrunnable as error:
            return f"{error}: see that `git log` works here"
        return "the clone is shallow: run `git fetch --unshallow`" if is_shallow else ""

    @cached_property
    def is_partial(self) -> bool:
        """Whether a filtered clone has left some of the history's files or folders on its server."""
        is_filtered = self.head and self.run("config", "--get-regexp", r"^remote\..*\.promisor$")
        return bool(is_filtered and self.run("rev-list", "--objects", "--missing=print", "--quiet", "HEAD"))

    @cached_property
    def boundaries(self) -> set[str]:
        """The commits that cannot date a line: where a shallow history is cut off, and all of a partial one."""
        if not (self.head and self.history_gap):
            return set()
        only_first = [] if self.is_partial else ["--max-parents=0"]
        return set(self.revisions("HEAD", options=only_first))

    @property
    def head_mark(self) -> str:
        """The `seen` mark of what is committed."""
        return self.head[:MARK_LENGTH]

    @cached_property
    def own_mark(self) -> str:
        """The `seen` mark of what exists only in this checkout. What follows the hyphen is not read."""
        return f"{checkout_id(self.root)}-0"

    def is_own_mark(self, mark: str) -> bool:
        return mark.startswith(self.own_mark[:-1])

    def revisions(self, *revisions: str, options: Iterable[str] = ()) -> list[str]:
        """The commits that `git rev-list` gives, latest first. It takes any number of revisions."""
        return self.run("rev-list", *options, "--stdin", stdin="\n".join(revisions).encode()).decode().split()

    def ancestors(self, marks: Iterable[str]) -> set[str]:
        """Those of some `seen` marks that name HEAD or a commit that it descends from."""
        commits = {mark for mark in marks if re.fullmatch(r"[0-9a-f]{7,64}", mark) and self.head}
        self._is_ancestor |= {mark: True for mark in commits if self.head.startswith(mark)}
        if asked := sorted(commits - self._is_ancestor.keys()):
            known = {mark: commit for mark in asked if (commit := self.objects.commit(mark))}
            beyond = set(self.revisions("^HEAD", *known.values()))
            self._is_ancestor |= {mark: mark in known and known[mark] not in beyond for mark in asked}
        return {mark for mark in commits if self._is_ancestor[mark]}

    @cached_property
    def submodules(self) -> list[str]:
        if not os.path.isfile(os.path.join(self.root, ".gitmodules")):
            return []
        entries = self.fields(
            "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"
        )
        return [entry.partition("\n")[2] for entry in entries]

    def submodule_of(self, path: str) -> str:
        """The submodule that holds `path`, or is `path`; else empty."""
        return next((module for module in self.submodules if f"{path}/".startswith(module + "/")), "")

    @cached_property
    def index(self) -> dict[str, str]:
        """Each tracked file with git's tag for it: "S" if a sparse checkout leaves it out."""
        if not self.is_git:
            return {}
        return {entry[2:]: entry[0] for entry in self.fields("ls-files", "-z", "-t")}

    @cached_property
    def tracked(self) -> set[str]:
        return generated.with_folders(self.index)

    @cached_property
    def left_out(self) -> set[str]:
        return generated.with_folders([path for path, tag in self.index.items() if tag == "S"])

    @cached_property
    def untracked(self) -> list[str]:
        """The files that are neither tracked nor ignored."""
        if self.is_git:
            return self.fields("ls-files", "-z", "--others", "--exclude-standard")
        found, deadline = list[str](), min(self._deadline, time.monotonic() + 1)
        for folder, folders, names in os.walk(self.root):
            if time.monotonic() > deadline:
                raise Unrunnable("the folder is too large to search")
            folders[:] = set(folders) - generated.GENERATED
            found += (os.path.relpath(f"{folder}/{name}", self.root).replace(os.sep, "/") for name in names)
        return found

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The files and folders that are not ignored, by their last part."""
        groups: dict[str, list[str]] = {}
        for path in self.tracked | generated.with_folders(self.untracked):
            groups.setdefault(path.rpartition("/")[2], []).append(path)
        return groups

    def in_head(self, path: str) -> str:
        """The id of a committed file or folder, or nothing."""
        return self.objects.entry(self.head, path).id if self.head else ""

    @cached_property
    def modified(self) -> set[str]:
        """The tracked files that may differ from HEAD."""
        if not self.head:
            return set(self.index)
        # Git reads a file whose time is too recent to go by, through any filter that the repository sets.
        filters = self.fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        env = {"GIT_CONFIG_COUNT": str(len(filters))}
        for number, key in enumerate(filters):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        options = ("-z", "--name-only", "--no-renames", "--ignore-submodules")
        return set(self.fields("diff-index", *options, self.head, "--", env=env))

    def old_versions(self, commits: Iterable[str], statuses: str) -> set[tuple[str, str]]:
        """The path and blob of each file in these commits that the work tree may not have as it was.

        `statuses` are git's letters for what became of a file since. Each commit is compared with the next newer
        one, which is far less work than comparing each with HEAD.
        """
        chain = [self.head, *self.revisions(*commits, options=["--no-walk", "--ignore-missing"])]
        pairs = "".join(f"{newer} {older}\n" for newer, older in pairwise(chain)).encode()
        options = ("-r", "-z", "--no-renames", "--no-commit-id", f"--diff-filter={statuses}", "--stdin")
        fields = self.fields("diff-tree", *options, stdin=pairs)
        found = {(path, change.split()[2]) for change, path in zip(fields[::2], fields[1::2], strict=True)}
        edited = self.modified | (self.left_out & self.index.keys())
        return found | {(path, blob) for path in edited if (blob := self.in_head(path))}

    def changes(self, *args: str, stdin: bytes = b"") -> list[Change]:
        """What `git log`, `diff-tree` or `diff-index` says that each commit did to each path."""
        changes, commit, seconds = [], "", ""
        options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv")
        fields = iter(self.fields(args[0], *options, *args[1:], stdin=stdin))
        for field in fields:
            if field[0] == ":" or field[:2] == "\n:":
                _, _, old, new, status = field.split()
                old = "" if status == "A" else old
                new = "" if status == "D" else new
                path, moved_to = next(fields), next(fields) if status.startswith("R") else ""
                changes.append(Change(commit, int(seconds or 0), path, old, new, moved_to))
            else:
                commit, _, seconds = field.strip().partition(" ")
        return changes

    def log(self, paths: Iterable[str], *options: str) -> list[Change]:
        """The changes to the files at or under these paths, latest first. `--stdin` takes any number of them."""
        pathspecs = os.fsencode("\n".join(("--", *sorted(paths), "")))
        return self.changes(*LOG, *options, "--stdin", stdin=pathspecs)

    def versions(self, paths: Iterable[str], *options: str) -> dict[str, list[Change]]:
        """The same, file by file."""
        versions: dict[str, list[Change]] = {}
        for change in self.log(paths, *options):
            versions.setdefault(change.path, []).append(change)
        return versions

    def would_ignore(self, paths: Iterable[str]) -> set[str]:
        """Those of some missing paths that git would ignore, as a file or as a folder."""
        asked = b"".join(os.fsencode(f"./{path}\0./{path}/\0") for path in paths)
        if not asked:
            return set()
        options = ("check-ignore", "-z", "--stdin", "--no-index")
        try:
            found = self.fields(*options, stdin=asked, env={"GIT_LITERAL_PATHSPECS": "0"})
        except Unrunnable:  # one path beyond a symlink makes git refuse them all
            return set()
        return {path.removeprefix("./").rstrip("/") for path in found}
