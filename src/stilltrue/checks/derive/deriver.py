"""Checks from a note's own words: only those that held when it was written, and whose failure would undo it."""

from __future__ import annotations

import math
import os
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress

from stilltrue.checks import generated, spec
from stilltrue.checks.anchor import is_absolute, seen_mark
from stilltrue.checks.derive.claims import claims
from stilltrue.checks.derive.mentions import Mention
from stilltrue.checks.derive.paths import Check, Passage
from stilltrue.checks.derive.resolution import Readings, readings, resolve
from stilltrue.checks.derive.snapshots import Snapshot, Timeline, answer_all
from stilltrue.checks.git_files import machine
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.worktree import Worktree
from stilltrue.errors import StilltrueError

MAX_DERIVED = 16  # a tree's entries come on top


class Deriver:
    """Derives checks for notes of the checkout `root` (None for global notes) written in `folder`.

    It remembers what it has looked up, so make one for each batch of notes.
    """

    def __init__(self, root: str | None, folder: str | None = None) -> None:
        self._root = root
        within = generated.inside(os.path.abspath(folder), root) if root and folder else None
        self._bases = [within, ""] if within and within != "." else [""]
        self._now = Snapshot(Worktree(root or "", True, math.inf))
        self._derived: dict[str, list[str]] = {}

    def derive(self, text: str) -> list[str]:
        self.prepare([text])
        return self._derived[text]

    def prepare(self, texts: Iterable[str]) -> None:
        """Derive for many texts at once, with one search of the project."""
        passages = [self._passage(text) for text in dict.fromkeys(texts) if text not in self._derived]
        questions = [(passage, word) for passage in passages for word in readings(passage.claims)]
        answers = answer_all(
            questions, lambda asked: self._check(*asked), lambda: self._now.tree.search.run()
        )
        found: dict[str, list[tuple[Mention, Check]]] = {passage.text: [] for passage in passages}
        for (passage, _), answer in zip(questions, answers, strict=True):
            found[passage.text] += [answer] if answer else []
        self._derived |= {text: _specs(checks) for text, checks in found.items()}

    def commits_at(self, writings: Sequence[tuple[int, Sequence[str]]]) -> list[str]:
        """The commit that was HEAD at each time of writing. A note's `seen` marks tell better."""
        tree = self._now.tree
        try:
            options = ("--first-parent", "--timestamp", "--ignore-missing", "HEAD")
            rows = (
                tree.listing.run("rev-list", *options).decode().split("\n")
                if writings and tree.checkout.git_dir
                else []
            )
        except Unrunnable:
            rows = []
        log = sorted((int(row.split()[0]), -age, row.split()[1]) for age, row in enumerate(rows) if row)
        by_mark = {commit[:8]: commit for _, _, commit in log}
        found = []
        for time, marks in writings:
            # Of commits made in the very second, the first is the likeliest to have come before the note.
            at = bisect_left(log, (time,))
            at -= not (at == 0 and log and log[0][0] == time)
            found.append(next(filter(None, map(by_mark.get, marks)), log[at][2] if at >= 0 else ""))
        return found

    def derive_as_of(self, texts: Sequence[tuple[str, str]]) -> list[list[str]]:
        """For each text, and the commit at which it was written, the checks of its names, values and versions."""
        passages = [(self._passage(text), commit) for text, commit in texts]
        questions = [
            (number, word)
            for number, (passage, commit) in enumerate(passages)
            for word in readings(passage.claims)
            if commit and any(claim.kind not in ("path", "code") for claim in word)
        ]
        if not questions:
            return [[] for _ in texts]
        try:
            timeline = Timeline(self._now.tree, {passages[number][1] for number, _ in questions})
        except Unrunnable:
            return [[] for _ in texts]

        def answer(question: tuple[int, Readings]) -> tuple[Mention, Check] | None:
            passage, commit = passages[question[0]]
            return resolve(question[1], passage, timeline.at[commit])

        found: list[list[tuple[Mention, Check]]] = [[] for _ in texts]
        for (number, _), held in zip(questions, answer_all(questions, answer, timeline.fetch), strict=True):
            if held and held[0].kind != "path" and held[1]["kind"] != "grep":
                found[number].append((held[0], held[1] | {"seen": passages[number][1][:8]}))
        return [_specs(checks) for checks in found]

    def _passage(self, text: str) -> Passage:
        return Passage(text, claims(text), self._bases)

    def _check(self, passage: Passage, word: Readings) -> tuple[Mention, Check] | None:
        first = word[0]
        written = first.value if os.name == "nt" else first.value.replace("\\", "/")
        if first.kind == "path" and is_absolute(written):
            full = os.path.normpath(os.path.expanduser(written))
            if self._root and (path := generated.inside(full, self._root)):
                word = (first._replace(value=f"/./{path}"),)
            elif os.path.isabs(full) and os.path.exists(full):
                return (first, check) if (check := _outside(first, written, full)) else None
        held = resolve(word, passage, self._now) if self._root else None
        if held is None:
            return None
        claim, check = held
        return claim, check | {"seen": seen_mark(self._now.tree.listing, check)}


def _outside(claim: Mention, written: str, full: str) -> Check | None:
    # One part alone, such as /home or /media, is more often a route than a folder.
    if (
        full.count(os.sep) < 2
        or _is_volatile(full)
        or generated.is_generated(full.replace(os.sep, "/"), False)
    ):
        return None
    if os.path.isdir(full) and generated.holds_only_litter(full):
        return None
    path = written.rstrip("/") if written.startswith("~") else full
    return {"kind": "file", "path": path, "machine": machine()}


def _specs(found: list[tuple[Mention, Check]]) -> list[str]:
    specs: dict[str, bool] = {}
    for claim, check in found:
        with suppress(StilltrueError):  # a path may hold what a spec cannot
            spec.parse(spelled := spec.spell({"derived": "yes"} | check))
            specs[spelled] = claim.kind == "entry"
    surplus = [spelled for spelled, is_entry in specs.items() if not is_entry][MAX_DERIVED:]
    return [spelled for spelled in specs if spelled not in surplus]


def _is_volatile(path: str) -> bool:
    home = os.path.expanduser("~")
    for folder in (*generated.VOLATILE, tempfile.gettempdir()):
        # A home that is itself under such a folder, as in a container, is still a home.
        if generated.inside(path, folder) and not (
            generated.inside(home, folder) and generated.inside(path, home)
        ):
            return True
    return False
