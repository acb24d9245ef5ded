"""What a check found, and what a note's checks add up to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stilltrue.checks.check import Check

PASSED, FAILED, UNRUNNABLE = "passed", "failed", "unrunnable"
VERIFIED, STALE, UNVERIFIABLE = "verified", "stale", "unverifiable"
PARTLY_CHECKED = "partly checked"


class Reason(StrEnum):
    """Why a check came out as it did. Code decides by this; a result's `detail` is only for reading."""

    # Passed
    FOUND = "found"
    CHANGED = "changed"  # it is there, with other lines than when the note was written
    # Failed
    MISSING = "missing"
    # Unrunnable
    IN_DOUBT = "in-doubt"  # it is not where it was, yet may not be lost
    OUT_OF_TIME = "out-of-time"
    UNTRUSTED = "untrusted"
    NOT_RUN = "not-run"  # a command, where the caller allowed none
    ALREADY_STALE = "already-stale"  # it failed before the ref of `audit --since` too
    NO_HISTORY = "no-history"  # only git's history could say, and it is missing
    UNAVAILABLE = "unavailable"  # the check is malformed, or what it is about cannot be read here


_USUAL_REASON = {PASSED: Reason.FOUND, FAILED: Reason.MISSING, UNRUNNABLE: Reason.UNAVAILABLE}


class Result:
    """One check's outcome. `moved_to` is where a missing path went, if that is known.

    If the check did not pass, `subject` is the name or value that it is about, and `now` is what has taken its place.
    Unless `is_proven`, by git or the parser, that is only a suggestion: the text may be right and the code wrong.
    """

    def __init__(
        self, kind: str, result: str, detail: str, moved_to: str = "", *, reason: Reason | None = None
    ) -> None:
        self.kind = kind
        self.result = result
        self.reason = reason or _USUAL_REASON[result]
        self.detail = detail
        self.moved_to = self.now = moved_to
        self.subject = ""
        self.check: Check | None = None
        self.is_proven = False
        self.lines: Mapping[int, int] = {}  # the new numbers of a cited file's lines
        self.files: Sequence[str] = ()  # what was read: while these are unchanged, so is the result
        self.line = 0  # in an audited file

    def __repr__(self) -> str:
        return f"Result({self.kind!r}, {self.result!r}, {self.detail!r})"

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "result": self.result, "detail": self.detail}


class Unrunnable(Exception):
    """A check cannot say yes or no. The message says why."""

    def __init__(self, detail: str, reason: Reason = Reason.UNAVAILABLE) -> None:
        super().__init__(detail)
        self.reason = reason

    def result(self, kind: str) -> Result:
        return Result(kind, UNRUNNABLE, str(self), reason=self.reason)


class OutOfTime(Unrunnable):
    def __init__(self) -> None:
        super().__init__("unchecked: time ran out", Reason.OUT_OF_TIME)


class Untrusted(Unrunnable):
    def __init__(self) -> None:
        super().__init__("not trusted yet: the person can allow it with `stilltrue trust`", Reason.UNTRUSTED)


class Deferred(Exception):
    """The answer needs git. The question is queued, so that one process can answer many."""


def verdict(results: Iterable[Result]) -> str:
    outcomes = {result.result for result in results}
    if FAILED in outcomes:
        return STALE
    return VERIFIED if PASSED in outcomes else UNVERIFIABLE


def label(verdict: str, unchecked: Sequence[str], results: Iterable[Result]) -> str:
    """A verdict as it is worded for an agent or a person: "verified" is kept for a note with nothing left open."""
    if verdict != VERIFIED:
        return verdict
    is_open = unchecked or any(each.reason is not Reason.FOUND for each in results)
    return PARTLY_CHECKED if is_open else VERIFIED
