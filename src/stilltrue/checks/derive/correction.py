"""Rewriting the one token of a text that a failed check is about. Each edit is read back before it is offered."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from stilltrue.checks import file_types, generated, line_numbers, names, source
from stilltrue.checks.check import Check, PlacedCheck
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.paths import candidates
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.mentions import Mention, has_word
from stilltrue.checks.result import FAILED, Result, Unrunnable
from stilltrue.checks.syntax.model import has_whole_word
from stilltrue.checks.worktree import Worktree
from stilltrue.text import terms

_LINES = re.compile(r"(?::|#L)(\d+)(?:[-–]L?(\d+))?")
_BARE_LINE = re.compile(r"(?<![^\s(`,/]):\d|\b[Ll]ines? \d")
# A dotted or a quoted name, what follows `::` or `@/`, and the value of an option.
_OTHER_NAME = re.compile(
    r"""[\w-]+(?:[/.][\w-]+)+|(?<=[`"'])[\w-]+(?=[`"'])|(?<=::|@/)[\w-]+|(?<= --)[\w-]+ ([\w-]+)(?![\w/.-])"""
)
# A word with a digit that is no part of a path, and no line's number.
_NUMBERED = r"(?<![\w./:#-])(?=[\w.-]*\d)\w[\w.-]*\w(?![\w/]|[.-]\w)"
_DATE = r"(?:19|20)\d\d(?:-\d\d){0,2}"
_FEW_WORDS = 3
_NEEDS_QUOTES = re.compile(r"[^\w@%+=:,./\\-]")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Correction(NamedTuple):
    """`edits` turn a text that fails `old` into one that states `new`. A declared check may need none."""

    old: Check
    new: Check
    edits: list[Edit]


class Unproven(Exception):
    """An edit might leave the text false. The message says why."""


def correction(
    text: str, result: Result, others: Sequence[Result], tree: Worktree, bases: Sequence[str] = ("",)
) -> Correction | None:
    """`others` are the results of the whole statement, and `bases` the folders that its paths may start from."""
    with suppress(Unproven):
        return attempt(text, result, others, tree, bases)
    return None


def attempt(
    text: str, result: Result, others: Sequence[Result], tree: Worktree, bases: Sequence[str]
) -> Correction | None:
    """As `correction`, but raises Unproven."""
    old = result.check
    if not (old and result.result == FAILED and result.now) or old.repo or old.machine:
        return None
    # A text that names the successor too is about the change: "`a.py` is now `b.py`".
    if any(each.check and not each.check.owner and each.check.subject == result.now for each in others):
        raise Unproven("the line names both")
    if result.is_proven and _names_a_moment(text, others, tree):
        raise Unproven("the line names a date, a commit or a tag, and may tell how things were then")
    if result.moved_to:
        new = old.moved_to(result.moved_to)
        edits = _path_edits(text, old, result, tree, bases)
        rest = applied(text, (edit._replace(text="") for edit in edits))
        _require_no_twin(rest, old.path, result.moved_to, others, tree)
        if isinstance(new, FileCheck) and new.line and not new.holds_in(moved := tree.text(new.path)):
            lines = {new.line: line_numbers.by_digest(moved, new.digest)}
            renumbered = _line_edits(text, old, lines, moved, others)
            new, edits = new.corrected_to(str(lines[new.line])), edits and renumbered and edits + renumbered
    elif result.kind == "file":
        new = old.corrected_to(result.now)
        edits = _line_edits(text, old, result.lines, tree.text(old.path), others)
    else:
        new = old.corrected_to(result.now)
        edits = (
            _name_edits(text, result, old, new, tree)
            if result.kind == "name"
            else _value_edits(text, old, new)
        )
    return Correction(old, new, edits) if edits or not old.derived else None


def applied(text: str, edits: Iterable[Edit]) -> str:
    limit = len(text)
    for start, end, replacement in sorted(set(edits), reverse=True):
        if end <= limit:
            text, limit = text[:start] + replacement + text[end:], start
    return text


def followed(check: Check, corrections: Iterable[Correction]) -> Check:
    """A check of something inside a file or folder, after these corrections have moved that."""
    for old, new, _ in corrections if check.derived and check.kind != "file" else ():
        if (path := rebased(check.path, old.path, new.path)) != check.path:
            if isinstance(check, PlacedCheck) and check.place.endswith("/"):
                return replace(check, path=path, place=rebased(check.place, old.path, new.path), seen="")
            return check.moved_to(path)
    return check


def rebased(path: str, old: str, new: str) -> str:
    """A path or a glob, after the file or folder `old` has become `new`."""
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else path


def _names_a_moment(text: str, others: Sequence[Result], tree: Worktree) -> bool:
    """A number that has a check of its own, as a value or a version does, is about today."""
    numbered = set(re.findall(_NUMBERED, text)) - {each.check.subject for each in others if each.check}
    if any(re.fullmatch(_DATE, word) for word in numbered):
        return True
    revisions = (name for word in numbered if len(word) > 2 for name in (word, f"v{word}"))
    try:
        return tree.listing.is_git and any(map(tree.listing.objects.commit, revisions))
    except Unrunnable as error:
        raise Unproven(str(error)) from None


def _name_edits(text: str, result: Result, old: Check, new: Check, tree: Worktree) -> list[Edit]:
    """Only where the name stands alone: in `git push` or `requests.Session` the word is another thing's."""
    name = old.subject
    cited = {claim.start for claim in claims(text) if claim.names_symbol(name) and not claim.is_guess}
    edits = [Edit(start, start + len(name), new.subject) for start in cited if text.startswith(name, start)]
    rest = applied(text, (edit._replace(text="") for edit in edits))
    if names.is_distinctive(name):
        is_unsure = has_whole_word(rest, name)
    else:
        # Other files may use a library's method of that name, unless the text tells the two apart.
        alike = (path for path in result.files if file_types.ending(path) == file_types.ending(old.path))
        users = (path for path in alike if path != old.path)
        is_shared = any(names.role_in(tree.text(path), path, name) == source.USED for path in users)
        is_unsure = is_shared and f".{name}" not in rest
    if is_unsure or len(cited) > 1:
        raise Unproven("the line may also mean another thing of that name")
    return edits


def _value_edits(text: str, old: Check, new: Check) -> list[Edit]:
    # A version's "+" may be spelled "or later".
    was, now = old.subject.rstrip("+"), new.subject.rstrip("+")
    places = [claim.given_at for claim in claims(text) if claim.value and claim.given and old.covers(claim)]
    return [Edit(at, at + len(was), now) for at in places if text.startswith(was, at)]


def _line_edits(
    text: str, check: Check, lines: Mapping[int, int], code: str, others: Sequence[Result]
) -> list[Edit]:
    """Both ends of a range must be followed, and no other number may depend on them, as in "a.py:10,14"."""
    edits = []
    for mention in _citations(text, check):
        place = _LINES.search(text, mention.start, mention.end)
        numbers = [(int(place[n]), place.span(n)) for n in (1, 2) if place[n]] if place else []
        new = [lines.get(number, 0) for number, _ in numbers]
        if not new:
            raise Unproven("a line number is rewritten only where it is joined to its path")
        if not all(new) or new != sorted(new):
            raise Unproven("not all of the cited lines can be followed")
        if re.match(r"`?, ?`?\d", text[mention.end :]) or _BARE_LINE.search(text, mention.end):
            raise Unproven("another number may depend on this one")
        if not _is_what_is_meant(text, code.split("\n")[new[0] - 1 : new[-1]], others):
            raise Unproven("that line may not be what the text means, so look the place up")
        edits += [Edit(*span, str(now)) for (_, span), now in zip(numbers, new, strict=True)]
    rest = applied(text, (edit._replace(text="") for edit in edits))
    if any(has_word(rest, text[edit.start : edit.end]) for edit in edits):
        raise Unproven("the line has the number twice")
    return edits


def _is_what_is_meant(text: str, cited: list[str], others: Sequence[Result]) -> bool:
    """A number that pointed beside what the text speaks of is wrong wherever its line has gone."""
    code = "\n".join(line for line in cited if not line_numbers.is_comment(line))
    named = {claim.value for claim in claims(text) if claim.kind == "name" and claim.is_plain}
    named |= {each.check.subject for each in others if each.check and each.kind == "name"}
    if named:
        return any(has_word(code, source.parts(name)[-1]) for name in named)
    # "See a.py:3" can mean nothing but that line.
    said = _stems(applied(text, (Edit(each.start, each.end, "") for each in mentions(text))))
    return len(said) <= _FEW_WORDS or not said.isdisjoint(_stems(code))


def _stems(text: str) -> set[str]:
    return {term for word in re.findall(r"[A-Za-z]{3,}", text) for term in terms.terms(word)}


def _citations(text: str, check: Check) -> list[Mention]:
    line = str(check.line or "")
    return [mention for mention in mentions(text) if mention.names_path(check.path) and mention.line == line]


def _path_edits(text: str, check: Check, result: Result, tree: Worktree, bases: Sequence[str]) -> list[Edit]:
    """For every citation of the moved path, or for none."""
    old, new, edits = check.path, result.moved_to, []
    for mention in _citations(text, check):
        entered = re.findall(r"\bcd ([\w./-]+)", text[: mention.start])[-1:]
        starts = [*(posixpath.join(base, folder) for folder in entered for base in bases), *bases]
        written = mention.value.replace("\\", "/")
        meaning = _meaning(written, starts, tree, old)
        if meaning not in ("", old):
            continue
        name = written.rstrip("/")
        is_bare = "/" not in name and posixpath.dirname(old) in bases and not mention.is_link(text)
        if is_bare and set(tree.ending_in(name)) - {new}:
            raise Unproven("other files have that name, and the line may be about them")
        # A bare name that is a link's label, or whose folder has gone too, says nothing of where the file is.
        is_label = text.startswith(("](", "`]("), mention.end)
        is_anywhere = is_label or not tree.exists(posixpath.dirname(old)) or new.endswith(f"/{written}")
        if not meaning and "/" not in written and is_anywhere:
            path = posixpath.basename(new)
        else:
            path = _respelled(written, old, new, tree.root, starts)
        is_right = path and _meaning(path, starts, tree, new) in ("", new)
        if not (is_right and (edit := _path_edit(text, mention, path, tree.locate(new), result.is_in_block))):
            raise Unproven("the new path cannot be written as the old one is")
        edits.append(edit)
    return edits


def _require_no_twin(text: str, old: str, new: str, others: Sequence[Result], tree: Worktree) -> None:
    """A module or a template is also named by a part of its path: `ask.entry`, "ask/entry", `entry`.

    And what cannot be checked, such as build output, may have moved with a folder of the path.
    """
    lost = set(re.split("[/.]", posixpath.splitext(old)[0])) - {"", *re.split("[/.]", new)}
    left = old.removeprefix(posixpath.commonpath((old, new))).split("/")[:-1]
    checks = [each.check for each in others if each.check]
    for found in _OTHER_NAME.finditer(re.sub(r"\w+://\S+", "", text)):
        token = found[found.lastindex or 0].strip("./")
        is_checked = any(
            each.subject == token or Mention(token, 0, 0).names_path(each.path) for each in checks
        )
        is_beside = "/" in token and token.partition("/")[0] in left
        if (is_beside or lost & set(re.split("[/.]", token))) and not (is_checked or tree.ending_in(token)):
            raise Unproven("the line also names it, or what lay beside it, in another way")


def _meaning(written: str, bases: Sequence[str], tree: Worktree, cited: str) -> str:
    """The first path that a reader would try and find, if `cited` were there."""
    paths = candidates(written, bases)
    return next((path for path in paths if path == cited or tree.exists(path)), "")


def _respelled(written: str, old: str, new: str, root: str, bases: Sequence[str]) -> str:
    """The new path from the folder that the old one started from, or nothing."""
    if written.startswith(("/", "~")) or os.path.isabs(written):
        is_rooted = old in (written.strip("/"), generated.inside(os.path.expanduser(written), root))
        return new.join(written.rsplit(old, 1)) if is_rooted else ""
    name = posixpath.normpath(written)
    stated = [base for base in bases if old in candidates(name, [base])]
    path = posixpath.relpath(f"/{new}", f"/{stated[0] if stated else old.removesuffix(name)}")
    # A path that was only the end of the whole says too little of its base to climb out of it.
    if not stated and (path.startswith("../") or name.startswith("../")):
        return ""
    return "./" * (written.startswith("./") and path[:3] != "../") + path + "/" * written.endswith("/")


def _path_edit(text: str, mention: Mention, path: str, file: str, is_in_block: bool) -> Edit | None:
    """The path with the slashes and the quoting of the old one, if the text is then read as naming it."""
    start = mention.start
    if text.startswith(mention.value, start):
        end = start + len(mention.value)
    else:  # "the `docs` folder" has no slash, and a link may have %20 for a space
        end = start + len(text[start : mention.end].partition("#")[0])
    before, after = text[start - 1 : start], text[end : end + 1]
    is_link = mention.is_link(text)
    is_run = not is_link and (os.access(file, os.X_OK) or (before == "`" and after == " "))
    if is_run and "/" in mention.value.replace("\\", "/").rstrip("/") and "/" not in path:
        path = f"./{path}"
    if "\\" in mention.value:
        path = path.replace("/", "\\")
    token = path if text[end - 1] in "/\\" else path.rstrip("/")
    if is_link:
        token = _NEEDS_QUOTES.sub(lambda found: quote(found[0]), token)
    elif _NEEDS_QUOTES.search(token) and not (
        before and before == text[mention.end :][:1] and before in "`\"'"
    ):
        is_in_code = is_in_block or text.count("`", text.rfind("\n", 0, start) + 1, start) % 2
        if "$" in token or not (is_in_code and {before, after} <= {" ", "`", ""}):
            return None
        token = f'"{token}"'
    edit, first = Edit(start, end, token), start + token.startswith('"')
    read = [each.value.rstrip("/") for each in mentions(applied(text, [edit])) if each.start == first]
    return edit if path.rstrip("/") in read else None
