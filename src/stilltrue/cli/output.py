"""Printing. All text goes through here, so that none of it can act on the terminal."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from stilltrue.text.plaintext import plain

_MARKS = {
    "partly checked": ("☑️", "white"),
    "verified": ("✅", "green"),
    "stale": ("⚠️", "yellow"),
    "unverifiable": ("◻️", "white"),
}
_COLOURS = {
    **{name: colour for name, (_, colour) in _MARKS.items()},
    "quarantined": "red",
    "proposed": "cyan",
}


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("stilltrue.json"))


def report(data: object, as_text: Callable[[], object]) -> None:
    """Print `data` if `--json` was given, and call `as_text` if not. Objects give their `to_json()`."""
    if wants_json():
        print_json(data)
    else:
        as_text()


def print_json(data: object) -> None:
    print(json.dumps(_jsonable(data), indent=2 if sys.stdout.isatty() else None))


def say(text: str = "", colour: str | None = None) -> None:
    text = plain(text)
    click.echo(click.style(text, fg=colour) if colour and not os.environ.get("NO_COLOR") else text)


def warn(text: str) -> None:
    click.echo(plain(text), err=True)


def mark(verdict: str) -> str:
    """A verdict, with its glyph if the console can show one."""
    capable = (sys.stdout.encoding or "").lower().startswith("utf") and os.environ.get("TERM") not in (
        "dumb",
        "linux",
    )
    return f"{_MARKS[verdict][0]} {verdict}" if capable and verdict in _MARKS else verdict


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """On a terminal the last column wraps to fit. In a pipe each row is one line."""
    cells = [[plain(" ".join(cell.split())) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        for row in (headings, *cells):
            click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
        return
    # Rich is slow to load, and an agent's pipe never needs it.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, emoji=False, markup=False)
    grid = Table(box=None, pad_edge=False)
    for heading in headings[:-1]:
        grid.add_column(heading, overflow="fold", max_width=max(8, console.width // len(headings)))
    grid.add_column(headings[-1], overflow="fold")
    for row in cells:
        # Variation selectors are dropped, as terminals disagree on the width that they give.
        grid.add_row(
            *(
                Text(
                    cell.replace("\ufe0f", ""),
                    _COLOURS.get(cell.rpartition(" ")[2], "") if len(cell) < 16 else "",
                )
                for cell in row
            )
        )
    console.print(grid)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal's stderr, moved by calling the result with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _jsonable(data: object) -> object:
    if hasattr(data, "to_json"):
        return data.to_json()
    if isinstance(data, dict):
        return {key: _jsonable(value) for key, value in data.items()}
    return [_jsonable(item) for item in data] if isinstance(data, list | tuple) else data
