"""The hooks' slow path: run the checker, and turn its results into verdicts that can be saved."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping, Sequence

from stilltrue.base import files
from stilltrue.checks.check import Check, PlacedCheck
from stilltrue.checks.checker import checker_for
from stilltrue.checks.memo import memoized
from stilltrue.checks.result import PASSED, Result, Verdict, not_run
from stilltrue.checks.spec import compile_check
from stilltrue.checks.verdict_table import IS_FILE, VerdictTable, all_unchanged, digest_of
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import own_git_dir

# A key, the specs of its checks, and their scope.
Subject = tuple[str, list[str], str]

_NANOSECONDS = 1_000_000_000
# How far apart two writes can be and still get one modification time. Some disks keep only even seconds.
_TICK, _COARSE_TICK = 20_000_000, 2 * _NANOSECONDS


def recheck(
    settings: Settings, table: VerdictTable, subjects: Sequence[Subject], seconds: float, *, commands: bool
) -> list[Verdict]:
    """New verdicts, not yet saved. Without `commands`, a check that needs trust keeps its last outcome."""
    maker = VerdictMaker(settings)
    checker = checker_for(settings, seconds=seconds)
    runnable = [
        ([spec for spec in specs if commands or not _needs_trust(spec)], scope, key)
        for key, specs, scope in subjects
    ]
    found = checker.run_all([([*map(compile_check, specs)], scope, key) for specs, scope, key in runnable])
    verdicts, earlier = [], table.get([key for key, _, _ in subjects])
    for (key, specs, _), (ran, _, _), results in zip(subjects, runnable, found, strict=True):
        verdict = maker.make(key, ran, results)
        if verdict.failures and key in earlier and (path := earlier[key].moved_to):
            # The file that it was lost from is the likeliest to have it again.
            verdict.moved_to, verdict.files[path] = path, maker.signature(path)
        if len(ran) < len(specs):
            verdict.digest = digest_of(json.dumps(specs))
            kept, new = iter(last_command_outcomes(settings, table, key, specs)), iter(verdict.outcomes)
            verdict.outcomes = [next(kept if _needs_trust(spec) else new) for spec in specs]
            verdict.context |= maker.command_context
        verdicts.append(verdict)
    return verdicts


def last_command_outcomes(
    settings: Settings, table: VerdictTable, key: str, specs: Sequence[str]
) -> list[Result]:
    """For each check that needs trust, what the last session start found, if branch and trust are the same."""
    last = table.get([key]).get(key)
    if last and last.digest == digest_of(json.dumps(specs)):
        context = {path: last.context.get(path, "") for path in _command_paths(settings.private, table.root)}
        if all_unchanged(table.root, context):
            return [outcome for outcome in last.outcomes if outcome.needs_trust]
    return [not_run() for spec in specs if _needs_trust(spec)]


class VerdictMaker:
    """Make it before the checks run, so that a file which changes meanwhile expires its verdicts."""

    def __init__(self, settings: Settings) -> None:
        self._root = settings.root
        self._began = time.time_ns()
        git_dir = _git_dir(self._root)
        self._index = os.path.join(git_dir, "index")
        # A commit, a switch or a merge rewrites one of these.
        self.git_context = _signatures([self._index, os.path.join(git_dir, "HEAD")])
        self.command_context = _signatures(_command_paths(settings.private, self._root))

    def make(self, key: str, specs: Sequence[str], results: Sequence[Result]) -> Verdict:
        verdict = Verdict(key, digest_of(json.dumps(specs)), results)
        for check, result in zip(map(compile_check, specs), results, strict=True):
            if check.needs_trust:
                verdict.context |= self.command_context
                continue
            for path, signature in self._sources(check, result).items():
                if verdict.files.get(path, IS_FILE) == IS_FILE:
                    verdict.files[path] = signature
            if result.result != PASSED:
                verdict.context |= self.git_context
            elif isinstance(check, PlacedCheck) and result.files and result.files[-1] != check.path:
                verdict.moved_to = result.files[-1]
        return verdict

    @memoized
    def signature(self, path: str) -> str:
        """One that matches nothing, if another write could still leave the file's time as it is."""
        signature = files.signature(os.path.join(self._root, path))
        modified = int(signature.partition(":")[0] or 0)
        tick = _TICK if modified % _NANOSECONDS else _COARSE_TICK
        return "too recent" if self._began - tick <= modified <= time.time_ns() + tick else signature

    def _sources(self, check: Check, result: Result) -> Mapping[str, str]:
        cited = os.path.expanduser(os.path.join(check.repo, check.path))
        # SQLite cannot return a name that is not valid Unicode.
        paths = [path for path in (cited, *result.files, result.moved_to) if path and path.isprintable()]
        sources = {path: self.signature(path) for path in paths}
        if result.result == PASSED and check.kind == "git":
            sources[self._index] = self.git_context[self._index]
        if result.result == PASSED and not check.reads_content:
            sources |= {path: IS_FILE for path in paths if os.path.isfile(os.path.join(self._root, path))}
        return sources


def _needs_trust(spec: str) -> bool:
    return compile_check(spec).needs_trust


def _command_paths(private: str, root: str) -> list[str]:
    """HEAD changes with the branch, and the folder of grants with any grant."""
    return [os.path.join(_git_dir(root), "HEAD"), os.path.join(private, "trust")]


def _git_dir(root: str) -> str:
    return own_git_dir(root) or os.path.join(root, ".git")


def _signatures(paths: Sequence[str]) -> dict[str, str]:
    return {path: files.signature(path) for path in paths}
