"""The task check: a runner's file defines a script, a target or a recipe."""

from __future__ import annotations

from typing import ClassVar

from stilltrue.checks import file_types, tasks
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.memo import memoized
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.worktree import Worktree


class TaskCheck(Check):
    """Its subject is `target`, which `path` defines for `runner`."""

    kind = "task"
    keys: ClassVar = {"path": "path", "target": "target", "runner": "runner", "in": "workspace"}
    required = ("path", "target", "runner")
    subject_field = "target"
    follows_renames = False  # A runner does not look for its file in another folder.

    target: str
    runner: str
    workspace: str = ""  # by its folder, or by its name, which moves with it

    def __post_init__(self) -> None:
        if self.runner not in tasks.RUNNERS:
            raise ValueError(f"runner= must be one of {', '.join(tasks.RUNNERS)}")

    def look(self, tree: Worktree) -> Result | Absence:
        runner = tasks.RUNNERS[self.runner]
        folder = _folder_of(self.path, runner)
        path = next(filter(tree.exists, (self.path, *(folder + name for name in runner.files))), self.path)
        if self.workspace and not tree.exists(path):
            packages = tree.listing.by_name.get("package.json", ())
            named = [each for each in packages if tasks.is_package(tree.text(each), self.workspace)]
            path = max(named, key=lambda each: self.holds_in(tree.text(each)), default=path)
        scripts = tasks.mise_scripts(folder, self.target) if self.runner == "mise" else []
        if script := next(filter(tree.exists, scripts), ""):
            return self.passed(f"{script} exists", script)
        if not tree.exists(path) and (doubt := other_source(self.runner, self.target, self.path, tree)):
            raise Unrunnable(doubt)
        definitions = _definitions(tree, self.runner, path)
        if self.target in definitions.names:
            return self.passed(f"{path} has the {runner.noun} {self.target}", *definitions.files)
        if definitions.may_define(self.target):
            raise Unrunnable(f"{path} may get the {runner.noun} {self.target} from a pattern or another file")
        if doubt := other_source(self.runner, self.target, self.path, tree):
            raise Unrunnable(doubt)
        absence = Absence(self, tree, f"{path} has no {runner.noun} {self.target}")
        absence.files = list(dict.fromkeys((self.path, *definitions.files)))
        return absence

    def holds_in(self, text: str) -> bool:
        try:
            return self.target in tasks.RUNNERS[self.runner].names(text, self.path)
        except Unrunnable:
            return False

    def covers(self, claim: Mention) -> bool:
        return claim.kind == "task" and claim.value == self.target


@memoized
def _definitions(tree: Worktree, runner: str, path: str) -> tasks.Definitions:
    return tasks.Definitions(runner, path, tree.read)


def _folder_of(path: str, runner: tasks.Runner) -> str:
    """A runner accepts its file under any of several names, some of them in a folder of its own."""
    own = next((name for name in runner.files[::-1] if f"/{path}".endswith(f"/{name}")), path)
    return path.removesuffix(own)


def other_source(runner: str, target: str, main: str, tree: Worktree) -> str:
    """Why a file besides `main` that we do not read may define a task, as tox.toml or one in rakelib/; else empty."""
    spec = tasks.RUNNERS[runner]
    folder = _folder_of(main, spec)
    if (runner, target) == ("npm", "start") and tree.exists(f"{folder}server.js"):
        return f"without a start script, npm runs {folder}server.js"
    for path in () if spec.is_exact else tree.files():
        is_near = path.removeprefix(folder) in ("pyproject.toml", "setup.cfg", "package.json")
        is_its_own = runner in path.lower() and path != main and file_types.is_searched(path)
        text = tree.text(path) if is_its_own or is_near else ""
        if (is_its_own or runner in text) and has_word(text, target):
            return f"{path} may define the {spec.noun} {target}"
    return ""
