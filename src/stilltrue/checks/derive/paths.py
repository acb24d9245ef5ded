"""What a path, a tree's entry or a task in a text means in one snapshot of the project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from stilltrue.checks import content, file_types, generated, line_numbers, names, tasks
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.kinds.task import TaskCheck
from stilltrue.checks.memo import memoized
from stilltrue.checks.mentions import Mention, has_word, is_file_name
from stilltrue.checks.result import Unrunnable
from stilltrue.checks.snapshot import Snapshot

_VOTERS = 40
_PLACES = 20
_REACH = 100  # characters
_MANIFESTS = 200


class Passage:
    """A text with its claims. Its relative paths start from one of `bases`, nearest first.

    `context` is what introduces it, such as its headings.
    """

    def __init__(self, text: str, claims: Sequence[Mention], bases: list[str], context: str = "") -> None:
        self.text = text
        self.claims = claims
        self.bases = bases
        self.context = context

    @cached_property
    def paths(self) -> list[Mention]:
        return [claim for claim in self.claims if claim.kind == "path"][:_PLACES]

    @memoized
    def folders(self, snapshot: Snapshot) -> list[str]:
        """The bases, and then the folders that it names: "In `web/`, start from `src/main.ts`"."""
        found = list(self.bases)
        for mention in (*mentions(self.context)[-_PLACES:], *self.paths):
            found += filter(snapshot.is_folder, candidates(mention.value, found[:_PLACES]))
        return list(dict.fromkeys((*found, *map(posixpath.dirname, found[len(self.bases) :]))))

    @memoized
    def file_check(self, path: Mention, snapshot: Snapshot) -> FileCheck | None:
        """The check of one of its paths, as a whole file. Each name near that path asks for it."""
        return path_check(path._replace(line=""), self, snapshot)

    @memoized
    def tree_place(self, root: str, snapshot: Snapshot) -> tuple[str, str]:
        """The folder in which most of a tree's entries exist, and the start of their paths that it stands for."""
        own = (claim for claim in self.claims if claim.kind == "entry" and claim.place == root)
        entries = [claim.value.rstrip("/") for claim in own][:_VOTERS]
        named = self.folders(snapshot)[len(self.bases) :][::-1]
        places = [(base, "") for base in (*self.bases, *named)]
        # A tree's first line may be the name of the clone's own folder.
        if root and ("/" not in root.strip("/") or root[0] == "~"):
            places += [(base, root.rstrip("/")) for base in (*self.bases, *named)]
        stated = len(places)
        for entry in entries[:3]:
            places += [(path[: -len(entry)].rstrip("/"), "") for path in snapshot.ending_in(entry)[:_PLACES]]
        votes = [sum(snapshot.exists(joined(place, entry)) for entry in entries) for place in places]
        best = votes.index(max(votes))
        is_found = best < stated or (votes[best] > 1 and 2 * votes[best] > len(entries))
        return places[best if is_found else votes.index(max(votes[:stated]))]


def path_check(claim: Mention, passage: Passage, snapshot: Snapshot) -> FileCheck | None:
    written = claim.value.replace("\\", "/")
    name, bases = posixpath.normpath(written), passage.folders(snapshot)
    if claim.folder.startswith("/"):  # Outside the checkout, the command may run on another machine.
        bases = [*filter(None, [generated.inside(claim.folder, snapshot.root)])]
    elif claim.folder:
        bases = [*candidates(claim.folder, bases), *bases]
    if written.startswith("/"):
        # One part alone, such as /docs, is more often a route or a slash command than a folder.
        is_path = written.count("/") > 1 or is_file_name(name)
        written, bases = f".{written}", ["", passage.bases[0]] if is_path else []
    is_loose = not written.startswith(("./", "../")) and not (claim.is_guess or claim.is_link(passage.text))
    parent = claim.place if claim.place and snapshot.ending_in(claim.place.rstrip("/")) else ""
    inside = (each for each in candidates(written, bases) if not parent or names.is_within(each, parent))
    path = next(filter(snapshot.exists, inside), "")
    if path and not claim.folder and _may_start_elsewhere(claim, path, passage, snapshot):
        return None
    # A bare name says nothing of where the file is, so the note survives its moving. A command does not.
    # Nor does the head of an item, in a list of what a folder holds.
    is_listed = claim.start <= 3 and posixpath.dirname(path) not in passage.bases
    by_name = (
        is_loose
        and "/" not in written
        and not (path and parent)
        and not (path and (claim.program or is_listed or snapshot.is_folder(path)))
    )
    is_sought = not path and is_loose
    if is_sought:
        is_quoted = passage.text[claim.start - 1 : claim.start] == "`" and "/" in written
        alike = (each for each in snapshot.ending_in(name) if is_quoted or not snapshot.is_folder(each))
        alike = (each for each in alike if not parent or names.is_within(each, parent))
        own = sorted(
            filter(snapshot.is_source, alike), key=lambda each: not each.startswith(passage.bases[0])
        )
        if claim.line:
            own = [each for each in own if not file_types.is_peripheral(each)] or own
            own = [
                each for each in own[:_PLACES] if content.has_line(snapshot.text(each), int(claim.line))
            ] or own
            own = [each for each in own[:_PLACES] if line_fits(snapshot.text(each), claim, passage)] or own
        path, by_name, is_one = own[0] if own else "", True, len(own) == 1
    if not path or not snapshot.is_source(path):
        return None
    check = FileCheck(path=path, name=name if by_name else "", sought=name if is_sought else "")
    # Of several files with the name, the text may mean any. In a command, the number is an example.
    line = 0 if (is_sought and not is_one) or claim.program else int(claim.line or 0)
    if line and not snapshot.is_folder(path) and content.has_line(text := snapshot.text(path), line):
        is_exact = line == 1 and line_fits(text, claim, passage)
        return replace(check, line=line, digest=content.line_digest(text, line), is_exact=is_exact)
    return check


