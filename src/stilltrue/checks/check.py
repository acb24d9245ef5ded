"""What every kind of check has, and what one gives when it does not find its subject."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, dataclass_transform

from stilltrue.checks import generated
from stilltrue.checks.listing import Listing
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import FAILED, PASSED, UNRUNNABLE, Reason, Result, Unrunnable
from stilltrue.checks.worktree import Worktree

_CHANGED = "but its lines have changed since this was written"
_HOME = r"(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][^/\\]+|[A-Za-z]:[/\\]"


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Check:
    """One question about a checkout. The kind "file" is `FileCheck` in `kinds/file.py`, and so on."""

    kind = ""
    # The keys of its one-line spec, in order, each with the field that holds it.
    keys: ClassVar[Mapping[str, str]] = {}
    required: ClassVar[tuple[str, ...]] = ()
    subject_field: ClassVar[str] = "path"
    needs_trust: ClassVar[bool] = False
    follows_renames: ClassVar[bool] = True

    path: str = ""
    repo: str = ""
    line: int = 0
    takes: tuple[str, ...] = ()  # the parameters that the text gives a function, or the items of a list
    derived: bool = False  # from a note's text, rather than declared
    machine: str = ""  # the only one on which its path means anything
    seen: str = ""  # where its subject existed: a commit or, if it was not committed, one checkout
    written: str = ""  # the commit that wrote its line, in an audited file
    confined: bool = False  # a project's file declared it, so it may not look outside the checkout
    incidental: bool = False  # it is reported only if it fails

    def __init_subclass__(cls) -> None:
        """Each kind is a dataclass too."""
        dataclass(cls, frozen=True, kw_only=True, eq=False, repr=False)

    # Written once here, as `dataclass` would compile these for each kind in every process.

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    # Running

    def run(self, tree: Worktree) -> Result | Absence:
        """Raises Unrunnable, or Deferred if the project must be searched first."""
        try:
            return self.look(tree)
        except (FileNotFoundError, NotADirectoryError):
            if tree.is_behind_broken_link(tree.locate(self.path)):
                raise Unrunnable(f"{self.path} is behind a broken link") from None
            if not self.machine and _is_in_absent_home(self.path):
                raise Unrunnable(f"{self.path} is a path on another machine") from None
            return Absence(self, tree, f"{self.path} is missing", whole=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or "bad path"
            raise Unrunnable(f"{self.path} cannot be read: {cause}") from None

    def look(self, tree: Worktree) -> Result | Absence:
        """As `run`, but an error in reading `path` is raised."""
        raise NotImplementedError

    def passed(self, detail: str, *also_read: str) -> Result:
        result = Result(self.kind, PASSED, detail)
        result.files = list(dict.fromkeys((*self.files, *also_read)))
        return result

    @property
    def files(self) -> list[str]:
        """The paths in the checkout that it is known to depend on before it runs."""
        return [self.path] if self.path and not self.repo and not generated.is_outside(self.path) else []

    # History

    @property
    def reads_content(self) -> bool:
        """Whether it is about what its file holds, and not only about the path."""
        return True

    def holds_in(self, text: str) -> bool:
        """Whether an earlier version of its file would have passed."""
        return False

    def once_held(self, listing: Listing, revisions: Sequence[str]) -> bool:
        """For a check with no path: whether some commit of these revisions would have passed."""
        return False

    # Correction

    def moved_to(self, path: str) -> Self:
        return replace(self, path=path, seen="")

    def corrected_to(self, now: str) -> Self:
        """The check of the name or value that has replaced its subject."""
        return self

    # Its relation to a note's text

    @property
    def subject(self) -> str:
        """The name, value or path that it is about."""
        return str(getattr(self, self.subject_field))

    @property
    def owner(self) -> str:
        """The key or package that `subject` is the value of."""
        return ""

    @property
    def gist(self) -> tuple[object, ...]:
        """What it states, wherever that is borne out."""
        return self.kind, self.owner, self.subject, self.line, self.takes

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.path.replace("\\", "/").rstrip("/"))

    @property
    def keywords(self) -> tuple[str, ...]:
        """A text cites a derived check if it has all of these words, and a declared one if it has any."""
        return (self.file_name if self.subject == self.path else self.subject,)

    def covers(self, claim: Mention) -> bool:
        return claim.names_path(self.path)

    def comes_from(self, claim: Mention) -> bool:
        """Whether it could have been derived from the claim."""
        return claim.kind not in ("name", "value") and self.covers(claim)


class PlacedCheck(Check):
    """Its subject may leave `path` for any other file, unless the text gave it a `place`."""

    place: str = ""

    def moved_to(self, path: str) -> Self:
        return replace(super().moved_to(path), place=cited_like(self.place, path))

    def fits_place(self, claim: Mention) -> bool:
        if not self.place:
            return True
        if not claim.place:
            return not claim.value
        return claim._replace(kind="path", value=claim.place).names_path(self.place.rstrip("/"))


class Malformed(Check):
    """A spec that does not parse. It stays with its note as it was written, and is unrunnable."""

    kind: str
    spec: str
    error: str

    def covers(self, claim: Mention) -> bool:
        return False


class Absence:
    """A check did not find its subject. Whether that makes the note stale depends on the checkout's history."""

    def __init__(self, check: Check, tree: Worktree, detail: str, *, whole: bool = False) -> None:
        self.check = check
        self.tree = tree
        self.path = check.path
        self.detail = detail
        self.whole = whole  # the path itself is gone, rather than something inside the file
        self.moved_to = ""
        self.now = ""  # the name or value that has replaced the subject
        self.is_proven = False  # as in Result
        self.lines: Mapping[int, int] = {}
        self.is_only_changed = False  # a cited line was edited where it stands
        self.doubt = ""  # why the note may be true all the same
        self.is_ambiguous = False  # the text may mean a builtin or a library's name
        self.cited_name = ""  # the end of the path, if the note gave no more
        self.namesake = ""  # another file whose path ends so
        self.files = check.files

    def failed(self) -> Result:
        if self.is_only_changed:
            return self.check.passed(f"{self.path} has the cited line, {_CHANGED}")
        if self.doubt:
            return self.excused(self.doubt)
        detail = f"{self.path} was renamed to {self.moved_to}" if self.moved_to else self.detail
        result = Result(self.check.kind, FAILED, detail, self.moved_to if self.check.follows_renames else "")
        result.now, result.files = result.moved_to or self.now, self.files
        result.is_proven, result.lines = self.is_proven, self.lines
        return result

    def found_at(self, path: str) -> Result:
        return self.check.passed(f"{path} exists", path)

    def excused(self, doubt: str) -> Result:
        result = Result(self.check.kind, UNRUNNABLE, f"{self.detail}, but {doubt}", reason=Reason.IN_DOUBT)
        result.files = self.files
        return result


def cited_like(cited: str, path: str) -> str:
    """A new path in the form in which the old was cited: whole, by its last part, or not at all."""
    return cited and (path if "/" in cited else posixpath.basename(path))


def _is_in_absent_home(path: str) -> bool:
    """A hand-written check names no machine, but a home folder that does not exist here shows that it is another's."""
    home = re.match(_HOME, path)
    return home is not None and not os.path.isdir(home[0])
