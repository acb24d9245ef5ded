"""Which project a folder belongs to: by its remote or path, and by the checkouts that this machine has used."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Container, Sequence

from stilltrue.base import files
from stilltrue.base.cache import Sources, checksum, compiled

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

    def adopt(self, keys: list[str]) -> None:
        self.keys = tuple(dict.fromkeys(key for key in (*self.keys, *keys) if key))


def name_of(scope: str) -> str:
    return scope.rstrip("/").rpartition("/")[2].lower()


def _remote_names(git_dir: str, main: str) -> list[str]:
    def ask_git(sources: Sources) -> list[str]:
        from stilltrue.config import remote_names

        return remote_names.find(git_dir, main, sources)

    name = f"remotes/{checksum(git_dir)}.json"
    names: list[str] = compiled(name, [git_dir, *map(os.environ.get, _GIT_VARIABLES)], ask_git)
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


class KnownCheckout:
    """`ids` are those that it has gone by, the present one last. `stamp` is empty for a folder without git.

    `commit` is one that it had while it had no remote: empty if it had none, and None before git was asked.
    `root` is set once it has notes: it is where their paths start.
    """

    def __init__(
        self, main: str, stamp: str, ids: list[str], commit: str | None = None, root: str = ""
    ) -> None:
        self.main = main
        self.stamp = stamp
        self.ids = ids
        self.commit = commit
        self.root = root


class KnownCheckouts:
    """They tell a project from another that had its path or its remote."""

    def __init__(self, private: str) -> None:
        self._path = os.path.join(private, "checkouts.json")
        try:
            seen = json.loads(files.read(self._path) or b"[]")
            if isinstance(seen, dict):  # as the release wrote it
                seen = [(main, stamp, ids) for main, (stamp, *ids) in seen.items()]
            self._known = [KnownCheckout(*values) for values in seen]
        except (OSError, ValueError, TypeError):
            self._known = []

    def identify(self, workspace: Workspace) -> None:
        """Give a located folder its project's id, and the other ids whose notes are its own."""
        own = self._entry(workspace)
        if not workspace.remote:
            path = workspace.id
            mine = [key for key in (own.ids if own else ()) if key == path or key.startswith(f"{path}#")]
            if mine or any(path in each.ids for each in self._known):
                # The path may have been another project's first.
                workspace.id = mine[-1] if mine else f"{path}#{zlib.crc32(_stamp(workspace).encode()):x}"
                workspace.keys = (workspace.id, *workspace.keys[1:])
        if own:
            # A later checkout of a project that is given another remote is as likely a new project as a renamed one.
            earlier = {key for each in self._known[: self._known.index(own)] for key in each.ids}
            workspace.adopt([key for key in own.ids if key not in earlier])
        if not workspace.git_dir:
            workspace.root = self._plain_root(workspace.main)
        if not workspace.git_dir or (own and own.root == own.ids[0]):
            # Two plain folders side by side may be two clients', so only those above and below share notes.
            here = own.ids[0] if own else workspace.id
            root = here if workspace.git_dir else workspace.root
            family = (each.ids[0] for each in self._known if each.root == root)
            workspace.adopt([key for key in family if _is_within(key, here) or _is_within(here, key)])

    def in_doubt(self, workspace: Workspace) -> list[str]:
        """Until it is recorded: the ids that may have been this project's, and whose notes it is not given."""
        own = self._entry(workspace)
        if own or workspace.remote:
            before = [own] if own else []
        else:
            before = [each for each in self._known if each.main == workspace.main][-1:]
            # A move to another disk makes a new `.git`, as a copy does.
            gone = (each for each in self._known if not os.path.isdir(each.main))
            before += [each for each in gone if _has_commit(workspace, each.commit)]
        return [each.ids[-1] for each in before if each.ids[-1] not in workspace.keys]

    def has_notes_under_earlier_id(self, workspace: Workspace) -> bool:
        own = self._entry(workspace)
        return bool(own and own.root and workspace.id not in own.ids)

    def is_current(self, workspace: Workspace, *, needs_commit: bool = False) -> bool:
        own = self._entry(workspace)
        if not own or (own.main, own.stamp, own.ids[-1]) != (workspace.main, _stamp(workspace), workspace.id):
            return False
        return not _is_known_by_commit(workspace) or bool(
            own.commit if needs_commit else own.commit is not None
        )

    def earlier_ids(self, workspace: Workspace) -> list[str]:
        own = self._entry(workspace)
        return [key for key in (own.ids if own else ()) if key in workspace.keys and key != workspace.id]

    def record(self, workspace: Workspace, adopted: Sequence[str] = ()) -> None:
        ids = [*dict.fromkeys((*self.earlier_ids(workspace), *adopted)), workspace.id]
        own = self._entry(workspace)
        if not own:
            self._known.append(own := KnownCheckout("", "", []))
        own.main, own.stamp, own.ids = workspace.main, _stamp(workspace), ids
        if _is_known_by_commit(workspace) and not own.commit:
            own.commit = _commit(workspace, "HEAD")
        self._save()

    def mark_projects(self, scopes_with_notes: Container[str]) -> None:
        for each in self._known:
            if each.ids[-1] in scopes_with_notes and not each.root:
                each.root = each.main if each.stamp else self._plain_root(each.main)
                self._save()

    def mains(self) -> list[str]:
        """Every main checkout that is still there."""
        return [main for main in dict.fromkeys(each.main for each in self._known) if os.path.isdir(main)]

    def folders(self, scope: str) -> list[str]:
        """The main checkouts of a workspace that still exist on this machine."""
        entries = (each for each in self._known if scope in (*each.ids, name_of(each.ids[-1])))
        found = ((each, locate(each.main)) for each in entries if os.path.isdir(each.main))
        same = ((each, there) for each, there in found if there and self._entry(there) is each)
        return [there.root if there.git_dir else each.root or there.root for each, there in same]

    def _entry(self, workspace: Workspace) -> KnownCheckout | None:
        """This very checkout, though it has moved; else the same project's earlier one at this path."""
        stamp = _stamp(workspace)
        here = [each for each in reversed(self._known) if _is_same_folder(each.main, workspace.main)]
        # A bare inode number, which gets reused, holds only at one path.
        for each in (*here, *(self._known if ":" in stamp else ())):
            if each.stamp == stamp:
                return each
        for each in here:
            if not each.stamp or each.ids[-1] == workspace.remote or _has_commit(workspace, each.commit):
                return each
        return None

    def _plain_root(self, folder: str) -> str:
        """That of the nearest folder around it that has notes, unless that holds repos and so is no project."""
        roots = {each.main: each.root for each in self._known if each.root and not each.stamp}
        nearest = max((main for main in roots if _is_within(folder, main)), key=len, default="")
        if nearest and (nearest == folder or not _holds_repos(roots[nearest])):
            return roots[nearest]
        return folder

    def _save(self) -> None:
        rows = [list(vars(each).values()) for each in self._known]
        files.write(self._path, json.dumps(rows).encode(), durable=False)


