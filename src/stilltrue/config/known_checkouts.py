"""The checkouts that this machine has used, each with the ids that it has gone by."""

from __future__ import annotations

import json
import os

from stilltrue.base import files
from stilltrue.config.workspace import Workspace, locate, name_of


class KnownCheckouts:
    def __init__(self, private: str) -> None:
        self._path = os.path.join(private, "checkouts.json")
        try:
            seen = json.loads(files.read(self._path) or b"{}")
        except (OSError, ValueError):
            seen = {}
        self._seen: dict[str, list[str]] = seen if isinstance(seen, dict) else {}

    def ids(self, workspace: Workspace) -> list[str]:
        """The ids that this very checkout has had. Another project cloned at the same path has none."""
        stamp, *ids = self._seen.get(workspace.main) or self._in_other_case(workspace.main)
        return [key for key in ids if key] if stamp in (_stamp(workspace), "") else []

    def is_current(self, workspace: Workspace) -> bool:
        entry = self._seen.get(workspace.main) or [""]
        return entry[0] == _stamp(workspace) and entry[-1] == workspace.id

    def record(self, workspace: Workspace) -> None:
        earlier = [key for key in self.ids(workspace) if key != workspace.id]
        self._seen[workspace.main] = [_stamp(workspace), *earlier, workspace.id]
        files.write(self._path, json.dumps(self._seen).encode(), durable=False)

    def mains(self) -> list[str]:
        """Every main checkout that is still there."""
        return [main for main in self._seen if os.path.isdir(main)]

    def folders(self, scope: str) -> list[str]:
        """The main checkouts of a workspace that still exist on this machine."""
        found = (locate(main) for main, (_, *ids) in self._seen.items() if scope in (*ids, name_of(ids[-1])))
        return [
            workspace.root
            for workspace in found
            if workspace and os.path.isdir(workspace.root) and self.ids(workspace)
        ]

    def _in_other_case(self, main: str) -> list[str]:
        """On Windows and macOS, a folder whose name changed only in letter case is the same checkout."""
        for other, entry in self._seen.items():
            if other.lower() == main.lower() and files.signature(other) == files.signature(main):
                return entry
        return [""]


def _stamp(workspace: Workspace) -> str:
    """Tells one `git init` or clone from the next: git writes `description` once, and inodes get reused."""
    if not workspace.git_dir:
        return ""
    return files.signature(os.path.join(workspace.git_dir, "description")) or str(
        os.stat(workspace.git_dir).st_ino
    )
