"""Changing the memory repo: a change is one commit, and happens whole or not at all.

Commits are made with plumbing, so no hook, filter or identity is involved. The new files and the commit
are prepared first, which is where a full disk shows. A journal then records the rest, and whoever next
holds the lock finishes it if this process dies.
"""

import json
import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from stilltrue.base import files, git
from stilltrue.errors import StilltrueError
from stilltrue.store import branch, fast_import, git_locks
from stilltrue.store.repo_reader import Contents, RepoReader
from stilltrue.store.scan import FORMAT, journal_path, spelled

COMMITTER = "stilltrue <stilltrue@localhost>"
_DURABLE = ("-c", "core.fsync=committed")
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
# A git lock made this soon after the journal belongs to the step that was cut short.
_OUR_LOCK_SECONDS = 30


class Repo(RepoReader):
    """Methods that change anything need the store's lock."""

    def __init__(self, folder: str, private: str) -> None:
        super().__init__(folder)
        self._journal = journal_path(private)

    def commit(
        self, message: str, committed: Contents, written: Contents, read: Mapping[str, str] = {}
    ) -> None:
        """Record `committed` on top of HEAD, and put `written` in the folder. `read` is as in `advance`."""
        parent = self.head()
        self.initialise()
        executable = [path for path in committed if os.name != "nt" and os.access(self.path(path), os.X_OK)]
        parents = [parent] if parent else []
        new = self.write_commit(message, committed, parents, executable) if committed else parent
        self.advance(parent, new, written, read)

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
        self,
        old: str | None,
        new: str | None,
        written: Contents,
        read: Mapping[str, str],
        executable: Collection[str] = (),
    ) -> None:
        """Move HEAD from `old` to a commit that exists already, and put `written` in the folder.

        `read` has the signatures of the files that `written` was made from. If one has changed, nothing is done.
        """
        self.check_open()
        self._check_names(written)
        staging = os.path.join(self.git_dir(), "stilltrue")
        try:
            moves = [self._stage(staging, path, data, path in executable) for path, data in written.items()]
            self.check_unedited(read)
            plan = {"repo": self.folder, "old": old, "new": new, "moves": moves}
            files.write(self._journal, json.dumps(plan).encode())
            if new != old:
                self.git(*_DURABLE, "update-ref", "HEAD", new or "", old or "")
        except (OSError, StilltrueError) as error:
            files.remove(self._journal)
            _empty(staging)
            if isinstance(error, StilltrueError) and (locks := git_locks.found_in(self.git_dir())):
                raise StilltrueError("repo-busy", git_locks.advice(locks[-1])) from error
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
        current, own = self._current_and_own_branch(git_dir)
        if current and current == own:
            return None
        from stilltrue.base.shell import to_paste  # It loads `subprocess`.

        command, name = to_paste("git", "-C", self.folder), to_paste(own or "main")
        state = f"on the branch {current}" if current else "on no branch (a detached HEAD)"
        return (
            f"The memory repo is {state}, and stilltrue saves and syncs only on {own or 'a branch'}. To go back:"
            f" `{command} switch {name}`. To make what is there now the memory: `{command} switch -C {name}`."
        )

    def check_open(self) -> None:
        if obstacle := self.obstacle():
            raise StilltrueError("repo-busy", obstacle)

    def check_unedited(self, read: Mapping[str, str]) -> None:
        for path, signature in read.items():
            if self.signature(path) != signature:
                raise StilltrueError("busy", f"{self.path(path)} was edited during this write. Try again.")

    def move_refs(self, refs: Mapping[str, str]) -> None:
        """Point other refs at new commits, and leave nothing in git's index that HEAD does not have."""
        plan = {"repo": self.folder, "old": None, "new": None, "moves": [], "refs": list(refs)}
        files.write(self._journal, json.dumps(plan).encode())
        updates = "".join(f"update {name} {commit}\n" for name, commit in refs.items())
        self.git(*_DURABLE, "update-ref", "--no-deref", "--stdin", stdin=os.fsencode(updates))
        self._reset_git_index()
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
        import shutil  # It loads every compression library, and only a store's first write needs it.

        # Made in a scratch folder and moved in, so that a half-made repo is never found.
        scratch = self.path(".stilltrue-init")
        shutil.rmtree(scratch, ignore_errors=True)
        files.make_folder(scratch)
        try:
            git.run(scratch, "-c", "init.defaultBranch=main", "init", "-q", "--template=")
            branch.record(os.path.join(scratch, ".git"), "main")
            os.rename(os.path.join(scratch, ".git"), self.path(".git"))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _current_and_own_branch(self, git_dir: str) -> tuple[str | None, str | None]:
        current, own = branch.in_head_file(git_dir), branch.recorded(git_dir)
        if current in (None, branch.IN_REFTABLE):
            current = os.fsdecode(self.git("branch", "--show-current")).strip() or None
        if current and current == own:
            return current, own
        listing = self.git("for-each-ref", "--format=%(refname) %(upstream:remoteref)", branch.HEADS)
        pairs = (line.split(" ") for line in os.fsdecode(listing).splitlines())
        is_tracking = {name.removeprefix(branch.HEADS): name == upstream for name, upstream in pairs}
        if own not in is_tracking:
            # A recorded branch that is gone was renamed or replaced by the person.
            own = current if own and current else self._first_own_branch(current, is_tracking)
            with suppress(OSError):  # On a full disk it is worked out again.
                branch.record(git_dir, own or "")
        return current, own

    def _first_own_branch(self, current: str | None, is_tracking: Mapping[str, bool]) -> str | None:
        """For a repo that is used for the first time, when a side branch may be checked out already."""
        if current and is_tracking.get(current):
            return current
        for name in ("main", "master", *filter(is_tracking.get, is_tracking)):
            if name in is_tracking and (is_tracking[name] or FORMAT in self.tree(branch.HEADS + name)):
                return name
        return current or next(iter(is_tracking), None)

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
            self._reset_git_index()
        files.remove(self._journal)

    def _reset_git_index(self) -> None:
        """Our commits bypass git's index. Left as it was, the person's next `git commit` would revert them."""
        index = os.path.join(self.git_dir(), "index")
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
    """Make the file's folder, and remove empty folders that have the file's name."""
    files.make_folder(os.path.dirname(target))
    for folder, _, _ in os.walk(target, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def _empty(folder: str) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        files.remove(os.path.join(folder, name))
