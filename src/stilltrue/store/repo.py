"""The memory repo as git sees it: a change is one commit, and happens whole or not at all.

Commits are made with plumbing, so no hook, filter or identity is involved. The new files and the commit
are prepared first, which is where a full disk shows. A journal then records the rest, and whoever next
holds the lock finishes it if this process dies.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from stilltrue.base import files, git
from stilltrue.errors import StilltrueError
from stilltrue.store import branch, fast_import, git_locks
from stilltrue.store.scan import RECORDS, journal_path, spelled

Contents = Mapping[str, bytes | None]
"""Files by their path in the repo. None stands for a deleted file."""

COMMITTER = "stilltrue <stilltrue@localhost>"
_DURABLE = ("-c", "core.fsync=committed")
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
# A git lock made this soon after the journal belongs to the step that was cut short.
_OUR_LOCK_SECONDS = 30


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """False for a symbolic link and a submodule."""
        return self.mode.startswith("100")


class Repo:
    """Methods that change anything need the store's lock."""

    def __init__(self, folder: str, private: str) -> None:
        self.folder = folder
        self._journal = journal_path(private)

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
    def place(self) -> dict[str, str]:
        """Git's variables for this repo. They keep a damaged one from falling through to one that encloses it."""
        return {"GIT_DIR": self.path(".git"), "GIT_WORK_TREE": self.folder}

    def git(self, *args: str, stdin: bytes = b"", check: bool = True, env: Mapping[str, str] = {}) -> bytes:
        return git.run(self.folder, *args, stdin=stdin, check=check, env={**self.place, **env}).stdout

    def git_dir(self) -> str:
        usual = self.path(".git")
        return usual if os.path.isdir(usual) else git.text(self.folder, "rev-parse", "--absolute-git-dir")

    def head(self) -> str | None:
        name = branch.in_head_file(self.path(".git"))
        if name and (loose := (self.read(f".git/{branch.HEADS}{name}") or b"").strip()).isalnum():
            return loose.decode()  # Spares a process, several times a write.
        found = self.git("rev-parse", "-q", "--verify", "HEAD", check=False) if self.exists() else b""
        return found.decode().strip() or None

    def merge_base(self, one: str | None, other: str) -> str | None:
        """None if the two have no history in common, or one is not here."""
        return (self.git("merge-base", one, other, check=False).decode().strip() or None) if one else None

    def entries(self, commit: str = "HEAD") -> dict[str, TreeEntry]:
        listing = self.git("ls-tree", "-r", "-z", commit, check=commit != "HEAD") if self.exists() else b""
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

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """Of those objects that are here."""
        listing = self.git("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in ids).encode())
        found = (line.split() for line in listing.decode().splitlines())
        return {words[0]: int(words[-1]) for words in found if words[-1].isdigit()}

    def refs(self) -> dict[str, str]:
        """Each ref that leads to a commit, with that commit."""
        layout = (
            "--format=%(refname) %(objecttype):%(objectname) %(*objecttype):%(*objectname) symbolic:%(symref)"
        )
        refs = {}
        for line in self.git("for-each-ref", layout).decode(errors="surrogateescape").splitlines():
            name, *targets = line.split(" ")
            found = dict(target.split(":", 1) for target in targets)
            if "commit" in found and not found["symbolic"]:
                refs[name] = found["commit"]
        return refs

    def remote_url(self, name: str) -> str:
        """The address of one of the repo's own remotes; empty if it has no such."""
        found = self.git("config", "--get", f"remote.{name}.url", check=False) if self.exists() else b""
        return os.fsdecode(found).strip()

    def uncommitted(
        self, contents: Contents, tree: Mapping[str, str] | None = None
    ) -> dict[str, bytes | None]:
        """Those of `contents` that HEAD does not have yet, less the new files that git is told to ignore."""
        tree = self.tree() if tree is None else tree
        changed = {path: data for path, data in contents.items() if not is_blob(tree.get(path), data)}
        new = b"".join(os.fsencode(f"./{path}\0") for path in changed if path not in tree)
        if new and self.exists():
            ignored = self.git(
                "check-ignore", "-z", "--stdin", stdin=new, check=False, env={"GIT_LITERAL_PATHSPECS": "0"}
            )
            for path in ignored.split(b"\0"):
                changed.pop(os.fsdecode(path).removeprefix("./"), None)
        return changed

    def commit(self, message: str, committed: Contents, written: Contents) -> None:
        """Record `committed` on top of HEAD, and put `written` in the folder."""
        self.initialise()
        parent = self.head()
        executable = [path for path in committed if os.name != "nt" and os.access(self.path(path), os.X_OK)]
        parents = [parent] if parent else []
        new = self.write_commit(message, committed, parents, executable) if committed else parent
        self.advance(parent, new, written)

    def write_commit(
        self, message: str, contents: Contents, parents: Sequence[str], executable: Collection[str] = ()
    ) -> str:
        """A commit that changes its first parent's files by `contents`. Nothing points at it yet."""
        header = f"committer {COMMITTER} {int(time.time())} {time.strftime('%z')}\n".encode()
        edits = [fast_import.edit(path, data, path in executable) for path, data in contents.items()]
        return self.import_commits(
            [fast_import.NewCommit(header, message.encode(errors="replace") + b"\n", parents, edits)]
        )[0]

    def import_commits(self, commits: Sequence[fast_import.NewCommit]) -> list[str]:
        # Otherwise git on Windows and macOS takes `A.md` for the `a.md` that the same commit deletes.
        command = (*_DURABLE, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
        return self.git(*command, stdin=fast_import.stream(commits)).decode().split()

    def advance(
        self, old: str | None, new: str | None, written: Contents, executable: Collection[str] = ()
    ) -> None:
        """Move HEAD from `old` to a commit that exists already, and put `written` in the folder."""
        self.check_open()
        self._check_names(written)
        staging = os.path.join(self.git_dir(), "stilltrue")
        try:
            moves = [self._stage(staging, path, data, path in executable) for path, data in written.items()]
            plan = {"repo": self.folder, "old": old, "new": new, "moves": moves}
            files.write(self._journal, json.dumps(plan).encode())
            if new != old:
                self.git(*_DURABLE, "update-ref", "HEAD", new or "", old or "")
        except (OSError, StilltrueError) as error:
            files.remove(self._journal)
            _empty(staging)
            if isinstance(error, StilltrueError) and (locks := git_locks.found_in(self.git_dir())):
                detail = f"Nothing was saved: {locks[-1]} is in the way. Run `stilltrue doctor --fix`."
                raise StilltrueError("repo-busy", detail) from error
            raise
        self._finish_journalled(plan)
        _empty(staging)

    def obstacle(self) -> str | None:
        """The state that the person has left git in, if that keeps us from committing."""
        if not self.exists():
            return None
        git_dir = self.git_dir()
        if any(os.path.exists(os.path.join(git_dir, name)) for name in _UNFINISHED):
            return f"A merge or rebase is under way in {self.folder}. Finish or abort it first."
        return branch.way_back(self)

    def check_open(self) -> None:
        if obstacle := self.obstacle():
            raise StilltrueError("repo-busy", obstacle)

    def move_refs(self, refs: Mapping[str, str]) -> None:
        """Point other refs at new commits, and leave nothing in git's index that HEAD does not have."""
        plan = {"repo": self.folder, "old": None, "new": None, "moves": [], "refs": list(refs)}
        files.write(self._journal, json.dumps(plan).encode())
        updates = "".join(f"update {name} {commit}\n" for name, commit in refs.items())
        self.git(*_DURABLE, "update-ref", "--no-deref", "--stdin", stdin=os.fsencode(updates))
        self.reset_git_index()
        files.remove(self._journal)

    def recover(self) -> None:
        """Finish a change whose writer died."""
        data = files.read(self._journal)
        if data is None:
            return
        try:
            plan = json.loads(data)
        except ValueError:
            plan = {}
        if plan.get("repo") != self.folder or not self.exists():
            files.remove(self._journal)
            return
        self._clear_our_locks(plan.get("refs", ()))
        os.utime(self._journal)  # So that the locks of this attempt are known as ours too.
        if plan["new"] != plan["old"] == self.head():
            if self.obstacle():
                files.remove(self._journal)  # It was never acknowledged, and is not for this branch.
                return
            self.git(*_DURABLE, "update-ref", "HEAD", plan["new"])
        self._finish_journalled(plan)

    def initialise(self) -> None:
        if self.exists():
            return
        import shutil

        # Made aside and moved in, so that a half-made repo is never found.
        aside = self.path(".stilltrue-init")
        shutil.rmtree(aside, ignore_errors=True)
        files.make_folder(aside)
        try:
            git.run(aside, "-c", "init.defaultBranch=main", "init", "-q", "--template=")
            os.rename(os.path.join(aside, ".git"), self.path(".git"))
        finally:
            shutil.rmtree(aside, ignore_errors=True)

    def _is_misspelled(self, relative: str) -> bool:
        return not relative.startswith(".") and spelled(self.folder, relative) != relative

    def _check_names(self, written: Contents) -> None:
        """Refuse to write two files that are one on this system."""
        for path, data in written.items():
            if data is not None and os.path.isfile(self.path(path)) and self._is_misspelled(path):
                other = spelled(self.folder, path)
                if written.get(other, b"") is not None:
                    detail = (
                        f"Nothing was changed: {path} would replace {self.path(other)}. Rename that file."
                    )
                    raise StilltrueError("repo-busy", detail)

    def _stage(
        self, staging: str, path: str, data: bytes | None, executable: bool
    ) -> tuple[str, str | None, str]:
        target = self.path(path)
        temp = None
        if data is not None:
            with suppress(FileExistsError, NotADirectoryError):  # A file is there, which this change deletes.
                files.make_folder(os.path.dirname(target))
            temp = files.stage(os.path.join(staging, "file"), data)
            mode = os.stat(target if os.path.isfile(target) else temp).st_mode
            os.chmod(temp, mode & 0o777 | (0o100 if executable else 0))
        return path, temp, "" if self._is_misspelled(path) else _signature(target)

    def _finish_journalled(self, plan: dict[str, Any]) -> None:
        """Windows refuses to replace a file that is open. The journal then stays, for the next holder of the lock."""
        try:
            self._finish(plan)
        except PermissionError as error:
            detail = (
                f"{error.filename2 or error.filename} is read-only, or open in another program. "
                "The change to it is kept, and is made once the file is free. No other can be saved until then."
            )
            raise StilltrueError("io", detail, pending=True) from error

    def _finish(self, plan: dict[str, Any]) -> None:
        for path, temp, signature in sorted(plan["moves"], key=lambda move: move[1] is not None):
            target = self.path(path)
            if _signature(target) != signature:
                continue  # Moved already, or edited by hand since.
            if temp is None:
                if signature:
                    files.remove(target)
                    with suppress(OSError):
                        os.removedirs(os.path.dirname(target))  # It may come back in another letter case.
            elif os.path.exists(temp):
                # Only something that was put in the way by hand can fail here. Git has the content.
                with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                    _make_way(target)
                    files.replace(temp, target)
        if plan["new"] != plan["old"]:
            self.reset_git_index()
        files.remove(self._journal)

    def reset_git_index(self) -> None:
        """Only for the person's own git, which would otherwise show our commit as undone, and commit that."""
        index = os.path.join(self.git_dir(), "index")
        git_locks.remove_abandoned(self.folder, [index + ".lock"], git_locks.ABANDONED_SECONDS)
        if not os.path.exists(index + ".lock"):
            self.git("read-tree", "HEAD", check=False)
            return
        # If the lock's owner lives, it puts its own index over this one, as it would have done anyway.
        self.git("read-tree", "HEAD", check=False, env={"GIT_INDEX_FILE": index + ".stilltrue"})
        with suppress(OSError):
            os.replace(index + ".stilltrue", index)

    def _clear_our_locks(self, refs: Sequence[str]) -> None:
        git_dir, since = self.git_dir(), os.stat(self._journal).st_mtime
        for name in ("index", "HEAD", f"{branch.HEADS}{branch.in_head_file(git_dir)}", *refs):
            lock = os.path.join(git_dir, name + ".lock")
            # The dead writer's git may have outlived it, and be about to finish.
            deadline = time.monotonic() + 1
            while os.path.exists(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
            try:
                if 0 <= os.stat(lock).st_mtime - since <= _OUR_LOCK_SECONDS:
                    files.remove(lock)
            except FileNotFoundError:
                pass


def _signature(path: str) -> str:
    return "" if os.path.isdir(path) else files.signature(path)


def _make_way(target: str) -> None:
    files.make_folder(os.path.dirname(target))
    for folder, _, _ in os.walk(target, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def is_blob(blob: str | None, data: bytes | None) -> bool:
    if blob is None or data is None:
        return blob is None and data is None
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    # A working tree made with autocrlf differs from its commit in line ends alone.
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(
        hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest() == blob for form in forms
    )


def _empty(folder: str) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        files.remove(os.path.join(folder, name))
