"""A checkout's HEAD, reflog and index, read from git's own files with no process. Light.

A check's `seen` mark names a point at which its thing existed: a commit that holds it or, if it was not
committed, a position in one checkout's reflog. If the checkout has only moved forward from that point, then what is
missing now was deleted. After a switch of branch it may simply belong to the other branch.
"""

from __future__ import annotations

import os
import sys
import zlib

from stilltrue.base import files
from stilltrue.checks import content
from stilltrue.checks.result import Unrunnable

TRACKED, LEFT_OUT, UNTRACKED, UNKNOWN = "tracked", "left-out", "untracked", "unknown"
_EXTENDED = _SKIP_WORKTREE = 0x4000
_LENGTH = 0x0FFF
_MARK_LENGTH = 8
_LOG_TAIL = 256 * 1024
_FORWARD = ("commit", "merge", "pull", "cherry-pick", "revert", "am:")


def machine() -> str:
    """A short name for this account on this machine, which gives neither away."""
    home = os.path.expanduser("~")
    if sys.platform == "win32":
        host = os.environ.get("COMPUTERNAME", "")
    elif sys.platform == "darwin" and os.path.exists(home):
        host = str(os.stat(home).st_birthtime)  # a Mac's host name follows the network
    else:
        host = os.uname().nodename
    return _digest(f"{host}\n{home}\n{os.environ.get('STILLTRUE_HOME', '')}")


def checkout_id(root: str) -> str:
    return _digest(f"{machine()}\n{root}")


class Checkout:
    """One work tree, as it stood when first asked. `git_dir` is empty for a plain folder."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.id = checkout_id(root)
        self.git_dir = _git_dir(root)
        shared = _text(self.git_dir, "commondir").strip() if self.git_dir else ""
        self._shared = os.path.join(self.git_dir, shared) if shared else self.git_dir
        self._recent: list[str] = []
        self._past: set[str] | None = None
        self._modules: list[str] | None = None

    def head(self) -> str:
        """The commit that is checked out; empty if git's files do not plainly say."""
        head = _text(self.git_dir, "HEAD").strip() if self.git_dir else ""
        if not head.startswith("ref: "):
            return head
        if head.endswith("/.invalid"):  # the refs are in reftables, and HEAD's log ends where HEAD is
            return next((new for _, new, _, _ in reversed(_reflog(self.git_dir))), "")
        if loose := _text(self._shared, head[5:]).strip():
            return loose
        before, found, _ = _text(self._shared, "packed-refs").partition(f" {head[5:]}\n")
        return before.rpartition("\n")[2] if found else ""

    def commit_mark(self) -> str:
        return self.head()[:_MARK_LENGTH]

    def position(self) -> str:
        """A mark for now, in this checkout."""
        self._recent = self._recent or self._positions()
        return self._recent[0]

    def descends_from(self, mark: str) -> bool:
        """Whether the checkout came from `mark` to where it is without switching to another history."""
        if self._past is None:
            self._past = {self.position(), *self._recent, *self._ancestors()}
        return mark in self._past

    def owns(self, mark: str) -> bool:
        return mark.startswith(self.id + "-")

    def is_sparse(self) -> bool:
        """`git sparse-checkout disable` leaves the patterns where they are, and only changes the setting."""
        if not os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout")):
            return False
        config = _text(self._shared, "config") + "\n" + _text(self.git_dir, "config.worktree")
        pairs = (line.lower().partition("=") for line in config.splitlines())
        values = [value.strip() for key, _, value in pairs if key.strip() == "sparsecheckout"]
        return not values or values[-1] not in ("false", "no", "off", "0")

    def submodules(self) -> list[str]:
        if self._modules is None:
            pairs = (line.partition("=") for line in _text(self.root, ".gitmodules").splitlines())
            self._modules = [value.strip(' \t"') for key, _, value in pairs if key.strip() == "path"]
        return self._modules

    def submodule_of(self, path: str) -> str:
        """The submodule that holds `path`, or is `path`; else empty."""
        return next((module for module in self.submodules() if f"{path}/".startswith(module + "/")), "")

    def _positions(self) -> list[str]:
        """The marks of the reflog positions since the last switch, latest first."""
        beginning = f"{self.id}-0"
        if not self.git_dir:
            return [beginning]
        log, head = _reflog(self.git_dir), self.head()
        if not log or log[-1][1] != head:
            # With no log to go by, only staying on one branch counts.
            tables = files.signature(os.path.join(self.git_dir, "reftable", "tables.list"))
            branch = _digest(_text(self.git_dir, "HEAD") + tables)
            return [f"{self.id}-{branch}" if head or tables else beginning]
        marks = []
        for old, new, action, line in reversed(log):
            marks.append(f"{self.id}-{_digest(line)}")
            if not (_is_forward(action) or (old == new and action.startswith("checkout"))):
                return marks
        return marks if log[0][0].strip("0") else [*marks, beginning]

    def _ancestors(self) -> set[str]:
        """The marks of the commits that the logs show HEAD to have grown from."""
        parents: dict[str, list[str]] = {}
        for folder in {self.git_dir, self._shared} - {""}:
            for old, new, action, _ in _reflog(folder):
                if _is_forward(action):
                    parents.setdefault(new, []).append(old)
        found, queue = set(), [self.head()]
        while queue:
            commit = queue.pop()
            found.add(commit[:_MARK_LENGTH])
            queue += parents.pop(commit, ())
        return found - {""}


