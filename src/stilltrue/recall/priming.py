"""Chooses the few notes that a prompt needs, checks them, and fits them to a budget."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.recall import frame, places, ranking
from stilltrue.recall.injected import Injected
from stilltrue.recall.picks import Pick, Picker, fits, fitted, states
from stilltrue.recall.query import Query
from stilltrue.recall.ranking import Hit
from stilltrue.store import search
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.text.command_line import CommandLine

_MOST_NOTES = 5
# What is asked stands at the start or the end of a long prompt, and the paths between are pasted.
_EDGE = 1000


class Priming:
    """What one prompt gets. `given` are in `context`; `named` did not fit, and only their ids are.

    By id, `placed` has the path or command that brought a note, and `passed_over` why one is not there.
    """

    def __init__(
        self, catalog: Catalog, prompt: str, paths: Sequence[str] = (), command: CommandLine | None = None
    ) -> None:
        settings, root = catalog.settings, catalog.settings.root
        folder = settings.folder or root
        asked = prompt if len(prompt) <= 2 * _EDGE else f"{prompt[:_EDGE]} {prompt[-_EDGE:]}"
        paths = [*paths, *places.operand_files(command.operands, folder)] if command else paths
        self._matches = places.find(
            catalog,
            [*places.from_root(paths, folder, root), *places.typed_paths(asked, folder, root)],
            command.keys() if command else (),
        )
        self.query = Query(catalog.db, prompt, [path.removeprefix(root) for path in paths] if prompt else ())
        closeness = None
        if settings["semantic_prompt"] and self.query.weights:
            from stilltrue.recall import semantic

            closeness = semantic.closeness(catalog, prompt, settings.scopes)
        sizes = search.sizes(catalog.db, settings.scopes)
        self.size = sum(sizes.values())
        self.hits = ranking.rank(catalog.db, self.query, sizes, closeness=closeness)
        self.placed: dict[str, str] = {}
        self.passed_over: dict[str, str] = {}
        self.given: list[Pick] = []
        self.named: list[Pick] = []
        self.context = ""

    def choose(self, picker: Picker) -> list[Pick]:
        """The notes on its paths, the best above the floor, and any newer note that disputes one."""
        chosen: list[Pick] = []
        for match in self._matches[: 4 * places.MOST_NOTES]:
            if len(chosen) == places.MOST_NOTES:
                self.passed_over[match.id] = f"{places.MOST_NOTES} more specific notes come first"
            elif pick := picker.pick(match.id, frame.about(match.subject)):
                self.placed[match.id] = match.subject
                chosen.append(pick)
        ranked: list[Hit] = []
        for hit in self.hits:
            if hit.id in self.placed:
                continue
            if len(chosen) >= _MOST_NOTES:
                reason = f"{_MOST_NOTES} better notes were chosen"
            else:
                reason = ranking.objection(self.query, hit, self.hits[0], ranked, self.size)
            if not reason and (pick := picker.pick(hit.id)):
                self.passed_over.pop(hit.id, None)
                chosen.append(pick)
                ranked.append(hit)
            else:
                self.passed_over.setdefault(hit.id, reason or "its file was edited since it was indexed")
        return picker.with_rivals(chosen)

    def fill(self, picks: Sequence[Pick], characters: int, named_before: Sequence[Pick] = ()) -> None:
        """Fit whole notes to the budget, stale ones first."""
        self.given = fitted(picks, characters)
        left_out = [pick for pick in picks if pick not in self.given]
        self.passed_over.update({pick.row.id: "over the token budget" for pick in left_out})
        self.named = [pick for pick in left_out if pick not in named_before]
        lines = [pick.line for pick in self.given]
        rest = frame.rest([pick.row.id for pick in self.named])
        self.context = frame.wrap(
            [*lines, rest] if self.named and fits([*lines, rest], characters) else lines
        )


def for_prompt(
    session: Session,
    catalog: Catalog,
    table: VerdictTable,
    prompt: str,
    attachments: Sequence[str],
    transcript: str | None = None,
) -> Priming:
    """What a prompt adds to the notes that the session has been given."""
    injected, picker = Injected(session), Picker(catalog, session, table)
    injected.look_for_compaction(transcript)
    priming = Priming(catalog, prompt, attachments)
    picks = priming.choose(picker)
    picker.check(picks)
    # Notes that the agent has are dropped only now, or a repeated prompt would bring the next five.
    news = [pick for pick in picks if injected.notes.get(pick.row.id) != pick.state]
    named = [pick for pick in news if injected.named.get(pick.row.id) == pick.row.revision]
    budget = catalog.settings.budget
    if injected.lacks_pins:
        pinned = picker.unseen_pinned(injected, [pick.row.id for pick in news])
        news, budget = [*pinned, *news], budget + sum(len(pick.line) + 1 for pick in pinned)
    priming.fill(news, budget, named)
    if priming.context or injected.lacks_pins:
        unfitted = {pick.row.id: pick.row.revision for pick in priming.named}
        injected.add(states(priming.given), named=unfitted, pins=True)
    return priming
