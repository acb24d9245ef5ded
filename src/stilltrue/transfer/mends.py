"""Corrections to single lines of a project's files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.checks import correction
from stilltrue.checks.result import FAILED, Result
from stilltrue.errors import StilltrueError
from stilltrue.transfer.project_file import ProjectFile


class Mend(NamedTuple):
    """A line, before and after its correction."""

    file: str
    line: int
    before: str
    after: str

    def reversed(self) -> Mend:
        return self._replace(before=self.after, after=self.before)


def planned(path: str, results: Sequence[Result], root: str) -> list[Mend]:
    """What these results of one file's lines correct for certain. Nothing is written."""
    failures: dict[int, list[Result]] = {}
    for result in results:
        if result.result == FAILED and result.now:
            failures.setdefault(result.line, []).append(result)
    lines = _open(path).lines if failures else []
    return [
        Mend(path, number, before, after)
        for number, before in enumerate(lines, 1)
        if number in failures and (after := correction.reword(before, failures[number], root)) != before
    ]


def write(mends: Sequence[Mend]) -> None:
    """All of them, or none if a line no longer reads as it did."""
    files = {path: _open(path) for path in {mend.file for mend in mends}}
    for path, number, before, after in mends:
        lines = files[path].lines
        if lines[number - 1 : number] != [before]:
            raise StilltrueError("stale-revision", f"{path}:{number} has changed since, so it is left alone.")
        lines[number - 1] = after
    for file in files.values():
        file.save()


def _open(path: str) -> ProjectFile:
    return ProjectFile(path, os.path.dirname(os.path.realpath(path)))
