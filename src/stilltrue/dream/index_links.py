"""Keeping the index in `MEMORY.md` short and true: no dead link, none twice, and none of ours missing."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from stilltrue.base import fences
from stilltrue.dream.journal import Step
from stilltrue.note import digest
from stilltrue.store import bullet, layout
from stilltrue.store.document import Block, Document
from stilltrue.store.scan import holds_notes, is_main
from stilltrue.store.store import Store

_LINK = re.compile(r"\\?\[\[(?P<wiki>[^\]|#]+)[^\]]*\]\\?\]|\[[^\]]*\]\((?P<plain>[^)#\s]+)[^)]*\)")


def repairs(store: Store) -> Iterator[Step]:
    """A step with a `line` drops that line or points it `into` another file. One without adds a link."""
    scopes = {path: scope for path, scope in store.index.file_scopes().items() if holds_notes(path)}
    main = next(filter(is_main, scopes), None)
    if not main or main in store.index.withheld_files():
        return
    linked: set[str] = set()
    seen: set[str] = set()
    for block, target in index_lines(Document(main, store.repo.read(main) or b"")):
        found = _resolve(store, target) or _moved(target, scopes)
        step = Step("relink", "", hash=digest(block.lines[0]), file=main, line=block.line)
        if not found:
            yield step._replace(reason="a link led nowhere")
        elif block.lines[0] in seen or (found in linked and _is_bare(block)):
            yield step._replace(reason="a link stood twice")
        elif not _resolve(store, target):
            yield step._replace(reason="a linked file has moved", into=found)
        linked.add(found or "")
        seen.add(block.lines[0])
    for path, scope in scopes.items():
        if path == next(layout.files_for(scope)) and path not in linked:
            yield Step("relink", "a file of notes had no link", hash=digest(path), file=main, into=path)


def mend(document: Document, step: Step) -> None:
    block = next((block for block in document.blocks if step.line and block.line == step.line), None)
    if not block:
        document.link(step.into)
    elif not step.into:
        document.remove(block)
    elif link := _LINK.search(line := block.lines[0]):
        start, end = link.span("wiki" if link["wiki"] else "plain")
        target = step.into.removesuffix(".md") if link["wiki"] else quote(step.into)
        block.lines = [line[:start] + target + line[end:]]


def index_lines(document: Document) -> Iterator[tuple[Block, str]]:
    """The list items that are no note and hold one link, with the path in the repo that it names."""
    lines = [block.lines[0] for block in document.blocks]
    for block, line, fenced in zip(document.blocks, lines, fences.fenced(lines), strict=True):
        marker = None if fenced or block.is_note else bullet.MARKER.match(line)
        link = _LINK.match(line, marker.end()) if marker else None
        if link and not _LINK.search(line, link.end()):
            target = posixpath.normpath((link["wiki"] or unquote(link["plain"])).strip())
            if ":" not in target and not target.startswith(("/", "..", "~")):
                yield block, target


def _resolve(store: Store, target: str) -> str | None:
    return next((path for path in (f"{target}.md", target) if os.path.lexists(store.repo.path(path))), None)


def _moved(target: str, paths: dict[str, str]) -> str | None:
    """The file in another letter case, or the only one of that name. All our folders have a `notes.md`."""
    wanted = target.lower().removesuffix(".md") + ".md"
    name = posixpath.basename(wanted)
    same = [path for path in paths if path.lower() == wanted]
    named = [path for path in paths if posixpath.basename(path.lower()) == name != "notes.md"]
    return next((found[0] for found in (same, named) if len(found) == 1), None)


def _is_bare(block: Block) -> bool:
    return block.lines[0].rstrip().endswith(("]]", ")"))
