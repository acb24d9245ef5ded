"""What a file defines, and how it uses a word. `parse` is the way in."""

from __future__ import annotations

from functools import lru_cache

from stilltrue.checks.syntax.model import Definition, File, Kind, Occurrence, Use
from stilltrue.checks.syntax.plain import PlainFile

__all__ = ["Definition", "File", "Kind", "Occurrence", "PlainFile", "Use", "parse"]

_MAX_CHARACTERS = 2 << 20
_DATA_ENDINGS = (".toml", ".yaml", ".yml")


@lru_cache(maxsize=256)
def parse(text: str, path: str) -> File:
    """A file with no parser, or too large or broken for its own, is read as plain lines."""
    from stilltrue.checks.syntax import code, grammars  # A note that names no code needs no parser.

    if len(text) <= _MAX_CHARACTERS:
        if parser := grammars.parser_for(path):
            return code.CodeFile(text, path, parser)
        if path.endswith(_DATA_ENDINGS):
            from stilltrue.checks.syntax import data  # PyYAML takes longer to import than a check to run

            if file := data.read(text, path):
                return file
    return PlainFile(text)
