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

from stilltrue.base import files, git
from stilltrue.errors import StilltrueError
from stilltrue.store import branch, fast_import, git_locks
from stilltrue.store.repo_reader import Contents, RepoReader
from stilltrue.store.scan import FORMAT, journal_path, spelled

# A path, the staged file that is to replace it, and the signature of what is there.
_Move = tuple[str, str | None, str]
COMMITTER = "stilltrue <stilltrue@localhost>"
_DURABLE = ("-c", "core.fsync=committed")
_STAGING = "stilltrue"  # in git's folder
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
# A git lock made this soon after the journal belongs to the step that was cut short.
_OUR_LOCK_SECONDS = 30
# The dead writer's git may have outlived it, and be about to finish.
_ORPHAN_SECONDS = 1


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
        commit = fast_import.NewCommit(header, message.encode(errors="replace") + b"\n", parents, edits)
        return self.import_commits([commit])[0]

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
        staging = os.path.join(self.git_dir(), _STAGING)
        try:
            moves = [self._stage(path, written, path in executable) for path in written]
            self.check_unedited(read)
            self._write_journal(old, new, moves)
            if new != old:
                self.git(*_DURABLE, "update-ref", "HEAD", new or "", old or "")
        except (OSError, StilltrueError) as error:
            files.remove(self._journal)
            _empty(staging)
            if isinstance(error, StilltrueError) and (locks := git_locks.found_in(self.git_dir())):
                raise StilltrueError("repo-busy", git_locks.advice(locks[-1])) from error
            raise
        self._finish(moves, new != old)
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
        self._write_journal(None, None, [])  # By it, a lock that is left here is known as ours.
        updates = "".join(f"update {name} {commit}\n" for name, commit in refs.items())
        self.git(*_DURABLE, "update-ref", "--no-deref", "--stdin", stdin=os.fsencode(updates))
        self._reset_git_index()
        files.remove(self._journal)

    def recover(self) -> None:
        """Finish a change whose writer died."""
        if not os.path.exists(self._journal):
            return
        try:
            plan = json.loads(files.read(self._journal) or b"")
        except ValueError:
            plan = {}
        if plan.get("repo") != self.folder or not self.exists():
            files.remove(self._journal)
            return
        self._clear_our_locks()
        os.utime(self._journal)  # So that the locks of this attempt are known as ours too.
        if plan["new"] != plan["old"] == self.head():
            if self.obstacle():
                files.remove(self._journal)  # It was never acknowledged, and is not for this branch.
                return
            self.git(*_DURABLE, "update-ref", "HEAD", plan["new"])
        self._finish(plan["moves"], plan["new"] != plan["old"])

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

    def _stage(self, path: str, written: Contents, executable: bool) -> _Move:
        target, data, other = self.path(path), written[path], spelled(self.folder, path)
        is_two_files = other != path and data is not None and written.get(other, b"") is not None
        if is_two_files and os.path.isfile(target):
            detail = f"Nothing was changed: {path} would replace {self.path(other)}. Rename that file."
            raise StilltrueError("repo-busy", detail)
        temp = None
        if data is not None:
            with suppress(FileExistsError, NotADirectoryError):  # A file is there, which this change deletes.
                files.make_folder(os.path.dirname(target))
            temp = files.stage(os.path.join(self.git_dir(), _STAGING, "file"), data)
            mode = os.stat(target if os.path.isfile(target) else temp).st_mode
            os.chmod(temp, mode & 0o777 | (0o100 if executable else 0))
        return path, temp, _signature(target) if other == path else ""

    def _write_journal(self, old: str | None, new: str | None, moves: Sequence[_Move]) -> None:
        plan = {"repo": self.folder, "old": old, "new": new, "moves": moves}
        files.write(self._journal, json.dumps(plan).encode())

    def _finish(self, moves: Sequence[_Move], has_commit: bool) -> None:
        """Windows refuses to replace a file that is open. The journal then stays, for the next holder of the lock."""
        for path, temp, signature in sorted(moves, key=lambda move: move[1] is not None):
            try:
                # Otherwise it is moved already, or has been edited by hand since.
                if _signature(self.path(path)) == signature:
                    _move(temp, self.path(path))
            except PermissionError as error:
                detail = (
                    f"{self.path(path)} is read-only, or open in another program. "
                    "The change to it is kept, and is made once the file is free. No other can be saved until then."
                )
                raise StilltrueError("io", detail, pending=True) from error
        if has_commit:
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

    def _clear_our_locks(self) -> None:
        deadline, since = time.monotonic() + _ORPHAN_SECONDS, os.stat(self._journal).st_mtime
        while (locks := git_locks.found_in(self.git_dir())) and time.monotonic() < deadline:
            time.sleep(0.02)
        for lock in locks:
            with suppress(FileNotFoundError):
                if 0 <= os.stat(lock).st_mtime - since <= _OUR_LOCK_SECONDS:
                    files.remove(lock)


def _signature(path: str) -> str:
    return "" if os.path.isdir(path) else files.signature(path)


def _move(temp: str | None, target: str) -> None:
    """Put a staged file in place, or with None delete the target."""
    if temp and os.path.exists(temp):
        # Only something that was put in the way by hand can fail here. Git has the content.
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            files.make_folder(os.path.dirname(target))
            for folder, _, _ in os.walk(target, topdown=False):  # empty ones that have the file's name
                with suppress(OSError):
                    os.rmdir(folder)
            files.replace(temp, target)
    elif not temp and _signature(target):
        files.remove(target)
        with suppress(OSError):
            os.removedirs(os.path.dirname(target))  # It may come back in another letter case.


def _empty(folder: str) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        files.remove(os.path.join(folder, name))
