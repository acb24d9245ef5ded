"""The codegraph check: a checkout defines a symbol, rather than merely mentioning it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from stilltrue.checks import file_types, source, symbols
from stilltrue.checks.check import Absence, Check
from stilltrue.checks.derive.mentions import Mention
from stilltrue.checks.listing import LOG, Listing
from stilltrue.checks.result import Result
from stilltrue.checks.worktree import Worktree

_SYMBOL = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_COMMITS = 64


@dataclass(frozen=True, kw_only=True)
class CodegraphCheck(Check):
    kind = "codegraph"
    keys: ClassVar = {"symbol": "symbol", "repo": "repo"}
    required = ("symbol",)
    needs_trust = True

    symbol: str

    def __post_init__(self) -> None:
        if not _SYMBOL.fullmatch(self.symbol):
            raise ValueError("symbol= must be a name, such as main or Cart.total")

    def look(self, tree: Worktree) -> Result | Absence:
        if self.repo:
            tree = tree.other(os.path.realpath(tree.repository(self.repo)))
        if path := tree.cached(_symbols).definition(self.symbol):
            return self.passed(f"{self.symbol} is defined in {path}", *([] if self.repo else [path]))
        return Absence(self, tree, f"{self.symbol} is not defined in the repository")

    def once_held(self, listing: Listing, revisions: Sequence[str]) -> bool:
        """Only the commits that changed how often the name occurs are read."""
        changes = listing.changes(*LOG, f"-S{source.parts(self.symbol)[-1]}", f"-n{_COMMITS}", *revisions)
        code = [change for change in changes if file_types.of(change.path) == file_types.CODE]
        paths = {blob: change.path for change in code for blob in (change.old, change.new) if blob}
        texts = listing.texts(paths)
        return any(symbols.defines(text, paths[blob], self.symbol) for blob, text in texts.items())

    @property
    def subject(self) -> str:
        return self.symbol

    def covers(self, claim: Mention) -> bool:
        return claim.names_symbol(self.symbol)


def _symbols(tree: Worktree) -> symbols.Symbols:
    return symbols.Symbols(tree.listing, tree.deadline)
