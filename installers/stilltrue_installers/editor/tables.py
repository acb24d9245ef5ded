"""Add, change and remove one table of a TOML file.

Edits are made on the text, then parsed: one that changed anything else is refused.
"""

import io
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from stilltrue_installers.editor.text import UneditableError, line_end


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        reason, _, where = str(error).partition(" (at ")
        if where.startswith("line"):
            raise UneditableError(f"{where.split(',')[0]}: {reason}") from None
        raise UneditableError.at(text, len(text.rstrip()), reason) from None


def with_table(text: str, parent: str, name: str, table: dict[str, Any] | None) -> str:
    """The text with this as its `[parent.name]`, or for None without one."""
    wanted, reason = parse(text), f"{parent} cannot be edited safely in this form; use [{parent}.NAME] tables"
    with suppress(UneditableError, TypeError):
        wanted[parent] = {name: None, **wanted.get(parent, {})}
        if table is None:
            edited = _removed(text, parent, name)
        elif wanted[parent][name] is None:
            edited = _appended(text, tomlkit.dumps({parent: {name: table}}))
        else:
            document: Any = tomlkit.parse(text)
            differing = {key: table[key] for key in table if table[key] != wanted[parent][name][key]}
            document[parent][name].update(differing)
            edited = document.as_string()
        found = parse(edited)
        found[parent], wanted[parent][name] = {name: None, **found.get(parent, {})}, table
        if found == wanted:
            return edited
    raise UneditableError.at(text, max(text.find(parent), 0), reason)


def _appended(text: str, table: str) -> str:
    """After a blank line. A file with no final line end stays so."""
    if text and not text.endswith("\n"):
        table = "\n" + table.rstrip()
    return text + ("\n" * bool(text) + table).replace("\n", line_end(text))


def _removed(text: str, parent: str, name: str) -> str:
    """Without a table and its subtables. Comment lines stay, which tomlkit would take with it."""
    kept, is_inside, newline = "", False, line_end(text)
    for source, parsed in _statements(text):
        is_header = source.lstrip().startswith("[")
        is_inside = name in parsed.get(parent, ()) if is_header else is_inside
        if not (is_inside and parsed):
            kept += source
        elif is_header and kept.endswith(newline * 2):
            kept = kept.removesuffix(newline)
    return kept if text.endswith("\n") else kept.removesuffix(newline)


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A statement is the shortest run of lines that parses by itself."""
    source = ""
    for line in io.StringIO(text, newline="\n"):
        source += line
        with suppress(tomllib.TOMLDecodeError):
            yield source, tomllib.loads(source)
            source = ""
