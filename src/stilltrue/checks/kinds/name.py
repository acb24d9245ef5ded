"""The name check: the project still has a function, class, constant, variable, flag or key."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import ClassVar, Self

from stilltrue.checks import file_types, names, source
from stilltrue.checks.check import Absence, PlacedCheck
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import Result, Unrunnable
from stilltrue.checks.source import DECLARED, PUBLIC, QUOTED, ROLES, SET, USED
from stilltrue.checks.syntax import Use
from stilltrue.checks.worktree import Worktree

_EXAMINED = 100  # files
_WILDCARD_IMPORT = r"(?:\b(?:export|import) |::)\*"
_VERBS = {QUOTED: "occurs", USED: "is used", SET: "is set", DECLARED: "is defined", PUBLIC: "is defined"}


class NameCheck(PlacedCheck):
    """Its subject is `symbol`, which `path` had when it was derived."""

    kind = "name"
    keys: ClassVar = {
        "symbol": "symbol",
        "path": "path",
        "in": "place",
        "takes": "takes",
        "as": "role",
        "namesakes": "namesakes",
        "sum": "digest",
    }
    required = ("symbol", "path")
    subject_field = "symbol"

    symbol: str
    role: str = ""  # one of source.ROLES: how `path` had it
    namesakes: tuple[str, ...] = ()  # the files that had another thing of this name
    digest: str = ""  # stored notes have it; nothing reads it

    def look(self, tree: Worktree) -> Result | Absence:
        if self.holds_in(tree.read_own(self.path)):
            return self._lost_member(tree) or self._found_in(tree, self.path)
        absence = Absence(self, tree, f"{self.symbol} is no longer in {self.place or self.path}")
        try:
            paths = names.candidates(self.symbol, tree.files_with)
            paths += [each for each in self._sibling_homes(tree) if each not in paths]
        except Unrunnable:
            if not self.place or self.place.endswith("/") or not tree.exists(self.path):
                absence.doubt = "it may have moved"
            elif self._is_still_imported(tree):
                absence.doubt = f"{self.path} still imports it"
            return absence
        absence.files = [self.path, *paths[:_EXAMINED]]
        return self._look_elsewhere(tree, paths, absence)

    def holds_in(self, text: str) -> bool:
        return names.role_in(text, self.path, self.symbol) >= self._least_role

    def corrected_to(self, now: str) -> Self:
        return replace(self, symbol=now, digest="", namesakes=(), seen="")

    @property
    def keywords(self) -> tuple[str, ...]:
        return (self.symbol, self.place)

    def covers(self, claim: Mention) -> bool:
        return any(map(claim.names_symbol, (self.symbol, *self.takes)))

    def comes_from(self, claim: Mention) -> bool:
        is_part = claim.kind == "name" and self.symbol in re.split(r"\.|::|#", claim.value)
        return (is_part or claim.names_symbol(self.symbol)) and self.fits_place(claim)

    @property
    def _least_role(self) -> int:
        """The weakest role with which the check passes."""
        role = ROLES.index(self.role) if self.role in ROLES else USED
        if role >= DECLARED:
            return DECLARED
        is_key = self.place and file_types.of(self.path) == file_types.CONFIG
        return role if role == SET and (is_key or len(source.parts(self.symbol)) > 1) else USED

    def _sibling_homes(self, tree: Worktree) -> list[str]:
        """Configuration of the same file name that has the key. A search by word misses one that is nested."""
        is_key = file_types.of(self.path) == file_types.CONFIG
        alike = tree.ending_in(posixpath.basename(self.path))[:_EXAMINED] if is_key else []
        return [path for path in alike if self.holds_in(tree.text(path))]

    def _look_elsewhere(self, tree: Worktree, paths: list[str], absence: Absence) -> Result | Absence:
        roles = self._roles(tree, paths[:_EXAMINED])
        homes = [path for path, role in roles.items() if role >= self._least_role]
        if allowed := [path for path in homes if not self.place or names.is_within(path, self.place)]:
            best = max(allowed, key=roles.__getitem__)
            if self.role != "public" or roles[best] == PUBLIC:
                return self._found_in(tree, best)
            absence.doubt = f"{best} has a private one of that name"
        elif homes:
            absence.detail = f"{self.symbol} is now in {homes[0]}, not in {self.place}"
            is_imported = roles.get(self._home(tree)) and self._is_still_imported(tree)
            if is_imported or self._takes_all_of(tree, homes[0]):
                absence.doubt = f"{self.path} still imports it"
            elif self.role == "set" and file_types.module_names(homes[0])[0] in self._own_file(tree).code:
                absence.doubt = f"{self.path} may take it from there"
            elif self._own_file(tree).cannot_tell(self.symbol):
                absence.doubt = f"{self.path} still has the name"
        else:
            if not self.place:
                where = "defined in" if self._least_role == DECLARED else "in"
                absence.detail = f"{self.symbol} is no longer {where} the project"
            is_literal = source.is_literal(self.symbol)
            doubt = self._doubt_of_literal(tree, paths) if is_literal else self._doubt(tree, roles)
            absence.doubt = doubt or _unsearched(tree, len(paths))
            if user := self._takes_it_from_outside(tree, roles):
                absence.doubt, absence.is_ambiguous = f"{user} uses another thing of that name", True
        return absence

    def _roles(self, tree: Worktree, paths: list[str]) -> dict[str, int]:
        """The name's role in each of the files that could have taken it over."""
        roles = {}
        for path in paths:
            role = names.role_in(tree.text(path), path, self.symbol)
            if role and not self._is_leftover(path, role) and (path not in self.namesakes or role == PUBLIC):
                roles[path] = role
        return roles

    def _is_leftover(self, path: str, role: int) -> bool:
        """A test or an example may go on naming what is gone. But an example that reads a variable keeps it alive."""
        if role >= DECLARED or not file_types.is_peripheral(path) or file_types.is_peripheral(self.path):
            return False
        is_test = "test" in path.lower() or "spec" in path
        return is_test or not names.is_variable(self.symbol)

    def _found_in(self, tree: Worktree, path: str) -> Result:
        role = names.role_in(tree.text(path), path, self.symbol)
        return self.passed(f"{self.symbol} {_VERBS[role]} in {path}", path)

    def _home(self, tree: Worktree) -> str:
        """Its file, which may have moved if the text gave only the end of its path."""
        is_sought = self.place and not tree.exists(self.path)
        return min(tree.ending_in(self.place), default=self.path) if is_sought else self.path

    def _own_file(self, tree: Worktree) -> source.Source:
        return source.read(tree.text(home := self._home(tree)), home)

    def _is_still_imported(self, tree: Worktree) -> bool:
        return bool(self._own_file(tree).imports(source.parts(self.symbol)[-1]))

    def _takes_all_of(self, tree: Worktree, path: str) -> bool:
        """Whether its own file has `export *`, `import *` or the like of that one."""
        module, lines = file_types.module_names(path)[0], self._own_file(tree).code.split("\n")
        return any(re.search(_WILDCARD_IMPORT, line) and has_word(line, module) for line in lines)

    def _lost_member(self, tree: Worktree) -> Absence | None:
        if not self.takes:
            return None
        file = self._own_file(tree)
        at = file.best(self.symbol)[1]
        parameters = file.parameters(at)
        members = parameters or file.items(at)
        if not (lost := [name for name in self.takes if name not in members]):
            return None
        absence = Absence(
            self, tree, f"`{self.symbol}` no longer {'takes' if parameters else 'lists'} `{lost[0]}`"
        )
        if "**" in members or not members:
            absence.doubt = "it may come from elsewhere"
        return absence

    def _doubt_of_literal(self, tree: Worktree, paths: list[str]) -> str:
        """A string that is no longer spelled out may be built from pieces, as a route is under a prefix."""
        if paths:
            return f"{paths[0]} still has it"
        last = re.split("[/:]", self.symbol)[-1]
        if re.search(rf"""["'`/}}]{re.escape(last)}["'`]""", self._own_file(tree).code):
            return "it may be put together from pieces"
        return ""

    def _doubt(self, tree: Worktree, roles: dict[str, int]) -> str:
        """Why a name that nothing defines any more may be true all the same."""
        symbol, home = self.symbol, self._home(tree)
        *owners, name = source.parts(symbol)
        if self.role == "used" and not self.place and not names.is_variable(symbol):
            return "it may be a library's, as only a use of it was found"
        if owners and (base_file := self._inherited_from(tree, owners[-1], name)):
            return f"it may be inherited from {base_file}"
        if owners and (modules := tree.ending_in(f"{'/'.join(owners)}/{name}.py")):
            return f"it may be the module {min(modules)}"
        if symbol.startswith("--no-") and self._own_file(tree).role(f"--{symbol[5:]}") >= DECLARED:
            return f"a parser may derive it from --{symbol[5:]}"
        module = file_types.module_names(home)[0]
        for path, role in roles.items():
            file = source.read(tree.text(path), path)
            if symbol.startswith("--"):
                # Parsers of arguments are too many to know them all.
                is_live = path == home or (
                    role == USED and "-" in symbol[2:] and file_types.is_own_code(path)
                )
            elif role == QUOTED:
                is_live = self._least_role < DECLARED
            elif names.is_variable(symbol) and file.best(symbol)[1].use == Use.STRING:
                is_live = True  # it is now read from the environment
            elif imports := file.imports(name):
                is_live = not all(module in re.findall(r"[\w-]+", line) for line in imports) or path == home
            else:
                # A common word in another file is most likely another thing's name.
                is_near = path == home or bool(owners) or names.is_distinctive(name)
                is_live = file.cannot_tell(name) or (
                    is_near and file.refers_to(name, is_called=name[0].islower() and path != home)
                )
            if is_live and (path == home or not self.place):
                return f"{path} still has the name"
        return ""

    def _takes_it_from_outside(self, tree: Worktree, roles: dict[str, int]) -> str:
        """Another file that uses a common word which the project no longer defines: `open()`, a library's `Session`."""
        module = file_types.module_names(home := self._home(tree))[0]
        for path in () if self.place or names.is_distinctive(self.symbol) else roles.keys() - {home}:
            file = source.read(tree.text(path), path)
            is_left_over = any(has_word(line, module) for line in file.imports(self.symbol))
            if file_types.is_own_code(path) and file.uses_unqualified(self.symbol) and not is_left_over:
                return path
        return ""

    def _inherited_from(self, tree: Worktree, owner: str, name: str) -> str:
        """A file that defines the member in a type that its owner builds on."""
        bases = self._own_file(tree).bases(owner)
        for path in names.candidates(name, tree.files_with)[:_EXAMINED] if bases else ():
            if any(names.role_in(tree.text(path), path, f"{base}.{name}") >= SET for base in bases):
                return path
        return ""


def _unsearched(tree: Worktree, found: int) -> str:
    if found > _EXAMINED:
        return "too many files have the word to tell"
    return "this sparse checkout may leave it out" if tree.listing.left_out else ""
