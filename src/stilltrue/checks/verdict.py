"""What the checks of one note or agent-file line found, and the state of the files that they found it in.

Hooks import this on every call, so it imports nothing of the checker.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Mapping, Sequence

from stilltrue.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.result import Result

VERIFIED, PARTLY_CHECKED, STALE, UNVERIFIABLE = "verified", "partly checked", "stale", "unverifiable"
UNCHECKED = "unchecked"  # time ran out
# The values of `result.Reason` that a hook tells apart.
CHANGED, IN_DOUBT, NOT_RUN = "changed", "in-doubt", "not-run"
OUT_OF_TIME, UNTRUSTED = "out-of-time", "untrusted"
# For a prompt or a tool call, which the harness waits ten seconds for at most.
RECHECK_SECONDS = 2.5
WORKER_SECONDS = 120  # to read the agent files in the background
# In place of a signature, for a check that no edit of the file can fail.
IS_FILE = "is a file"
# Installing another version replaces this file, and so expires every verdict.
_INSTALLATION = zlib.crc32(files.signature(__file__).encode())
# What a check of each kind shows when it passes. None shows that a sentence is true.
_SHOWS = {
    "file": ("paths", "exist"),
    "git": ("paths", "exist"),
    "name": ("names", "exist"),
    "codegraph": ("names", "exist"),
    "task": ("tasks", "exist"),
    "value": ("values", "match"),
    "dependency": ("dependencies", "match"),
    "grep": ("quotes", "match"),
    "cmd": ("commands", "succeed"),
}


class SavedResult:
    """The part of a check's `Result` that is kept. `needs_trust` marks a cmd or codegraph check."""

    def __init__(
        self,
        result: str,
        detail: str,
        reason: str = "",
        subject: str = "",
        *,
        kind: str = "",
        is_fixable: bool = False,
        needs_trust: bool = False,
    ) -> None:
        self.result = result
        self.detail = detail
        self.reason = reason
        self.subject = subject
        self.kind = kind
        self.is_fixable = is_fixable
        self.needs_trust = needs_trust


def what_held(results: Iterable[SavedResult | Result]) -> str:
    """The words that a reader gets in place of "verified", such as "paths and names exist". Empty if none passed."""
    passed = {each.kind for each in results if each.result == "passed"}
    nouns: dict[str, list[str]] = {}
    for noun, verb in dict.fromkeys(words for kind, words in _SHOWS.items() if kind in passed):
        nouns.setdefault(verb, []).append(noun)
    return ", ".join(f"{' and '.join(own)} {verb}" for verb, own in nouns.items())


def not_run() -> SavedResult:
    return SavedResult("unrunnable", "not run here: it runs when a session starts", NOT_RUN, needs_trust=True)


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

    def __init__(self, key: str = "", digest: int = 0, outcomes: Sequence[SavedResult] = ()) -> None:
        self.key = key
        self.digest = digest
        self.outcomes = outcomes
        self.files: dict[str, str] = {}
        self.context: dict[str, str] = {}
        self.moved_to = ""
        self.line: AgentLine | None = None

    @property
    def state(self) -> str:
        results = {outcome.result for outcome in self.outcomes}
        if "failed" in results:
            return STALE
        return VERIFIED if "passed" in results else UNVERIFIABLE

    @property
    def label(self) -> str:
        """The state, with "verified" kept for checks that all passed in full."""
        state = self.state
        if state != STALE and self.has_reason(OUT_OF_TIME):
            return UNCHECKED
        is_partial = self.has_reason(CHANGED) or any(each.result != "passed" for each in self.outcomes)
        return PARTLY_CHECKED if state == VERIFIED and is_partial else state

    @property
    def failures(self) -> list[SavedResult]:
        return [outcome for outcome in self.outcomes if outcome.result == "failed"]

    @property
    def needs_trust(self) -> bool:
        return any(outcome.needs_trust for outcome in self.outcomes)

    def has_reason(self, reason: str) -> bool:
        return any(outcome.reason == reason for outcome in self.outcomes)

    def without_commands(self) -> Verdict:
        return Verdict(self.key, self.digest, [not_run() if o.needs_trust else o for o in self.outcomes])


def digest_of(checks: str) -> int:
    """For a note's checks as the index stores them."""
    return zlib.crc32(checks.encode(), _INSTALLATION)


def is_unchanged(root: str, path: str, signature: str) -> bool:
    full = os.path.join(root, path)
    return os.path.isfile(full) if signature == IS_FILE else files.signature(full) == signature


def all_unchanged(root: str, signatures: Mapping[str, str]) -> bool:
    return all(is_unchanged(root, path, signature) for path, signature in signatures.items())
