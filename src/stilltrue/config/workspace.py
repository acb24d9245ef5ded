"""Which project a folder belongs to. Git's files are read directly, since the prompt path starts no process."""

from __future__ import annotations

import os

from stilltrue.base import files

_PREFERRED_REMOTES = ("origin", "upstream")
# Hosts that serve one repository under another name for ssh.
_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


class Workspace:
    """A project, as seen from one checkout.

    `root` is the checkout in use, and `main` the one that a worktree hangs from. `keys` are the scopes whose
    notes belong here: the id, the bare name, and the ids that the project went by before.
    """

    __slots__ = ("git_dir", "id", "keys", "main", "name", "remote", "root")

    def __init__(self, root: str, main: str, remote: str | None, git_dir: str | None) -> None:
        self.root = root
        self.main = main
        self.remote = remote
        self.git_dir = git_dir
        self.id = remote or main.replace(os.sep, "/")
        self.name = name_of(self.id)
        self.keys: tuple[str, ...] = (self.id, self.name)

    def adopt(self, keys: list[str]) -> None:
        self.keys = tuple(dict.fromkeys(key for key in (*self.keys, *keys) if key))


def name_of(scope: str) -> str:
    return scope.rstrip("/").rpartition("/")[2].lower()


def locate(folder: str) -> Workspace | None:
    """The git project that holds `folder`, else the folder itself. The home folder is no workspace."""
    start = root = os.path.realpath(folder)
    home = os.path.realpath(os.path.expanduser("~"))
    # A home folder under git holds dotfiles; the folders below it are not that project.
    while root != home:
        git_dir = _shared_git_dir(root)
        if git_dir:
            main = os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir
            return Workspace(root, main, _remote(git_dir, main), git_dir)
        parent = os.path.dirname(root)
        if parent == root:
            break
        root = parent
    if start in (home, os.path.dirname(start)):
        return None
    return Workspace(start, start, None, None)


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the transport, with no credentials. A local remote stays a path."""
    url = url.strip()
    scheme, found, rest = url.partition("://")
    if found and scheme.lower() == "file":
        url, found = rest, ""
    if found:
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    elif ":" in url.partition("/")[0] and url[1:2] != ":":
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        return url.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/") or url
    host, path = host.lower().removeprefix("www."), path.strip("/").lower().removesuffix(".git")
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    return f"{_HOSTS.get(host, host)}/{path.replace('/_git/', '/')}"


def _shared_git_dir(root: str) -> str | None:
    """The git folder that all worktrees of the checkout at `root` share."""
    path = os.path.join(root, ".git")
    if os.path.isfile(path):
        path = os.path.join(root, _text(path).removeprefix("gitdir:").strip())
        path = os.path.realpath(os.path.join(path, _text(os.path.join(path, "commondir")).strip()))
    return path if os.path.isfile(os.path.join(path, "HEAD")) else None


def _remote(git_dir: str, main: str) -> str | None:
    urls: dict[str, str] = {}
    remote = None
    for raw in _text(os.path.join(git_dir, "config")).splitlines():
        line = raw.strip()
        if line.startswith("["):
            kind, _, name = line[1:].partition("]")[0].partition(" ")
            remote = name.strip().strip('"') if kind.lower() == "remote" else None
        elif remote is not None:
            key, _, value = line.partition("=")
            value = value.partition(" #")[0].partition(" ;")[0].strip().strip('"')
            if key.strip().lower() == "url" and value:
                urls.setdefault(remote, value.replace("\\\\", "\\"))
    url = next((urls[name] for name in (*_PREFERRED_REMOTES, *urls) if name in urls), None)
    if url and not os.path.isabs(url) and ":" not in url:
        url = os.path.realpath(os.path.join(main, url))
    return url and normalise_remote(url)


def _text(path: str) -> str:
    try:
        return os.fsdecode(files.read(path) or b"").lstrip("\ufeff") if os.path.isfile(path) else ""
    except OSError:
        return ""
