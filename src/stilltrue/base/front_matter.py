"""The block of keys between two `---` lines at the top of a markdown file."""

import json
from collections.abc import Sequence
from typing import Any


def span(lines: Sequence[str]) -> tuple[int, int] | None:
    """Where the lines between the marks start and end. Raises ValueError if the second mark is missing."""
    start = next((n for n, line in enumerate(lines) if line.strip()), None)
    if start is None or lines[start].strip() != "---":
        return None
    end = next((n for n in range(start + 1, len(lines)) if lines[n].strip() in ("---", "...")), None)
    if end is None:
        raise ValueError("its front matter has no closing `---`")
    return start + 1, end


def split(text: str) -> tuple[list[str], list[str], int]:
    """The lines of the front matter, the lines after it, and the number of the first of those."""
    lines = text.split("\n")
    try:
        found = span(lines)
    except ValueError:  # Markdown takes a lone `---` for a rule.
        found = None
    return (lines[found[0] : found[1]], lines[found[1] + 1 :], found[1] + 2) if found else ([], lines, 1)


def values(lines: Sequence[str]) -> dict[str, Any]:
    """Each key in lower case, with its value. Raises ValueError unless the whole is YAML."""
    pairs = [line.partition(": ") for line in lines]
    # What we write is JSON too, which spares most commands the import of PyYAML.
    if all(key.isidentifier() and value.startswith(('"', '["')) for key, _, value in pairs):
        try:
            return {key.lower(): json.loads(value) for key, _, value in pairs}
        except (ValueError, RecursionError):
            pass
    import yaml

    try:
        # The base loader keeps every scalar as written: `needle: 1.10` and `needle: no` stay text.
        loaded = yaml.load("\n".join(lines), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 2})" if mark else ""
        raise ValueError(f"its front matter is not valid YAML{where}") from None
    return {str(key).lower(): value for key, value in loaded.items()} if isinstance(loaded, dict) else {}


def loose_values(lines: Sequence[str]) -> dict[str, Any]:
    """As `values`, for other tools' files: what is not YAML, such as `globs: *.py`, is taken as text."""
    found: dict[str, Any] = {}
    for key, section in sections(lines).items():
        try:
            found[key] = values([f"key: {section[0]}", *section[1:]]).get("key", "")
        except ValueError:
            found[key] = "\n".join(section).strip()
    return found


def sections(lines: Sequence[str]) -> dict[str, list[str]]:
    """The unparsed lines of each top-level key's value."""
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for line in lines:
        key, colon, value = line.partition(":")
        key = key.rstrip().strip("\"'")
        if colon and key[:1] != "-" and key.replace("-", "_").isidentifier():
            section = found[key.lower()] = [value.strip()]
        else:
            section.append(line.replace("\t", "  "))
    return found
