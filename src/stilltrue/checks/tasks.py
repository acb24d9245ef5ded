"""What a task runner's file defines: a package.json's scripts, a Makefile's targets, and their like."""

from __future__ import annotations

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from stilltrue.checks.result import Unrunnable

_MAX_INCLUDES = 32


class Runner(NamedTuple):
    """`includes` finds the files that one takes more tasks from; `opaque`, that it has some that cannot be listed."""

    noun: str
    files: tuple[str, ...]
    names: Callable[[str], Iterable[str]]
    includes: str = ""
    opaque: str = ""


def _matches(pattern: str) -> Callable[[str], Iterable[str]]:
    return lambda text: ("".join(found.groups("")) for found in re.finditer(pattern, text, re.MULTILINE))


def _make_targets(text: str) -> Iterable[str]:
    """These may hold a variable or a pattern."""
    rules = re.findall(r"(?m)^(?![\t#])([^:=#\n]+):(?!:{0,2}=)", text.replace("\\\n", " "))
    return (name for rule in rules for name in rule.split())


def _json_keys(key: str) -> Callable[[str], Iterable[str]]:
    return lambda text: json.loads(re.sub(r"(?m)^\s*//.*", "", text)).get(key) or ()


def _toml_keys(*tables: str) -> Callable[[str], Iterable[str]]:
    def keys(text: str) -> Iterable[str]:
        data = tomllib.loads(text)
        for dotted in tables:
            table: dict[str, Any] = data
            for part in dotted.split("."):
                table = table.get(part, {})
            for name, task in table.items():
                alias = task.get("alias", []) if isinstance(task, dict) else []
                yield from (name, *([alias] if isinstance(alias, str) else alias))

    return keys


def _taskfile_tasks(text: str) -> Iterable[str]:
    for indent, body in re.findall(
        r"(?m)^tasks:.*\n(?:\s*(?:#.*)?\n)*?(?=( +)[^\s#])((?:(?:[ #].*)?\n?)*)", text
    ):
        yield from re.findall(rf"""(?m)^{indent}["']?([\w:.*-]+?)["']?:(?:\s|$)""", body)
        for aliases in re.findall(r"aliases: *(\[.*\]|(?:\n +- .*)+)", body):
            yield from re.findall(r"\w[\w:.-]*", aliases)


_PYTHON_TASKS = (
    "project.scripts",
    "tool.poetry.scripts",
    "tool.poe.tasks",
    "tool.pdm.scripts",
    "tool.taskipy.tasks",
)
RUNNERS = {
    "npm": Runner("script", ("package.json",), _json_keys("scripts")),
    "make": Runner(
        "target",
        ("Makefile", "makefile", "GNUmakefile"),
        _make_targets,
        r"(?m)^ *[-s]?include[ \t]+([^#\n]+)",
    ),
    "just": Runner(
        "recipe",
        ("justfile", "Justfile", ".justfile", "JUSTFILE"),
        _matches(r"^(?:alias[ \t]+([\w-]+)[ \t]*:=|mod\??[ \t]+([\w-]+)|@?([\w-]+)(?:[ \t][^\n:]*)?:(?!=))"),
        r"""(?m)^import\??[ \t]+['"]([^'"\n]+)""",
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
        _toml_keys("tasks"),
        opaque=r"\[task_config\]",
    ),
    "deno": Runner("task", ("deno.json", "deno.jsonc"), _json_keys("tasks")),
    "composer": Runner("script", ("composer.json",), _json_keys("scripts")),
    "python": Runner(
        "script", ("pyproject.toml",), _toml_keys(*_PYTHON_TASKS, "tool.hatch.envs.default.scripts")
    ),
    "pixi": Runner("task", ("pixi.toml",), _toml_keys("tasks"), opaque=r"\[feature\."),
    "cargo": Runner("alias", (".cargo/config.toml",), _toml_keys("alias")),
    "nox": Runner("session", ("noxfile.py",), _matches(r"""^def (\w+)|\bname=["']([\w-]+)""")),
    "tox": Runner("environment", ("tox.ini",), _matches(r"^\[testenv:([\w.-]+)\]"), opaque=r"\[testenv:.*\{"),
    "rake": Runner(
        "task", ("Rakefile",), _matches(r"""^task[ (]+[:"']?(\w+)"""), opaque=r"load_tasks|import |load "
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


def names_in(text: str, runner: str, path: str) -> set[str]:
    try:
        return set(RUNNERS[runner].names(text))
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise Unrunnable(f"{path} is not valid {'TOML' if path.endswith('.toml') else 'JSON'}") from None


class Definitions:
    """What a file, and those that it includes, define. `read` raises FileNotFoundError for a missing file."""

    def __init__(self, runner: str, path: str, read: Callable[[str], str]) -> None:
        self.names: set[str] = set()
        self._runner = runner
        self._complete = True
        self._texts: list[str] = []
        includes, opaque = RUNNERS[runner].includes, RUNNERS[runner].opaque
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
            self.names |= names_in(text, runner, path)
            for line in re.findall(includes, text) if includes else ():
                for name in line.split() if runner == "make" else [line]:
                    included = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                    if len(self.files) >= _MAX_INCLUDES:
                        self._complete = False
                    elif included not in self.files:
                        self.files.append(included)

    def may_define(self, target: str) -> bool:
        """Whether a file that could not be found, a pattern rule or a variable could supply the target."""
        if not self._complete or ".DEFAULT" in self.names:
            return True
        if self._runner == "task" and re.search(
            rf"(?m)^ +{re.escape(target.partition(':')[0])}:\s", self._texts[0]
        ):
            return ":" in target  # a namespace, which an included file fills
        patterns = (
            name.replace("*", "%").partition("%") for name in self.names if "%" in name or "*" in name
        )
        if any(target.startswith(start) and target.endswith(end) for start, _, end in patterns):
            return True
        listed = rf"=.*(?<![\w-]){re.escape(target)}(?![\w-])"
        computed = any(name.startswith("$") for name in self.names)
        return computed and any(re.search(listed, text.replace("\\\n", " ")) for text in self._texts)
