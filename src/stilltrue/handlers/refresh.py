"""Which saved verdicts have expired, and having the checker renew them."""

import os
import time
import zlib
from collections.abc import Collection
from functools import cached_property

from stilltrue.base import background, files, log
from stilltrue.checks.result import (
    RECHECK_SECONDS,
    STALE,
    UNCHECKED,
    WORKER_SECONDS,
    Reason,
    Unrunnable,
    Verdict,
)
from stilltrue.checks.verdict_table import Summary, all_unchanged, digest_of, is_unchanged
from stilltrue.config import agent_files
from stilltrue.config.workspace import own_git_dir
from stilltrue.handlers.report import Report

_READING_SECONDS = 1.0
# Up to these sizes in bytes, of the agent files and of git's index, a hook reads the files rather than a worker.
_SMALL_FILES, _SMALL_INDEX = 48_000, 200_000


class Refresh:
    """Renews the verdicts that have expired, and only then imports the checker. It stops after `seconds`."""

    def __init__(self, report: Report, seconds: float = RECHECK_SECONDS) -> None:
        self._settings = report.settings
        self._table = report.table
        self._catalog = report.catalog
        self._deadline = time.monotonic() + seconds

    def everything(self) -> None:
        """For a session start: what any change may have expired, and the trusted commands."""
        table = self._table
        unjudged = self.unjudged_notes()
        expired = table.with_changed_files() | unjudged
        unsettled = table.unsettled()
        for key, verdict in table.get(unsettled.keys() - expired).items():
            if self._has_expired(verdict, unsettled[key]):
                expired.add(key)
        self.recheck(expired, at_start=True)
        if unjudged:
            self.unjudged_notes()  # Records that none is left, which spares the next hook the search.
        stale = [key for key, each in table.fresh.items() if each.state == STALE]
        table.mark_found_at_start(stale, self._worktree if stale else "")

    def unjudged_notes(self) -> set[str]:
        """The notes with no verdict on their present checks. The verdicts of notes that are gone are dropped."""
        table, catalog = self._table, self._catalog
        if not catalog or table.has_judged(stamp := catalog.stamp()):
            return set()
        checks, summaries = catalog.checks_in_scope(), table.summaries()
        table.remove([key for key, each in summaries.items() if key not in checks and not each.is_line])
        digests = {key: each.digest for key, each in summaries.items()}
        unjudged = {key for key, text in checks.items() if digests.get(key) != digest_of(text)}
        if not unjudged:
            table.mark_judged(stamp)
        return unjudged

    def recheck(self, keys: Collection[str], *, at_start: bool = False) -> None:
        table, catalog = self._table, self._catalog
        keys = [key for key in keys if key not in table.fresh]
        lines = {key: verdict.line for key, verdict in table.get(keys).items() if verdict.line}
        rows = catalog.rows(keys) if catalog and keys else []
        rows = [row for row in rows if row.checks and row.scope in self._settings.scopes]
        if catalog:
            table.remove(set(keys) - lines.keys() - {row.id for row in rows})
        if not (rows or lines):
            return
        from stilltrue.checks.recheck import recheck

        # Pinned notes go first, in case time runs out.
        subjects = [(row.id, row.checks, row.scope) for row in sorted(rows, key=lambda row: not row.pinned)]
        subjects += [(key, line.checks, self._settings.scopes[0]) for key, line in lines.items()]
        verdicts = recheck(
            self._settings, table, subjects, self._deadline - time.monotonic(), commands=at_start
        )
        for verdict in verdicts:
            if line := lines.get(verdict.key):
                verdict.line = line
                if verdict.failures:
                    from stilltrue.transfer.line_excerpts import describe  # loads the screen

                    describe(verdict, line)
            if at_start and verdict.label == UNCHECKED:
                verdict.context["."] = "unchecked"  # matches nothing, so a prompt that needs it checks it
        table.save(verdicts)

    def agent_files(self, loaded: Collection[str] = ()) -> None:
        """Read the agent files again if one has changed. A session start gives those that it has `loaded`."""
        root, state = self._table.root, self._table.state("agent files") or {}
        known = state.get("files", {}) if state.get("version") == digest_of("") else {}
        names = {*known, *(agent_files.name_in(root, path) for path in loaded)}
        edited = {name for name in names if name not in known or not is_unchanged(root, name, known[name])}
        if edited and self._read_if_small(names):
            return
        if edited:
            lines = self._table.get([key for key, each in self._table.summaries().items() if each.is_line])
            self._table.remove([key for key, each in lines.items() if each.line and each.line.file in edited])
        # A commit may give a check to a line that had none, or bring a subfolder's own file.
        is_behind = edited or (loaded and not all_unchanged(root, state["git"]))
        if is_behind and not 0 <= time.time() - (self._table.state("worker started") or 0) < WORKER_SECONDS:
            self._table.set_state("worker started", time.time())
            background.spawn(self._settings, "agent-files")

    def _has_expired(self, verdict: Verdict, summary: Summary) -> bool:
        has_command = any(each.needs_trust and each.reason != Reason.UNTRUSTED for each in verdict.outcomes)
        if has_command or summary.label == UNCHECKED or not all_unchanged(self._table.root, verdict.context):
            return True
        # What is missing from its own file can turn up in any other.
        return summary.label == STALE and not (summary.worktree and summary.worktree == self._worktree)

    @cached_property
    def _worktree(self) -> str:
        """A value that changes with any uncommitted edit. It is empty if git cannot say."""
        from stilltrue.checks.listing import Listing

        root = self._table.root
        listing = Listing(root, self._deadline)
        if not listing.is_git:
            return ""
        try:
            paths = sorted({*listing.modified, *listing.untracked})
        except Unrunnable:
            return ""
        signatures = "".join(f"{path} {files.signature(os.path.join(root, path))}\n" for path in paths)
        return str(zlib.crc32(os.fsencode(signatures)))

    def _read_if_small(self, names: Collection[str]) -> bool:
        if not self._is_small(names):
            return False
        from stilltrue.transfer import agent_lines

        try:
            names = agent_lines.find_files(self._settings)
            return self._is_small(names) and agent_lines.read_lines(
                self._settings, self._table, names, _READING_SECONDS
            )
        except Exception as error:  # A file that cannot be parsed must not cost the session its notes.
            log.failure("agent files", error)
            return False

    def _is_small(self, names: Collection[str]) -> bool:
        root = self._table.root
        index = os.path.join(own_git_dir(root) or root, "index")
        return (
            sum(_size(os.path.join(root, n)) for n in names) <= _SMALL_FILES and _size(index) <= _SMALL_INDEX
        )


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
