"""Printing. All text goes through here, so that none of it can act on the terminal."""

import json
import os
import sys
from collections.abc import Iterable, Sequence

import click

from stilltrue.config.caller import is_agent
from stilltrue.text.plaintext import plain

_MARKS = {"stale": "⚠️", "unverifiable": "◻️"}
_NARROWEST_COLUMN = 20


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("stilltrue.json"))


def can_ask() -> bool:
    """Whether a person is there to answer a question."""
    return sys.stdin.isatty() and not wants_json() and not is_agent()


def report(data: object, *lines: str) -> None:
    """A command's result: `data` with `--json`, which silences `say` and `table`, or else the non-empty `lines`."""
    if wants_json():
        print_json(data)
    for line in filter(None, lines):
        say(line)


def print_json(data: object) -> None:
    print(json.dumps(_jsonable(data), indent=2 if sys.stdout.isatty() else None), flush=True)


def say(text: str = "", colour: str | None = None) -> None:
    if not wants_json():
        text = plain(text)
        click.echo(click.style(text, fg=colour) if colour and not os.environ.get("NO_COLOR") else text)


def warn(text: str) -> None:
    click.echo(plain(text), err=True)


def diff(text: str) -> None:
    for line in text.splitlines():
        say(line, {"+": "green", "-": "red"}.get(line[:1]))


def mark(verdict: str) -> str:
    """A verdict, with its glyph if the console can show one."""
    is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    capable = is_unicode and os.environ.get("TERM") not in ("dumb", "linux")
    return f"{_MARKS.get(verdict, '☑️')} {verdict}" if capable and verdict else verdict


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], empty: str = "") -> None:
    """On a terminal the last column wraps to fit. In a pipe each row is one line."""
    if wants_json():
        return
    cells = [[plain(" ".join(cell.split())) for cell in row] for row in rows]
    if not cells:
        say(empty)
        return
    widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)][:-1]
    for *first, last in (headings, *cells):
        start = "".join(f"{cell:<{width}}  " for cell, width in zip(first, widths, strict=True))
        if sys.stdout.isatty():
            columns = os.get_terminal_size(sys.stdout.fileno()).columns or 80  # 0 if it was never set
            lines = click.wrap_text(last, max(_NARROWEST_COLUMN, columns - len(start) - 1))
            last = lines.replace("\n", "\n" + " " * len(start))
        click.echo((start + last).rstrip())


def show_progress(done: int, total: int) -> None:
    """On a terminal, a count that overwrites itself, and is erased at the end."""
    if sys.stderr.isatty():
        line = f"{done:,} of {total:,}" if done < total else ""
        click.echo(f"{line:<24}\r", nl=False, err=True)


def _jsonable(data: object) -> object:
    if hasattr(data, "to_json"):
        return data.to_json()
    if hasattr(data, "_asdict"):
        data = data._asdict()
    if isinstance(data, dict):
        return {key: _jsonable(value) for key, value in data.items()}
    return [_jsonable(item) for item in data] if isinstance(data, list | tuple) else data
