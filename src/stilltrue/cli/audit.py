"""audit, for a terminal and for a pull request."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from stilltrue.base.plural import counted
from stilltrue.cli import output
from stilltrue.cli.check import reasons, tally
from stilltrue.cli.options import exclusive, json_option
from stilltrue.config.workspace import git_root
from stilltrue.memory.agent_files import AgentFileCases

if TYPE_CHECKING:
    from stilltrue.transfer.audit import Finding


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--since", metavar="REF", help="Report only what has gone stale since this branch left REF.")
@click.option("--fix", is_flag=True, help="Write the corrections that are certain into the files.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github"], case_sensitive=False),
    default="text",
    help="github annotates the lines of a pull request.",
)
@json_option
def audit(paths: tuple[str, ...], since: str | None, fix: bool, style: str) -> None:
    """Check AGENTS.md, CLAUDE.md, rules, skills or a memory folder in place. Exits 1 on stale."""
    exclusive({"--json": output.wants_json(), "--format github": style == "github"})
    for mend in AgentFileCases.fix_audited(*paths, since=since) if fix else ():
        if style == "text" and not output.wants_json():
            output.say(f"{mend.file}:{mend.line}: corrected")
            output.say(f"  - {mend.before}", "red")
            output.say(f"  + {mend.after}", "green")
    findings = AgentFileCases.audit(*paths, since=since)
    stale = [finding for finding in findings if finding.verdict == "stale"]
    if style == "github":
        _annotate(stale)
        output.say(_count(stale, since))
    else:
        output.report(findings if since is None else stale, lambda: _show(findings, stale, since, fix))
    if stale:
        click.get_current_context().exit(1)


def _show(findings: Sequence[Finding], stale: Sequence[Finding], since: str | None, fixed: bool) -> None:
    if not findings:
        output.say(
            "Found no notes to audit. Name a CLAUDE.md, an AGENTS.md, Cursor rules or a memory folder."
        )
        return
    # The stale ones come last, where they stay on the screen.
    for finding in findings if since is None else ():
        if finding.checks and finding.verdict != "stale":
            output.say(_line(finding))
    for finding in stale:
        output.say(_line(finding), "yellow")
    output.say(tally(finding.label for finding in findings) if since is None else _count(stale, since))
    if not fixed and (advice := _advice(stale)):
        output.say(advice)


def _annotate(stale: Sequence[Finding]) -> None:
    """GitHub reads a file's path from the root of the repository."""
    root = git_root(os.curdir) or os.curdir
    for finding in stale:
        file = os.path.relpath(finding.file, root).replace(os.sep, "/")
        name = _escaped(file).replace(":", "%3A").replace(",", "%2C")
        for line, reason in _failures(finding):
            output.say(f"::error file={name},line={line},title=Stale instruction::{_escaped(reason)}")


def _failures(finding: Finding) -> list[tuple[int, str]]:
    failed = (result for result in finding.checks if result.result == "failed")
    return list(dict.fromkeys((result.line or finding.line, result.detail) for result in failed))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _line(finding: Finding) -> str:
    return " ".join(f"{finding.file}:{finding.line}: {finding.label}: {reasons(finding)}".split("\n"))


def _count(stale: Sequence[Finding], since: str | None) -> str:
    return f"{counted(len(stale), 'stale line')}{f' since {since}' if since else ''}."


def _advice(stale: Sequence[Finding]) -> str:
    is_mendable = any(
        result.now for finding in stale for result in finding.checks if result.result == "failed"
    )
    return "To write the corrections that are certain: stilltrue audit --fix" if is_mendable else ""
