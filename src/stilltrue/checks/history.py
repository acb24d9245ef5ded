"""What git's history says of missing things: a fixed number of processes for any number of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from stilltrue.checks import generated, renames
from stilltrue.checks.absence import NEVER_HERE, OTHER_BRANCH
from stilltrue.checks.kinds import KINDS
from stilltrue.checks.listing import LOG, Change, Listing, pathspecs
from stilltrue.checks.result import FAILED, Absence, Result, Unrunnable

if TYPE_CHECKING:
    from stilltrue.checks.worktree import Worktree

_VERSIONS = 64  # of one file, latest first, in which to look for a line, a literal or a target


def settle(
    absences: list[Absence], known: list[Result | None], tree: Worktree, *, is_global: bool
) -> list[Result]:
    """Decide the absences whose result is not yet `known`, and say where what failed has gone."""
    listing = tree.listing
    results = {absence: result for absence, result in zip(absences, known, strict=True) if result}
    undecided = [absence for absence in absences if absence not in results]
    try:
        for absence, result in _decide(undecided, listing, is_global):
            results[absence] = result
    except Unrunnable as error:
        for absence in undecided:
            results.setdefault(absence, error.result(absence.check["kind"]))
    # A doubt turns a failure into an unrunnable result, and history may yet remove the doubt.
    gone = [
        a for a in absences if results[a].detail == a.failed().detail and not generated.is_outside(a.path)
    ]
    results |= _lost_paths([absence for absence in gone if absence.whole], tree)
    if named := [
        absence for absence in gone if absence.check["kind"] in ("name", "value") and not absence.now
    ]:
        from stilltrue.checks import renamed_names  # slow to load

        with suppress(Unrunnable):
            renamed_names.explain(named, tree)
        results |= {absence: absence.failed() for absence in named}
    for absence in absences:
        if absence.namesake and absence not in gone and results[absence].result != FAILED:
            results[absence] = absence.moved(absence.namesake)
    return [results[absence] for absence in absences]


def _lost_paths(lost: list[Absence], tree: Worktree) -> dict[Absence, Result]:
    ignored = tree.listing.would_ignore({absence.path for absence in lost if "derived" in absence.check})
    moved = renames.find({absence.path for absence in lost}, tree.listing)
    meant = renames.may_be_meant([absence for absence in lost if absence.namesake], moved, tree)
    results = {}
    for absence in lost:
        name, new = absence.check.get("name"), moved.get(absence.path, "")
        if name and f"/{new}".endswith(f"/{name}"):
            results[absence] = absence.moved(new)
        elif absence in meant:
            results[absence] = absence.moved(absence.namesake)
        elif absence.path in ignored and "derived" in absence.check:
            results[absence] = absence.excused("git now ignores it, so it may be generated or local")
        else:
            results[absence] = absence.failed(new)
    return results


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
            yield absence, absence.excused(OTHER_BRANCH if "seen" in check else NEVER_HERE)
    # These should be here, unless they were committed on another branch.
    elsewhere = once_had(expected, listing, "--all", "--reflog")
    for absence in expected:
        yield absence, absence.excused(OTHER_BRANCH) if absence in elsewhere else absence.failed()


def once_had(absences: list[Absence], listing: Listing, *revisions: str) -> set[Absence]:
    """Those whose thing is in some commit of these revisions."""
    found = {a for a in absences if not a.path and _had_symbol(a.check["symbol"], listing, revisions)}
    absences = [absence for absence in absences if absence.path]
    if not absences:
        return found
    versions = _versions({absence.path for absence in absences}, listing, revisions)
    paths = generated.with_folders(list(versions))
    partial = [absence for absence in absences if not absence.whole]
    texts = listing.texts({c.new for a in partial for c in versions.get(a.path, ())[:_VERSIONS] if c.new})
    found |= {absence for absence in absences if absence.whole and absence.path in paths}
    for absence in partial:
        holds = KINDS[absence.check["kind"]].holds
        if any(holds(texts[c.new], absence.check) for c in versions.get(absence.path, ()) if c.new in texts):
            found.add(absence)
    return found


def _versions(paths: set[str], listing: Listing, revisions: tuple[str, ...]) -> dict[str, list[Change]]:
    """The changes to each file at or under these paths, latest first."""
    versions: dict[str, list[Change]] = {}
    for change in listing.changes(*LOG, "--full-history", *revisions, "--stdin", stdin=pathspecs(paths)):
        versions.setdefault(change.path, []).append(change)
    return versions


def _had_symbol(symbol: str, listing: Listing, revisions: tuple[str, ...]) -> bool:
    """Whether a commit that changed how often the name occurs left it defined, or found it so."""
    from stilltrue.checks import file_types, source, symbols  # slow to load

    changes = listing.changes(*LOG, f"-S{source.parts(symbol)[-1]}", f"-n{_VERSIONS}", *revisions)
    code = [change for change in changes if file_types.of(change.path) == file_types.CODE]
    paths = {blob: change.path for change in code for blob in (change.old, change.new) if blob}
    return any(symbols.defines(text, paths[blob], symbol) for blob, text in listing.texts(paths).items())