def _is_known_by_commit(workspace: Workspace) -> bool:
    return bool(workspace.git_dir and not workspace.remote)


def _is_same_folder(one: str, other: str) -> bool:
    """On Windows and macOS, a folder whose name changed only in letter case is the same."""
    return one == other or (one.lower() == other.lower() and files.signature(one) == files.signature(other))


def _is_within(inner: str, outer: str) -> bool:
    return f"{inner}/".replace(os.sep, "/").startswith(f"{outer}/".replace(os.sep, "/"))


def _has_commit(workspace: Workspace, commit: str | None) -> bool:
    return bool(commit and workspace.git_dir and _commit(workspace, commit))


def _holds_repos(folder: str) -> bool:
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    return any(os.path.exists(os.path.join(folder, name, ".git")) for name in names)


def _stamp(workspace: Workspace) -> str:
    """Tells one `git init` or clone from the next: git writes `description` once, and inodes get reused."""
    if not workspace.git_dir:
        return ""
    description = os.path.join(workspace.git_dir, "description")
    return files.signature(description) or str(os.stat(workspace.git_dir).st_ino)


def _commit(workspace: Workspace, name: str) -> str:
    """Its full id, or empty if the repo has no such commit."""
    from stilltrue.base import git  # A hook gets here only until the checkout is recorded.

    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return git.run(workspace.root, *asked, check=False).stdout.decode().strip()
