"""The whole memory at a glance, across workspaces. Nothing here starts a `cmd` check."""

from collections import Counter
from typing import NamedTuple

from stilltrue.base.paging import Page, page_of
from stilltrue.checks import result
from stilltrue.checks.spec import shown
from stilltrue.errors import StilltrueError
from stilltrue.memory.context import Context, UseCases
from stilltrue.note import Note
from stilltrue.recall.checkers import Checkers
from stilltrue.store.fields import redacted
from stilltrue.store.index_read import Row
from stilltrue.store.selection import Selection, tags_in_use
from stilltrue.store.workspaces import Place, Workspaces

_PAGE_SIZE = 40
_STALE_SHOWN = 4
_CHECK_SECONDS = 10


class Overview(NamedTuple):
    """How many active notes of each verdict each place has, and the newest of the stale ones."""

    verdicts: dict[Place, Counter[str]]
    stale: list[Note]


class Dossier(NamedTuple):
    """A note with its provenance, its checks as a person would type them, and the words it was learnt from."""

    note: Note
    checks: list[str]
    quote: str | None


class OverviewCases(UseCases):
    def places(self) -> list[Place]:
        """Each known workspace with its checkout on this machine, and one place for the global notes."""
        here = self._context.default_workspace
        with self._context.reading() as store:
            return Workspaces(store.index, here.keys if here else ()).places

    def tags(self) -> list[str]:
        """The tags of the active notes, in all workspaces."""
        with self._context.reading() as store:
            return tags_in_use(store.index)

    def overview(self) -> Overview:
        """Count the verdicts of all active notes by place. No `cmd` check is started."""
        with self._context.reading() as store:
            workspaces = Workspaces(store.index)
            verdicts: dict[Place, Counter[str]] = {place: Counter() for place in workspaces.places}
            judged = _verdicts(self._context, store.index.newest_first())
            for (scope, verdict), count in Counter((row.scope, found) for row, found in judged).items():
                verdicts.setdefault(workspaces.place(scope), Counter())[verdict] += count
            stale = [row.id for row, found in judged if found == "stale"][:_STALE_SHOWN]
        return Overview(verdicts, self.glance(*stale))

    def browse(
        self,
        words: str = "",
        *,
        status: str = "active",
        place: str | None = None,
        verdict: str = "",
        origin: str = "",
        tag: str = "",
        pinned: bool = False,
        page: int = 1,
    ) -> Page[Note]:
        """A page of the active or retracted notes that hold all of `words`, newest first.

        `place` is the id of one of `places()`, and None stands for all. No `cmd` check is started.
        """
        if status not in ("active", "retracted"):
            raise StilltrueError("usage", f"{status!r} notes cannot be browsed. Use active or retracted.")
        if verdict not in ("", result.VERIFIED, result.STALE, result.UNVERIFIABLE):
            raise StilltrueError("usage", f"{verdict!r} is no verdict. Use verified, stale or unverifiable.")
        with self._context.reading() as store:
            scopes = None if place is None else Workspaces(store.index).place(place).scopes
            selection = Selection(words, origin, tag, pinned)
            if status == "retracted":
                notes = [redacted(note) for note in reversed(store.notes(status, scopes))]
                return page_of([*filter(selection.admits, notes)], page, _PAGE_SIZE)
            rows = list(filter(selection.admits, store.index.newest_first(scopes)))
            if verdict:
                # Verdicts are never stored, so this filter has to check every note that passes the others.
                rows = [row for row, found in _verdicts(self._context, rows) if found == verdict]
            shown = page_of(rows, page, _PAGE_SIZE)
            notes = store.index.notes_by_id([row.id for row in shown.items])
        return Page(_passive_checkers(self._context).check(notes), shown.total, shown.number, shown.last)

    def glance(self, *ids: str) -> list[Note]:
        """As `show` for each id, but a `cmd` check gives what it found when a session last started."""
        return _passive_checkers(self._context).check([*map(redacted, self._context.find(*ids))])

    def dossier(self, id: str) -> Dossier:
        """A glance at one note, with where it came from. It reads transcripts, so it is for the person only."""
        from stilltrue.learn import provenance

        self._context.person_only("Reading a transcript")
        [note] = self.glance(id)
        checks = [*map(shown, note.specs)]
        if not note.text:  # its source would tell what the note withholds
            return Dossier(note, checks, None)
        audited = note.but(provenance=provenance.audit(self._context.settings, note))
        return Dossier(audited, checks, provenance.quote(self._context.settings, note))


def _passive_checkers(context: Context) -> Checkers:
    return Checkers(context.settings, commands=False, seconds=_CHECK_SECONDS)


def _verdicts(context: Context, rows: list[Row]) -> list[tuple[Row, str]]:
    results = _passive_checkers(context).run([(row.checks, row.scope, row.id) for row in rows])
    return list(zip(rows, map(result.verdict, results), strict=True))
