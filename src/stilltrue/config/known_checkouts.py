"""The checkouts that this machine has used. They tell a project from another that had its path or its remote."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Container, Sequence

from stilltrue.base import files
from stilltrue.config.workspace import Workspace, locate, name_of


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
                workspace.rename(mine[-1] if mine else f"{path}#{zlib.crc32(_stamp(workspace).encode()):x}")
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
    return files.signature(os.path.join(workspace.git_dir, "description")) or str(
        os.stat(workspace.git_dir).st_ino
    )


def _commit(workspace: Workspace, name: str) -> str:
    """Its full id, or empty if the repo has no such commit."""
    from stilltrue.base import git  # A hook gets here only until the checkout is recorded.

    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return git.run(workspace.root, *asked, check=False).stdout.decode().strip()
