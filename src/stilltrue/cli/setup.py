"""install-hooks, uninstall-hooks and doctor."""

import sys
from pathlib import Path
from typing import Any

import click

from stilltrue.cli import harnesses, output
from stilltrue.cli.options import Command, chosen_profile, without_unset
from stilltrue.config.schema import MODELS
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context
from stilltrue.memory.health import HealthCases, HealthFinding
from stilltrue.memory.settings import SettingCases, consent_terms
from stilltrue_installers import install
from stilltrue_installers.spec import SAVING_TOOLS
from stilltrue_installers.specs import SPECS

_HARNESS = click.Choice(list(SPECS), case_sensitive=False)
_harness_option = click.option(
    "--harness", "names", multiple=True, type=_HARNESS, help="Only this. Repeatable."
)
_NEXT = [
    "Start a new session in each harness: one that is running may not see the hooks.",
    "Run `stilltrue extract --all` to learn from your past sessions, and `stilltrue doctor` to test the hooks.",
    "In a project, `stilltrue audit` finds the stale lines of its agent files.",
]
_COLOURS = {"problem": "red", "fixed": "green"}


@click.command("install-hooks", cls=Command)
@_harness_option
@click.option("--scope", type=click.Choice(["user", "project"]), default="user", show_default=True)
@click.option(
    "--tool-hook/--no-tool-hook", default=None, help="Give notes after tool calls. Kept as a setting."
)
@click.option(
    "--portable", is_flag=True, help="Start the commands from $HOME, for settings that machines share."
)
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    help="Whether your own model reads sessions for lessons: the harness in which you typed, or this one for all.",
)
@click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")
def install_hooks(names: tuple[str, ...], scope: str, model: str | None, dry_run: bool, **flags: Any) -> None:
    """Wire the hooks and the MCP server into every harness on this machine.

    `--profile` also makes that the default profile in config.toml.
    """
    machine = harnesses.this_machine(**flags)
    specs = [SPECS[name] for name in dict.fromkeys(names)]
    specs = specs or [spec for spec in SPECS.values() if install.present(machine, spec)]
    if not specs:
        detail = f"No harness was found. Name one with --harness: {', '.join(SPECS)}."
        raise StilltrueError("no-harness", detail)
    project = harnesses.this_project() if scope == "project" else None
    if scope == "project" and not project:
        raise StilltrueError("bad-workspace", "This folder is no project. Go to one, or use --scope user.")
    steps = install.cautions(machine)
    context = Context(Path.home(), chosen_profile())
    if context.chosen_profile:
        state = "would be" if dry_run else "is"
        steps.append(f"The default profile {state} {context.chosen_profile}, in {context.settings.config}.")
    chosen = without_unset({"profile": context.chosen_profile, "tool_hook": flags["tool_hook"]})
    for key in () if dry_run else chosen:
        SettingCases(context).set_setting(key, chosen[key])
    steps += _choose_model(context, model, [spec.name for spec in specs], dry_run)
    outcomes = [install.install(machine, spec, project, dry_run=dry_run) for spec in specs]
    installed = [SPECS[outcome.harness] for outcome in outcomes if not outcome.errors]
    if asking := [spec.title for spec in installed if spec.asks]:
        steps.append(
            f"In {', '.join(asking)}, the agent {'could' if dry_run else 'may'} call stilltrue's MCP tools "
            f"{' and '.join(SAVING_TOOLS)} without asking you. `stilltrue uninstall-hooks` takes that back."
        )
    if dry_run:
        steps.append("Nothing was changed. Run the same without --dry-run to install.")
    elif any(outcome.changed for outcome in outcomes):
        steps += _NEXT
    _finish(outcomes, steps, dry_run)


@click.command("uninstall-hooks", cls=Command)
@_harness_option
def uninstall_hooks(names: tuple[str, ...]) -> None:
    """Take out what install-hooks wrote, at every scope. The notes are kept."""
    machine, here = harnesses.this_machine(), harnesses.this_project()
    outcomes = [install.uninstall(machine, SPECS[name], here) for name in dict.fromkeys(names or SPECS)]
    outcomes = [outcome for outcome in outcomes if outcome.files or outcome.errors]
    kept = "Your notes are kept: `stilltrue config path` shows where."
    _finish(outcomes, [kept if outcomes else "There was nothing to remove."], dry_run=False)


