"""The file, grep, git and codegraph checks: each looks at the checkout as it is now. Light."""

from __future__ import annotations

import os
import re
import stat

from stilltrue.checks import content, generated
from stilltrue.checks.git_files import LEFT_OUT, UNKNOWN, UNTRACKED
from stilltrue.checks.result import Absence, Unrunnable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.worktree import Site


class NeedsProcess(Exception):
    """Only session start or the CLI can run this check."""


def probe(check: dict[str, str], site: Site) -> str | Absence:
    """What was found, in words, or what was not. Raises Unrunnable or NeedsProcess."""
    if check["kind"] == "codegraph":
        return _codegraph(check, site)
    path = check["path"]
    try:
        return _PROBES[check["kind"]](check, site, path)
    except (FileNotFoundError, NotADirectoryError):
        if site.is_behind_broken_link(site.locate(path)):
            raise Unrunnable(f"{path} is behind a broken link") from None
        if "machine" not in check and _is_in_absent_home(path):
            raise Unrunnable(f"{path} is a path on another machine") from None
        if "name" in check and (found := site.find(check["name"])):
            return f"{found} exists"
        return _absent(check, site, f"{path} is missing", whole=True)
    except (OSError, ValueError) as error:
        raise Unrunnable(f"{path} cannot be read: {getattr(error, 'strerror', None) or 'bad path'}") from None


def _file(check: dict[str, str], site: Site, path: str) -> str | Absence:
    if "line" not in check:
        full = site.locate(path)
        if stat.S_ISDIR(os.stat(full).st_mode) and "derived" in check and generated.is_husk(full):
            raise FileNotFoundError
        return f"{path} exists"
    if content.has_line(site.text(path), int(check["line"])):
        return f"{path} exists and has a line {check['line']}"
    return _absent(check, site, f"{path} has no line {check['line']}")


def _grep(check: dict[str, str], site: Site, path: str) -> str | Absence:
    if "target" in check:
        return _target(check, site, path)
    if content.has_needle(site.text(path), check["needle"]):
        return f'{path} contains "{check["needle"]}"'
    return _absent(check, site, f'{path} does not contain "{check["needle"]}"')


def _target(check: dict[str, str], site: Site, path: str) -> str | Absence:
    from stilltrue.checks import tasks

    noun, target = tasks.noun(path), check["target"]
    # A runner takes its file under any of several names.
    spellings = (path, *(path[: path.rfind("/") + 1] + name for name in tasks.FILES[noun]))
    path = next((name for name in spellings if os.path.exists(site.locate(name))), path)
    definitions = tasks.Definitions(site.root, path)
    if target in definitions.names:
        return f"{path} has the {noun} {target}"
    if definitions.may_define(target):
        raise Unrunnable(f"{path} may get the {noun} {target} from a pattern or another file")
    return _absent(check, site, f"{path} has no {noun} {target}")


def _git(check: dict[str, str], site: Site, path: str) -> str | Absence:
    if not site.checkout.git_dir:
        raise Unrunnable(f"{site.root} is not a git checkout")
    if site.checkout.submodules() and (module := site.checkout.submodule_of(path)) not in ("", path):
        raise Unrunnable(f"{path} is in a submodule: name that with repo={module}")
    state = site.tracking(path)
    if state != LEFT_OUT:
        os.lstat(site.locate(path))
    if state == UNKNOWN or (state == UNTRACKED and not site.processes and site.checkout.is_sparse()):
        raise NeedsProcess
    if state == UNTRACKED and path != ".":
        return _absent(check, site, f"{path} is not tracked by git", whole=True)
    return f"{path} is tracked by git"


def _codegraph(check: dict[str, str], site: Site) -> str | Absence:
    if path := site.symbols.definition(check["symbol"]):
        return f"{check['symbol']} is defined in {path}"
    return Absence(check, site.root, "", f"{check['symbol']} is not defined in the repository", whole=False)


def _absent(check: dict[str, str], site: Site, detail: str, *, whole: bool = False) -> Absence:
    return Absence(check, site.root, check["path"], detail, whole=whole)


def _is_in_absent_home(path: str) -> bool:
    """A check that was written by hand names no machine, but another machine's home folder gives it away."""
    if not (path.startswith("/") or path[1:2] == ":"):
        return False
    home = re.match(r"(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][^/\\]+|[A-Za-z]:[/\\]", path)
    return home is not None and not os.path.isdir(home[0])


_PROBES = {"file": _file, "grep": _grep, "git": _git}
