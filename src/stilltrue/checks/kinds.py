"""The table of check kinds: the keys of each, and how it looks at a work tree. Light."""

from __future__ import annotations

import os
import re
import stat

from stilltrue.checks import content, generated
from stilltrue.checks.git_files import LEFT_OUT, UNKNOWN, UNTRACKED
from stilltrue.checks.result import Absence, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from stilltrue.checks.worktree import Worktree

    Check = dict[str, str]


class Kind:
    """`look` says in words what it found. `holds` asks the same of an earlier version of the check's file."""

    __slots__ = ("holds", "look", "needs_trust", "optional", "required")

    def __init__(
        self,
        required: tuple[str, ...],
        optional: tuple[str, ...] = (),
        look: Callable[[Check, Worktree, str], str | Absence] | None = None,
        holds: Callable[[str, Check], bool] = lambda text, check: False,
        *,
        needs_trust: bool = False,
    ) -> None:
        self.required = required
        self.optional = optional
        self.look = look
        self.holds = holds
        self.needs_trust = needs_trust


class NeedsProcess(Exception):
    """Only session start or the CLI can run this check."""


def probe(check: Check, tree: Worktree) -> str | Absence:
    """What was found, in words, or what was not. Raises Unrunnable or NeedsProcess."""
    look, path = KINDS[check["kind"]].look, check.get("path", "")
    assert look, "the checker runs commands itself"
    try:
        return look(check, tree, path)
    except (FileNotFoundError, NotADirectoryError):
        if tree.is_behind_broken_link(tree.locate(path)):
            raise Unrunnable(f"{path} is behind a broken link") from None
        if "machine" not in check and _is_in_absent_home(path):
            raise Unrunnable(f"{path} is a path on another machine") from None
        if "name" in check and (found := tree.find(check["name"])):
            return f"{found} exists"
        return _absent(check, tree, f"{path} is missing", whole=True)
    except (OSError, ValueError) as error:
        raise Unrunnable(f"{path} cannot be read: {getattr(error, 'strerror', None) or 'bad path'}") from None


def _file(check: Check, tree: Worktree, path: str) -> str | Absence:
    if "line" not in check:
        full = tree.locate(path)
        if stat.S_ISDIR(os.stat(full).st_mode) and "derived" in check and generated.holds_only_litter(full):
            raise FileNotFoundError
        return f"{path} exists"
    if content.has_line(tree.text(path), int(check["line"])):
        return f"{path} exists and has a line {check['line']}"
    return _absent(check, tree, f"{path} has no line {check['line']}")


def _grep(check: Check, tree: Worktree, path: str) -> str | Absence:
    if "target" in check:
        return _target(check, tree, path)
    if content.has_needle(tree.text(path), check["needle"]):
        return f'{path} contains "{check["needle"]}"'
    return _absent(check, tree, f'{path} does not contain "{check["needle"]}"')


def _target(check: Check, tree: Worktree, path: str) -> str | Absence:
    from stilltrue.checks import tasks

    noun, target = tasks.noun(path), check["target"]
    # A runner takes its file under any of several names.
    spellings = (path, *(path[: path.rfind("/") + 1] + name for name in tasks.FILES[noun]))
    path = next((name for name in spellings if os.path.exists(tree.locate(name))), path)
    definitions = tasks.Definitions(tree.root, path)
    if target in definitions.names:
        return f"{path} has the {noun} {target}"
    if definitions.may_define(target):
        raise Unrunnable(f"{path} may get the {noun} {target} from a pattern or another file")
    return _absent(check, tree, f"{path} has no {noun} {target}")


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
    home = re.match(r"(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][^/\\]+|[A-Za-z]:[/\\]", path)
    return home is not None and not os.path.isdir(home[0])


def _had_line(text: str, check: Check) -> bool:
    return content.has_line(text, int(check["line"]))


def _had_needle(text: str, check: Check) -> bool:
    if "needle" in check:
        return content.has_needle(text, check["needle"])
    from stilltrue.checks import tasks

    try:
        return check["target"] in tasks.names_in(text, check["path"])
    except Unrunnable:
        return False


KINDS = {
    "file": Kind(("path",), ("line", "name"), _file, _had_line),
    "grep": Kind(("path",), ("needle", "target"), _grep, _had_needle),
    "git": Kind(("path",), ("repo",), _git),
    "cmd": Kind(("run",), needs_trust=True),
    "codegraph": Kind(("symbol",), ("repo",), _codegraph, needs_trust=True),
}
NEED_TRUST = frozenset(name for name, kind in KINDS.items() if kind.needs_trust)
