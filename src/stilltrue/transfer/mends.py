"""Corrections to single lines of a project's files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.checks.checker import Checker
from stilltrue.checks.derive.correction import Correction, Unproven, applied, attempt, correction, followed
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.result import FAILED, PASSED, Result
from stilltrue.errors import StilltrueError
from stilltrue.transfer.findings import Finding, bases_of, judge
from stilltrue.transfer.formats.entry import MarkdownEntry, read_text
from stilltrue.transfer.project_file import ProjectFile, save_all


class Mend(NamedTuple):
    """A line, before and after its correction."""

    file: str
    line: int
    before: str
    after: str

    def reversed(self) -> Mend:
        return self._replace(before=self.after, after=self.before)


def judged(entries: Sequence[MarkdownEntry], checker: Checker, since: str | None) -> Iterator[Finding]:
    """The findings. A move or a rename that may not be followed is withdrawn, and its result says why."""
    for finding in judge(entries, checker.root, since=since):
        proven = (each for each in finding.checks if each.is_proven and each.now)
        for result, reason in [(each, _obstacle(each, finding, checker)) for each in proven]:
            if reason:
                result.detail += f" (--fix leaves it: {reason})"
                result.now = ""
        yield finding


def planned(path: str, finding: Finding, checker: Checker) -> list[Mend]:
    """What git and the parser prove of a finding from `judged`. Nothing is written."""
    return _mends(path, [each for each in finding.checks if each.is_proven], finding.checks, checker)


def suggested(path: str, finding: Finding, checker: Checker) -> Iterator[Mend]:
    """For each difference, the line as it then reads if the code is right. Only a person can say that it is."""
    for result in finding.checks:
        if not result.is_proven:
            yield from _mends(path, [result], finding.checks, checker)


def _obstacle(result: Result, finding: Finding, checker: Checker) -> str:
    """Why the edits that follow this result and the others of its line could leave that false. Empty if not."""
    line = "".join(read_text(finding.file).split("\n")[result.line - 1 : result.line])
    results, bases = finding.checks, bases_of(finding.file, checker.root)
    try:
        attempt(line, result, results, checker.tree, bases)
    except Unproven as reason:
        return str(reason)
    failed = [each for each in results if each.line == result.line and each.result == FAILED]
    found = [correction(line, each, results, checker.tree, bases) for each in failed if each.is_proven]
    mended = [each for each in found if each]
    # What is said of the inside of a moved file holds again once the path is mended.
    moved = [each for each in failed if each.check and followed(each.check, mended) is not each.check]
    is_mended = len(mended) + sum(not each.is_proven for each in moved) == len(failed)
    if not is_mended or any(_hides_a_failure(each, results, checker) for each in mended):
        return "the line would still be wrong"
    if any(term in line for term in finding.not_found):
        return "the line also cites what is not found"
    checked = {str(each.check.line) for each in results if each.check}
    if any(each.line not in ("", "1", *checked) for each in mentions(line)):
        return "the line has a line number that cannot be checked"
    return ""


def write(mends: Sequence[Mend]) -> None:
    """All of them, or none if a line no longer reads as it did."""
    files = {path: _open(path) for path in {mend.file for mend in mends}}
    for path, number, before, after in mends:
        lines = files[path].lines
        if lines[number - 1 : number] != [before]:
            raise StilltrueError("stale-revision", f"{path}:{number} has changed since, so it is left alone.")
        lines[number - 1] = after
    save_all(files.values())


def _mends(path: str, chosen: Sequence[Result], results: Sequence[Result], checker: Checker) -> list[Mend]:
    if not any(result.now for result in chosen):
        return []
    file, bases, mends = _open(path), bases_of(path, checker.root), []
    for number in sorted({result.line for result in chosen}):
        before = "".join(file.lines[number - 1 : number])
        found = [
            correction(before, each, results, checker.tree, bases) for each in chosen if each.line == number
        ]
        sound = [each for each in found if each and not _hides_a_failure(each, results, checker)]
        after = applied(before, (edit for each in sound for edit in each.edits))
        if after != before and not file.obstacle() and number not in file.barred_lines():
            mends.append(Mend(path, number, before, after))
    return mends


def _hides_a_failure(found: Correction, results: Sequence[Result], checker: Checker) -> bool:
    """A rewritten line is dated anew, so what it says wrongly of a moved file would no longer be stale."""
    failed = [result.check for result in results if result.check and result.result == FAILED]
    moved = [new for check in failed if (new := followed(check, [found])) is not check]
    return any(result.result != PASSED for result in checker.run(moved, ""))


def _open(path: str) -> ProjectFile:
    return ProjectFile(path, os.path.dirname(os.path.realpath(path)))
