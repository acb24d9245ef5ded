"""A look into git's index file, for the prompt path, which may start no process. Light."""

from __future__ import annotations

import os

from stilltrue.verify import content
from stilltrue.verify.result import Unrunnable

TRACKED, LEFT_OUT, UNTRACKED, UNKNOWN = "tracked", "left-out", "untracked", "unknown"
_EXTENDED = _SKIP_WORKTREE = 0x4000
_LENGTH = 0x0FFF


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
