"""Chooses the few notes that a prompt needs, checks them, and fits them to a budget. Light."""

from __future__ import annotations

import os

from stilltrue.base import fast_json, files
from stilltrue.recall import frame, injected, ranking
from stilltrue.recall.query import Query
from stilltrue.store import search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from stilltrue.base.session import Session
    from stilltrue.checks.checker import Checker
    from stilltrue.checks.result import Result
    from stilltrue.config.routing import Settings
    from stilltrue.recall.ranking import Hit
    from stilltrue.store.index_read import Catalog, Row

CHARACTERS_PER_TOKEN = 4
_MOST_NOTES = 5
_MOST_RIVALS = 3
_CHECK_SECONDS = 0.5
# A hook prints at most 9,000 bytes, and its envelope and a message for the person need room too.
_MOST_BYTES = 8000


class Pick:
    """A note that passed the floor, with what its checks found."""

    __slots__ = ("remark", "results", "row", "verdict")

    def __init__(self, row: Row) -> None:
        self.row = row
        self.remark = ""
        self.results: list[Result] = []
        self.verdict = "unverifiable"


class Priming:
    """What one prompt gets. `given` are in `context`; `named` did not fit, and only their ids are.

    `passed_over` says, by id, why each of the other `hits` is not there.
    """

    __slots__ = ("context", "given", "hits", "named", "passed_over", "query", "size")

    def __init__(self, catalog: Catalog, prompt: str, attachments: Sequence[str] = ()) -> None:
        settings = catalog.settings
        self.query = Query(catalog.db, prompt, [_inside(path, settings) for path in attachments])
        closeness = None
        if settings["semantic_prompt"] and self.query.weights:
            from stilltrue.recall import semantic

            closeness = semantic.closeness(catalog, prompt, settings.scopes)
        sizes = search.sizes(catalog.db, settings.scopes)
        self.size = sum(sizes.values())
        self.hits = ranking.rank(catalog.db, self.query, sizes, closeness=closeness)
        self.passed_over: dict[str, str] = {}
        self.given: list[Pick] = []
        self.named: list[Pick] = []
        self.context = ""

    def choose(self, catalog: Catalog) -> list[Pick]:
        """The best notes above the floor that still stand, and any newer note that disputes one."""
        freshness = Freshness(catalog)
        rows: list[Row] = []
        for hit in self.hits:
            reason = self._objection(hit, len(rows))
            if not reason:
                found = [row for row in catalog.rows([hit.id]) if freshness.stands(row)]
                reason = "" if found else "its file was edited since it was indexed"
                rows += found
            if reason:
                self.passed_over[hit.id] = reason
        return _with_disputes(catalog, freshness, rows)

    def fill(self, picks: Sequence[Pick], max_tokens: int) -> None:
        """Fit whole notes to the budget, stale ones first."""
        lines: list[str] = []
        for pick in sorted(picks, key=lambda pick: pick.verdict != "stale"):
            line = frame.entry(pick.row, pick.verdict, pick.results, pick.remark)
            if _fits([*lines, line], max_tokens):
                lines.append(line)
                self.given.append(pick)
            else:
                self.named.append(pick)
                self.passed_over[pick.row.id] = "over the token budget"
        if self.named:
            rest = frame.rest([pick.row.id for pick in self.named])
            if _fits([*lines, rest], max_tokens):
                lines.append(rest)
        self.context = frame.wrap(lines)

    def _objection(self, hit: Hit, chosen: int) -> str:
        if chosen == _MOST_NOTES:
            return f"{_MOST_NOTES} better notes were chosen"
        return ranking.objection(self.query, hit, self.hits[0], self.size)


def check(picks: Sequence[Pick], checker: Checker) -> None:
    from stilltrue.checks.result import verdict

    found = checker.run_all([(pick.row.checks, pick.row.scope, pick.row.id) for pick in picks])
    for pick, results in zip(picks, found, strict=True):
        pick.results, pick.verdict = results, verdict(results)


def for_prompt(session: Session, catalog: Catalog, prompt: str, attachments: Sequence[str]) -> Priming:
    """What a prompt adds to the notes that the session has been given."""
    settings = catalog.settings
    priming = Priming(catalog, prompt, attachments)
    picks = priming.choose(catalog)
    if not picks:
        return priming
    checked = [pick for pick in picks if pick.row.checks]
    if checked:
        from stilltrue.checks.checker import checker_for

        check(checked, checker_for(settings, session, processes=False, seconds=_CHECK_SECONDS))
    # Notes that the agent has are dropped only now, or a repeated prompt would bring the next five.
    known = injected.recollect(session)
    news = [pick for pick in picks if known.get(pick.row.id) != [pick.row.revision, pick.verdict]]
    priming.fill(news, settings["max_tokens"])
    if priming.context:
        injected.record(session, [(pick.row, pick.verdict) for pick in news])
    return priming


def _with_disputes(catalog: Catalog, freshness: Freshness, rows: list[Row]) -> list[Pick]:
    picks = {row.id: Pick(row) for row in rows}
    for row in rows:
        ids = row.conflicts_with[:100]
        rivals = [r for r in catalog.rows(ids) if freshness.stands(r)] if ids else []
        newest = max(rivals, key=_age, default=row)
        if _age(newest) > _age(row) and newest.scope in catalog.settings.scopes:
            picks.setdefault(newest.id, Pick(newest))
    for pick in picks.values():
        rivals = [picks[other].row for other in pick.row.conflicts_with if other in picks][:_MOST_RIVALS]
        pick.remark = "; ".join(frame.dispute(rival.id, _age(rival) > _age(pick.row)) for rival in rivals)
    return list(picks.values())


def _age(row: Row) -> tuple[str, int]:
    """Greater for the newer note."""
    return row.updated or row.added, row.num


def _fits(lines: Sequence[str], max_tokens: int) -> bool:
    text = frame.wrap(lines)
    return len(text) <= max_tokens * CHARACTERS_PER_TOKEN and len(fast_json.dumps(text)) <= _MOST_BYTES


def _inside(path: str, settings: Settings) -> str:
    """A path without the folders above the checkout, which say nothing of the task."""
    return path.removeprefix(settings.workspace.root) if settings.workspace else path


class Freshness:
    """Each file is looked at once, and read only if it has changed since it was indexed."""

    __slots__ = ("_catalog", "_files")

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._files: dict[str, set[str] | None] = {}

    def stands(self, row: Row) -> bool:
        if row.file not in self._files:
            self._files[row.file] = self._changed_to(row.file)
        present = self._files[row.file]
        return present is None or self._catalog.fingerprint_of(row.id) in present

    def _changed_to(self, name: str) -> set[str] | None:
        """The fingerprints of a changed file's bullets; None if it has not changed."""
        path = os.path.join(self._catalog.settings.repo, name)
        signature = files.signature(path)
        if signature == self._catalog.signature_of(name):
            return None
        if not signature:
            return set()
        from stilltrue.store.document import Document

        try:
            document = Document(name, files.read(path) or b"")
        except (OSError, ValueError):
            return set()
        return {document.fingerprint(block) for block in document.bullets}
