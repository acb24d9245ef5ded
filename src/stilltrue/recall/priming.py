"""Finds the notes that a prompt names the files of, or strongly matches."""

from __future__ import annotations

from collections.abc import Sequence

from stilltrue.recall import ranking
from stilltrue.recall.query import Query
from stilltrue.store import search
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.recall.places import Match
    from stilltrue.text.command_line import CommandLine

_MOST_NOTES = 5
# What is asked stands at the start or the end of a long prompt, and the paths between are pasted.
_EDGE = 1000


class Priming:
    """`matches` are the notes on its paths, and `strong` the best of the `hits`. The others have `objections`."""

    def __init__(
        self, catalog: Catalog, prompt: str, paths: Sequence[str] = (), command: CommandLine | None = None
    ) -> None:
        settings, root = catalog.settings, catalog.settings.root
        folder = settings.folder or root
        asked = prompt if len(prompt) <= 2 * _EDGE else f"{prompt[:_EDGE]} {prompt[-_EDGE:]}"
        typed = [word for word in asked.split() if "/" in word or "\\" in word or "." in word[:-1]]
        self.matches: list[Match] = []
        if typed or paths or command:
            from stilltrue.recall import places  # Most prompts name no file.

            paths = [*paths, *places.operand_files(command.operands, folder)] if command else paths
            named = [*places.from_root(paths, folder, root), *places.typed_paths(typed, folder, root)]
            self.matches = places.find(catalog, named, command.keys() if command else ())
        self.query = Query(catalog.db, prompt, [path.removeprefix(root) for path in paths] if prompt else ())
        closeness = None
        if settings["semantic_prompt"] and self.query.weights:
            from stilltrue.recall import semantic

            closeness = semantic.closeness(catalog, prompt, settings.scopes)
        sizes = search.sizes(catalog.db, settings.scopes)
        self.hits = ranking.rank(catalog.db, self.query, sizes, closeness=closeness)
        # Notes that the agent has count among the best, or a repeated prompt would bring the next five.
        self.strong: list[str] = []
        self.objections: dict[str, str] = {}
        for hit in self.hits:
            if len(self.strong) == _MOST_NOTES:
                self.objections[hit.id] = f"{_MOST_NOTES} better notes were chosen"
            elif objection := ranking.objection(self.query, hit, self.hits[0], sum(sizes.values())):
                self.objections[hit.id] = objection
            else:
                self.strong.append(hit.id)
