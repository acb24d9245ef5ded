"""From the claims of a text to the checks that hold in one snapshot of the project."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from stilltrue.checks.check import Check
from stilltrue.checks.derive import facts, paths
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.mentions import Mention
from stilltrue.checks.snapshot import Snapshot

Readings = tuple[Mention, ...]  # what one word may mean, the likeliest first


class Resolved(NamedTuple):
    """The reading of a word that holds, and its check."""

    claim: Mention
    check: Check


def readings(claims: Sequence[Mention]) -> list[Readings]:
    """The claims, with those together that are readings of one word."""
    return [tuple(group) for _, group in groupby(claims, key=lambda claim: claim.start)]


def resolve(
    word: Readings, passage: Passage, snapshot: Snapshot, *, anywhere: bool = False, thorough: bool = True
) -> Resolved | None:
    """The first reading that holds, with its check. Raises Deferred."""
    for claim in word:
        check: Check | None = None
        if claim.kind == "path":
            check = paths.path_check(claim, passage, snapshot)
        elif claim.kind == "entry":
            check = paths.entry_check(claim, passage, snapshot)
        elif claim.kind == "task":
            check = paths.task_check(claim, passage, snapshot, anywhere=anywhere)
        elif claim.kind == "value":
            check = facts.value_check(claim, passage, snapshot)
        elif claim.kind == "dependency":
            check = facts.dependency_check(claim, passage, snapshot)
        elif claim.kind == "name":
            check = facts.name_check(claim, passage, snapshot, thorough=thorough)
        if check:
            return Resolved(claim, replace(check, derived=True, incidental=claim.is_incidental))
    return None
