"""Finds the lines of a project's agent files that its maintainers corrected because the code had changed.

It shares no code with stilltrue, and never asks what a line claims. It starts from the words that an edit took out
of a line, and looks for the same edit in the code, between the commit that wrote the line and the one that changed it.
"""

from __future__ import annotations

import difflib
import functools
import itertools
import posixpath
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scratch_checkout import ENVIRONMENT, git

AGENT_FILES = [
    f":(glob)**/{name}"
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".c*/rules/**/*.md*")
]
CODE = [f":(exclude){name}" for name in ("*.md", "*.md?", "*.rst", "*.lock", "*-lock.*", "*.sum", "*.svg")]
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

WORD = re.compile(r"\d+(?:\.\d+)+|\w+(?:-\w+)*")
PATH = re.compile(r"[\w.@-]*(?:/[\w.@-]*)+|[\w.-]*\.[A-Za-z]\w*")
# Shapes that English words do not have, so that a match in the code is no coincidence.
IDENTIFIER = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
VERSION = re.compile(r"\d+(?:\.\d+)+")
LIST_MARKER = re.compile(r"^[\s#*-]*\d+[.)]\s")


@dataclass
class Edit:
    """A line that a commit rewrote or deleted. `line` is its number before that commit."""

    commit: str
    written: str
    file: str
    line: int
    text: str
    successor: str
    kind: str = ""  # path, name or value; empty if the code shows no such change
    subject: str = ""
    evidence: str = ""
    late: bool = False  # the code had changed in an earlier commit, not in this one


@dataclass
class _Candidate:
    edit: Edit
    paths: set[str]
    names: set[str]
    swaps: set[tuple[str, str]]


def mine(clone: Path) -> list[Edit]:
    """Every edit of an agent file on the first-parent history, oldest first."""
    candidates = list(_candidates(clone))
    if not candidates:
        return []
    code = _CodeHistory(clone, candidates)
    for each in candidates:
        if found := code.change(each, each.edit.commit):
            each.edit.kind, each.edit.subject, each.edit.evidence = found
            each.edit.late = code.change(each, code.parent(each.edit.commit)) is not None
    return [each.edit for each in candidates]


def _candidates(clone: Path) -> Iterator[_Candidate]:
    files: dict[str, list[str]] = {}
    written: dict[str, str] = {}
    log = ("log", "--first-parent", "--reverse", "--raw", "--no-renames", "--no-abbrev", "--format=%x00%H")
    for record in git(clone, *log, "--", *AGENT_FILES).split("\0")[1:]:
        commit, *changes = filter(None, record.split("\n"))
        before = dict(files)
        for change in changes:
            fields, file = change.split("\t")
            _, mode, _, blob, _ = fields.split()
            if mode.startswith("100"):
                files[file] = git(clone, "cat-file", "blob", blob).split("\n")
            else:
                files.pop(file, None)
        # By text, so that a line keeps its age when it moves to another agent file.
        now = {text: written.get(text, commit) for lines in files.values() for text in map(str.strip, lines)}
        for file in sorted(before.keys() & files.keys()):
            if before[file] is not files[file]:
                for number, successor, hunk in _changed_lines(before[file], files[file]):
                    text = before[file][number - 1].strip()
                    if text not in now and WORD.search(text):
                        edit = Edit(commit, written[text], file, number, text, successor)
                        yield _candidate(edit, hunk, "\n".join(files[file]))
        written = now


def _changed_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, str, str]]:
    """The number of each old line that went, the new line that is most like it, and all that took its place."""
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag in ("replace", "delete"):
            added = new[new_start:new_end]
            for index in range(start, end):
                likeness, best = max(((_likeness(old[index], line), line) for line in added), default=(0, ""))
                yield index + 1, best.strip() if likeness >= 0.5 else "", "\n".join(added)


def _likeness(one: str, other: str) -> float:
    return 2 * len(_words(one) & _words(other)) / (len(_words(one)) + len(_words(other)) or 1)


def _candidate(edit: Edit, hunk: str, file: str) -> _Candidate:
    old, new = (_words(LIST_MARKER.sub("", text)) for text in (edit.text, edit.successor))
    quoted = _words(" ".join(re.findall(r"`[^`]+`|--[\w-]+", edit.text)))
    names = {word for word in old - _words(file) if IDENTIFIER.search(word) or word in quoted}
    # In a line that was written anew, some pair of words would match by chance.
    small = len(old - new) <= 3 and len(new - old) <= 3
    pairs = itertools.product(old - new, new - old) if small else ()
    swaps = {(a, b) for a, b in pairs if a.lower() != b.lower() and (len(a) > 1 or a.isdigit())}
    return _Candidate(edit, _paths(edit.text) - _paths(hunk), names, swaps)


@functools.lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text))


def _paths(text: str) -> set[str]:
    return {path.rstrip(".").removeprefix("./").strip("/") for path in PATH.findall(text)} - {""}


def _parts(text: str) -> set[str]:
    """`MAX_RETRIES`, `maxRetries` and "max retries" have the same parts."""
    return {part.lower() for part in re.findall(r"[A-Z]{4,}|[A-Za-z][a-z]{3,}", text)}


def _with_short_versions(words: frozenset[str]) -> set[str]:
    """A manifest's 18.2.0 is a text's 18.2, or 18."""
    versions = [word.split(".") for word in words if VERSION.fullmatch(word)]
    return {*words, *(".".join(parts[:length]) for parts in versions for length in (1, 2))}


