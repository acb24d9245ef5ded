"""Folders with one markdown note to a file: pi-mem's, and Claude Code's memory folder."""

import os
import re
import shlex
from collections.abc import Callable

from stilltrue.base import front_matter
from stilltrue.config import agent_files
from stilltrue.errors import StilltrueError
from stilltrue.store.fields import MAX_TEXT
from stilltrue.transfer.formats import blocks
from stilltrue.transfer.formats.entry import MarkdownEntry, read_text

INDEX = "memory.md"
_CHECK_KEYS = "kind|path|line|needle|repo|run|symbol"
# pi-mem puts several keys on a line, which is not YAML. A key starts a line or follows a space.
_PAIR = re.compile(
    r"""(\w+):[ \t]*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|.*?)"""
    rf"[ \t]*(?:(?<=\s)#.*|$|(?<=\s)(?=(?:{_CHECK_KEYS}):\s))",
    re.IGNORECASE,
)
_INDEX_LINK = re.compile(r"\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\.md\)")


def note_files(folder: str) -> list[str]:
    """The markdown files in and under a folder, hidden ones aside."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [os.path.join(parent, n) for n in names if n.lower().endswith(".md") and n[0] != "."]
    return sorted(found)


def is_note(path: str) -> bool:
    """Whether a file's front matter marks it as one note, rather than a page of many."""
    try:
        front = front_matter.split(read_text(path))[0]
    except (OSError, StilltrueError):
        return False
    keys = front_matter.sections(front).keys()
    is_instructions = agent_files.is_agent_file(path) or agent_files.is_skill(path)
    return not is_instructions and ("name" in keys or "verify" in keys)


def read(path: str, load: Callable[[str], str] = read_text) -> list[MarkdownEntry]:
    """A note file's one note. Any other file, or one too long for a note, gives its blocks, but no index link."""
    whole = load(path)
    if not is_note(path):
        is_index = os.path.basename(path).lower() == INDEX
        return [each for each in blocks.parse(whole, path) if not (is_index and _INDEX_LINK.match(each.text))]
    front, body, first = front_matter.split(whole)
    line = first + next((at for at, text in enumerate(body) if text.strip()), -1)
    entry = MarkdownEntry(path, line, "\n".join(text.rstrip() for text in body).strip(), "note")
    values = front_matter.loose_values(front)
    entry.text = entry.text or str(values.get("description") or "")
    metadata = values.get("metadata")
    kind = metadata.get("type") if isinstance(metadata, dict) else values.get("type")
    tags = values.get("tags") or []
    tags = tags if isinstance(tags, list) else str(tags).split(",")
    entry.tags = [tag.strip() for tag in (kind, *tags) if isinstance(tag, str) and tag.strip()]
    items = values.get("verify") or []
    if isinstance(items, str) and re.search(r"\bkind:", items, re.I):
        items = _loose_items(items.split("\n"))
    items = items if isinstance(items, list) else [items]
    entry.checks = [_spec(item) for item in items]
    if len(entry.text) > MAX_TEXT and (parts := blocks.parse(whole, path)):
        for part in parts:
            part.tags = entry.tags
        next((part for part in parts if part.form != "heading"), parts[0]).checks += entry.checks
        return parts
    return [entry] if entry.text or entry.checks else []


def project_of(folder: str) -> str | None:
    """The project that `~/.claude/projects/SLUG/memory` is about, if it is on this machine."""
    parent, name = os.path.split(os.path.abspath(folder))
    if name != "memory" or os.path.basename(os.path.dirname(parent)) != "projects":
        return None
    slug = os.path.basename(parent)
    drive = re.match(r"([A-Za-z])--", slug)
    return _unslug(f"{drive[1]}:\\", slug[3:]) if drive and os.name == "nt" else _unslug("/", slug[1:])


def _unslug(folder: str, slug: str) -> str | None:
    """A slug has "-" for every character but letters and digits, so only the disk can say what it was."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    for name in names:
        part, path = re.sub(r"[^A-Za-z0-9]", "-", name), os.path.join(folder, name)
        if slug == part and os.path.isdir(path):
            return path
        if slug.startswith(part + "-") and (found := _unslug(path, slug[len(part) + 1 :])):
            return found
    return None


def _loose_items(lines: list[str]) -> list[dict[str, str]]:
    items: list[dict[str, str]] = []
    for line in map(str.strip, lines):
        if line.startswith("-") or (line and not items and not line.startswith("#")):
            items.append({})
        if items and not line.startswith("#"):
            items[-1].update((key, _unquoted(value)) for key, value in _PAIR.findall(line))
    return items


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "'\"":
        return value
    return value[1:-1].replace("''", "'") if value[0] == "'" else re.sub(r'\\(["\\])', r"\1", value[1:-1])


def _spec(item: object) -> str:
    if not isinstance(item, dict):
        return item if isinstance(item, str) else "unknown"
    values = {str(key).lower(): value.strip() for key, value in item.items() if isinstance(value, str)}
    if "needle" in values:
        values["needle"] = " ".join(values["needle"].split())
    kind = values.pop("kind", "").lower() or "unknown"
    return " ".join((kind, *(f"{key}={shlex.quote(value)}" for key, value in values.items())))
