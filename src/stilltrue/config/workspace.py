"""Which project a folder belongs to."""

from __future__ import annotations

import os
import zlib

from stilltrue.base import files
from stilltrue.config import compiled

# Those that decide which config files git reads.
_GIT_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class Workspace:
    """A project, as seen from one checkout.

    `root` is the checkout in use, and `main` the one that a worktree hangs from. `keys` are the scopes whose
    notes belong here: the id, the bare name, and the ids that the project went by before.
    `remotes` are all the names of its remote, such as one under an ssh alias.
    """

    def __init__(
        self, root: str, main: str, remote: str | None, git_dir: str | None, other_names: tuple[str, ...] = ()
    ) -> None:
        self.root = root
        self.main = main
        self.remote = remote
        self.remotes = (remote, *other_names) if remote else ()
        self.git_dir = git_dir
        self.id = remote or main.replace(os.sep, "/")
        self.name = name_of(self.id)
        self.keys: tuple[str, ...] = (self.id, self.name, *other_names)

    def rename(self, id: str) -> None:
        """For a project whose path was another's first."""
        self.keys = (id, *self.keys[1:])
        self.id = id

    def adopt(self, keys: list[str]) -> None:
        self.keys = tuple(dict.fromkeys(key for key in (*self.keys, *keys) if key))


def name_of(scope: str) -> str:
    return scope.rstrip("/").rpartition("/")[2].lower()


def _remote_names(git_dir: str, main: str) -> list[str]:
    def ask_git(sources: compiled.Sources) -> list[str]:
        from stilltrue.config import remote_names

        return remote_names.find(git_dir, main, sources)

    name = os.path.join("remotes", f"{zlib.crc32(os.fsencode(git_dir)):08x}.json")
    names: list[str] = compiled.load(name, [git_dir, *map(os.environ.get, _GIT_VARIABLES)], ask_git)
    return names


def locate(folder: str) -> Workspace | None:
    """The git project that holds `folder`, else the folder itself. The home folder is no workspace."""
    root = git_root(folder)
    if root and (git_dir := _shared_git_dir(root)):
        main = os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir
        remote, *other_names = _remote_names(git_dir, main) or (None,)
        return Workspace(root, main, remote, git_dir, tuple(filter(None, other_names)))
    folder = os.path.realpath(folder)
    return None if folder in (_home(), os.path.dirname(folder)) else Workspace(folder, folder, None, None)


def git_root(folder: str) -> str | None:
    """The top of the checkout that holds `folder`. Unlike `locate`, it runs no git and writes no cache."""
    root, home = os.path.realpath(folder), _home()
    # A home folder under git holds dotfiles; the folders below it are not that project.
    while root != home:
        if _shared_git_dir(root):
            return root
        if root == os.path.dirname(root):
            break
        root = os.path.dirname(root)
    return None


def _home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def own_git_dir(root: str) -> str | None:
    """The git folder with the HEAD and index of the checkout at `root`. Each worktree has its own."""
    path = os.path.join(root, ".git")
    if os.path.isfile(path):
        path = os.path.join(root, files.read_names(path).removeprefix("gitdir:").strip())
    return path if os.path.isfile(os.path.join(path, "HEAD")) else None


def _shared_git_dir(root: str) -> str | None:
    """The git folder that all worktrees of the checkout at `root` share."""
    path = own_git_dir(root)
    if path and path != os.path.join(root, ".git"):
        path = os.path.realpath(os.path.join(path, files.read_names(os.path.join(path, "commondir")).strip()))
    return path if path and os.path.isfile(os.path.join(path, "HEAD")) else None
