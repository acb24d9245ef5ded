"""A text reworded for what is true now: a renamed file or name, a new value or version."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from stilltrue.checks import generated, source, spec
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.check import Check, PlacedCheck
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.result import FAILED, Result
from stilltrue.note import Note

Edit = tuple[int, int, str]


def corrected(note: Note, root: str) -> Note | None:
    """The next version of a checked note, or None if nothing that is known would mend a failure.

    Every other check is kept, a failing one too: a correction must not hide what is still wrong.
    """
    anchor, specs = Anchor(root, root), []
    checks = [spec.compile_check(written) for written in note.specs]
    local = [
        result for check, result in zip(checks, note.checks, strict=True) if not (check.repo or check.machine)
    ]
    text = reword(note.text, local, root)
    moves = {result.subject: result.moved_to for result in local if result.moved_to}
    for written, check, result in zip(note.specs, checks, note.checks, strict=True):
        new: Check | None = None
        is_said = reword(note.text, [result], root) != note.text
        if result in local and result.now and (is_said or not check.derived):
            new = check.moved_to(result.moved_to) if result.moved_to else check.corrected_to(result.now)
        elif isinstance(check, PlacedCheck) and check.place and text != note.text:
            path = moves.get(check.place) or moves.get(check.path)
            new = check.moved_to(path) if path else None
        specs.append(spec.spell(anchor.anchored(new)) if new else written)
    return note.but(text=text, specs=tuple(specs)) if tuple(specs) != note.specs else None


def reword(text: str, results: Sequence[Result], root: str) -> str:
    """The text with each failure mended whose replacement is certain."""
    edits = set()
    for result in results:
        if result.result == FAILED and result.now:
            edits |= set(_path_edits(text, result, root) if result.moved_to else _word_edits(text, result))
    limit = len(text)
    for start, end, replacement in sorted(edits, reverse=True):
        if end <= limit:
            text, limit = text[:start] + replacement + text[end:], start
    return text


def _word_edits(text: str, result: Result) -> Iterator[Edit]:
    if result.kind == "name":
        old, new = (source.parts(symbol)[-1] for symbol in (result.subject, result.now))
        # A file of the same name has not been renamed with it.
        for found in re.finditer(rf"(?<![\w/-]){re.escape(old)}(?![\w/-]|\.[a-z]{{1,4}}\b(?!\())", text):
            yield found.start(), found.end(), new
        return
    given = [claim for claim in claims(text) if claim.given == result.subject]
    own = [claim for claim in given if claim.value and claim.value.split()[-1] in result.owner]
    places = {claim.given_at for claim in own or given}
    for at in places if own or len(places) == 1 else ():
        old = result.subject if text.startswith(result.subject, at) else result.subject.rstrip("+")
        yield at, at + len(old), result.now if old == result.subject else result.now.rstrip("+")


def _path_edits(text: str, result: Result, root: str) -> Iterator[Edit]:
    old, new = result.subject, result.moved_to
    for mention in mentions(text):
        written = mention.value.replace("\\", "/")
        path = generated.inside(written, root) if os.path.isabs(written) else None
        path = path or posixpath.normpath(written).lstrip("/")
        while path.startswith("../"):
            path = path[3:]
        if mention.runner or not f"/{old}".endswith(f"/{path}"):
            continue
        end, above = mention.start + len(mention.value), old.removesuffix(path)
        if path == old:
            replacement = new.join(written.rsplit(old, 1))
        elif "/" not in written:
            replacement = posixpath.basename(new)
        elif written.startswith(("./", "../")) and not new.startswith(above):
            continue  # it starts from a folder that is not known here
        else:
            replacement = (
                new.removeprefix(above).join(written.rsplit(path, 1))
                if written[0] == "."
                else new + "/" * written.endswith("/")
            )
        if not text.startswith(mention.value, mention.start):
            # "The `docs` folder" is spelled with no slash, and a link with %20 for a space.
            is_link = "%" in text[mention.start : mention.end]
            end, replacement = (
                mention.end,
                replacement.replace(" ", "%20") if is_link else replacement.rstrip("/"),
            )
        yield mention.start, end, replacement
