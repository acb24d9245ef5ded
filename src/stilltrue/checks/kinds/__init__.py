"""The kinds of check. One more is a module here, named as its spec begins, and a line of `_CLASSES`."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from stilltrue.checks.check import Check

_CLASSES = {
    "file": "FileCheck",
    "grep": "GrepCheck",
    "git": "GitCheck",
    "cmd": "CommandCheck",
    "codegraph": "CodegraphCheck",
    "name": "NameCheck",
    "value": "ValueCheck",
    "dependency": "DependencyCheck",
    "task": "TaskCheck",
}
KINDS = tuple(_CLASSES)
# These are documented for a person to write. The others are derived from a note's text.
DECLARED_KINDS = ("file", "grep", "git", "cmd", "codegraph")


@cache
def named(kind: str) -> type[Check]:
    """Imported on first use: a note that only cites a file must not wait for the parsers of code and manifests."""
    found: type[Check] = getattr(import_module(f"{__name__}.{kind}"), _CLASSES[kind])
    return found
