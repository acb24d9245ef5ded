"""doctor."""

from __future__ import annotations

from typing import Any

import click

from stilltrue.cli import harnesses, output
from stilltrue.cli.options import reports
from stilltrue.errors import StilltrueError
from stilltrue.memory import Memory
from stilltrue.memory.health import Finding

_COLOURS = {"problem": "red", "fixed": "green"}


@click.command()
@click.option("--fix", is_flag=True, help="Repair what is safe to repair.")
@reports
def doctor(fix: bool) -> None:
    """Test the hooks of every harness, the config and the store."""
    context = click.get_current_context()
    try:
        findings = Memory(None, context.meta.get("stilltrue.profile")).health(fix=fix)
    except StilltrueError as error:
        findings = [Finding("config", "problem", error.detail)]
    findings += harnesses.repair() if fix else []
    entries = harnesses.report(probe=True)
    findings += harnesses.overall(entries)
    problems = sum(found.status == "problem" for found in findings)
    problems += sum(len(entry["problems"]) for entry in entries)
    data = {"ok": not problems, "findings": findings, "harnesses": entries}
    output.report(data, lambda: _show(findings, entries, problems))
    context.exit(1 if problems else 0)


def _line(status: str, subject: str, detail: str) -> None:
    output.say(f"{status:<9}{subject:<13}{detail}", _COLOURS.get(status))


def _show(findings: list[Finding], entries: list[dict[str, Any]], problems: int) -> None:
    for found in findings:
        _line(found.status, found.area, found.detail)
    for entry in entries:
        if entry["present"] or entry["settings"] or entry["problems"]:
            _show_harness(entry)
    output.say(f"\nProblems found: {problems}." if problems else "\nAll is well.")


def _show_harness(entry: dict[str, Any]) -> None:
    if entry["wired"]:
        detail = f"Wired in {', '.join(entry['settings'])}."
    else:
        detail = f"Not wired. To wire it: `stilltrue install-hooks --harness {entry['harness']}`."
    _line("problem" if entry["problems"] else "ok" if entry["wired"] else "info", entry["title"], detail)
    if entry["last_fired"]:
        _line("", "", f"Last fired {entry['last_fired']}, and took {entry['last_ms']:.0f} ms.")
    elif entry["wired"]:
        _line("", "", "Never fired yet.")
    if passed := [f"{done['event']} {done['ms']:.0f} ms" for done in entry["probes"] if not done["error"]]:
        _line("", "", f"Answered a test: {', '.join(passed)}.")
    if entry["last_error"]:
        _line("", "", f"Last error: {entry['last_error']}")
    for problem in entry["problems"]:
        output.say(f"{'':22}{problem}", "red")
