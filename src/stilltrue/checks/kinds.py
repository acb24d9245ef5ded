"""The table of check kinds: the keys of each, and how it looks at a work tree. Light."""

from __future__ import annotations

import os
import stat

from stilltrue.checks import content, generated
from stilltrue.checks.git_files import LEFT_OUT, UNKNOWN, UNTRACKED
from stilltrue.checks.result import CHANGED, Absence, Result, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from stilltrue.checks.worktree import Worktree

    Check = dict[str, str]

_SUBJECTS = ("is", "symbol", "package", "target", "needle", "path")


class Kind:
    """`look` says in words what it found. `holds` asks the same of an earlier version of the check's file.

    A kind that `searches` looks through the project when its own file fails it.
    """

    __slots__ = ("holds", "look", "needs_trust", "optional", "required", "searches")

    def __init__(
        self,
        required: tuple[str, ...],
        optional: tuple[str, ...] = (),
        look: Callable[[Check, Worktree, str], str | Result | Absence] | None = None,
        holds: Callable[[str, Check], bool] = lambda text, check: False,
        *,
        needs_trust: bool = False,
        searches: bool = False,
    ) -> None:
        self.required = required
        self.optional = optional
        self.look = look
        self.holds = holds
        self.needs_trust = needs_trust
        self.searches = searches


class NeedsProcess(Exception):
    """Only session start or the CLI can run this check."""


def files_of(check: Check) -> list[str]:
    """The paths in the checkout that a check rests on."""
    path = check.get("path", "")
    is_own = path and "error" not in check and "repo" not in check and not generated.is_outside(path)
    return [path] if is_own else []


def subject_of(check: Check) -> str:
    """The name, value or path that a check is about."""
    return next((check[key] for key in _SUBJECTS if key in check), "")


def probe(check: Check, tree: Worktree) -> str | Result | Absence:
    """What was found, in words, or what was not. Raises Unrunnable, NeedsProcess or Deferred."""
    look, path = KINDS[check["kind"]].look, check.get("path", "")
    assert look, "the checker runs commands itself"
    try:
        return look(check, tree, path)
    except (FileNotFoundError, NotADirectoryError):
        if tree.is_behind_broken_link(tree.locate(path)):
            raise Unrunnable(f"{path} is behind a broken link") from None
        if "machine" not in check and _is_in_absent_home(path):
            raise Unrunnable(f"{path} is a path on another machine") from None
        absence = _absent(check, tree, f"{path} is missing", whole=True)
        absence.namesake = tree.find(check["name"]) if "name" in check else ""
        return absence
    except (OSError, ValueError) as error:
        raise Unrunnable(f"{path} cannot be read: {getattr(error, 'strerror', None) or 'bad path'}") from None


def _file(check: Check, tree: Worktree, path: str) -> str | Absence:
    if "line" not in check:
        full = tree.locate(path)
        if stat.S_ISDIR(os.stat(full).st_mode) and "derived" in check and generated.holds_only_litter(full):
            raise FileNotFoundError
        return f"{path} exists"
    if content.has_line(tree.text(path), int(check["line"])):
        # The digest rides on `derived`, since an earlier version would refuse a new key in a file check.
        _, _, digest = check.get("derived", "").partition(":")
        changed = bool(digest) and digest != content.line_digest(tree.text(path), int(check["line"]))
        return f"{path} exists and has a line {check['line']}{CHANGED * changed}"
    return _absent(check, tree, f"{path} has no line {check['line']}")


def _grep(check: Check, tree: Worktree, path: str) -> str | Result | Absence:
    if "target" in check:
        assert _TASK.look
        return _TASK.look(check, tree, path)
    if content.has_needle(tree.text(path), check["needle"]):
        return f'{path} contains "{check["needle"]}"'
    if not check["needle"].isascii() and "\ufffd" in tree.text(path):
        if content.has_needle(content.read_bytes(tree.locate(path), path).decode("latin-1"), check["needle"]):
            return f'{path} contains "{check["needle"]}"'
        raise Unrunnable(f'{path} is not UTF-8, so it may hold "{check["needle"]}" in another encoding')
    return _absent(check, tree, f'{path} does not contain "{check["needle"]}"')


def _git(check: Check, tree: Worktree, path: str) -> str | Absence:
    if not tree.checkout.git_dir:
        raise Unrunnable(f"{tree.root} is not a git checkout")
    if tree.checkout.submodules() and (module := tree.checkout.submodule_of(path)) not in ("", path):
        raise Unrunnable(f"{path} is in a submodule: name that with repo={module}")
    state = tree.tracking(path)
    if state != LEFT_OUT:
        os.lstat(tree.locate(path))
    if state == UNKNOWN or (state == UNTRACKED and not tree.processes and tree.checkout.is_sparse()):
        raise NeedsProcess
    if state == UNTRACKED and path != ".":
        return _absent(check, tree, f"{path} is not tracked by git", whole=True)
    return f"{path} is tracked by git"


def _codegraph(check: Check, tree: Worktree, _: str) -> str | Absence:
    if path := tree.symbols.definition(check["symbol"]):
        return f"{check['symbol']} is defined in {path}"
    return Absence(check, tree.root, "", f"{check['symbol']} is not defined in the repository", whole=False)


def _absent(check: Check, tree: Worktree, detail: str, *, whole: bool = False) -> Absence:
    return Absence(check, tree.root, check["path"], detail, whole=whole)


def _is_in_absent_home(path: str) -> bool:
    """A check that was written by hand names no machine, but another machine's home folder gives it away."""
    if not (path.startswith("/") or path[1:2] == ":"):
        return False
    import re  # slow to load, and most paths are relative

    home = re.match(r"(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][^/\\]+|[A-Za-z]:[/\\]", path)
    return home is not None and not os.path.isdir(home[0])


def _had_line(text: str, check: Check) -> bool:
    return content.has_line(text, int(check["line"]))


def _had_needle(text: str, check: Check) -> bool:
    return content.has_needle(text, check["needle"]) if "needle" in check else _TASK.holds(text, check)


def _in_module(
    name: str, required: tuple[str, ...], optional: tuple[str, ...], *, searches: bool = True
) -> Kind:
    """A kind whose `look` and `holds` are a module's, which is loaded only when one is needed."""

    def module() -> Any:
        return __import__(f"stilltrue.checks.{name}", fromlist=["look"])

    return Kind(
        required,
        optional,
        lambda check, tree, path: module().look(check, tree, path),
        lambda text, check: bool(module().holds(text, check)),
        searches=searches,
    )


_TASK = _in_module("tasks", ("path", "target", "runner"), (), searches=False)
# The first five are those that a person declares. The others are derived from a note's text.
KINDS = {
    "file": Kind(("path",), ("line", "name"), _file, _had_line),
    "grep": Kind(("path",), ("needle", "target"), _grep, _had_needle),
    "git": Kind(("path",), ("repo",), _git),
    "cmd": Kind(("run",), needs_trust=True),
    "codegraph": Kind(("symbol",), ("repo",), _codegraph, needs_trust=True),
    "name": _in_module("names", ("symbol", "path"), ("in", "takes", "as", "namesakes", "sum")),
    "value": _in_module("values", ("key", "is", "path"), ("in", "under")),
    "dependency": _in_module("dependencies", ("package", "path"), ("is", "in")),
    "task": _TASK,
}
DECLARED_KINDS = tuple(KINDS)[:5]
NEED_TRUST = frozenset(name for name, kind in KINDS.items() if kind.needs_trust)
SEARCHING = frozenset(name for name, kind in KINDS.items() if kind.searches)
