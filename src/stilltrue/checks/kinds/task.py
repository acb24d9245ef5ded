"""The task check: a runner's file defines a script, a target or a recipe."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from stilltrue.checks import file_types, tasks
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree


@dataclass(frozen=True, kw_only=True)
class TaskCheck(Check):
    kind = "task"
    keys: ClassVar = {"path": "path", "target": "target", "runner": "runner", "in": "workspace"}
    required = ("path", "target", "runner")
    follows_renames = False  # A runner does not look for its file in another folder.

    target: str
    runner: str
    workspace: str = ""  # by its folder, or by its name, which moves with it

    def __post_init__(self) -> None:
        if self.runner not in tasks.RUNNERS:
            raise ValueError(f"runner= must be one of {', '.join(tasks.RUNNERS)}")

    def look(self, tree: Worktree) -> Result | Absence:
        runner = tasks.RUNNERS[self.runner]
        # A runner accepts its file under any of several names.
        own = next((name for name in runner.files[::-1] if f"/{self.path}".endswith(f"/{name}")), self.path)
        folder = self.path.removesuffix(own)
        path = next(filter(tree.exists, (self.path, *(folder + name for name in runner.files))), self.path)
        if self.workspace and not tree.exists(path):
            packages = tree.listing.by_name.get("package.json", ())
            path = next(
                (each for each in packages if tasks.is_package(tree.own_text(each), self.workspace)), path
            )
        scripts = tasks.mise_scripts(folder, self.target) if self.runner == "mise" else []
        if script := next(filter(tree.exists, scripts), ""):
            return self.passed(f"{script} exists", script)
        if not tree.exists(path):
            self._doubt_other_files(tree, folder)
        definitions = tree.cached(_definitions, self.runner, path)
        if self.target in definitions.names:
            return self.passed(f"{path} has the {runner.noun} {self.target}", *definitions.files)
        if definitions.may_define(self.target):
            raise Unrunnable(f"{path} may get the {runner.noun} {self.target} from a pattern or another file")
        self._doubt_other_files(tree, folder)
        absence = Absence(self, tree, f"{path} has no {runner.noun} {self.target}")
        absence.files = list(dict.fromkeys((self.path, *definitions.files)))
        return absence

    def _doubt_other_files(self, tree: Worktree, folder: str) -> None:
        """Raises Unrunnable if a file that we do not read may define it, such as tox.toml or one in rakelib/."""
        runner = tasks.RUNNERS[self.runner]
        if (self.runner, self.target) == ("npm", "start") and tree.exists(f"{folder}server.js"):
            raise Unrunnable(f"without a start script, npm runs {folder}server.js")
        for path in () if runner.is_exact else tree.files():
            is_near = path.removeprefix(folder) in ("pyproject.toml", "setup.cfg", "package.json")
            is_its_own = self.runner in path.lower() and path != self.path and file_types.is_searched(path)
            text = tree.own_text(path) if is_its_own or is_near else ""
            if (is_its_own or self.runner in text) and has_word(text, self.target):
                raise Unrunnable(f"{path} may define the {runner.noun} {self.target}")

    def holds_in(self, text: str) -> bool:
        try:
            return self.target in tasks.RUNNERS[self.runner].names(text, self.path)
        except Unrunnable:
            return False

    @property
    def subject(self) -> str:
        return self.target

    def covers(self, claim: Mention) -> bool:
        return claim.kind == "task" and claim.value == self.target


def _definitions(tree: Worktree, runner: str, path: str) -> tasks.Definitions:
    return tasks.Definitions(runner, path, tree.text)