class _CodeHistory:
    """What became of the candidates' words outside the documents, from one pass over the project's diffs."""

    def __init__(self, clone: Path, candidates: list[_Candidate]) -> None:
        self._clone = clone
        self._commits = git(clone, "rev-list", "--first-parent", "--reverse", "HEAD").split()
        self._position = {commit: position for position, commit in enumerate(self._commits)}
        self._names = {name for each in candidates for name in each.names}
        self._wanted: dict[str, set[str]] = defaultdict(set)
        for old, new in {swap for each in candidates for swap in each.swaps}:
            self._wanted[old].add(new)
        self._uses: dict[str, Counter[int]] = defaultdict(Counter)
        self._swaps: dict[tuple[str, str], list[tuple[int, str, str]]] = defaultdict(list)
        first = min((each.edit.written for each in candidates), key=self._position.__getitem__)
        self._read(first, "diff", EMPTY_TREE, first)
        self._read(first, "log", "--first-parent", "-p", "--format=commit %H", f"{first}..HEAD")

    def parent(self, commit: str) -> str:
        return self._commits[self._position[commit] - 1]

    def change(self, candidate: _Candidate, until: str) -> tuple[str, str, str] | None:
        """The kind, subject and evidence of a change that the edit mirrors, from the line's writing to `until`."""
        tests = (self._lost_path, self._lost_name, self._same_swap)
        return next(filter(None, (test(candidate, until) for test in tests)), None)

    def _lost_path(self, candidate: _Candidate, until: str) -> tuple[str, str, str] | None:
        edit = candidate.edit
        for path in sorted(candidate.paths):
            then, now = (_ending_in(self._clone, commit, path) for commit in (edit.written, until))
            if gone := then - now:
                # With namesakes left, the one that went must be the one meant: exact, or gone in this commit.
                meant = {path, posixpath.join(posixpath.dirname(edit.file), path)}
                just_now = until == edit.commit and gone & _ending_in(self._clone, self.parent(until), path)
                if not now or gone & meant or just_now:
                    return "path", path, f"{min(gone)} went"
        return None

    def _lost_name(self, candidate: _Candidate, until: str) -> tuple[str, str, str] | None:
        for name in sorted(candidate.names):
            then, now = (
                sum(change for at, change in self._uses[name].items() if at <= self._position[commit])
                for commit in (candidate.edit.written, until)
            )
            # Not zero: a removed name lives on in comments, migrations and tests.
            if then > 0 and now <= then / 10 and name not in _stems(self._clone, until):
                return "name", name, f"its uses fell from {then} to {now}"
        return None

    def _same_swap(self, candidate: _Candidate, until: str) -> tuple[str, str, str] | None:
        edit = candidate.edit
        for old, new in sorted(candidate.swaps):
            for at, removed, added in self._swaps[old, new]:
                if self._position[edit.written] < at <= self._position[until]:
                    distinct = all(IDENTIFIER.search(word) or VERSION.fullmatch(word) for word in (old, new))
                    if distinct or _parts(removed) & _parts(added) & _parts(edit.text):
                        return "value", old, f"{removed.strip()} -> {added.strip()}"
        return None

    def _read(self, commit: str, *command: str) -> None:
        at = self._position[commit]
        removed: list[str] = []
        added: list[str] = []
        argv = ["git", "-C", str(self._clone), *command, "-U0", "--", *CODE]
        with subprocess.Popen(argv, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
            for raw in process.stdout or ():
                line = raw.decode(errors="replace")
                if line[0] in "+-":
                    # A very long line is minified or recorded data.
                    if len(line) < 500 and not line.startswith(("--- a/", "+++ b/")):
                        (added if line[0] == "+" else removed).append(line[1:])
                elif line[0] != "\\":
                    self._hunk(at, removed, added)
                    removed, added = [], []
                    if line.startswith("commit "):
                        at = self._position[line.split()[1]]
        self._hunk(at, removed, added)
        if process.returncode:
            raise SystemExit(f"The history of {self._clone} cannot be read whole.")

    def _hunk(self, at: int, removed: list[str], added: list[str]) -> None:
        for sign, lines in ((-1, removed), (1, added)):
            for name in filter(self._names.__contains__, WORD.findall("".join(lines))):
                self._uses[name][at] += sign
        if len(removed) == len(added):
            for before, after in zip(removed, added, strict=True):
                if _likeness(before, after) >= 0.5:
                    old, new = _with_short_versions(_words(before)), _with_short_versions(_words(after))
                    for word in (old - new) & self._wanted.keys():
                        for other in self._wanted[word] & (new - old):
                            self._swaps[word, other].append((at, before, after))


def _ending_in(clone: Path, commit: str, path: str) -> set[str]:
    named = _by_name(clone, commit).get(posixpath.basename(path), ())
    return {each for each in named if f"/{each}".endswith(f"/{path}")}


def _stems(clone: Path, commit: str) -> set[str]:
    return {name.partition(".")[0] for name in _by_name(clone, commit)}


@functools.lru_cache(128)
def _by_name(clone: Path, commit: str) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in git(clone, "ls-tree", "-rtz", "--name-only", commit).split("\0"):
        paths[path.rpartition("/")[2]].append(path)
    return paths
