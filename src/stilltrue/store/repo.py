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
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from stilltrue import files, git
from stilltrue.errors import StilltrueError
from stilltrue.store.scan import journal_path

Contents = Mapping[str, bytes | None]
"""Files by their path in the repo. None stands for a deleted file."""

_DURABLE = ("-c", "core.fsync=committed")
_SCRATCH_REF = "refs/stilltrue/scratch"
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
# A git lock made this soon after the journal belongs to the step that was cut short.
_OUR_LOCK_SECONDS = 30


class Repo:
    """Methods that change anything need the store's lock."""

    def __init__(self, folder: str, private: str) -> None:
        self.folder = folder
        self._journal = journal_path(private)

    def path(self, relative: str) -> str:
        return os.path.join(self.folder, *relative.split("/"))

    def read(self, relative: str) -> bytes | None:
        return files.read(self.path(relative))

    def exists(self) -> bool:
        return os.path.exists(self.path(".git"))

    def git(self, *args: str, stdin: bytes = b"", check: bool = True, env: Mapping[str, str] = {}) -> bytes:
        # Naming the git folder keeps a damaged repo from falling through to one that encloses it.
        place = {"GIT_DIR": self.path(".git"), "GIT_WORK_TREE": self.folder, **env}
        return git.run(self.folder, *args, stdin=stdin, check=check, env=place).stdout

    def head(self) -> str | None:
        return self.git("rev-parse", "-q", "--verify", "HEAD", check=False).decode().strip() or None

    def tree(self, commit: str = "HEAD") -> dict[str, str]:
        """The regular files of a commit, with their blob ids."""
        listing = self.git("ls-tree", "-r", "-z", commit, check=commit != "HEAD") if self.exists() else b""
        entries = (entry.split(b"\t", 1) for entry in listing.split(b"\0") if entry.startswith(b"100"))
        return {os.fsdecode(path): about.split()[2].decode() for about, path in entries}

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(ids))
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

    def uncommitted(self, contents: Contents) -> dict[str, bytes | None]:
        """Those of `contents` that HEAD does not have yet, less the new files that git is told to ignore."""
        tree = self.tree()
        changed = {path: data for path, data in contents.items() if not _is_blob(tree.get(path), data)}
        new = b"".join(os.fsencode(f"./{path}\0") for path in changed if path not in tree)
        if new and self.exists():
            ignored = self.git(
                "check-ignore", "-z", "--stdin", stdin=new, check=False, env={"GIT_LITERAL_PATHSPECS": "0"}
            )
            for path in ignored.split(b"\0"):
                changed.pop(os.fsdecode(path).removeprefix("./"), None)
        return changed

    def commit(
        self, message: str, committed: Contents, written: Contents, merged: Sequence[str] = ()
    ) -> None:
        """Record `committed` on top of HEAD, with `merged` as further parents, and put `written` in the folder."""
        self.initialise()
        if obstacle := self.obstacle():
            raise StilltrueError("repo-busy", obstacle)
        parent = self.head()
        new = (
            self._write_objects(message, committed, [parent or "", *merged])
            if committed or merged
            else parent
        )
        self.advance(parent, new, written)

    def advance(self, old: str | None, new: str | None, written: Contents) -> None:
        """Move HEAD from `old` to a commit that exists already, and put `written` in the folder."""
        staging = os.path.join(self._git_dir(), "stilltrue")
        try:
            moves = [self._stage(staging, path, data) for path, data in written.items()]
            plan = {"repo": self.folder, "old": old, "new": new, "moves": moves}
            files.write(self._journal, json.dumps(plan).encode())
            if new != old:
                self.git(*_DURABLE, "update-ref", "HEAD", new or "", old or "")
        except (OSError, StilltrueError):
            files.remove(self._journal)
            _empty(staging)
            raise
        self._finish(plan)
        _empty(staging)

    def obstacle(self) -> str | None:
        """What the person has left unfinished in git, if that keeps us from committing."""
        git_dir = self._git_dir()
        if any(os.path.exists(os.path.join(git_dir, name)) for name in _UNFINISHED):
            return f"A merge or rebase is under way in {self.folder}. Finish or abort it first."
        return None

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
        self._clear_our_locks()
        if plan["new"] != plan["old"] == self.head():
            self.git(*_DURABLE, "update-ref", "HEAD", plan["new"])
        self._finish(plan)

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

    def _git_dir(self) -> str:
        usual = self.path(".git")
        return usual if os.path.isdir(usual) else git.text(self.folder, "rev-parse", "--absolute-git-dir")

    def _write_objects(self, message: str, contents: Contents, parents: Sequence[str]) -> str:
        stream = [f"commit {_SCRATCH_REF}\nmark :1\ncommitter stilltrue <stilltrue@localhost> now\n".encode()]
        stream.append(_data(message.encode(errors="replace") + b"\n"))
        stream += [
            f"{'merge' if n else 'from'} {parent}\n".encode() for n, parent in enumerate(parents) if parent
        ]
        for path, data in contents.items():
            name = (
                b'"'
                + os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
                + b'"'
            )
            mode = b"100755" if os.name != "nt" and os.access(self.path(path), os.X_OK) else b"100644"
            stream.append(
                b"D %s\n" % name if data is None else b"M %s inline %s\n%s" % (mode, name, _data(data))
            )
        # Resetting the scratch ref leaves the commit with no ref: HEAD moves only once the journal is safe.
        stream.append(f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone\n".encode())
        options = ("--quiet", "--done", "--date-format=now")
        return self.git(*_DURABLE, "fast-import", *options, stdin=b"".join(stream)).decode().strip()

    def _stage(self, staging: str, path: str, data: bytes | None) -> tuple[str, str | None, str]:
        target = self.path(path)
        temp = None
        if data is not None:
            files.make_folder(os.path.dirname(target))
            temp = files.stage(os.path.join(staging, "file"), data)
            if os.path.exists(target):
                os.chmod(temp, os.stat(target).st_mode & 0o777)
        return path, temp, files.signature(target)

    def _finish(self, plan: dict[str, Any]) -> None:
        for path, temp, signature in plan["moves"]:
            target = self.path(path)
            if files.signature(target) != signature:
                continue  # Moved already, or edited by hand since.
            if temp is None:
                files.remove(target)
            elif os.path.exists(temp):
                os.replace(temp, target)
        if plan["new"] != plan["old"]:
            # Only for the person's `git status`. If their own git holds the index, the next commit mends it.
            self.git("read-tree", "HEAD", check=False)
        files.remove(self._journal)

    def _clear_our_locks(self) -> None:
        git_dir, since = self._git_dir(), os.stat(self._journal).st_mtime
        branch = (files.read(os.path.join(git_dir, "HEAD")) or b"").decode().removeprefix("ref:").strip()
        for name in ("index", "HEAD", branch):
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


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


def _is_blob(blob: str | None, data: bytes | None) -> bool:
    if blob is None or data is None:
        return blob is None and data is None
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    # A checkout made with autocrlf differs from its commit in line ends alone.
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(
        hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest() == blob for form in forms
    )


def _empty(folder: str) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        files.remove(os.path.join(folder, name))
