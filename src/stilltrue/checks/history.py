"""What git's history says of missing things: a fixed number of processes for any number."""

from __future__ import annotations

import os
from collections.abc import Iterator

from stilltrue.checks import content, generated, renames, symbols
from stilltrue.checks.absence import NEVER_HERE
from stilltrue.checks.kinds import KINDS
from stilltrue.checks.languages import LANGUAGES
from stilltrue.checks.listing import Listing, pathspecs
from stilltrue.checks.result import FAILED, UNRUNNABLE, Absence, Result, Unrunnable
from stilltrue.checks.worktree import is_outside

_VERSIONS = 64  # of one file, latest first, in which to look for a line, a literal or a target
_VERSION_BYTES = 64 << 20
# A project's config can change what `git log` prints, or have it run a program, unless told otherwise.
LOG = ("log", "-z", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-follow")


def settle(
    absences: list[Absence], known: list[Result | None], listing: Listing, *, is_global: bool
) -> list[Result]:
    """Decide the absences whose result is not yet `known`, and say where what failed has gone."""
    results = {absence: result for absence, result in zip(absences, known, strict=True) if result}
    undecided = [absence for absence in absences if absence not in results]
    try:
        for absence, result in _decide(undecided, listing, is_global):
            results[absence] = result
    except Unrunnable as error:
        for absence in undecided:
            results.setdefault(absence, Result(absence.check["kind"], UNRUNNABLE, str(error)))
    lost = [a for a in absences if a.whole and results[a].result == FAILED and not is_outside(a.path)]
    ignored = listing.would_ignore({absence.path for absence in lost if "derived" in absence.check})
    moved = renames.find({absence.path for absence in lost}, listing)
    for absence in lost:
        if absence.path in ignored and absence.path not in moved and "derived" in absence.check:
            results[absence] = absence.excused("git now ignores it, so it may be generated or local")
        else:
            results[absence] = absence.failed(moved.get(absence.path, ""))
    return [results[absence] for absence in absences]


def _decide(absences: list[Absence], listing: Listing, is_global: bool) -> Iterator[tuple[Absence, Result]]:
    had = once_had(absences, listing, "HEAD")
    expected = []
    for absence in absences:
        check = absence.check
        untied = "seen" not in check and "derived" not in check and not is_global
        if absence in had:
            yield absence, absence.failed()
        elif untied or listing.checkout.owns(check.get("seen", "")):
            expected.append(absence)
        else:
            yield absence, absence.excused(NEVER_HERE)
    # These should be here, unless they were committed on another branch.
    elsewhere = once_had(expected, listing, "--all", "--reflog")
    for absence in expected:
        yield absence, absence.excused(NEVER_HERE) if absence in elsewhere else absence.failed()


def once_had(absences: list[Absence], listing: Listing, *revisions: str) -> set[Absence]:
    """Those whose thing is in some commit of these revisions."""
    found = {a for a in absences if not a.path and _had_symbol(a.check["symbol"], listing, revisions)}
    absences = [absence for absence in absences if absence.path]
    if not absences:
        return found
    versions = _versions({absence.path for absence in absences}, listing, revisions)
    paths = generated.with_folders(list(versions))
    partial = [absence for absence in absences if not absence.whole]
    texts = _texts({blob for a in partial for blob in versions.get(a.path, ())[:_VERSIONS]}, listing)
    found |= {absence for absence in absences if absence.whole and absence.path in paths}
    for absence in partial:
        blobs = versions.get(absence.path, ())
        if any(
            KINDS[absence.check["kind"]].holds(texts[blob], absence.check) for blob in blobs if blob in texts
        ):
            found.add(absence)
    return found


def _versions(paths: set[str], listing: Listing, revisions: tuple[str, ...]) -> dict[str, list[str]]:
    """The object ids that each file at or under these paths has had, latest first."""
    options = (
        "--raw",
        "--no-abbrev",
        "--format=",
        "--full-history",
        "--ignore-missing",
        *revisions,
        "--stdin",
    )
    fields = listing.fields(*LOG, *options, stdin=pathspecs(paths))
    versions: dict[str, list[str]] = {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        blobs = versions.setdefault(path, [])
        if (blob := change.split()[3]).strip("0"):
            blobs.append(blob)
    return versions


def _texts(blobs: set[str], listing: Listing) -> dict[str, str]:
    """The text of those that git has at hand and that are not huge."""
    if not blobs:
        return {}
    sizes = listing.run("cat-file", "--batch-check", stdin="\n".join(blobs).encode()).decode().splitlines()
    wanted, total = [], 0
    for size, blob in sorted((int(row[2]), row[0]) for row in map(str.split, sizes) if row[1] == "blob"):
        if (total := total + size) <= _VERSION_BYTES:
            wanted.append((blob, size))
    output = listing.run("cat-file", "--batch", stdin="\n".join(blob for blob, _ in wanted).encode())
    texts, position = {}, 0
    for blob, size in wanted:
        start = output.find(b"\n", position) + 1
        position = start + size + 1
        try:
            texts[blob] = content.as_text(output[start : start + size], blob)
        except Unrunnable:
            continue
    return texts


def _had_symbol(symbol: str, listing: Listing, revisions: tuple[str, ...]) -> bool:
    """Whether a commit that changed how often the name occurs left it defined, or found it so."""
    name = symbols.parts(symbol)[-1]
    options = ("--raw", "--no-abbrev", "--format=", "--ignore-missing", f"-S{name}", f"-n{_VERSIONS}")
    fields = listing.fields(*LOG, *options, *revisions)
    paths = {
        blob: path
        for change, path in zip(fields[::2], fields[1::2], strict=False)
        for blob in change.split()[2:4]
        if blob.strip("0") and os.path.splitext(path)[1] in LANGUAGES
    }
    return any(
        symbols.defines(text, paths[blob], symbol) for blob, text in _texts(set(paths), listing).items()
    )
