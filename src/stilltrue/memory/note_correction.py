"""The next version of a stale note, in which its text, its checks and its `paths` have moved together."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.checks import spec
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.check import Check
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.correction import applied, correction, followed, rebased
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.result import FAILED, Result
from stilltrue.checks.worktree import Worktree
from stilltrue.note import Note


def corrected(note: Note, root: str) -> Note | None:
    """A checked note with all that git and the parser prove, or None if that is nothing."""
    return _next_version(note, [result for result in note.checks if result.is_proven], root)


def suggested(note: Note, root: str) -> dict[Check, Note]:
    """For each check that differs from the code, the note if the code is right. Only a person can say that it is."""
    return {
        result.check: new
        for result in note.checks
        if result.check and not result.is_proven and (new := _next_version(note, [result], root))
    }


def _next_version(note: Note, results: Sequence[Result], root: str) -> Note | None:
    """Every other check is kept, a failing one too: a correction must not hide what is still wrong."""
    tree = Worktree(root)
    drawn = [claim for claim in claims(note.text) if claim.kind == "entry"]
    corrections = [
        found
        for result in results
        if (found := correction(note.text, result, note.checks, tree))
        and not (result.moved_to and any(map(found.old.covers, drawn)))
    ]
    if not corrections:
        return None
    text = applied(note.text, (edit for each in corrections for edit in each.edits))
    derived = {check.gist: check for check in map(spec.compile_check, Deriver(root).derive(text))}
    anchor, replaced = Anchor(root, root), {}
    for old, new, _ in corrections:
        if old.derived and new.gist not in derived:
            return None  # the new text does not say what it was meant to
        replaced[old] = derived[new.gist] if old.derived else anchor.anchored(new)
    specs = []
    for written, result in zip(note.specs, note.checks, strict=True):
        old = spec.compile_check(written)
        new = replaced.get(old) or followed(old, corrections)
        if new is not old:
            specs.append(spec.spell(anchor.anchored(new)))
        elif not (result.result == FAILED and _is_reworded(old, note.text, text)):
            specs.append(written)
    paths = note.paths
    for old, new, _ in corrections:
        paths = tuple(rebased(path, old.path, new.path) for path in paths)
    return note.but(text=text, specs=tuple(dict.fromkeys(specs)), paths=paths)


def _is_reworded(check: Check, old: str, new: str) -> bool:
    was, now = (any(map(check.comes_from, claims(text))) for text in (old, new))
    return check.derived and was and not now
