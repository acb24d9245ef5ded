"""What a check found, and what a note's checks add up to.

A hook that gives a note imports this, so it imports nothing of the checker, nor `enum` or `typing`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.check import Check

PASSED, FAILED, UNRUNNABLE = "passed", "failed", "unrunnable"
VERIFIED, STALE, UNVERIFIABLE = "verified", "stale", "unverifiable"
UNCHECKED = "unchecked"  # time ran out
# For a prompt or a tool call, which the harness waits ten seconds for at most.
RECHECK_SECONDS = 2.5
WORKER_SECONDS = 120  # to read the agent files in the background
# What a check of each kind shows when it passes. None shows that a sentence is true.
_SHOWS = {
    "file": ("paths", "exist"),
    "git": ("paths", "exist"),
    "name": ("names", "exist"),
    "codegraph": ("names", "exist"),
    "task": ("tasks", "exist"),
    "value": ("values", "match"),
    "dependency": ("dependencies", "exist"),
    "grep": ("quotes", "match"),
    "cmd": ("commands", "succeed"),
}


class Reason:
    """Why a check is unrunnable. Code decides by this; a result's `detail` is only for reading."""

    IN_DOUBT = "in-doubt"  # it is not where it was, yet may not be lost
    OUT_OF_TIME = "out-of-time"
    UNTRUSTED = "untrusted"
    NOT_RUN = "not-run"  # a command, where the caller allowed none
    ALREADY_STALE = "already-stale"  # it failed before the ref of `audit --since` too
    NO_HISTORY = "no-history"  # only git's history could say, and it is missing


class Result:
    """One check's outcome. `moved_to` is where a missing path went, if that is known.

    If the check did not pass, `subject` is the name or value that it is about, and `now` is what has taken its place.
    Unless `is_proven`, by git or the parser, that is only a suggestion: the text may be right and the code wrong.
    """

    def __init__(
        self, kind: str, result: str, detail: str, moved_to: str = "", *, reason: str = "", subject: str = ""
    ) -> None:
        self.kind = kind
        self.result = result
        self.reason = reason
        self.detail = detail
        self.moved_to = self.now = moved_to
        self.subject = subject
        self.check: Check | None = None
        self.is_proven = False
        self.lines: Mapping[int, int] = {}  # the new numbers of a cited file's lines
        self.files: Sequence[str] = ()  # what was read: while these are unchanged, so is the result
        self.line = 0  # in an audited file
        self.is_in_block = False  # that line is fenced code

    @property
    def needs_trust(self) -> bool:
        return self.kind in ("cmd", "codegraph")

    def __repr__(self) -> str:
        return f"Result({self.kind!r}, {self.result!r}, {self.detail!r})"

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "result": self.result, "detail": self.detail}


class Unrunnable(Exception):
    """A check cannot say yes or no. The message says why."""

    def __init__(self, detail: str, reason: str = "") -> None:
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


def what_held(results: Iterable[Result]) -> str:
    """The words that a reader gets in place of "verified", such as "paths and names exist". Empty if none passed."""
    passed = {each.kind for each in results if each.result == PASSED}
    nouns: dict[str, list[str]] = {}
    for noun, verb in dict.fromkeys(words for kind, words in _SHOWS.items() if kind in passed):
        nouns.setdefault(verb, []).append(noun)
    return ", ".join(f"{' and '.join(own)} {verb}" for verb, own in nouns.items())


def not_run() -> Result:
    return Result("cmd", UNRUNNABLE, "not run here: it runs when a session starts", reason=Reason.NOT_RUN)


class AgentLine:
    """A statement in an agent file. `numbers` has the line that each of its `checks` comes from.

    A stale one has a `place`, `excerpt` and `reason` that are screened and quoted, and so safe to show.
    """

    def __init__(
        self,
        file: str,
        text: str,
        checks: list[str],
        numbers: list[int],
        place: str = "",
        excerpt: str = "",
        reason: str = "",
    ) -> None:
        self.file = file
        self.text = text
        self.checks = checks
        self.numbers = numbers
        self.place = place
        self.excerpt = excerpt
        self.reason = reason


class Verdict:
    """`key` is a note's id or a line's key, and `digest` identifies the checks that were run.

    `files` and `context` map paths to signatures, and the verdict is valid while all of them match. `files` are
    what the checks read. `context` is git's and trust's state, which can change a verdict but not make it stale.
    `moved_to` is the file in which a check passes, if that is not the one that it names.
    """

    def __init__(self, key: str = "", digest: int = 0, outcomes: Sequence[Result] = ()) -> None:
        self.key = key
        self.digest = digest
        self.outcomes = outcomes
        self.files: dict[str, str] = {}
        self.context: dict[str, str] = {}
        self.moved_to = ""
        self.line: AgentLine | None = None

    @property
    def state(self) -> str:
        return verdict(self.outcomes)

    @property
    def label(self) -> str:
        return UNCHECKED if self.state != STALE and self.has_reason(Reason.OUT_OF_TIME) else self.state

    @property
    def failures(self) -> list[Result]:
        return [outcome for outcome in self.outcomes if outcome.result == FAILED]

    @property
    def needs_trust(self) -> bool:
        return any(outcome.needs_trust for outcome in self.outcomes)

    def has_reason(self, reason: str) -> bool:
        return any(outcome.reason == reason for outcome in self.outcomes)

    def without_commands(self) -> Verdict:
        return Verdict(self.key, self.digest, [not_run() if o.needs_trust else o for o in self.outcomes])