def _may_start_elsewhere(claim: Mention, path: str, passage: Passage, snapshot: Snapshot) -> bool:
    """Whether a folder that a command's line has just named has such a path too: `uv run --directory api a.py`."""
    line = passage.text[passage.text.rfind("\n", 0, claim.start) + 1 : claim.start]
    named = re.findall(r"\w[\w./-]*", line[-_REACH:]) if claim.program else []
    others = (each for folder in named for each in candidates(f"{folder}/{claim.value}", passage.bases[:1]))
    return any(each != path and snapshot.exists(each) for each in others)


def line_fits(text: str, claim: Mention, passage: Passage) -> bool:
    """Whether the line of a file that a text cites by its number has one of the text's names."""
    line = "".join(text.split("\n")[int(claim.line) - 1 : int(claim.line)])
    return not line_numbers.is_comment(line) and any(
        has_word(line, each.value.rpartition(".")[2])
        for each in passage.claims
        if each.kind == "name" and each.is_plain
    )


def entry_check(claim: Mention, passage: Passage, snapshot: Snapshot) -> FileCheck | None:
    place = passage.tree_place(claim.place, snapshot)
    path = joined(place, claim.value)
    if not (candidates(path, [""]) and snapshot.exists(path) and snapshot.is_source(path)):
        return None
    # A tree that does not say which folder it is in survives its moving, as a bare name does.
    name = "" if place[0] in passage.folders(snapshot) else claim.value.rstrip("/")
    return FileCheck(path=path, name=name, sought=name)


def task_check(claim: Mention, passage: Passage, snapshot: Snapshot, *, anywhere: bool) -> TaskCheck | None:
    """With `anywhere`, the task may be any package's: a text may say which only in its prose."""
    files = tasks.RUNNERS[claim.runner].files
    nearest = task_files(claim, passage, snapshot)
    if claim.runner == "mise":
        written = tasks.mise_scripts("", claim.value)
        scripts = (path for script in written for path in candidates(script, passage.bases))
        if script := next(filter(snapshot.exists, scripts), ""):
            folder = next(script.partition(place)[0] for place in tasks.MISE_FOLDERS[::-1] if place in script)
            return task(claim, nearest[0] if nearest else folder.rstrip(".") + files[0])
    found = _defining(claim, nearest, snapshot)
    if not found and anywhere and not (claim.is_guess or claim.place):
        found = _defining(
            claim, [path for name in files for path in snapshot.ending_in(name)][:_MANIFESTS], snapshot
        )
    return task(claim, found) if found else None


def task_files(claim: Mention, passage: Passage, snapshot: Snapshot) -> list[str]:
    """The files that a command's runner would read, nearest first. A workspace is given by its folder or its name."""
    found = [
        path for path in runner_files(claim, passage.folders(snapshot)) if _is_spelled_so(path, snapshot)
    ]
    if found or not claim.place:
        return found
    packages = snapshot.ending_in("package.json")[:_MANIFESTS]
    return [path for path in packages if tasks.is_package(snapshot.text(path), claim.place)]


def runner_files(claim: Mention, bases: list[str]) -> list[str]:
    """The files that could define what a command runs, nearest first."""
    files = [posixpath.join(claim.folder, claim.place, name) for name in tasks.RUNNERS[claim.runner].files]
    return [path for base in bases for name in files for path in candidates(name, [base])]


def candidates(written: str, bases: Iterable[str]) -> list[str]:
    """Where in the checkout a relative path could be, nearest first."""
    paths = (posixpath.normpath(posixpath.join(base, written)) for base in bases)
    return [path for path in paths if path not in (".", "..") and not path.startswith(("../", "/", "~"))]


def task(claim: Mention, path: str) -> TaskCheck:
    return TaskCheck(path=path, target=claim.value, runner=claim.runner, workspace=claim.place)


def _defining(claim: Mention, paths: list[str], snapshot: Snapshot) -> str:
    for path in paths:
        if claim.value in snapshot.text(path) or claim.runner in ("make", "just"):
            with suppress(Unrunnable):
                defined = tasks.Definitions(claim.runner, path, snapshot.text).names
                if claim.value in defined and snapshot.is_source(path):
                    return path
    return ""


def _is_spelled_so(path: str, snapshot: Snapshot) -> bool:
    """On some disks "makefile" would answer for "Makefile"."""
    return snapshot.exists(path) and path in snapshot.ending_in(path)


def joined(place: tuple[str, str], entry: str) -> str:
    base, dropped = place
    return posixpath.normpath(posixpath.join(base, entry.removeprefix(dropped).lstrip("/")))
