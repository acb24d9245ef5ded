"""What became of a name that is gone: the commit that took it away, and its new name if its body got one."""

from __future__ import annotations

import re
import time
from functools import lru_cache
from itertools import chain

from stilltrue.checks import renames, source, syntax
from stilltrue.checks.check import Absence
from stilltrue.checks.names import role_in
from stilltrue.checks.syntax import Definition, Kind, Use
from stilltrue.checks.worktree import Worktree

_VERSIONS = 24
_LONGEST_FILE = 200_000  # characters: a proof reads every definition, which takes seconds in a generated file
_LEAST_WORDS = 3  # of a body: `pass`, `return None` or `= 50` could be anything's


def explain(absences: list[Absence], tree: Worktree) -> None:
    """Adds what history shows to each one's detail. A rename also settles a doubt."""
    # A session start needs time afterwards to record what it found, or the next one would do all this again.
    stop = (time.monotonic() + tree.deadline) / 2
    paths = {absence.path for absence in absences}
    moves = renames.find({path for path in paths if not tree.exists(path)}, tree)
    versions = tree.listing.versions({*paths, *(move.path for move in moves.values())}, "HEAD")
    text = tree.listing.objects.text
    for absence in (each for each in absences if not each.is_ambiguous):
        if time.monotonic() > stop:
            return
        symbol, path = absence.check.owner or absence.check.subject, absence.path
        home = moves[path].path if path in moves else path
        changes = [each for own in dict.fromkeys((home, path)) for each in versions.get(own, [])[:_VERSIONS]]
        now = tree.text(home)
        uncommitted = [("", text(change.new), now) for change in changes[:1]]
        steps = chain(uncommitted, ((each.commit, text(each.old), text(each.new)) for each in changes))
        left = role_in(now, path, symbol)
        commit, before, after = next((s for s in steps if role_in(s[1], path, symbol) > left), ("", "", ""))
        if commit and not after:  # its file may have moved in the same commit
            after = tree.at(commit).text(home)
        new = _new_name(symbol, path, before, after)
        since = changes[: [each.commit for each in changes].index(commit)] if commit else []
        later = chain([now], (text(each.new) for each in since if each.new))
        if _has_gained_decorator(symbol, path, before, after):
            absence.doubt = "a new decorator of its type may generate it"
        elif new and _is_alias(symbol, new, now, path):
            absence.doubt = f"it may still stand for `{new}`"
        elif (
            new
            and source.read(before, path).decorators(symbol) == source.read(after, path).decorators(new)
            and all(role_in(version, path, new) >= source.SET for version in later)
        ):
            when = f" in {commit[:7]}" if commit else ""
            absence.detail, absence.doubt = f"`{symbol}` was renamed to `{new}`{when}", ""
            if symbol == absence.check.subject:
                # What a text says of a name may be about who can use it.
                absence.now = new
                absence.is_proven = _visibility(symbol, before, path) == _visibility(new, now, path)
        elif commit and not absence.doubt:
            absence.detail += f", since {commit[:7]}"


def _has_gained_decorator(symbol: str, path: str, before: str, after: str) -> bool:
    """Whether a member's type got one as the member went, as with Lombok or `derive`."""
    *owners, _ = source.parts(symbol)
    was, now = (source.read(text, path).decorators(owners[-1]) if owners else [] for text in (before, after))
    return not set(now) <= set(was)


def _visibility(symbol: str, text: str, path: str) -> tuple[bool, bool]:
    """Whether a modifier exports a definition, and whether its spelling hides it."""
    first = source.parts(symbol)[-1][0]
    is_hidden = first == "_" or (path.endswith(".go") and first.islower())
    return role_in(text, path, symbol) == source.PUBLIC, is_hidden


def _is_alias(old: str, new: str, text: str, path: str) -> bool:
    """Whether a decorator has the old name, or a line that calls nothing has both: `export { new as old }`."""
    decorators = " ".join(source.read(text, path).decorators(new))
    old, new = (source.parts(each)[-1] for each in (old, new))
    if f'"{old}"' in decorators.replace("'", '"'):
        return True
    lines = (each.context for each in syntax.parse(text, path).occurrences(old) if each.use != Use.COMMENT)
    return any(re.search(rf"\b{re.escape(new)}\b(?![(<])", line) for line in lines)


def _new_name(symbol: str, path: str, before: str, after: str) -> str:
    """The symbol as it is spelled afterwards, if one new definition, and no other, has its body."""
    old = source.read(before, path).best(symbol)[1].definition
    if (
        not old
        or old.name != source.parts(symbol)[-1]
        or not _has_substance(old)
        or len(before) > _LONGEST_FILE
    ):
        return ""
    earlier, later = _definitions(before, path), _definitions(after, path)
    twins, heirs = ([each for each in own if _has_same_body(old, each)] for own in (earlier, later))
    if len(twins) != 1 or len(heirs) != 1 or any(each[:3] == heirs[0][:3] for each in earlier):
        return ""
    return symbol.removesuffix(old.name) + heirs[0].name


@lru_cache(maxsize=32)  # One commit often renames several names of a file.
def _definitions(text: str, path: str) -> list[Definition]:
    return syntax.parse(text, path).definitions()


def _has_substance(definition: Definition) -> bool:
    signature, _, body = definition.body.partition("\n")
    words = re.findall(r"\w+", body or signature.partition(definition.name)[2])
    return definition.kind in (Kind.FUNCTION, Kind.TYPE, Kind.VARIABLE) and len(words) >= _LEAST_WORDS


def _has_same_body(old: Definition, new: Definition) -> bool:
    """Token for token, but for its own name, and for the separators that a formatter adds."""
    if (old.kind, old.parents) != (new.kind, new.parents):
        return False
    was, now = (re.findall(r"[\w$]+|[^\s,;]", each.body) for each in (old, new))
    return len(was) == len(now) and all(
        one == other or (one, other) == (old.name, new.name) for one, other in zip(was, now, strict=True)
    )
