"""Reading a git repo: its files, refs and objects."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from stilltrue.base import files, git
from stilltrue.store import branch, layout
from stilltrue.store.scan import RECORDS, spelled

Contents = Mapping[str, bytes | None]
"""Files by their path in the repo. None stands for a deleted file."""


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """False for a symbolic link and a submodule."""
        return self.mode.startswith("100")


class RepoReader:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._listings: dict[str, bytes] = {}

    def path(self, relative: str) -> str:
        return os.path.join(self.folder, *relative.split("/"))

    def read(self, relative: str) -> bytes | None:
        data = None if os.path.isdir(self.path(relative)) else files.read(self.path(relative))
        return None if data is None or self._is_misspelled(relative) else data

    def signature(self, relative: str) -> str:
        found = files.signature(self.path(relative))
        return "" if found and self._is_misspelled(relative) else found

    def record_files(self) -> list[str]:
        """The paths of the files in which we keep tombstones, dreams and the like."""
        names = os.listdir(self.path(RECORDS)) if os.path.isdir(self.path(RECORDS)) else []
        return [RECORDS + name for name in names if name.endswith(".jsonl") or name == ".gitattributes"]

    def exists(self) -> bool:
        return os.path.exists(self.path(".git"))

    @property
    def git_env(self) -> dict[str, str]:
        """Git's variables for this repo. They keep a damaged one from falling through to one that encloses it."""
        return {"GIT_DIR": self.path(".git"), "GIT_WORK_TREE": self.folder}

    def git(self, *args: str, stdin: bytes = b"", check: bool = True, env: Mapping[str, str] = {}) -> bytes:
        return git.run(self.folder, *args, stdin=stdin, check=check, env={**self.git_env, **env}).stdout

    def git_dir(self) -> str:
        usual = self.path(".git")
        return usual if os.path.isdir(usual) else git.text(self.folder, "rev-parse", "--absolute-git-dir")

    def head(self) -> str | None:
        """Read from git's files where that is simple, which spares several processes for each write."""
        if name := branch.in_head_file(self.path(".git")):
            loose = self.read(f".git/{branch.HEADS}{name}")
            if loose and loose.strip().isalnum():
                return loose.strip().decode()
        found = self.git("rev-parse", "-q", "--verify", "HEAD", check=False) if self.exists() else b""
        return found.decode().strip() or None

    def merge_base(self, one: str | None, other: str) -> str | None:
        """None if the two have no history in common, or one is not here."""
        return (self.git("merge-base", one, other, check=False).decode().strip() or None) if one else None

    def entries(self, commit: str = "HEAD") -> dict[str, TreeEntry]:
        name = self.head() if commit == "HEAD" else commit
        # A ref may move, but what a commit id stands for never changes.
        if name and (name not in self._listings or not name.isalnum()):
            self._listings[name] = self.git("ls-tree", "-r", "-z", name, check=commit != "HEAD")
        listing = self._listings[name] if name else b""
        entries = (entry.split(b"\t", 1) for entry in listing.split(b"\0") if entry)
        return {os.fsdecode(path): TreeEntry(*about.decode().split()[::2]) for about, path in entries}

    def tree(self, commit: str = "HEAD") -> dict[str, str]:
        """The regular files of a commit, with their blob ids."""
        return {path: entry.blob for path, entry in self.entries(commit).items() if entry.is_file}

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(ids))
        if not wanted:
            return {}
        output = self.git("cat-file", "--batch", stdin="".join(f"{name}\n" for name in wanted).encode())
        found, position = {}, 0
        for name in wanted:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start
            if size.isdigit():
                found[name] = output[start : start + int(size)]
                position += int(size) + 1
        return found

    def read_files(self, tree: Mapping[str, str], wanted: Iterable[str]) -> dict[str, bytes]:
        """The contents of those `wanted` paths that are in `tree`, which gives blob ids by path."""
        ids = {path: tree[path] for path in wanted if path in tree}
        blobs = self.blobs(ids.values())
        return {path: blobs.get(blob, b"") for path, blob in ids.items()}

    def differing(self, commits: Sequence[str | None], also: Collection[str] = ()) -> list[dict[str, bytes]]:
        """Each commit's version of the files that are not the same in all, and of those in `also`."""
        trees = [self.tree(commit) if commit else {} for commit in commits]
        wanted = {path for tree in trees for path, _ in tree.items() ^ trees[0].items()}.union(also)
        blobs = self.blobs(tree[path] for tree in trees for path in wanted & tree.keys())
        return [{path: blobs[tree[path]] for path in wanted & tree.keys()} for tree in trees]

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """Of those objects that are here."""
        listing = self.git("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in ids).encode())
        found = (line.split() for line in listing.decode().splitlines())
        return {words[0]: int(words[-1]) for words in found if words[-1].isdigit()}

    def refs(self) -> dict[str, str]:
        """Each ref that is not symbolic, with its object: for an annotated tag, the one that it marks."""
        layout = "--format=%(if)%(symref)%(then)%(else)%(refname) %(objectname) %(*objectname)%(end)"
        lines = map(bytes.split, self.git("for-each-ref", layout).splitlines())
        return {os.fsdecode(words[0]): words[-1].decode() for words in lines if words}

    def remote_url(self, name: str) -> str:
        """The address of one of the repo's own remotes; empty if it has no such."""
        found = self.git("config", "--get", f"remote.{name}.url", check=False) if self.exists() else b""
        return os.fsdecode(found).strip()

    def uncommitted(self, contents: Contents) -> dict[str, bytes | None]:
        """Those of `contents` that HEAD does not have yet, less the new files that git is told to ignore."""
        tree = self.tree()
        changed = {path: data for path, data in contents.items() if not is_blob(tree.get(path), data)}
        ignored = self.kept_out(changed.keys() - tree.keys())
        return {path: data for path, data in changed.items() if path not in ignored}

    def kept_out(self, paths: Collection[str]) -> set[str]:
        """The untracked files that git ignores. For those that stilltrue names, only the repo's own rules count.

        The person's rules for all repos may well name `MEMORY.md`. Most repos have none, and then no git is started.
        """
        ours = [*filter(layout.is_ours, paths)]
        folders = {path[: end.start()] for path in ours for end in re.finditer("^|(?<=/)", path)}
        lists = (".git/info/exclude", *(f"{folder}.gitignore" for folder in folders))
        lines = (line for file in lists for line in (self.read(file) or b"").splitlines())
        has_rules = any(line and not line.startswith(b"#") for line in lines)
        unsure = ours if has_rules or os.path.isfile(self.path(".git")) else ()
        ignored = self._ignored(unsure, os.devnull) | self._ignored(set(paths).difference(ours))
        return ignored - self.tree().keys() if ignored else set()

    def _ignored(self, paths: Collection[str], excludes_file: str = "") -> set[str]:
        """A failure is raised, as a file that is wrongly taken for shared would be pushed."""
        if not (paths and self.exists()):
            return set()
        names = os.fsencode("".join(f"./{path}\0" for path in paths))
        excludes_file = excludes_file or self._own_excludes_file
        setting = ("-c", f"core.excludesFile={excludes_file}") if excludes_file else ()
        # With the index, git would refuse them all for one path inside a submodule.
        command = (*setting, "check-ignore", "-z", "--stdin", "--no-index")
        env = {**self.git_env, "GIT_LITERAL_PATHSPECS": "0"}
        done = git.run(self.folder, *command, stdin=names, env=env, check=False)
        if done.returncode > 1:
            raise git.failure(self.folder, done.returncode, done.stderr)
        return {path.removeprefix("./") for path in os.fsdecode(done.stdout).split("\0") if path}

    @cached_property
    def _own_excludes_file(self) -> str:
        env = {**git.with_own_config(), **self.git_env}
        found = git.run(self.folder, "config", "--path", "core.excludesFile", env=env, check=False)
        return os.fsdecode(found.stdout).rstrip("\n")

    def _is_misspelled(self, relative: str) -> bool:
        return not relative.startswith(".") and spelled(self.folder, relative) != relative


def is_blob(blob: str | None, data: bytes | None) -> bool:
    if blob is None or data is None:
        return blob is None and data is None
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    # A working tree made with autocrlf differs from its commit in line ends alone.
    forms = (data, data.replace(b"\r\n", b"\n"))
    return blob in (hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest() for form in forms)
