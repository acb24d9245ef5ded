"""Markdown sources: an agent's instruction file, a file that is one note, and a page of an Agent Memory Repo."""

import os
import re
from collections.abc import Iterator, Sequence

from stilltrue.config import agent_files
from stilltrue.errors import StilltrueError
from stilltrue.store.document import Document
from stilltrue.text.labels import changes_meaning
from stilltrue.text.off_record import file_without_private
from stilltrue.transfer.formats import blocks, context, note_folders, rules
from stilltrue.transfer.formats.entry import MarkdownEntry, read_text
from stilltrue.transfer.record import Record

# A line of a map of the project, such as "Tools (src/tools/)", or a path or a link alone.
_PLACE = re.compile(
    r"[\w*&/ -]{1,40}\(`?[\w./-]+/`?\)|\**\w+\** \(`?[\w.-]*/[\w./-]+`?\)"
    r"|`?@?[\w.-]*/[\w./-]*`?|@\S+\.md|\[[^\]]*\]\([^)]*\)"
)


def read_bullets(path: str) -> Iterator[Record]:
    """The bullets of CLAUDE.md, AGENTS.md or a rule file. A rule that is all prose gives its paragraphs."""
    text = _public_text(path)
    scope = rules.scope_of(text)
    entries, folder = blocks.parse(text, path), os.path.dirname(os.path.abspath(path))
    records = list(_records(entries, ("bullet",)))
    if not records and agent_files.is_rule(os.path.abspath(path)):
        prose = _records(entries, ("paragraph",))
        records = [record for record in prose if not context.introduces(record.text)]
    for record in records:
        if scope.condition and agent_files.is_rule(os.path.abspath(path)):
            whole = f"{scope.condition.rstrip('.:')}: {record.text}"
            record = record._replace(text=whole, shorter=[record.text, *record.shorter])
        yield record._replace(folder=folder, paths=scope.globs, pinned=scope.always)


def read_note(path: str) -> Iterator[Record]:
    """A file of another tool's memory folder."""
    yield from _records(note_folders.read(path, _public_text), ("note", "bullet", "paragraph"))


def read_page(path: str, repo: str = "") -> Iterator[Record]:
    """The bullets of a file of an Agent Memory Repo. Away from its `repo`, only front matter tells their scope."""
    try:
        name = agent_files.relative(path, repo or os.path.dirname(path))
        document = Document(name, _public_text(path).encode())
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
            scope=note.scope if repo else note.workspace,
        )


def _public_text(path: str) -> str:
    """A private block may reach over several notes."""
    return file_without_private(read_text(path))


def _records(entries: Sequence[MarkdownEntry], forms: Sequence[str]) -> Iterator[Record]:
    """A line that only introduces a list is no note, but the list's items may make no sense without it."""
    title = context.title_of(entries)
    nested: dict[MarkdownEntry | None, list[MarkdownEntry]] = {}
    for entry in entries:
        nested.setdefault(entry.parent, []).append(entry)
    leads = {entry.lead for entry in entries if entry.form == "bullet"}
    for entry in entries:
        if entry.form not in forms or (entry.form == "paragraph" and entry.parent):
            continue
        under = nested.get(entry, [])
        own = _with_continuation(entry, under, leads)
        has_list = any(each.form == "bullet" for each in under) or entry.text in leads
        if (own == entry.text and has_list and _is_label(own)) or _only_names_a_place(entry, own):
            continue
        labels = context.labels_over(entry, title)
        texts = [" ".join((*labels[cut:], own)) for cut in range(len(labels) + 1)]
        checks = entry.checks + [check for each in under if each.form != "bullet" for check in each.checks]
        yield Record(
            f"{entry.file}: line {entry.line}",
            texts[0],
            entry.tags,
            checks,
            [f"file:{os.path.basename(entry.file)}"],
            file=entry.file,
            shorter=[each for each in dict.fromkeys((*texts, entry.text)) if each != texts[0]],
        )


def _with_continuation(entry: MarkdownEntry, under: Sequence[MarkdownEntry], leads: set[str]) -> str:
    """A bullet with its further paragraphs and its code."""
    parts = [entry.text]
    for each in under:
        if each.form == "block":
            fence = "~~~~" if "```" in each.text else "```"
            parts.append(f"{fence}{each.markup}\n{each.text}\n{fence}")
        elif each.form == "paragraph" and not (each.text in leads and _is_label(each.text)):
            parts.append(each.text)
    return "\n".join(parts)


def _is_label(text: str) -> bool:
    return context.introduces(text) or (context.governs(text) and len(text.split()) <= 2)


def _only_names_a_place(entry: MarkdownEntry, text: str) -> bool:
    """Under "Never edit:", a bare path is a rule."""
    over = [entry.lead, *(each.text for each in (*entry.headings[-1:], *entry.parents))]
    return bool(_PLACE.fullmatch(text)) and not any(map(changes_meaning, [text, *over]))
