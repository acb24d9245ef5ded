"""The git check: a repository tracks a path."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import ClassVar

from stilltrue.checks import generated
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree
from stilltrue.config.workspace import git_root


class GitCheck(Check):
    kind = "git"
    keys: ClassVar = {"path": "path", "repo": "repo"}
    required = ("path",)
    reads_content = False

    def run(self, tree: Worktree) -> Result | Absence:
        if not self.repo and not generated.is_outside(self.path):
            return super().run(tree)
        full = os.path.join(tree.repository(self.repo), self.path) if self.repo else tree.locate(self.path)
        folder = tree.locate(self.repo) if self.repo else os.path.dirname(full)
        root = git_root(folder) or os.path.realpath(folder)
        there = replace(self, repo=root, path=generated.inside(full, root) or full)
        return Check.run(there, tree.other(root))

    def look(self, tree: Worktree) -> Result | Absence:
        listing, path = tree.listing, self.path
        if not listing.is_git:
            raise Unrunnable(f"{tree.root} is not a git checkout")
        if (module := listing.submodule_of(path)) not in ("", path):
            raise Unrunnable(f"{path} is in a submodule: name that with repo={module}")
        if path not in listing.left_out:
            os.lstat(tree.locate(path))
        if path not in listing.tracked and path != ".":
            return Absence(self, tree, f"{path} is not tracked by git", whole=True)
        return self.passed(f"{path} is tracked by git")
