"""The name check: a function, class, constant, variable, flag or key that the project had, and should still have."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from stilltrue.checks import file_types, source
from stilltrue.checks.result import CHANGED, PASSED, Absence, Result, Unrunnable
from stilltrue.checks.source import ABSENT, DECLARED, PUBLIC, QUOTED, ROLES, SET, USED

if TYPE_CHECKING:
    from stilltrue.checks.kinds import Check
    from stilltrue.checks.worktree import Worktree

_EXAMINED = 100
_VERBS = {QUOTED: "occurs", USED: "is used", SET: "is set", DECLARED: "is defined", PUBLIC: "is defined"}


def look(check: Check, tree: Worktree, home: str) -> Result | Absence:
    symbol, wanted = check["symbol"], _wanted(check)
    # `moved` is where the last search found it.
    for path in dict.fromkeys((home, check.get("moved", home))):
        if role_in(tree.own_text(path, strict=True), path, symbol) >= wanted:
            return _taken(check, tree, path) or _found(check, tree, path)
    place = check.get("in", "")
    absence = Absence(check, tree.root, home, f"{symbol} is no longer in {place or home}", whole=False)
    absence.files = [home]
    try:
        paths = candidates(symbol, tree.search.files_with)
    except Unrunnable:
        if not (place and tree.exists(home) and not place.endswith("/")):
            absence.doubt = "it may have moved"
        elif _imports(tree, home, symbol):
            absence.doubt = f"{home} still imports it"
        return absence
    namesakes = check.get("namesakes", "").split(",")
    roles = {path: role_in(tree.own_text(path), path, symbol) for path in paths[:_EXAMINED]}
    absence.files = [home, *roles]
    if not file_types.is_peripheral(home):
        # A test may go on naming what is gone, to show that it is.
        roles = {p: role for p, role in roles.items() if role >= DECLARED or not file_types.is_peripheral(p)}
    roles = {path: role for path, role in roles.items() if role and (path not in namesakes or role == PUBLIC)}
    homes = [path for path, role in roles.items() if role >= wanted]
    if held := [path for path in homes if not place or is_within(path, place)]:
        found = _found(check, tree, best := max(held, key=roles.__getitem__))
        if (
            check.get("as") == "public"
            and roles[best] < PUBLIC
            and (found.detail.endswith(CHANGED) or "sum" not in check)
        ):
            absence.doubt = f"{best} has a private one of that name"
            return absence
        return found
    if homes:
        absence.detail = f"{symbol} is now in {homes[0]}, not in {place}"
        if roles.get(home) and _imports(tree, home, symbol):
            absence.doubt = f"{home} still imports it"
        return absence
    if not place:
        absence.detail = f"{symbol} is no longer {'defined in' if wanted == DECLARED else 'in'} the project"
    doubt = _pieced(check, tree, paths) if source.is_literal(symbol) else _doubt(check, tree, roles)
    absence.doubt = doubt or _unsearched(tree, len(paths))
    return absence


def holds(text: str, check: Check) -> bool:
    return role_in(text, check["path"], check["symbol"]) >= _wanted(check)


def role_in(text: str, path: str, symbol: str) -> int:
    words = source.flag_words(symbol) if symbol.startswith("--") else source.parts(symbol)[-1:]
    return source.read(text, path).role(symbol) if any(word in text for word in words) else ABSENT


def candidates(symbol: str, files_with: Callable[..., list[dict[str, bool]]]) -> list[str]:
    """The files that may have a symbol, the likeliest to define it first."""
    *owners, name = source.parts(symbol)
    found: dict[str, bool] = {}
    for files in files_with(*search_words(symbol)):
        found = files | found
    squeezed = re.sub(r"[-_]", "", (owners[-1] if owners else name).lower())

    def rank(path: str) -> tuple[object, ...]:
        stem = file_types.module_names(path)[0].lower().replace("-", "").replace("_", "")
        return not found[path], file_types.is_peripheral(path), stem != squeezed, path.count("/"), path

    return sorted(found, key=rank)


def search_words(symbol: str) -> list[str]:
    """What to search for. A common word, such as `name`, would bring half of the project."""
    if symbol.startswith("--"):
        return [symbol, *(source.flag_words(symbol) if "-" in symbol[2:] else ())]
    if source.is_literal(symbol):
        return [symbol.lstrip("@/.")]
    *owners, name = source.parts(symbol)
    if not owners or owners[-1][0].isupper():
        return owners[-1:] or [name]
    return [next(filter(is_distinctive, (name, owners[-1])), symbol)]


def is_distinctive(symbol: str) -> bool:
    """Whether a name is too particular to be an ordinary word, or another thing's name by chance."""
    return bool(re.search(r"[A-Za-z0-9][-_.:#/]+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|^--|^_", symbol))


