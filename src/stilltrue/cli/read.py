"""prime, list, show, history and ui."""

from typing import Any

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import note_details, report_notes, summary
from stilltrue.cli.options import Command, caller
from stilltrue.memory.notes import NoteCases
from stilltrue.memory.prime import PrimeCases
from stilltrue.memory.review import ReviewCases
from stilltrue.note import STATUSES


@click.command(cls=Command)
@click.option("--prompt", metavar="TEXT", help="The prompt. Without one, the pinned notes are shown.")
@click.option("--path", "paths", metavar="P", multiple=True, help="A file that it touches. Repeatable.")
@click.option("--command", metavar="C", default="", help="A command that it runs, which is only read.")
@options.workspace
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="In place of the setting max_tokens.")
@click.option("--explain", is_flag=True, help="Say why each note was or was not chosen.")
def prime(workspace: str | None, **flags: Any) -> None:
    """Show what a prompt, a file or a command would bring the agent."""
    primed = PrimeCases(caller(workspace)).prime(**flags)
    output.report(primed, primed.context)
    if not (primed.context or output.wants_json()):
        output.warn("Nothing would be injected.")
    if primed.explanation:
        output.say()
        output.table(("ID", "SCORE", "WHY", "MATCHED", "NOTE"), [*map(_explained, primed.explanation)])


def _explained(entry: dict[str, Any]) -> tuple[str, ...]:
    why = f"{'chosen' if entry['chosen'] else 'left out'}: {entry['reason']}"
    return entry["id"], f"{entry['score']:.1f}", why, " ".join(entry["matched"]), entry["text"]


@click.command("list", cls=Command)
@click.option(
    "--status", type=click.Choice(STATUSES, case_sensitive=False), default="active", show_default=True
)
@options.workspace
@options.all_workspaces
def list_notes(status: str, workspace: str | None, all_workspaces: bool) -> None:
    """List this project's notes and the global ones."""
    memory = ReviewCases(caller(workspace))
    notes = memory.list(status, all_workspaces=all_workspaces)
    memory.mark_shown(notes)
    hint = ' Add one with `stilltrue retain "..."`.' if status == "active" else ""
    report_notes(notes, f"No {status} notes{'' if all_workspaces else ' here'}.{hint}")
    for path, problem in memory.broken_files().items():
        output.warn(f"stilltrue: skipped {path}: {problem}.")


@click.command(cls=Command)
@click.argument("id")
def show(id: str) -> None:
    """Show one note, with its checks run."""
    memory = ReviewCases(caller())
    note = memory.show(id)
    memory.mark_shown([note])
    output.report(note, note_details(note))


@click.command(cls=Command)
@click.argument("id")
def history(id: str) -> None:
    """Show a note's versions, oldest first."""
    versions = NoteCases(caller()).history(id)
    rows = [(date[:10], (commit or "")[:8], note.origin, summary(note)) for note, commit, date in versions]
    output.report(versions)
    output.table(("DATE", "COMMIT", "ORIGIN", "NOTE"), rows)
    if versions and (last := versions[-1].note).status == "retracted" and last.text:
        why = f" ({last.reasons[0]})" if last.reasons and last.reasons[0] != last.status else ""
        output.say(f"It is no longer in use{why}. To bring it back: stilltrue restore {last.id}")


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui(port: int, no_browser: bool) -> None:
    """See and curate the memory in a browser."""
    context = caller()
    context.person_only("Opening the page")
    # The web server and the installers would slow the other commands of this module.
    from stilltrue.cli import harnesses
    from stilltrue.web.server import PageServer

    server = PageServer(port, context.settings.profile, harnesses.report)
    output.report({"url": server.url}, server.url)
    output.warn("The page is at that address until you press Ctrl+C. Keep the address to yourself.")
    server.run(browse=not no_browser)
