"""review, which asks about each waiting item in turn."""

import sys
from collections import Counter

import click

from stilltrue.cli import options, output
from stilltrue.cli.note_views import facts, scope_label
from stilltrue.cli.options import Command, caller
from stilltrue.cli.share import show_shared
from stilltrue.errors import StilltrueError
from stilltrue.memory.review import DONE, Item, ReviewCases
from stilltrue.memory.sharing import ShareCases
from stilltrue.note import Note
from stilltrue.text.plaintext import plain

_QUIT = "q"
_DONE = DONE | {"share": "Approved and shared", "skip": "Skipped"}
_SHOWN_FACTS = ("reasons", "tags", "paths", "when", "verdict", "check")


class _ReviewJobs(ReviewCases, ShareCases):
    """A review also shares notes."""


@click.command(cls=Command)
@options.workspace
@options.all_workspaces
def review(workspace: str | None, all_workspaces: bool) -> None:
    """Decide on proposed notes, quarantined notes and conflicts, at one key each.

    Keys can be piped in; after "e", the next line is the new text. With --json, the queue is printed and
    nothing is asked.
    """
    memory = _ReviewJobs(caller(workspace))
    items = memory.queue(all_workspaces=all_workspaces)
    if output.wants_json():
        memory.mark_shown([item.note for item in items])
        output.print_json(items)
        return
    done: Counter[str] = Counter()
    skipped: set[tuple[str, str]] = set()
    while waiting := [item for item in items if _identity(item) not in skipped]:
        item, place = waiting[0], f"{done.total() + 1}/{done.total() + len(waiting)}"
        output.say(f"\n[{place}] {item.title} ({item.note.origin}), {scope_label(item.note)}", "cyan")
        _show(memory, item)
        memory.mark_shown([item.note])
        choice = _ask_and_decide(memory, item)
        if choice == "quit":
            break
        if choice:
            done[choice] += 1
            output.say(f"{_DONE[choice]}.")
        if choice == "skip":
            skipped.add(_identity(item))
        else:  # One decision can settle other items, or bring a conflict to light.
            items = memory.queue(all_workspaces=all_workspaces)
    tally = "".join(f"{_DONE[choice]}: {count}. " for choice, count in done.items())
    output.say(f"\n{tally}" + (f"{len(items)} left." if items else "Nothing to review."))
    if elsewhere := len(memory.queue(all_workspaces=True)) - len(items):
        output.say(f"{elsewhere} more in other workspaces: stilltrue review --all")


def _identity(item: Item) -> tuple[str, str]:
    return item.note.id, item.other.id if item.other else ""


def _show(memory: _ReviewJobs, item: Item) -> None:
    if item.kind == "conflict" and item.other:
        _show_note(memory, "newer" if item.is_dated else "first", item.note)
        _show_note(memory, "older" if item.is_dated else "second", item.other)
        if not item.is_dated:
            _line("age", "unknown: n keeps the first, and o the second")
        return
    _show_note(memory, "note", item.note.but(text=item.text))
    if item.other and item.other.text != item.text:
        _line("replaces", item.other.text)
    if item.text != item.note.text:
        _line("changed", "the note has been reworded since this was asked")
    if item.kind == "withheld":
        _line("reject", f"deletes the line from {item.note.file}, and cannot be undone")
    _line("it also", "\n".join(item.effects))
    for other in map(memory.show, item.note.conflicts_with):
        _line("against", other.text)


def _show_note(memory: _ReviewJobs, label: str, note: Note) -> None:
    _line(label, note.text)
    _line("", f"{note.id}, from {note.origin}, {note.updated or note.added or 'undated'}")
    said = memory.quote_source(note.id) if note.sources else None
    _line("source", f'"{said}"' if said else ", ".join(note.sources))
    is_flagged = note.status == "quarantined"
    for name, value in facts(note if is_flagged else memory.show(note.id)).items():
        _line(name, value if name.startswith(_SHOWN_FACTS) else "")
    _line("checks", "\n".join(note.specs if is_flagged else ()))


def _line(label: str, text: str) -> None:
    """Every line of a text is set behind a bar, so that it cannot pass for a prompt or another field."""
    for line in text.split("\n") if text else ():
        output.say(f"  {label:<9}| {line}")
        label = ""


def _ask_and_decide(memory: _ReviewJobs, item: Item) -> str:
    """Ask until a choice takes effect, and return it. It is empty if the item has changed meanwhile."""
    sharing = {"t": "share"} if item.kind == "proposed" and item.note.workspace else {}
    keys = {**item.choices, **sharing, "s": "skip", _QUIT: "quit"}
    output.say("  ".join(f"[{key}] {choice}" for key, choice in keys.items()))
    while (choice := keys.get(key := _read_key())) not in ("skip", "quit"):
        # The letters of a piped text must not be taken for keys, even where there is nothing to edit.
        text = _read_text(item.text) if key == "e" and (choice or not sys.stdin.isatty()) else None
        if choice is None or text == "":
            output.say(f"Nothing was done. Press one of: {' '.join(keys)}")
            continue
        other = item.other.id if item.other else None
        decision = "approve" if choice == "share" else choice
        try:
            note = memory.decide(item.note.id, decision, other=other, text=text, if_revision=item.revision)
        except StilltrueError as error:
            if error.code in ("stale-revision", "wrong-status", "not-found"):
                output.say("It changed while you were reading, so nothing was done.", "yellow")
                return ""
            if error.code not in ("bad-text", "too-large"):
                raise
            output.say(error.detail, "yellow")
            continue
        if choice == "edit" and note.status == "quarantined":
            output.say(f"The new text is quarantined: {', '.join(note.reasons)}.", "yellow")
            return "skip"
        return _share(memory, note) if choice == "share" else choice
    return choice


def _share(memory: _ReviewJobs, note: Note) -> str:
    try:
        show_shared(memory.share(note.id))
    except StilltrueError as error:
        output.say(f"Not shared. {error.detail}", "yellow")
        return "approve"
    return "share"


def _read_key() -> str:
    try:
        while (key := click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)).isspace():
            pass
    except (EOFError, KeyboardInterrupt):
        return _QUIT
    return key.lower() or _QUIT


def _read_text(old: str) -> str:
    """The new text, or nothing to leave the note as it is."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip() or sys.stdin.readline().strip()
    if "\n" in old:
        return (click.edit(old) or "").strip()
    if sys.platform != "win32":
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(plain(old)))
    try:
        return input("New text: ").strip()
    except (EOFError, KeyboardInterrupt):
        return ""
