"""audit, for a terminal and for a pull request."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from stilltrue.base.plural import counted
from stilltrue.cli import options, output
from stilltrue.cli.check import fix_advice, reasons, tally
from stilltrue.cli.options import Command, exclusive
from stilltrue.config.workspace import git_root
from stilltrue.memory.agent_files import AgentFileCases

if TYPE_CHECKING:
    from stilltrue.transfer.findings import Finding
    from stilltrue.transfer.mends import Mend

_PROBLEMS = ("not found", "not judged", "stale")


@click.command(cls=Command)
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--since", metavar="REF", help="Report only what has gone stale since this branch left REF.")
@options.fix
@click.option("--all", "show_all", is_flag=True, help="List the lines that passed their checks too.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these files out. May be repeated.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github"], case_sensitive=False),
    default="text",
    help="github also annotates the lines of a pull request.",
)
def audit(
    paths: tuple[str, ...], since: str | None, fix: bool, show_all: bool, exclude: tuple[str, ...], style: str
) -> None:
    """Check AGENTS.md, CLAUDE.md, rules, skills or a memory folder in place. Exits 1 on stale, or missing history."""
    exclusive({"--json": output.wants_json(), "--format github": style == "github"})
    if fix:
        ask = _offer if output.can_ask() else None
        for mend in AgentFileCases.fix_audited(*paths, since=since, exclude=exclude, confirm=ask):
            _show_mend(mend, "corrected")
    findings = AgentFileCases.audit(*paths, since=since, exclude=exclude)
    if style == "github":
        _annotate(findings)
    reported = [each for each in findings if since is None or show_all or each.label in _PROBLEMS]
    output.report(reported)
    _show(findings, since, show_all)
    if not fix and (advice := fix_advice(findings, "audit")):
        output.say(advice)
    if any(finding.verdict == "stale" or finding.needs_history for finding in findings):
        click.get_current_context().exit(1)


def _show(findings: Sequence[Finding], since: str | None, show_all: bool) -> None:
    if not findings:
        output.say(
            "Found no notes to audit. Name a CLAUDE.md, an AGENTS.md, Cursor rules or a memory folder."
        )
        return
    # The stale ones come last, where they stay on the screen.
    for finding in sorted(findings, key=lambda each: each.verdict == "stale"):
        place = f"{finding.file}:{finding.line}"
        if finding.remark:
            _say(f"{place}: {finding.remark}")
        if finding.not_found:
            _say(f"{place}: not found: {', '.join(finding.not_found)}")
        if finding.label == "not judged":
            _say(f"{place}: {reasons(finding, 'unrunnable')}", "yellow")
        elif finding.verdict == "stale":
            _say(f"{place}: stale: {reasons(finding)}", "yellow")
        elif show_all and finding.checks and finding.text and not finding.not_found:
            left = f"; not checked: {', '.join(finding.unchecked)}" if finding.unchecked else ""
            _say(f"{place}: {finding.label}: {reasons(finding)}{left}")
    stale = sum(finding.verdict == "stale" for finding in findings)
    _say(f"{counted(stale, 'stale line')} since {since}." if since else tally(findings))


def _offer(mend: Mend, reason: str) -> bool:
    _show_mend(mend, reason)
    return click.confirm("Is the code right, and the line to be changed?", default=False)


def _show_mend(mend: Mend, title: str) -> None:
    _say(f"{mend.file}:{mend.line}: {title}")
    _say(f"  - {mend.before}", "red")
    _say(f"  + {mend.after}", "green")


def _say(line: str, colour: str | None = None) -> None:
    """One line that a CI runner cannot take for a command: `::` at its start, or `##[` anywhere."""
    line = re.sub(r"##(?=\w*\[)", "## ", line.replace("\n", " "))
    output.say(f"./{line}" if line.lstrip().startswith("::") else line, colour)


def _annotate(findings: Sequence[Finding]) -> None:
    """GitHub reads a file's path from the root of the repository."""
    root = git_root(os.curdir) or os.curdir
    for finding in findings:
        file = os.path.relpath(finding.file, root).replace(os.sep, "/")
        name = _escaped(file).replace(":", "%3A").replace(",", "%2C")
        failed = (result for result in finding.checks if result.result == "failed")
        for line, reason in dict.fromkeys((result.line or finding.line, result.detail) for result in failed):
            output.say(f"::error file={name},line={line},title=Stale instruction::{_escaped(reason)}")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
