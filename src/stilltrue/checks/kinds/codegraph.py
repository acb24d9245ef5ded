"""The codegraph check: a checkout defines a symbol, rather than merely mentioning it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import ClassVar

from stilltrue.checks import file_types, generated, source, syntax
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.listing import LOG, Listing
from stilltrue.checks.memo import memoized
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.syntax import Kind, Use
from stilltrue.checks.worktree import Worktree

_SYMBOL = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_COMMITS = 64
_NOT_DEFINING = (Kind.PARAMETER, Kind.ARGUMENT)


class CodegraphCheck(Check):
    kind = "codegraph"
    keys: ClassVar = {"symbol": "symbol", "repo": "repo"}
    required = ("symbol",)
    subject_field = "symbol"
    needs_trust = True

    symbol: str

    def __post_init__(self) -> None:
        if not _SYMBOL.fullmatch(self.symbol):
            raise ValueError("symbol= must be a name, such as main or Cart.total")

    def look(self, tree: Worktree) -> Result | Absence:
        if self.repo:
            tree = tree.other(os.path.realpath(tree.repository(self.repo)))
        doubts = [] if _source_files(tree) else ["there is no source file here"]
        if path := _defining_file(tree, self.symbol, doubts):
            return self.passed(f"{self.symbol} is defined in {path}", *([] if self.repo else [path]))
        if doubts:
            raise Unrunnable(doubts[-1])
        return Absence(self, tree, f"{self.symbol} is not defined in the repository")

    def once_held(self, listing: Listing, revisions: Sequence[str]) -> bool:
        """Only the commits that changed how often the name occurs are read."""
        changes = listing.changes(*LOG, f"-S{source.parts(self.symbol)[-1]}", f"-n{_COMMITS}", *revisions)
        code = [change for change in changes if file_types.of(change.path) == file_types.CODE]
        paths = {blob: change.path for change in code for blob in (change.old, change.new) if blob}
        return any(defines(listing.objects.text(blob), path, self.symbol) for blob, path in paths.items())

    def covers(self, claim: Mention) -> bool:
        return claim.names_symbol(self.symbol)


def defines(text: str, path: str, symbol: str) -> bool:
    *owners, name = source.parts(symbol)
    file = syntax.parse(text, path)
    # The owner need not enclose the name: it may be the module, or inherit or embed the member.
    for owner in set(owners[-1:]) - set(re.findall(r"\w+", path)):
        if all(each.use in (Use.COMMENT, Use.TEXT) for each in file.occurrences(owner)):
            return False
    return any(
        each.definition and each.definition.kind not in _NOT_DEFINING for each in file.occurrences(name)
    )


def _defining_file(tree: Worktree, symbol: str, doubts: list[str]) -> str:
    """Empty if none is found. Each place that may define the symbol unseen is added to `doubts`."""
    name = source.parts(symbol)[-1]
    for path in _source_files(tree):
        tree.listing.check_deadline()
        try:
            text = tree.read(path)
        except (OSError, Unrunnable) as error:
            if isinstance(error, PermissionError) or path in tree.listing.left_out:
                doubts.append(f"{symbol} may be in {path}, which cannot be read here")
            continue
        if name in text:
            if defines(text, path, symbol):
                return path
            if any(each.use == Use.UNKNOWN for each in syntax.parse(text, path).occurrences(name)):
                doubts.append(f"{symbol} occurs in {path}, where it cannot be parsed")
    # Only a submodule that git tracks: .gitmodules alone could name any folder on the machine.
    for module in filter(tree.listing.index.__contains__, tree.listing.submodules):
        if os.path.islink(tree.locate(module)) or not tree.exists(f"{module}/.git"):
            doubts.append(f"{symbol} may be in the submodule {module}, which is not checked out")
        elif path := _defining_file(tree.other(tree.locate(module)), symbol, doubts):
            return f"{module}/{path}"
    return ""


@memoized
def _source_files(tree: Worktree) -> list[str]:
    code = (
        path for path in tree.files() if file_types.of(path) == file_types.CODE or path.endswith(".ipynb")
    )
    return [path for path in code if generated.GENERATED.isdisjoint(path.split("/"))]
