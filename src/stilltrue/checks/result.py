"""What a check found, and what a note's checks add up to. Light."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

PASSED, FAILED, UNRUNNABLE = "passed", "failed", "unrunnable"
VERIFIED, STALE, UNVERIFIABLE = "verified", "stale", "unverifiable"
OUT_OF_TIME = "unchecked: time ran out"
UNTRUSTED = "not trusted yet: the person can allow it with `stilltrue trust`"


class Result:
    """One check's outcome. `moved_to` is where a missing path went, if that is known."""

    __slots__ = ("detail", "kind", "moved_to", "result")

    def __init__(self, kind: str, result: str, detail: str, moved_to: str = "") -> None:
        self.kind = kind
        self.result = result
        self.detail = detail
        self.moved_to = moved_to

    def __repr__(self) -> str:
        return f"Result({self.kind!r}, {self.result!r}, {self.detail!r})"

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "result": self.result, "detail": self.detail}


class Absence:
    """A check did not find its thing. Whether that undoes the note depends on the checkout's past."""

    __slots__ = ("check", "detail", "path", "root", "whole")

    def __init__(self, check: dict[str, str], root: str, path: str, detail: str, *, whole: bool) -> None:
        self.check = check
        self.root = root
        self.path = path
        self.detail = detail
        self.whole = whole  # the path itself is gone, rather than something inside the file

    def failed(self, moved_to: str = "") -> Result:
        detail = f"{self.path} was renamed to {moved_to}" if moved_to else self.detail
        return Result(self.check["kind"], FAILED, detail, moved_to)

    def excused(self, reason: str) -> Result:
        return Result(self.check["kind"], UNRUNNABLE, f"{self.detail}, but {reason}")


class Unrunnable(Exception):
    """A check cannot say yes or no. The message is the reason."""


def verdict(results: Iterable[Result]) -> str:
    outcomes = {result.result for result in results}
    if FAILED in outcomes:
        return STALE
    return VERIFIED if PASSED in outcomes else UNVERIFIABLE