def is_within(path: str, place: str) -> bool:
    """Whether a path is the file, or in the folder, that a note named by the end of its path."""
    return f"/{place}" in f"/{path}" if place.endswith("/") else f"/{path}".endswith(f"/{place}")


def is_variable(symbol: str) -> bool:
    """Whether a name is spelled as environment variables are, which a program reads and never defines."""
    return symbol.isupper() and "_" in symbol and symbol.isidentifier()


def _wanted(check: Check) -> int:
    """The least role that bears the check out."""
    role = ROLES.index(check["as"]) if check.get("as") in ROLES else USED
    if role >= DECLARED:
        return DECLARED
    is_key = "in" in check and file_types.of(check["path"]) == file_types.CONFIG
    return role if role == SET and (is_key or len(source.parts(check["symbol"])) > 1) else USED


def _found(check: Check, tree: Worktree, path: str) -> Result:
    file = source.read(tree.own_text(path), path)
    role, at = file.best(check["symbol"])
    changed = "sum" in check and file.digest(at) != check["sum"]
    result = Result("name", PASSED, f"{check['symbol']} {_VERBS[role]} in {path}{CHANGED * changed}")
    result.files = list(dict.fromkeys((check["path"], path)))
    return result


def _imports(tree: Worktree, path: str, symbol: str) -> bool:
    return bool(source.read(tree.own_text(path), path).imports(source.parts(symbol)[-1]))


def _taken(check: Check, tree: Worktree, path: str) -> Absence | None:
    """The loss of a parameter that the text gives a function."""
    if "takes" not in check:
        return None
    file = source.read(tree.own_text(path), path)
    parameters = file.parameters(file.best(check["symbol"])[1])
    lost = [name for name in check["takes"].split(",") if name not in parameters]
    if not lost or not parameters or "**" in parameters:
        return None
    absence = Absence(check, tree.root, path, f"`{check['symbol']}` no longer takes `{lost[0]}`", whole=False)
    absence.files = [path]
    return absence


def _pieced(check: Check, tree: Worktree, paths: list[str]) -> str:
    """Why a string that is no longer spelled out may be put together from pieces, as a route is under a prefix."""
    if paths:
        return f"{paths[0]} still has it"
    last = re.split("[/:]", check["symbol"])[-1]
    code = source.read(tree.own_text(check["path"]), check["path"]).code
    return (
        "it may be put together from pieces"
        if re.search(rf"""["'`/}}]{re.escape(last)}["'`]""", code)
        else ""
    )


def _doubt(check: Check, tree: Worktree, roles: dict[str, int]) -> str:
    """Why a name that nothing defines any more may be true all the same."""
    symbol, home = check["symbol"], check["path"]
    *owners, name = source.parts(symbol)
    if check.get("as") == "used" and "in" not in check and not is_variable(symbol):
        return "it may be a library's, as the project never defined it"
    if owners and (heir := _inherited(check, tree, owners[-1], name)):
        return f"it may be inherited from {heir}"
    module = file_types.module_names(home)[0]
    for path, role in roles.items():
        file = source.read(tree.own_text(path), path)
        if role == QUOTED:
            is_live = _wanted(check) < DECLARED or (symbol.startswith("--") and path == home)
        elif imports := file.imports(name):
            is_live = not all(module in re.findall(r"[\w-]+", line) for line in imports) or path == home
        else:
            # A variable or a parameter that shares a function's name is not that function.
            is_live = path == home or not name[0].islower() or bool(owners) or file.calls(name)
        if is_live and (path == home or "in" not in check):
            return f"{path} still has the name"
    return ""


def _inherited(check: Check, tree: Worktree, owner: str, name: str) -> str:
    """A file that defines the member in a type that its owner builds on."""
    file = source.read(tree.own_text(check["path"]), check["path"])
    role, at = file.best(owner)
    if role < DECLARED:
        return ""
    first, *body = file.block(at)
    # Go embeds a type, and Ruby and PHP include one, by a line of the body.
    embedded = [line for line in body if re.fullmatch(r"\s*(?:include |extend |use |\*)?[\w.:]+;?\s*", line)]
    bases = set(re.findall(r"\b[A-Z]\w+", " ".join((first, *embedded)))) - {owner}
    for path in candidates(name, tree.search.files_with)[:_EXAMINED]:
        if any(role_in(tree.own_text(path), path, f"{base}.{name}") >= SET for base in bases):
            return path
    return ""


def _unsearched(tree: Worktree, found: int) -> str:
    if found > _EXAMINED:
        return "too many files have the word to tell"
    return "this sparse checkout may leave it out" if tree.checkout.is_sparse() else ""
