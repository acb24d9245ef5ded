"""The review queue. This is the only part of the page that shows a quarantined text."""

from __future__ import annotations

from collections import Counter

from starlette.responses import Response

from stilltrue.base.paging import page_of
from stilltrue.errors import StilltrueError
from stilltrue.memory.review import Item
from stilltrue.web import wording
from stilltrue.web.visit import Visit

_PAGE_SIZE = 20
_RIVALS_SHOWN = 3
_OVERTAKEN = ("stale-revision", "wrong-status", "not-found")


def show(visit: Visit, error: StilltrueError | None = None, at: str = "") -> Response:
    """Focus goes to the item of the note `at`, or else to the one in the place that `position` names."""
    at = at or visit["at"]
    items = [item for item in visit.queue if visit["tab"] in ("", wording.TABS[item.kind])]
    found = next((index for index, item in enumerate(items) if item.note.id == at), None)
    number = visit.number("page") if found is None else found // _PAGE_SIZE + 1
    page = page_of(items, number, _PAGE_SIZE)
    position = visit.number("position") if found is None else found % _PAGE_SIZE + 1
    ids = {id for item in page.items for id in _mentioned(item)}
    return visit.page(
        "review.html",
        error,
        page=page,
        tab=visit["tab"],
        tabs=Counter(wording.TABS[item.kind] for item in visit.queue),
        focus=min(position, len(page.items)),
        checked={note.id: note for note in visit.memory.glance(*ids)},
        quotes={
            item.note.id: visit.memory.quote_source(item.note.id) for item in page.items if item.note.sources
        },
        bulk={choice: key for item in page.items for key, choice in item.choices.items() if choice != "edit"},
        typed={at: visit["text"]} if error and visit["choice"] == "edit" else {},
        handle=_handle,
        outcome=_outcome(visit),
    )


def decide(visit: Visit) -> Response:
    """Apply one choice to one item, or to each selected item that offers it."""
    choice, handles = visit["choice"], visit.fields.getlist("item")
    if choice not in wording.CHOICES:
        raise StilltrueError("usage", "That is not one of the review's choices.")
    if not handles:
        return show(visit, StilltrueError("usage", "Nothing is selected. Tick the items first."))
    settled = 0
    for handle in handles:
        id, other, revision = (*handle.split(":"), "", "")[:3]
        try:
            note = visit.memory.decide(
                id, choice, other=other or None, text=visit["text"].strip(), if_revision=revision
            )
        except StilltrueError as error:
            if len(handles) == 1 or error.code not in (*_OVERTAKEN, "usage"):
                return show(visit, error, id)
        else:
            if choice == "edit" and note.status == "quarantined":
                return visit.redirect("/review", done=note.status, at=note.id)
            settled += 1
    where = {name: visit[name] for name in ("tab", "page", "position")}
    return visit.redirect("/review", choice=choice, settled=settled, left=len(handles) - settled, **where)


def _handle(item: Item) -> str:
    """Names an item as it was shown, so that a choice never lands on something that the person has not seen."""
    return f"{item.note.id}:{item.other.id if item.other and item.kind == 'conflict' else ''}:{item.revision}"


def _mentioned(item: Item) -> list[str]:
    rivals = item.note.conflicts_with[:_RIVALS_SHOWN] if item.kind == "proposed" else ()
    return [item.note.id, *([item.other.id] if item.other else ()), *rivals]


def _outcome(visit: Visit) -> tuple[str, int, int] | None:
    """The last choice, how many items it settled, and how many it left alone."""
    if visit["choice"] in wording.CHOICES and (visit["settled"] or visit["left"]):
        return visit["choice"], visit.number("settled", 0), visit.number("left", 0)
    return None
