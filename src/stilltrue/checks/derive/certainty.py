"""Whether today's project settles what a word of an audited file means, so that its history need not be read."""

from __future__ import annotations

from stilltrue.checks import file_types
from stilltrue.checks.check import PlacedCheck
from stilltrue.checks.derive import facts, paths
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import Readings, Resolved
from stilltrue.checks.kinds.name import NameCheck
from stilltrue.checks.mentions import Mention, arguments
from stilltrue.checks.worktree import Worktree

_COMMON = 12  # files
_WITH_PRIVATE_NAMES = (".ts", ".tsx", ".js", ".rs")


def is_certain(word: Readings, passage: Passage, now: Resolved | None, tree: Worktree) -> bool:
    """Whether a word holds now in a way that no namesake can account for, or could never have held."""
    if now is None:
        return not any(_may_hold(claim, passage) for claim in word)
    claim, check = now
    if drops_value(word, claim):
        return False
    if claim.is_incidental:
        return True
    if word[0].kind == "path" and claim != word[0]:
        return False  # the code may name a file that is gone
    if claim.kind == "path" and claim.line:  # another line may have taken its number
        return paths.line_fits(tree.text(check.path), claim, passage)
    if claim.kind == "path":
        return check.path in paths.candidates(claim.value.lstrip("/"), [passage.bases[0], ""])
    if claim.kind == "entry":
        return passage.tree_place(claim.place, tree) == (passage.bases[0], "")
    if claim.kind == "task":
        return check.path in paths.runner_files(claim, passage.bases)
    if claim.place and not (isinstance(check, PlacedCheck) and check.place):
        return False
    return not isinstance(check, NameCheck) or _is_the_name(claim, check, passage, tree)


def drops_value(word: Readings, claim: Mention) -> bool:
    """Whether the text gives the word a value or a version, and this reading leaves that out."""
    return not claim.given and any(other.given for other in word)


def _may_hold(claim: Mention, passage: Passage) -> bool:
    if claim.kind == "dependency":
        return facts.may_be_dependency(claim, passage)
    return claim.kind != "code" and bool(claim.value)


def _is_the_name(claim: Mention, check: NameCheck, passage: Passage, tree: Worktree) -> bool:
    if check.symbol != claim.value or (arguments(claim, passage.text) and not check.takes):
        return False
    has_other_names = sum(each.kind == "name" for each in passage.claims) > 1
    if has_other_names and facts.is_list(check, tree):
        return False  # the line may name what it once held
    if check.symbol.isidentifier() and len(tree.hits.get(check.symbol, ())) > _COMMON:
        return True
    # A mere use, a private definition or one in a test may be a namesake of what the line meant.
    roles = ("public",) if file_types.ending(check.path) in _WITH_PRIVATE_NAMES else ("declared", "public")
    return check.role in roles and not file_types.is_peripheral(check.path)
