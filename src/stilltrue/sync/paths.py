"""Which paths may travel between repos, and which files a folder or a commit has."""

import os
import re
import shutil
from collections.abc import Collection, Iterator

from stilltrue.base import files
from stilltrue.store import scan

MAX_FILE_BYTES = 64 << 20
# Every spelling that some file system takes for git's folder, and the one in which we set that up.
_RESERVED = re.compile(r"(\.git|git~\d+|\.stilltrue-init)[. ]*(:.*)?", re.I)
_NOT_ON_WINDOWS = re.compile(r'.*[<>:"|?*].*|.*[. ]|(con|prn|aux|nul|com\d|lpt\d)(\..*)?', re.I)
_SHARED_DOTFILES = (".gitignore", ".gitattributes", scan.RECORDS.rstrip("/"))
# Dotfiles, editors' backups, and what Explorer and Office hide in a folder.
_HIDDEN = re.compile(r"\..*|.*~|~\$.*|thumbs\.db|desktop\.ini", re.I)
_LONGEST_NAME = 240


def fault(path: str) -> str | None:
    """Why a file must not be written under this path."""
    if not path.isprintable() or "\\" in path:
        return "has a backslash or an unprintable character in its name"
    for name in path.split("/"):
        if name in ("", ".", ".."):
            return "leads out of the repo"
        if _RESERVED.fullmatch(name):
            return "is in git's own folder"
        if len(name.encode()) > _LONGEST_NAME or (os.name == "nt" and _NOT_ON_WINDOWS.fullmatch(name)):
            return "has a name that this system cannot store"
    return None


def through_link(folder: str, path: str) -> bool:
    """Whether the file, or a folder on the way to it, is a symbolic link."""
    names = path.split("/")
    return any(os.path.islink(os.path.join(folder, *names[:depth])) for depth in range(1, len(names) + 1))


def working_files(folder: str, tracked: Collection[str]) -> set[str]:
    """The regular files in a folder. Hidden files and editors' backups count only if they are `tracked`."""
    return {
        path
        for path in {*_walk(folder), *tracked}
        if not fault(path)
        and not through_link(folder, path)
        and os.path.isfile(os.path.join(folder, path))
        and scan.spelled(folder, path) == path
    }


def remove(path: str) -> None:
    """Delete a file, a link or a folder. On Windows git's objects are read-only, which `files.remove` handles."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, onerror=lambda _call, read_only, _error: files.remove(read_only))
    else:
        files.remove(path)


def _walk(folder: str) -> Iterator[str]:
    """Links to folders, and other repos, are not entered."""
    for parent, folders, names in os.walk(folder):
        shown = [name for name in folders if name in _SHARED_DOTFILES or not _HIDDEN.fullmatch(name)]
        folders[:] = [name for name in shown if not os.path.exists(os.path.join(parent, name, ".git"))]
        for name in names:
            if name in _SHARED_DOTFILES or not _HIDDEN.fullmatch(name):
                yield os.path.relpath(os.path.join(parent, name), folder).replace(os.sep, "/")
