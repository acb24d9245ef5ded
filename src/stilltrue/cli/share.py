"""share, import, export and mcp."""

from collections import Counter
from collections.abc import Sequence

import click

from stilltrue.base.notices import excerpt
from stilltrue.base.plural import counted
from stilltrue.cli import options, output
from stilltrue.cli.options import Command, caller, chosen_profile
from stilltrue.memory.sharing import ShareCases, Shared
from stilltrue.memory.transfer import TransferCases


@click.command(cls=Command)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--to", metavar="FILE", help="The file to write, or FILE#HEADING. Default: the one that fits.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@options.workspace
def share(ids: tuple[str, ...], to: str | None, dry_run: bool, workspace: str | None) -> None:
    """Write notes into this project's AGENTS.md or rules, for the team. Nothing is committed."""
    shared = ShareCases(caller(workspace)).share(*ids, to=to, dry_run=dry_run)
    output.report(shared)
    show_shared(shared, dry_run)


@click.command("import", cls=Command)
@click.argument("path", required=False)
@click.option("--undo", is_flag=True, help="Take back the last import of PATH, or the last of all.")
@options.workspace
@options.is_global
def import_notes(path: str | None, undo: bool, workspace: str | None, is_global: bool) -> None:
    """Take in another tool's memory, or the bullets of an agent's instruction file."""
    memory = TransferCases(caller(workspace))
    if undo:
        notes = memory.undo_import(path)
        gone = sum(note.status == "retracted" for note in notes)
        output.report(notes, f"Undone: {counted(gone, 'note')} retracted, {len(notes) - gone:,} put back.")
        return
    if path is None:
        raise click.UsageError("Missing argument 'PATH'.")
    result = memory.import_notes(path, is_global=is_global)
    for problem in result.problems:
        output.warn(f"stilltrue: {problem}")
    output.report([*result.notes, *result.changed])
    counts = Counter(note.status for note in result.notes)
    statuses = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
    if statuses:
        output.say(f"Imported {counted(len(result.notes), 'note')}: {statuses}.")
    elif not result.changed:
        output.say(f"Nothing new among {counted(result.read, 'note')}." if result.read else "Found no notes.")
    for note in result.changed:
        done = {"active": "Updated", "retracted": "Retired"}.get(note.status, note.status.capitalize())
        output.say(f"{done} {note.id}: {excerpt(note.text)}")
    if result.changed:
        output.say("To take this import back: stilltrue import --undo")
    if any(note.status == "proposed" and note.origin == "agent" for note in (*result.notes, *result.changed)):
        output.say("This is an agent's shell, so the notes wait for the person, in a terminal of their own.")
    if counts["proposed"] or counts["quarantined"] or any(note.conflicts_with for note in result.notes):
        output.say("To decide on what waits or disagrees: stilltrue review", "yellow")


@click.command(cls=Command)
@click.option("--out", metavar="FILE", required=True, help="The file to write.")
@click.option("--workspace", metavar="PATH", help="Only this project's notes and the global ones.")
@click.option("--no-global", is_flag=True, help="Leave out your global notes, as for a teammate.")
def export(out: str, workspace: str | None, no_global: bool) -> None:
    """Write the active notes as memories.jsonl."""
    memory = TransferCases(caller(workspace))
    count = len(memory.export(out, all_workspaces=workspace is None, with_global=not no_global))
    output.report({"out": out, "count": count}, f"Wrote {counted(count, 'note')} to {out}.")


def show_shared(shared: Sequence[Shared], dry_run: bool = False) -> None:
    for diff in dict.fromkeys(each.diff for each in shared):
        output.diff(diff)
    for each in shared:
        verb = ("Would write" if dry_run else "Wrote") if each.line else "Found"
        place = f"to {each.file}:{each.line}" if each.line else f"already in {each.file}"
        stays = f" It stays in your memory too, as {each.kept}." if each.kept else ""
        output.say(f"{verb} {each.id} {place}.{stays}")
    moved = [each.id for each in shared if not each.kept]
    if not dry_run:
        back = f" To have it in your memory again: stilltrue restore {moved[0]}" if moved else ""
        output.say(f"Nothing was committed: that is yours to do.{back}")


@click.command()
@click.option("--allow-review", is_flag=True, help="Also let the agent approve and release notes.")
@options.profile
def mcp(allow_review: bool) -> None:
    """Serve the memory to an agent, as MCP over stdin and stdout."""
    from stilltrue.mcp.server import serve  # slow to load, and no other command needs it

    serve(chosen_profile(), allow_review=allow_review)
