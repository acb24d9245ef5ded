"""Saving verdicts for the lines of a checkout's agent files."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Collection, Iterator, Sequence

from stilltrue.checks.recheck import VerdictMaker
from stilltrue.checks.result import WORKER_SECONDS, AgentLine, Verdict
from stilltrue.checks.spec import spell
from stilltrue.checks.verdict_table import VerdictTable, digest_of
from stilltrue.config import agent_files, built_in_memory, loaded_files
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.transfer import audit
from stilltrue.transfer.findings import Finding, judge
from stilltrue.transfer.formats import blocks
from stilltrue.transfer.formats.entry import MarkdownEntry
from stilltrue.transfer.line_excerpts import describe


def find_files(settings: Settings) -> list[str]:
    """Every agent file and skill of the checkout, by its path from the root, and the harnesses' own memories."""
    root = settings.root
    try:
        paths = audit.project_files(root)
    except StilltrueError:
        paths = []
    for harness in HARNESSES.values():
        paths += loaded_files.loaded_from_project(harness, root, settings.folder or root)
    paths += built_in_memory.all_paths(settings.workspace) if settings.workspace else []
    return sorted({agent_files.name_in(root, path) for path in paths})


def entries_of(path: str) -> list[MarkdownEntry]:
    """A file's blocks. Of the person's own GEMINI.md, only those that Gemini added."""
    found = blocks.parse(agent_files.read(path), path)
    if path != built_in_memory.saved_memories():
        return found
    return [each for each in found if any(built_in_memory.SAVED_HEADING in h.text for h in each.headings)]


def read_lines(settings: Settings, table: VerdictTable, names: Collection[str], seconds: float) -> bool:
    """Judge these files, and replace all verdicts on lines. False if time ran out, and nothing was saved."""
    root, maker, deadline = settings.root, VerdictMaker(settings), time.monotonic() + seconds
    signatures = {name: maker.signature(name) for name in names}
    paths = [os.path.join(root, name) for name in names]
    entries = [entry for path in paths for entry in entries_of(path)]
    verdicts = list(_verdicts(judge(entries, root, seconds=seconds), root, maker))
    if time.monotonic() > deadline:
        return False
    table.save(verdicts)
    lines = {key for key, summary in table.summaries().items() if summary.is_line}
    table.remove(lines - {verdict.key for verdict in verdicts})
    table.set_state("agent files", {"files": signatures, "git": maker.git_context, "version": digest_of("")})
    return True


def read_in_background(settings: Settings) -> None:
    table = VerdictTable(settings.private, settings.root)
    if settings.workspace and read_lines(settings, table, find_files(settings), WORKER_SECONDS):
        table.set_state("worker started", 0)


def _verdicts(findings: Sequence[Finding], root: str, maker: VerdictMaker) -> Iterator[Verdict]:
    keys: set[str] = set()
    for finding in findings:
        results = [each for each in finding.checks if each.check and each.check.files]
        checks = [each.check for each in results if each.check]
        if not checks:
            continue
        file = agent_files.name_in(root, finding.file)
        # Named after what the line cites, so that rewording or moving a stale line does not make it news.
        cited = "\n".join((file, *(path for check in checks for path in check.files)))
        key = f"line {zlib.crc32(os.fsencode(cited)):08x}"
        while key in keys:
            key += "+"
        keys.add(key)
        specs = [*map(spell, checks)]
        verdict = maker.make(key, specs, results)
        yield describe(verdict, AgentLine(file, finding.text, specs, [result.line for result in results]))
