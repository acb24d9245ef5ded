"""Gives each claim of an audited file the check that held at the commit that wrote it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stilltrue.checks import file_types, generated, manifests, names, source
from stilltrue.checks.check import Check
from stilltrue.checks.derive import certainty, paths
from stilltrue.checks.derive.authorship import Authorship
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import Readings, Resolved, resolve
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.memo import memoized
from stilltrue.checks.mentions import Mention, is_file_name
from stilltrue.checks.result import UNRUNNABLE, Reason, Result, Unrunnable
from stilltrue.checks.snapshot import Snapshot
from stilltrue.checks.worktree import Worktree
from stilltrue.errors import StilltrueError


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
    is_committed: bool = False
    is_absent: bool = False  # it does not hold, and did not when it was written
    check: Check | None = None
    remark: Result | None = None  # in place of a check
    was_stale: bool = False  # already at the base of `audit --since`
    is_undated: bool = False  # its file has no history

    @property
    def claim(self) -> Mention:
        """The reading that is surest to be about code."""
        return next(
            (each for each in self.readings if each.is_plain and each.kind != "value"), self.readings[0]
        )


Meanings = dict[Word, Resolved | None]


class Dating:
    """Git's long walks through the history run in `pool`, while the caller's thread reads and parses files."""

    def __init__(self, tree: Worktree, pool: Executor) -> None:
        self.tree = tree
        self._pool = pool
        self._authorship = Authorship(tree.listing)
        self._head = tree.listing.head
        self._unread: dict[Word, Unrunnable] = {}  # why git could not say what each meant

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
        present, past = self._meanings(words, base)
        files = {
            word: then.check for word, then in past.items() if then and isinstance(then.check, FileCheck)
        }
        doubts = self.tree.answer_all(files, lambda word: self._doubt(files[word]))
        for word, now in present.items():
            then = past.get(word)
            with suppress(OSError, ValueError, Unrunnable):
                if doubt := doubts.get(word):
                    word.remark = Result("file", UNRUNNABLE, f"{files[word].path} is missing, but {doubt}")
                elif then and not _has_moved(word, then, now):
                    word.check = replace(then.check, seen=self.tree.listing.head_mark)
                elif now:
                    word.check = replace(now.check, seen=self.tree.listing.own_mark)
                elif gap := self._is_about_code(word) and self._history_gap(word, word.claim, base):
                    word.remark = gap
                else:
                    word.is_absent = word in past and not (base and word.commits[0] not in self._newer(base))
                    # With no date to go by, the checker calls it stale if the history ever had it.
                    word.check = self._missing(word) if word.is_undated else None
                # Only history can say whether a value that does not hold now ever did.
                if (held := then or now) and certainty.drops_value(word.readings, held.claim):
                    stated = next(each for each in word.readings if each.given)
                    word.remark = word.remark or self._history_gap(word, stated, base)

    def _meanings(self, words: Sequence[Word], base: str) -> tuple[Meanings, Meanings]:
        """What each word means now, and what the unsure ones meant when they were written, if git can say."""
        authorship = self._pool.submit(self._authorship.histories, {word.file for word in words})
        present = self.tree.answer_all(words, self._meaning_now)
        unsure = [
            word
            for word, now in present.items()
            if not certainty.is_certain(word.readings, word.passage, now, self.tree)
        ]
        try:
            authorship.result()
            if not (unsure and self._head):
                return present, {}
            self._date(unsure)
        except Unrunnable as error:
            self._unread = dict.fromkeys(unsure, error)
            return present, {}
        self.tree.at(base or self._head)
        for word in unsure:
            self._ask_ahead(word, holds_now=bool(present[word]))
        self.tree.timeline.start_search(self._pool)
        past = self.tree.answer_all(unsure, self._meaning_when_written)
        if base:
            older = {
                word: then
                for word, then in past.items()
                if then and then.check.written not in self._newer(base)
            }
            held = self.tree.answer_all(older, lambda word: self._holds_at(base, word, older[word]))
            for word, holds in held.items():
                word.was_stale = not holds
        return present, past

    @memoized
    def _newer(self, base: str) -> set[str]:
        return set(self.tree.listing.revisions("HEAD", f"^{base}"))

    def _is_about_code(self, word: Word) -> bool:
        """Whether a word that does not hold now plainly cites something that the project could have had."""
        claim = word.claim
        if not claim.is_plain or claim.is_incidental:
            return False
        if generated.is_generated(claim.value, False) or generated.is_outside(claim.value):
            return False
        return not any(map(self.tree.exists, paths.candidates(claim.value, word.passage.bases)))

    def _history_gap(self, word: Word, claim: Mention, base: str) -> Result | None:
        """What is said of a claim that does not hold now, if only the missing history could tell whether it did."""
        listing = self.tree.listing
        is_dated = word.is_committed and listing.boundaries.isdisjoint(word.commits)
        is_needed = word in self._unread or not (is_dated or (base and not listing.is_partial))
        failure = f"{self._unread[word]}: see that `git fsck` passes here" if word in self._unread else ""
        if not (gap := is_needed and (listing.history_gap or failure)):
            return None
        kind = "file" if claim.kind in ("path", "entry") else claim.kind
        subject = f"{claim.value} {claim.given}".strip()
        return Result(kind, UNRUNNABLE, f"{subject} cannot be judged, as {gap}", reason=Reason.NO_HISTORY)

    def _doubt(self, check: FileCheck) -> str:
        """Why a line may hold though the file that it meant is gone."""
        path = check.path
        if self.tree.exists(path):
            return ""
        # Every package has a manifest of the same name.
        is_common = "/" not in check.sought and manifests.is_manifest(check.sought)
        if check.sought and (is_common or len(self.tree.ending_in(check.sought)) > 1):
            return f"the line may be about any {check.sought}"
        # A program may look for a dotfile wherever it runs, and its own project need not have one.
        is_dotfile = re.fullmatch(r"\.\w[\w./-]*\w", path)
        for file in names.candidates(f"/{path}", self.tree.files_with) if is_dotfile else ():
            if file_types.is_own_code(file) and path in source.read(self.tree.text(file), file).code:
                return f"{file} still names it"
        return ""

    def _ask_ahead(self, word: Word, *, holds_now: bool) -> None:
        """Names the terms that will be asked about, so that git reads each version of a file once."""
        terms = [
            term for each in word.readings if each.kind == "name" for term in names.search_words(each.value)
        ]
        # What holds now has most likely held since its first commit.
        for commit in word.commits[:1] if holds_now else word.commits:
            self.tree.at(commit).want(terms)

    def _meaning_now(self, word: Word) -> Resolved | None:
        return resolve(word.readings, word.passage, self.tree, anywhere=True, thorough=False)

    def _meaning_when_written(self, word: Word) -> Resolved | None:
        fallback = None
        for then in map(self.tree.at, word.commits):
            try:
                found = resolve(word.readings, word.passage, then, anywhere=True)
            except Unrunnable as error:
                self._unread[word] = error
                raise
            if found:
                if then.id == self._head and self._is_written_after_change(word, found.check.path):
                    continue
                found = Resolved(found.claim, replace(_pinned(found.check, then), written=then.id))
                if not certainty.drops_value(word.readings, found.claim):
                    return found
                fallback = fallback or found
        return fallback

    def _holds_at(self, commit: str, word: Word, then: Resolved) -> bool:
        found = resolve(word.readings, word.passage, self.tree.at(commit), anywhere=True)
        if not found or found.claim != then.claim:
            return False
        return found.claim.kind != "path" or found.check.path == then.check.path

    def _is_written_after_change(self, word: Word, path: str) -> bool:
        """Whether a new line came after a change that is not committed either, and so may be about that change."""
        is_new = not (word.is_committed or word.is_undated or len(word.commits) > 1)
        if not (is_new and path in self.tree.listing.modified):
            return False
        while not self.tree.exists(path):
            path = posixpath.dirname(path)
        return os.path.getmtime(self.tree.locate(path)) <= word.modified

    def _date(self, words: list[Word]) -> None:
        """Sets the commits that wrote each word. Raises Unrunnable."""
        histories = self._authorship.histories({word.file for word in words})
        for word in words:
            if history := histories.get(word.file):
                claim = word.readings[0]
                term = claim.given or claim.value.rstrip("/").rpartition("/")[2]
                word.commits = history.commits(word.line_text, f"{term}:{claim.line}" if claim.line else term)
                word.is_committed = history.is_committed(word.line_text)
                if not (word.is_committed and word.commits):
                    word.commits.append(self._head)
            else:
                word.commits, word.is_undated = [self._commit_before(int(word.modified))], True
            for commit in word.commits:
                self.tree.at(commit)

    @memoized
    def _commit_before(self, seconds: int) -> str:
        found = self.tree.listing.run("rev-list", "-n1", f"--before=@{seconds} +0000", "HEAD")
        return found.decode().strip() or self._head

    def _missing(self, word: Word) -> Check | None:
        """The check that a word would have, if it is plainly a task or a path of the project and there is none."""
        claim, bases = word.readings[0], word.passage.bases
        if claim.is_guess or claim.is_incidental:
            return None
        if claim.kind == "task":
            runner_file = next(filter(self.tree.exists, paths.runner_files(claim, bases)), "")
            return replace(paths.task(claim, runner_file), derived=True) if runner_file else None
        is_path = claim.value.endswith("/") or is_file_name(claim.value)
        if claim.kind == "path" and is_path and " " not in claim.value:
            exact = paths.candidates(claim.value, bases)
            if exact and not any(map(self.tree.exists, exact)) and not generated.is_generated(exact[0], True):
                in_a_folder = (path for path in exact if self.tree.is_folder(posixpath.dirname(path)))
                return FileCheck(path=next(in_a_folder, exact[-1]), derived=True)
        return None


def _pinned(check: Check, then: Snapshot) -> Check:
    """Where a folder that the text names picked one of several files with a name, no other can stand in for it."""
    if isinstance(check, FileCheck) and check.name not in ("", check.path) and not check.sought:
        return replace(check, name="") if len(then.ending_in(check.name)) > 1 else check
    return check


def _has_moved(word: Word, then: Resolved, now: Resolved | None) -> bool:
    """Whether what holds now is the thing itself, in another place of which the text said nothing."""
    if now is None or now.claim != then.claim:
        return False
    if then.claim.kind == "task":
        return then.check.path not in paths.runner_files(then.claim, word.passage.bases)
    # A folder that the text names may be another of several that have such a path.
    return then.claim.kind == "path" and not _cited_name(now.check) and bool(_cited_name(then.check))


def _cited_name(check: Check) -> str:
    """The end of a file's path, if the text gave no more."""
    return check.name if isinstance(check, FileCheck) else ""
