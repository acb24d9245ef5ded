"""The one-line spelling of a check: `KIND key=value ...`, quoted as in a shell."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from stilltrue.checks.check import Check, Malformed
from stilltrue.errors import StilltrueError

# These are documented for a person to write. The others are derived from a note's text.
DECLARED_KINDS = ("file", "grep", "git", "cmd", "codegraph")
KINDS = (*DECLARED_KINDS, "name", "value", "dependency", "task")
MAX_LENGTH = 4000
# In a bullet's metadata: the person has dropped a derived check, so none is added until the text changes.
CHOSEN = ("checks", "chosen")
# The keys that stilltrue adds to a check of any kind. Each is a field of `Check`.
_MARKS = {mark: mark for mark in ("derived", "machine", "seen", "written", "confined")}
# These only help to run a check, and are not shown to a person.
_HINTS = ("as", "namesakes", "sum", "exact", "under")
_USAGE = "file path= [line=], grep path= needle=, git path= [repo=], cmd run=, codegraph symbol= [repo=]"
_QUOTING = re.compile(r"""['"\\]""")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def parse(spec: str) -> Check:
    """Raises StilltrueError("bad-check")."""
    try:
        name, *words = _split(spec) or [""]
        name = name.lower()
        if name not in KINDS:
            raise ValueError(f"{name[:40]!r} is not a kind of check")
        return _built(*_upgraded(name, _pairs(words)))
    except ValueError as error:
        raise StilltrueError("bad-check", f"Malformed check: {error}. The forms are: {_USAGE}.") from None


@lru_cache(maxsize=1 << 15)  # Indexing a note and checking it each ask several times.
def compile_check(spec: str) -> Check:
    """A stored check as the checker takes it. It never raises: a spec that does not parse is `Malformed`."""
    try:
        check = parse(spec)
    except StilltrueError as error:
        name = (spec.split(None, 1) or [""])[0].lower()
        return Malformed(kind=name if name in KINDS else "unknown", spec=spec, error=error.detail)
    if not check.path or check.path.startswith(("~", "./~")) or os.path.isabs(check.path):
        return check
    # Git knows a path by one spelling, and a person may have written `./docs/` in a file.
    path = os.path.normpath(check.path).replace(os.sep, "/")
    return check if path == check.path else replace(check, path=path)


def spell(check: Check, *, marks: bool = True, hints: bool = True) -> str:
    """The spec of a check; without `marks` and `hints`, as a person would type it."""
    if isinstance(check, Malformed):
        return check.spec
    fields = {**check.keys, **_MARKS} if marks else check.keys
    values = {key: getattr(check, field) for key, field in fields.items() if hints or key not in _HINTS}
    words = (f"{key}={shlex.quote(_as_text(value))}" for key, value in values.items() if value)
    return " ".join((check.kind, *words))


def is_derived(spec: str) -> bool:
    return "derived=" in spec and compile_check(spec).derived


def subject(spec: str) -> str:
    """A check without the marks that say who wrote it and when."""
    return spell(compile_check(spec), marks=False)


def shown(spec: str) -> str:
    """A check as it is shown to a person."""
    return spell(compile_check(spec), marks=False, hints=False)


def _split(spec: str) -> list[str]:
    spec = spec.strip()
    if spec[:1] == "`" == spec[-1:]:  # in a markdown file, it is natural to write a check as code
        spec = spec.strip("`")
    if len(spec) > MAX_LENGTH:
        raise ValueError(f"it is over {MAX_LENGTH} characters long")
    if _CONTROL.search(spec):
        raise ValueError("it must be one line of plain text")
    if not _QUOTING.search(spec):
        return [word for word in spec.replace("\t", " ").split(" ") if word]
    lexer = shlex.shlex(spec, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if os.name == "nt":
        lexer.escape = ""  # a backslash separates folders there
    try:
        return list(lexer)
    except ValueError:
        raise ValueError("a quote or a backslash is left open") from None


def _pairs(words: list[str]) -> dict[str, str]:
    pairs = {}
    for word in words:
        key, equals, value = word.partition("=")
        key = key.lower()
        if not equals:
            raise ValueError(f"{word[:40]!r} is not key=value (quote a value that has spaces)")
        if key in pairs:
            raise ValueError(f"{key[:40]}= is given twice")
        if not value.strip():
            raise ValueError(f"{key[:40]}= is empty")
        pairs[key] = value
    return pairs


def _upgraded(name: str, pairs: dict[str, str]) -> tuple[str, dict[str, str]]:
    """Two older spellings are still read, as stored notes have them and other machines sync them in."""
    if name == "file" and (digest := pairs.get("derived", "").partition(":")[2]):
        return name, pairs | {"sum": digest}
    if name == "grep" and "target" in pairs and "needle" not in pairs:
        file = posixpath.basename(pairs.get("path", "")).lower()
        runner = "npm" if file.endswith(".json") else "just" if "just" in file else "make"
        return "task", pairs | {"runner": runner}
    return name, pairs


@cache
def _kind(name: str) -> type[Check]:
    """Imported on first use: a note that only cites a file must not wait for the parsers of code and manifests."""
    found: type[Check] = getattr(import_module(f"stilltrue.checks.kinds.{name}"), f"{name.title()}Check")
    return found


def _built(name: str, pairs: dict[str, str]) -> Check:
    kind = _kind(name)
    values = {}
    for key, text in pairs.items():
        field = kind.keys.get(key) or _MARKS.get(key)
        if not field:
            raise ValueError(f"a {name} check takes no {key[:40]}=")
        values[field] = _as_value(key, text, getattr(kind, field, ""))
    for key in kind.required:
        if key not in pairs:
            raise ValueError(f"a {name} check needs {key}=")
    return kind(**values)


def _as_value(key: str, text: str, default: object) -> Any:
    """The value of a field, which has the type of the field's default."""
    if isinstance(default, bool):
        return True
    if isinstance(default, tuple):
        return tuple(text.split(","))
    if isinstance(default, int):
        if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
            raise ValueError(f"{key}= must be a whole number from 1")
        return int(text)
    return text


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return "yes" if value is True else str(value)
