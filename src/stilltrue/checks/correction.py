"""A note reworded for the files that were renamed since it was written."""

from __future__ import annotations

import os
import posixpath

from stilltrue.checks import generated, spec
from stilltrue.checks.anchor import anchored
from stilltrue.checks.derive.mentions import mentions
from stilltrue.note import Note


def corrected(note: Note, root: str) -> Note | None:
    """The next version of a checked note, or None if no rename explains a failure.

    Every other check is kept, a failing one too: a correction must not hide what is still wrong.
    """
    text, specs = note.text, []
    for written, result in zip(note.specs, note.checks, strict=True):
        check = spec.compile_check(written)
        # A runner does not follow its file to another folder, so there a rename corrects nothing.
        if result.moved_to and "target" not in check and not {"repo", "machine"} & check.keys():
            reworded = _reworded(text, check["path"], result.moved_to, root)
            if reworded != text or text != note.text or "derived" not in check:
                text, written = reworded, _moved(check, result.moved_to, root)
        specs.append(written)
    return note.but(text=text, specs=tuple(specs)) if tuple(specs) != note.specs else None


def _moved(check: dict[str, str], path: str, root: str) -> str:
    moved = {key: value for key, value in check.items() if key != "seen"} | {"path": path}
    if "name" in check:
        moved["name"] = path if "/" in check["name"] else posixpath.basename(path)
    return spec.spell(anchored(moved, root, root))


def _reworded(text: str, old: str, new: str, root: str) -> str:
    limit = len(text)
    for mention in reversed(mentions(text)):
        written = mention.value.replace("\\", "/")
        path = generated.inside(written, root) if os.path.isabs(written) else posixpath.normpath(written)
        while path and path.startswith("../"):
            path = path[3:]
        end = mention.start + len(mention.value)
        if mention.runner or not path or not f"/{old}".endswith(f"/{path}") or end > limit:
            continue
        if path == old:
            replacement = new.join(written.rsplit(old, 1))
        else:
            replacement = new + "/" * written.endswith("/") if "/" in written else posixpath.basename(new)
        if not text.startswith(mention.value, mention.start):  # "the `docs` folder" is spelled with no slash
            end, replacement = mention.end, replacement.rstrip("/")
        text, limit = text[: mention.start] + replacement + text[end:], mention.start
    return text
