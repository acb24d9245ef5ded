"""What a task runner's file defines: a package.json's scripts, a Makefile's targets, and their like."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from stilltrue.checks import syntax
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.syntax import Kind, Use

_MAX_INCLUDES = 32

Reader = Callable[[str, str], Iterable[str]]  # from a file's text and path to its tasks


class Runner(NamedTuple):
    noun: str
    files: tuple[str, ...]
    names: Reader
    includes: str = ""  # a pattern for the files that it takes more tasks from
    opaque: str = ""  # a pattern that shows it to have tasks that cannot be listed
    is_exact: bool = False  # `names` knows every way in which a file can define a task


def _matches(pattern: str) -> Reader:
    return lambda text, _: ("".join(found.groups("")) for found in re.finditer(pattern, text, re.MULTILINE))


def _keys(*tables: str) -> Reader:
    def keys(text: str, path: str) -> Iterable[str]:
        file = syntax.parse(text, path)
        if isinstance(file, syntax.PlainFile):
            raise Unrunnable(f"{path} cannot be parsed")
        return [each.name for each in file.definitions() if ".".join(each.parents) in tables]

    return keys


def _make_targets(text: str, _path: str) -> Iterable[str]:
    """These may hold a variable or a pattern."""
    rules = re.findall(r"(?m)^(?![\t#])([^:=#\n]+):(?!:{0,2}=)", text.replace("\\\n", " "))
    return (name for rule in rules for name in rule.split())


def _scripts(text: str, path: str) -> Iterable[str]:
    try:
        return list(json.loads(text).get("scripts") or ())
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise Unrunnable(f"{path} is not valid JSON") from None


def _taskfile_tasks(text: str, path: str) -> Iterable[str]:
    yield from _keys("tasks")(text, path)
    yield from (f"{namespace}:*" for namespace in _keys("includes")(text, path))


def _nox_sessions(text: str, path: str) -> Iterable[str]:
    for each in syntax.parse(text, path).definitions():
        if each.kind == Kind.FUNCTION:
            yield each.name
        elif each.kind == Kind.ARGUMENT and each.name == "name" and each.value:
            yield each.value


_PYTHON_TASKS = (
    "project.scripts",
    "tool.poetry.scripts",
    "tool.poe.tasks",
    "tool.pdm.scripts",
    "tool.taskipy.tasks",
    "tool.hatch.envs.default.scripts",
)
RUNNERS = {
    "npm": Runner("script", ("package.json",), _scripts, is_exact=True),
    "make": Runner(
        "target",
        ("Makefile", "makefile", "GNUmakefile"),
        _make_targets,
        includes=r"(?m)^ *[-s]?include[ \t]+([^#\n]+)",
        is_exact=True,
    ),
    "just": Runner(
        "recipe",
        ("justfile", "Justfile", ".justfile", "JUSTFILE"),
        _matches(r"^(?:alias[ \t]+([\w-]+)[ \t]*:=|mod\??[ \t]+([\w-]+)|@?([\w-]+)(?:[ \t][^\n:]*)?:(?!=))"),
        includes=r"""(?m)^import\??[ \t]+['"]([^'"\n]+)""",
        is_exact=True,
    ),
    "task": Runner(
        "task",
        ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"),
        _taskfile_tasks,
        opaque=r"flatten: *true",
    ),
    "mise": Runner(
        "task",
        ("mise.toml", ".mise.toml", ".config/mise.toml", ".mise/config.toml", ".config/mise/config.toml"),
        _keys("tasks"),
        opaque=r"\[task_config\]",
    ),
    "deno": Runner("task", ("deno.json", "deno.jsonc"), _keys("tasks")),
    "composer": Runner("script", ("composer.json",), _scripts, is_exact=True),
    "python": Runner("script", ("pyproject.toml",), _keys(*_PYTHON_TASKS), is_exact=True),
    "pixi": Runner("task", ("pixi.toml",), _keys("tasks"), opaque=r"\[feature\."),
    "cargo": Runner("alias", (".cargo/config.toml",), _keys("alias")),
    "nox": Runner("session", ("noxfile.py",), _nox_sessions),
    "tox": Runner(
        "environment", ("tox.ini",), _matches(r"^\[testenv:([\w.-]+)\]"), opaque=r"\[testenv:.*\{|\{[\w.-]+,"
    ),
    "rake": Runner(
        "task",
        ("Rakefile",),
        _matches(r"""^task[ (]+[:"']?(\w+)"""),
        opaque=r"load_tasks|import |load |Task\.new",
    ),
    "gradle": Runner(
        "task",
        ("build.gradle", "build.gradle.kts"),
        _matches(r"""tasks\.(?:register|create)(?:<\w+>)?\(["'](\w+)|^\s*task +(\w+)|val (\w+) by tasks"""),
        opaque=r"apply[ (]from",
    ),
}
MISE_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")


def mise_scripts(folder: str, target: str) -> list[str]:
    """Where a mise task may be a file of its own."""
    return [f"{folder}{place}/{target.replace(':', '/')}" for place in MISE_FOLDERS]


def is_package(text: str, name: str) -> bool:
    """Whether a package.json is that of the workspace which a command calls by this name."""
    return bool(name and re.search(rf'"name"\s*:\s*"(?:@[\w.-]+/)?{re.escape(name)}"', text))


class Definitions:
    """What a file, and those that it includes, define. `read` raises FileNotFoundError for a missing file."""

    def __init__(self, runner: str, path: str, read: Callable[[str], str]) -> None:
        self.names: set[str] = set()
        self._runner = RUNNERS[runner]
        self._complete = True
        self._texts: list[str] = []
        includes, opaque = self._runner.includes, self._runner.opaque
        self.files = [path]
        for current in self.files:
            try:
                text = read(current)
            except FileNotFoundError:
                if current == path:
                    raise
                # An optional file of settings is no place for a target.
                self._complete &= posixpath.basename(current).startswith(".env")
                continue
            self._texts.append(text)
            self._complete &= not (opaque and re.search(opaque, text))
            self.names.update(self._runner.names(text, path))
            for line in re.findall(includes, text) if includes else ():
                for name in line.split() if runner == "make" else [line]:
                    included = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                    if len(self.files) >= _MAX_INCLUDES:
                        self._complete = False
                    elif included not in self.files:
                        self.files.append(included)

    def may_define(self, target: str) -> bool:
        """Whether a file that could not be found, a pattern rule, a variable or an alias could supply the target."""
        if not self._complete or ".DEFAULT" in self.names:
            return True
        for each in syntax.parse(self._texts[0], self.files[0]).occurrences(target):
            # `pnpm vitest` starts a dependency's program if there is no such script.
            is_program = each.definition and "".join(each.definition.parents).endswith("ependencies")
            if is_program or not (self._runner.is_exact or each.use in (Use.COMMENT, Use.TEXT)):
                return True
        patterns = (
            name.replace("*", "%").partition("%") for name in self.names if "%" in name or "*" in name
        )
        if any(target.startswith(start) and target.endswith(end) for start, _, end in patterns):
            return True
        listed = rf"=.*(?<![\w-]){re.escape(target)}(?![\w-])"
        computed = any(name.startswith("$") for name in self.names)
        return computed and any(re.search(listed, text.replace("\\\n", " ")) for text in self._texts)
