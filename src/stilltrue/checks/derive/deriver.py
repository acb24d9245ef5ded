"""Checks from a note's own words: those that pass when it is written, and whose failure would make it stale."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from stilltrue.checks import generated, spec
from stilltrue.checks.anchor import is_absolute, seen_mark
from stilltrue.checks.check import Check
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import Readings, Resolved, readings, resolve
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.machine import machine
from stilltrue.checks.mentions import Mention
from stilltrue.checks.worktree import Worktree
from stilltrue.errors import StilltrueError

MAX_DERIVED = 16  # a tree's entries come on top


class Deriver:
    """Derives checks for notes of the checkout `root` (None for global notes) written in `folder`.

    It remembers what it has looked up, so make one for each batch of notes.
    """

    def __init__(
        self, root: str | None, folder: str | None = None, claims: Callable[[str], Sequence[Mention]] = claims
    ) -> None:
        self._claims = claims
        self._root = root
        within = generated.inside(os.path.abspath(folder), root) if root and folder else None
        self._bases = [within, ""] if within and within != "." else [""]
        self._now = Worktree(root or "")
        self._derived: dict[str, list[str]] = {}

    def derive(self, text: str) -> list[str]:
        if text not in self._derived:
            self.prepare([text])
        return self._derived[text]

    def prepare(self, texts: Iterable[str]) -> None:
        """Derive for many texts at once, with one search of the project."""
        new = (text for text in dict.fromkeys(texts) if text not in self._derived)
        passages = [Passage(text, self._claims(text), self._bases) for text in new]
        questions = [(passage, word) for passage in passages for word in readings(passage.claims)]
        answers = self._now.answer_all(questions, lambda asked: self._check(*asked))
        self._now.listing.objects.close()
        found: dict[str, list[Resolved]] = {passage.text: [] for passage in passages}
        for (passage, _), answer in answers.items():
            found[passage.text] += [answer] if answer else []
        self._derived |= {text: _specs(checks) for text, checks in found.items()}

    def _check(self, passage: Passage, word: Readings) -> Resolved | None:
        first = word[0]
        written = first.value if os.name == "nt" else first.value.replace("\\", "/")
        if first.kind == "path" and is_absolute(written):
            full = os.path.normpath(os.path.expanduser(written))
            if self._root and (path := generated.inside(full, self._root)):
                word = (first._replace(value=f"/./{path}"),)
            elif os.path.isabs(full) and os.path.exists(full):
                return Resolved(first, check) if (check := _outside(written, full)) else None
        resolved = resolve(word, passage, self._now) if self._root else None
        if resolved is None:
            return None
        claim, check = resolved
        return Resolved(claim, replace(check, seen=seen_mark(self._now.listing, check)))


def _outside(written: str, full: str) -> Check | None:
    """Only what is in the person's home: much of the rest comes and goes with a boot, a mount or a log rotation."""
    if not generated.inside(full, os.path.expanduser("~")) or generated.is_generated(
        full.replace(os.sep, "/"), False
    ):
        return None
    # Windows keeps its temporary files there too.
    if os.name == "nt" and generated.inside(full, os.path.expandvars("%TEMP%")):
        return None
    if generated.holds_only_litter(full):
        return None
    path = written.rstrip("/") if written.startswith("~") else full
    return FileCheck(path=path, derived=True, machine=machine())


def _specs(found: list[Resolved]) -> list[str]:
    specs: dict[str, bool] = {}
    for claim, check in found:
        with suppress(StilltrueError):  # a path may hold what a spec cannot
            spec.parse(spelled := spec.spell(check))
            specs[spelled] = claim.kind == "entry"
    surplus = [spelled for spelled, is_entry in specs.items() if not is_entry][MAX_DERIVED:]
    return [spelled for spelled in specs if spelled not in surplus]
