"""Markdown sources: an agent's instruction file, a file that is one note, and a page of an Agent Memory Repo."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator

from stilltrue.errors import StilltrueError
from stilltrue.store.document import Document
from stilltrue.transfer.formats import blocks, note_folders
from stilltrue.transfer.formats.entry import Entry, read_text
from stilltrue.transfer.record import Record

_FORBIDS = re.compile(
    r"\b(?:never|not(?! only)|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad|wrong|mistakes)\b|❌",
    re.I,
)
_ALLOWS_TOO = re.compile(r"\b(?:do['’]?s?|good|patterns)\s*(?:and|&|/|vs\.?)\s", re.I)
_SPEAKS_FOR_ITSELF = re.compile(r"\W*(?:never|no|not|don['’]?t|do not|avoid|always)\b", re.I)
_LABEL = re.compile(r"\*\*[^*.!:]{1,40}\*\*")
_LONGEST_LEAD = 120


def read_bullets(path: str) -> Iterator[Record]:
    """The bullets of CLAUDE.md, AGENTS.md or a Cursor rule."""
    bullets = [entry for entry in blocks.read(path) if entry.form == "bullet"]
    for record in _standing_alone(bullets):
        yield record._replace(folder=os.path.dirname(os.path.abspath(path)))


def read_note(path: str) -> Iterator[Record]:
    """A file of a pi-mem or Claude Code memory folder."""
    entries = note_folders.read(path)
    yield from _standing_alone([entry for entry in entries if entry.form in ("note", "bullet", "paragraph")])


def read_page(path: str, relative: str) -> Iterator[Record]:
    """The bullets of the file at `relative` in an Agent Memory Repo, with their scope and metadata."""
    try:
        document = Document(relative, read_text(path).encode())
    except ValueError as error:
        raise StilltrueError("bad-file", f"{path} cannot be read: {error}.") from None
    for block in document.bullets:
        note = document.note(block)
        yield Record(
            f"{path}: line {block.line}",
            note.text,
            tags=note.tags,
            paths=note.paths,
            when=note.when,
            checks=note.specs,
            sources=note.sources,
            added=note.added,
            pinned=note.pinned,
            scope=note.scope,
        )


def _standing_alone(entries: list[Entry]) -> Iterator[Record]:
    """A line that only introduces a list is no note, but the list's items may make no sense without it."""
    leads = {entry.lead for entry in entries}
    openers = {entry.text for entry in entries if entry.text in leads and _introduces(entry.text)}
    context: dict[str, str] = {}
    for entry in entries:
        prefix = context.get(entry.lead) or _prohibition(entry)
        text = f"{prefix} {entry.text}" if prefix else entry.text
        if entry.text in openers:
            context[entry.text] = f"{text}:" if _LABEL.fullmatch(entry.text) else text
        has_code = entry.fenced and _introduces(entry.text)
        if has_code:
            text += "\n" + textwrap.dedent("\n".join(entry.fenced))
        if has_code or entry.text not in openers:
            source = f"file:{os.path.basename(entry.file)}"
            yield Record(f"{entry.file}: line {entry.line}", text, entry.tags, entry.checks, [source])


def _introduces(text: str) -> bool:
    return _bare(text).endswith(":") or bool(_LABEL.fullmatch(text))


def _prohibition(entry: Entry) -> str:
    """Under "Never do this", the item "Push to main" would otherwise be stored as its opposite."""
    if entry.form != "bullet" or _SPEAKS_FOR_ITSELF.match(entry.text):
        return ""
    lead = _bare(entry.lead).rpartition(". ")[2]
    title = lead if lead.endswith(":") or len(lead.split()) in (1, 2, 3) else ""
    for label in (title, _bare(entry.heading)):
        if len(label) <= _LONGEST_LEAD and _FORBIDS.search(label) and not _ALLOWS_TOO.search(label):
            return label.rstrip(":.") + ":"
    return ""


def _bare(text: str) -> str:
    return text.replace("**", "").strip("_ ")