def _choose_model(context: Context, answer: str | None, harnesses: list[str], dry_run: bool) -> list[str]:
    """Store `--model`, or else ask, once and only a person at a terminal. Returns what to tell them at the end."""
    if answer is None and context.settings.model_is_chosen:
        return []
    terms = [] if answer == "off" else consent_terms(context.settings, answer or "harness", harnesses)
    if answer is None:
        if dry_run or not (output.can_ask() and sys.stdout.isatty()):
            return ["No model reads your sessions. One finds far more: see `install-hooks --model harness`."]
        output.say("\n".join(["Your own model finds far more lessons than word lists do.", *terms]))
        agrees = click.confirm("Let your own model read your sessions and notes?", default=False)
        answer, terms = "harness" if agrees else "off", []
    if not dry_run:
        SettingCases(context).set_setting("model", answer)
    state = f"`model` {'would be' if dry_run else 'is'} {answer} in the profile {context.settings.profile}."
    return [state, *terms]


def _finish(outcomes: list[install.InstallResult], steps: list[str], dry_run: bool) -> None:
    data: dict[str, object] = {"harnesses": outcomes, "next": steps}
    errors = [error for outcome in outcomes for error in outcome.errors]
    if errors:
        data = {**StilltrueError("settings-refused", " ".join(errors)).to_json(), **data}
    output.report(data)
    for outcome in outcomes:
        output.say(SPECS[outcome.harness].title)
        for change in outcome.files:
            action = f"would be {change.action}" if dry_run else change.action
            output.say(f"  {action} {change.path}" + (f" (backup: {change.backup})" if change.backup else ""))
            output.diff(change.diff or "")
        for error in () if output.wants_json() else outcome.errors:
            output.warn(f"  refused: {error}")
        for step in outcome.todo:
            output.say(f"  to do: {step}", "yellow")
    output.say("\n".join(["", *steps] if outcomes else steps))
    click.get_current_context().exit(1 if errors else 0)


@click.command(cls=Command)
@click.option("--fix", is_flag=True, help="Repair what is safe to repair.")
def doctor(fix: bool) -> None:
    """Test the hooks of every harness, the config and the store."""
    try:
        findings = HealthCases(Context(None, chosen_profile())).health(fix=fix)
    except StilltrueError as error:
        findings = [HealthFinding.of_failure("git" if error.code == "git" else "config", error)]
    findings += harnesses.repair() if fix else []
    entries = harnesses.report(probe=True)
    findings += harnesses.overall(entries)
    problems = sum(found.status == "problem" for found in findings)
    problems += sum(len(entry["problems"]) for entry in entries)
    output.report({"ok": not problems, "findings": findings, "harnesses": entries})
    for found in findings:
        _line(found.status, found.area, found.detail)
    for entry in entries:
        if entry["present"] or entry["settings"] or entry["problems"]:
            _show_harness(entry)
    output.say(f"\nProblems found: {problems}." if problems else "\nAll is well.")
    click.get_current_context().exit(1 if problems else 0)


def _line(status: str, subject: str, detail: str) -> None:
    output.say(f"{status:<9}{subject:<13}{detail}", _COLOURS.get(status))


def _show_harness(entry: dict[str, Any]) -> None:
    if entry["wired"]:
        detail = f"Wired in {', '.join(entry['settings'])}."
    else:
        detail = f"Not wired. To wire it: `stilltrue install-hooks --harness {entry['harness']}`."
    _line("problem" if entry["problems"] else "ok" if entry["wired"] else "info", entry["title"], detail)
    if entry["additions"]:
        _line("info", "", f"`stilltrue install-hooks` would add: {'; '.join(entry['additions'])}.")
    if entry["last_fired"]:
        _line("", "", f"Last fired {entry['last_fired']}, and took {entry['last_ms']:.0f} ms.")
    elif entry["wired"]:
        _line("", "", "Never fired yet.")
    if passed := [f"{done.event} {done.ms:.0f} ms" for done in entry["probes"] if not done.error]:
        _line("", "", f"Answered a test: {', '.join(passed)}.")
    if entry["last_error"]:
        _line("", "", f"Last error: {entry['last_error']}")
    for problem in entry["problems"]:
        output.say(f"{'':22}{problem}", "red")
