"""extract, skills and dream."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import report_notes
from stilltrue.cli.options import Command, Group, caller, exclusive
from stilltrue.memory.dream import DreamCases
from stilltrue.memory.learn import LearnCases

if TYPE_CHECKING:
    from stilltrue.dream.journal import Dream
    from stilltrue.learn.skills.skill import Skill

out_option = click.option("--out", metavar="DIR", required=True, help="The folder of the drafts.")
_LATEST = "latest"


@click.command(cls=Command)
@click.argument("source", metavar="[SESSION | FILE]", required=False)
@click.option("--latest", is_flag=True, help="This project's last session. It is the default.")
@click.option("--all", "all_sessions", is_flag=True, help="Every session of every harness on this machine.")
@options.sessions_db
@click.option("--auto-approve", is_flag=True, help="Make the lessons active. The screen still applies.")
@click.option("--dry-run", is_flag=True, help="Show the lessons, store nothing, and ask no model.")
def extract(source: str | None, latest: bool, **flags: Any) -> None:
    """Learn lessons from past sessions."""
    exclusive({"SESSION or FILE": source, "--latest": latest, "--all": flags["all_sessions"]})
    notes = LearnCases(caller()).extract(
        source, progress=output.show_progress, skipped=_warn_skipped, sending=output.warn, **flags
    )
    report_notes(notes, "No new lessons.")
    if flags["dry_run"] and notes:
        output.say("This was a dry run: nothing was stored.")
    elif any(note.status != "active" for note in notes):
        output.say("To decide on those that wait: stilltrue review")


def _warn_skipped(reason: str) -> None:
    output.warn(f"Skipped: {reason}")


@click.group(cls=Group)
def skills() -> None:
    """Draft skills from procedures that worked in several sessions, and judge the drafts."""


@skills.command("extract")
@out_option
@click.option("--apply", is_flag=True, help="Write also if a harness loads skills from DIR.")
@options.sessions_db
def extract_skills(out: str, apply: bool, sessions_db: str | None) -> None:
    """Write a SKILL.md draft for each procedure that worked in several sessions."""
    drafts = LearnCases(caller()).extract_skills(out, apply=apply, sessions_db=sessions_db)
    advice = "A harness loads skills from that folder, so nothing was written. To write them, add --apply."
    _report(drafts, "No new procedure has worked in several of this project's sessions.", "unwritten", advice)


@skills.command("review")
@out_option
@click.option("--apply", is_flag=True, help="Move the rejected drafts under _rejected/.")
def review_skills(out: str, apply: bool) -> None:
    """Judge drafts as duplicate, stale, unsafe or too thin."""
    drafts = LearnCases(caller()).review_skills(out, apply=apply)
    advice = "" if apply else "This was a dry run. To move the rejected drafts under _rejected/, add --apply."
    _report(drafts, f"There is no */SKILL.md in {out}.", "rejected", advice)


def _report(drafts: list[Skill], empty: str, status: str, advice: str) -> None:
    """`advice` is given if any draft has that `status`."""
    output.report(drafts)
    rows = [(each.name, each.status, "; ".join(each.reasons) or each.path or "") for each in drafts]
    output.table(("SKILL", "STATE", "DETAIL"), rows, empty)
    if advice and any(each.status == status for each in drafts):
        output.say(advice)


@click.command(cls=Command)
@click.option("--dry-run", is_flag=True, help="Show what it would do, and change nothing.")
@click.option("--history", is_flag=True, help="List the last dreams, with each change and its reason.")
@click.option(
    "--undo", metavar="[ID]", is_flag=False, flag_value=_LATEST, help="Take back a dream, or the last."
)
def dream(dry_run: bool, history: bool, undo: str | None) -> None:
    """Merge duplicates, retire what has passed and tidy the files, in one commit."""
    exclusive({"--dry-run": dry_run, "--history": history, "--undo": undo is not None})
    memory = DreamCases(caller())
    if history:
        dreams = memory.dream_history()
        output.report(dreams, "" if dreams else "No dream has changed anything yet.")
        for each in dreams:
            when = each.date[:16].replace("T", " ") + (" (undone)" if each.undone else "")
            output.say(f"\nDream {each.id}, {when}: {each.summary()}", "cyan")
            _show_changes(each)
    elif undo is not None:
        undone = memory.undo_dream(None if undo == _LATEST else undo)
        output.report(undone, f"Undid dream {undone.id} ({undone.summary()}).")
    else:
        result = memory.dream(dry_run=dry_run, skipped=_warn_skipped)
        output.report(result)
        _show_changes(result)
        if dry_run and result.changes:
            output.say(f"\nA dry run ({result.summary()}): nothing was changed.")
        elif result.id:
            output.say(f"\n{result.summary()}. To take that back: stilltrue dream --undo {result.id}")
        if not dry_run and any(change.action == "propose" for change in result.changes):
            output.say("To decide on the proposals: stilltrue review")


def _show_changes(dream: Dream) -> None:
    rows = []
    for change in dream.changes:
        moved = f" -> {change.into}" if change.into and not change.id else ""
        rows.append((change.action, change.id, f"{change.text or '(not shown)'}{moved} ({change.reason})"))
    output.table(("CHANGE", "ID", "WHAT AND WHY"), rows, "Nothing to do.")