class GitIndex:
    """Finds an entry by searching for its name, since parsing every entry would slow the prompt."""

    def __init__(self, git_dir: str) -> None:
        try:
            data = content.read_bytes(os.path.join(git_dir, "index"), "the index")
            split = any(name.startswith("sharedindex.") for name in os.listdir(git_dir))
        except (OSError, Unrunnable):
            data, split = b"", False
        # Version 4 abbreviates names, and a split index holds only some of them.
        self._data = data if data[:8] in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") and not split else b""

    def state(self, path: str) -> str:
        """Whether a file, or anything in a folder, is tracked."""
        if not self._data:
            return UNKNOWN
        name = os.fsencode(path)
        for start in (name + b"\0", name + b"/"):
            at = self._data.find(start)
            while at >= 0:
                length = min(self._data.find(b"\0", at) - at, _LENGTH)
                flags, earlier = (int.from_bytes(self._data[at - n : at - n + 2]) for n in (2, 4))
                if flags & (_EXTENDED | _LENGTH) == length and self._is_entry(at - 2):
                    return TRACKED
                if earlier & (_EXTENDED | _LENGTH) == _EXTENDED | length and self._is_entry(at - 4):
                    return LEFT_OUT if flags & _SKIP_WORKTREE else TRACKED
                at = self._data.find(start, at + 1)
        return UNTRACKED

    def ending_in(self, name: str) -> list[str]:
        """The tracked files, in any folder, whose path ends in `name`."""
        found, ending = [], os.fsencode(f"/{name}\0")
        at = self._data.find(ending)
        while at >= 0:
            end = at + len(ending) - 1
            # A name is preceded by its length, whose first byte is zero for all but the longest.
            found.append(os.fsdecode(self._data[self._data.rfind(b"\0", 0, at) + 2 : end]))
            at = self._data.find(ending, end)
        return found

    def _is_entry(self, flags_at: int) -> bool:
        """An entry's file mode lies a fixed way before its flags, for either length of hash."""
        modes = (int.from_bytes(self._data[at : at + 4]) for at in (flags_at - 36, flags_at - 48))
        return any(mode in (0o100644, 0o100755, 0o120000, 0o160000, 0o40000) for mode in modes)


def _is_forward(action: str) -> bool:
    return action.startswith(_FORWARD) and "(start)" not in action and "checkout" not in action.split(":")[0]


def _reflog(git_dir: str) -> list[tuple[str, str, str, str]]:
    """HEAD's latest moves, oldest first: from, to, why, and the whole line."""
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        from stilltrue.checks.reftable import head_log

        return head_log(git_dir)
    moves = []
    for line in _text(git_dir, "logs/HEAD", tail=_LOG_TAIL).split("\n"):
        fields = line.split(" ", 2)
        if len(fields) == 3 and len(fields[0]) == len(fields[1]) >= 40:
            moves.append((fields[0], fields[1], fields[2].partition("\t")[2], line))
    return moves


def _git_dir(root: str) -> str:
    path = os.path.join(root, ".git")
    if link := _text(root, ".git").strip():
        path = os.path.join(root, link.removeprefix("gitdir:").strip())
    return path if os.path.isfile(os.path.join(path, "HEAD")) else ""


def _text(folder: str, name: str, tail: int = 16 << 20) -> str:
    path = os.path.join(folder, name)
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - tail))
            return stream.read().decode(errors="replace")
    except (OSError, ValueError):
        return ""


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
