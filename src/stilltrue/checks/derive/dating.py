"""Gives each claim of an audited file the check that held at the commit that wrote it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stilltrue.checks import file_types, generated, names, source, tasks
from stilltrue.checks.check import Check, PlacedCheck
from stilltrue.checks.derive import paths
from stilltrue.checks.derive.authorship import Authorship
from stilltrue.checks.derive.mentions import Mention, arguments, is_file_name
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import Readings, resolve
from stilltrue.checks.derive.snapshots import AnyTime, Snapshot, Timeline, answer_all
from stilltrue.checks.history import NEVER_HERE
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.kinds.name import NameCheck
from stilltrue.checks.result import PASSED, UNRUNNABLE, Result, Unrunnable
from stilltrue.checks.worktree import Worktree
from stilltrue.errors import StilltrueError

Held = tuple[Mention, Check]


@dataclass(eq=False)
class Word:
    """One word of an audited file. `file` is empty for one outside the checkout, which only `modified` dates."""

    readings: Readings
    passage: Passage
    file: str
    modified: float
    line: int
    line_text: str
    commits: list[str] = field(default_factory=list)
    is_dated: bool = False
    check: Check | None = None
    remark: Result | None = None  # in place of a check
    was_stale: bool = False


class Dating:
    def __init__(self, tree: Worktree) -> None:
        self.tree = tree
        self._now = Snapshot(tree)
        self._any_time = AnyTime(tree)
        self._head = tree.listing.head

    def merge_base(self, ref: str) -> str:
        """Raises StilltrueError if there is none."""
        with suppress(Unrunnable):
            if base := self.tree.listing.run("merge-base", "--end-of-options", ref, "HEAD").decode().strip():
                return base
        detail = (
            f"{ref} is not a commit that shares history with this checkout. Check the name; "
            "in a shallow clone, fetch the whole history."
        )
        raise StilltrueError("not-found", detail)

    def resolve(self, words: Sequence[Word], base: str) -> None:
        """Sets each word's check. History is read only for those that do not plainly hold now."""
        present = answer_all(
            words,
            lambda word: resolve(word.readings, word.passage, self._now, anywhere=True, thorough=False),
            lambda: self.tree.search.run(),
        )
        now = dict(zip(words, present, strict=True))
        unsure = [word for word in words if not self._is_plain(word, now[word])]
        past = self._past(unsure, now, base) if unsure and self._head else {}
        files = {word: then[1] for word, then in past.items() if then and isinstance(then[1], FileCheck)}
        answers = answer_all(list(files.values()), self._doubt, lambda: self.tree.search.run())
        doubts = dict(zip(files, answers, strict=True))
        for word in words:
            held, then = now[word], past.get(word)
            with suppress(OSError, ValueError, Unrunnable):
                if doubt := doubts.get(word):
                    word.remark = Result("file", UNRUNNABLE, f"{files[word].path} is missing, but {doubt}")
                    word.remark.line = word.line
                elif then and not self._has_moved(word, then, held):
                    word.check = replace(then[1], seen=self.tree.listing.head_mark)
                elif word in past and not word.is_dated and (undated := self._undated(word, held)):
                    word.check = replace(undated, derived=True)
                elif held:
                    word.check = replace(held[1], seen=self.tree.listing.own_mark)
                else:
                    word.remark = self._remark(word)

    def _doubt(self, check: FileCheck) -> str:
        """Why a line may hold though the file that bore it out is gone."""
        path = check.path
        if self._now.exists(path):
            return ""
        if check.sought and len(self._now.ending_in(check.sought)) > 1:
            return f"the line may be about any {check.sought}, and there are several"
        # A program may look for a dotfile wherever it runs, and its own project need not have one.
        is_dotfile = re.fullmatch(r"\.\w[\w./-]*\w", path)
        for file in names.candidates(f"/{path}", self._now.files_with) if is_dotfile else ():
            if file_types.is_own_code(file) and path in source.read(self._now.text(file), file).code:
                return f"{file} still names it"
        return ""

    def _is_plain(self, word: Word, held: Held | None) -> bool:
        """Whether a word holds now in a way that no namesake can account for."""
        if held is None:
            return all(claim.kind == "code" for claim in word.readings)
        claim, check = held
        if claim.is_incidental:
            return True
        if word.readings[0].kind == "path" and claim.kind != "path":  # the code may name a file that is gone
            return False
        if any(other.given for other in word.readings) and not claim.given:
            return False
        if claim.kind == "path":
            if claim.line:  # the line may have changed
                return False
            exact = paths.candidates(claim.value.lstrip("/"), word.passage.bases[:1])
            return check.path in exact or check.path == posixpath.normpath(claim.value.lstrip("/"))
        if claim.kind == "entry":
            return word.passage.tree_place(claim.place, self._now) == (word.passage.bases[0], "")
        if claim.kind == "task":
            return check.path in paths.runner_files(claim, word.passage.bases)
        if isinstance(check, NameCheck):
            is_private = check.role != "public" and file_types.ending(check.path) in (
                ".ts",
                ".tsx",
                ".js",
                ".rs",
            )
            is_weak = (
                check.role not in ("declared", "public") or is_private or file_types.is_peripheral(check.path)
            )
            is_elsewhere = bool(claim.place and not check.place) or check.symbol != claim.value
            is_elsewhere |= not check.takes and bool(arguments(claim, word.passage.text))
            return not is_elsewhere and not (is_weak and not self._is_common(check.symbol))
        return not claim.place or (isinstance(check, PlacedCheck) and bool(check.place))

    def _is_common(self, symbol: str) -> bool:
        return symbol.isidentifier() and self.tree.search.count(symbol) > 12

    def _past(self, words: list[Word], now: dict[Word, Held | None], base: str) -> dict[Word, Held | None]:
        try:
            self._date(words)
            timeline = Timeline(
                self.tree, {commit for word in words for commit in word.commits} | {base or self._head}
            )
        except Unrunnable:
            return {}

        def held_then(word: Word) -> Held | None:
            fallback = None
            for commit in word.commits:
                if held := resolve(word.readings, word.passage, timeline.at[commit], anywhere=True):
                    held = held[0], replace(held[1], written=commit)
                    if held[0].given or not any(claim.given for claim in word.readings):
                        return held
                    fallback = fallback or held
            return fallback

        def held_at_base(word: Word) -> bool:
            held, then = resolve(word.readings, word.passage, timeline.at[base], anywhere=True), past[word]
            if not held or not then or held[0] != then[0]:
                return False
            return held[0].kind != "path" or held[1].path == then[1].path

        past = dict(zip(words, answer_all(words, held_then, timeline.fetch), strict=True))
        if base:
            newer = set(self.tree.listing.run("rev-list", "HEAD", f"^{base}").decode().split())
            older = [w for w in words if (then := past[w]) and then[1].written not in newer]
            for word, held in zip(older, answer_all(older, held_at_base, timeline.fetch), strict=True):
                word.was_stale = not held
        return past

    def _date(self, words: list[Word]) -> None:
        listing = self.tree.listing
        authorship = Authorship(listing, {word.file for word in words if word.file})
        by_time: dict[float, list[str]] = {}
        for word in words:
            if word.file in listing.blobs:
                claim = word.readings[0]
                word.commits = authorship.commits(
                    word.file, word.line_text, claim.given or claim.value.rstrip("/").rpartition("/")[2]
                )
                word.is_dated = authorship.is_committed(word.file, word.line_text)
                word.commits += [self._head] * (not word.is_dated or not word.commits)
                continue
            if word.modified not in by_time:
                before = f"--before=@{int(word.modified)} +0000"
                by_time[word.modified] = listing.run("rev-list", "-n1", before, "HEAD").decode().split()
            word.commits = by_time[word.modified] or [self._head]

    def _has_moved(self, word: Word, then: Held, held: Held | None) -> bool:
        """Whether what holds now is the thing itself, in another place of which the text said nothing."""
        if held is None or held[0] != then[0]:
            return False
        claim, check = then
        if claim.kind == "task":
            return check.path not in paths.runner_files(claim, word.passage.bases)
        # A folder that the text names may be another of several that have such a path.
        return claim.kind == "path" and not _cited_name(held[1]) and bool(_cited_name(check))

    def _undated(self, word: Word, held: Held | None) -> Check | None:
        """For a line that is not committed: what once existed, and is gone, is stale."""
        claim, bases = word.readings[0], word.passage.bases
        held = held if held and held[0].kind == claim.kind else None
        if claim.is_guess or claim.is_incidental:
            return None
        if claim.kind == "task" and not held:
            nearest = next(filter(self._now.exists, paths.runner_files(claim, bases)), "")
            return paths.task(claim, nearest) if nearest else None
        if claim.kind not in ("path", "entry") or claim.value.startswith("/") != claim.value.startswith(
            "/./"
        ):
            return None
        found = resolve((claim._replace(line=""),), word.passage, self._any_time)
        if found is None or (held and _cited_name(found[1])) or self._now.exists(found[1].path):
            return None
        if held and claim.kind == "path" and is_file_name(claim.value):
            # `src/app.ts` may be any package's. It was the root's only if the root had one, and one other has.
            is_the_roots = _cited_name(held[1]) and len(self._now.ending_in(_cited_name(held[1]))) == 1
            return found[1] if is_the_roots else None
        return found[1] if not held or _cited_name(held[1]) or claim.kind == "entry" else None

    def _remark(self, word: Word) -> Result | None:
        """What is said of a path or a task that did not hold when it was written, and does not now."""
        claim = word.readings[0]
        reason = "it was not there when the line was written" if word.is_dated else NEVER_HERE
        result = None
        if claim.is_guess or claim.is_incidental:
            return None
        if claim.kind == "task":
            if nearest := next(filter(self._now.exists, paths.runner_files(claim, word.passage.bases)), ""):
                missing = f"{nearest} has no {tasks.RUNNERS[claim.runner].noun} {claim.value}"
                result = Result("task", UNRUNNABLE, f"{missing}, but {reason}")
        elif claim.kind == "path" and generated.is_outside(claim.value) and not claim.value.startswith("../"):
            # Outside the checkout there is no history, so such a path can pass but never fail.
            if "/" in claim.value[1:] and os.path.exists(os.path.expanduser(claim.value)):
                result = Result("file", PASSED, f"{claim.value} exists")
        elif (
            claim.kind == "path"
            and " " not in claim.value
            and (claim.value[-1] == "/" or is_file_name(claim.value))
        ):
            exact = paths.candidates(claim.value, word.passage.bases)
            if exact and not any(map(self._now.exists, exact)) and not generated.is_generated(exact[0], True):
                result = Result("file", UNRUNNABLE, f"{exact[0]} is missing, but {reason}")
        if result:
            result.line = word.line
        return result


def _cited_name(check: Check) -> str:
    """The end of a file's path, if the text gave no more."""
    return check.name if isinstance(check, FileCheck) else ""
