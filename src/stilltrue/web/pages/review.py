"""The review queue. This is the only part of the page that shows a quarantined text."""

from __future__ import annotations

from collections import Counter

from starlette.responses import Response

from stilltrue.base.paging import page_of
from stilltrue.errors import StilltrueError
from stilltrue.memory.review import Item
from stilltrue.web import wording
from stilltrue.web.request import PageRequest

_PAGE_SIZE = 20
_RIVALS_SHOWN = 3
_OVERTAKEN = ("stale-revision", "wrong-status", "not-found")


def show(request: PageRequest, error: StilltrueError | None = None, at: str = "") -> Response:
    """Focus goes to the item of the note `at`, or else to the one in the place that `position` names."""
    at = at or request["at"]
    items = [item for item in request.queue if request["tab"] in ("", wording.TABS[item.kind])]
    found = next((index for index, item in enumerate(items) if item.note.id == at), None)
    number = request.number("page") if found is None else found // _PAGE_SIZE + 1
    page = page_of(items, number, _PAGE_SIZE)
    position = request.number("position") if found is None else found % _PAGE_SIZE + 1
    ids = {id for item in page.items for id in _mentioned(item)}
    return request.page(
        "review.html",
        error,
        page=page,
        tab=request["tab"],
        tabs=Counter(wording.TABS[item.kind] for item in request.queue),
        focus=min(position, len(page.items)),
        checked={note.id: note for note in request.memory.glance(*ids)},
        quotes={
            item.note.id: request.memory.quote_source(item.note.id)
            for item in page.items
            if item.note.sources
        },
        bulk={choice: key for item in page.items for key, choice in item.choices.items() if choice != "edit"},
        typed={at: request["text"]} if error and request["choice"] == "edit" else {},
        handle=_handle,
        outcome=_outcome(request),
    )


def decide(request: PageRequest) -> Response:
    """Apply one choice to one item, or to each selected item that offers it."""
    choice, handles = request["choice"], request.fields.getlist("item")
    if choice not in wording.CHOICES:
        raise StilltrueError("usage", "That is not one of the review's choices.")
    if not handles:
        return show(request, StilltrueError("usage", "Nothing is selected. Tick the items first."))
    settled = 0
    for handle in handles:
        id, other, revision = (*handle.split(":"), "", "")[:3]
        try:
            note = request.memory.decide(
                id, choice, other=other or None, text=request["text"].strip(), if_revision=revision
            )
        except StilltrueError as error:
            if len(handles) == 1 or error.code not in (*_OVERTAKEN, "usage"):
                return show(request, error, id)
        else:
            if choice == "edit" and note.status == "quarantined":
                return request.redirect("/review", done=note.status, at=note.id)
            settled += 1
    where = {name: request[name] for name in ("tab", "page", "position")}
    return request.redirect("/review", choice=choice, settled=settled, left=len(handles) - settled, **where)


def _handle(item: Item) -> str:
    """Names an item as it was shown, so that a choice never lands on something that the person has not seen."""
    return f"{item.note.id}:{item.other.id if item.other and item.kind == 'conflict' else ''}:{item.revision}"


def _mentioned(item: Item) -> list[str]:
    rivals = item.note.conflicts_with[:_RIVALS_SHOWN] if item.kind == "proposed" else ()
    return [item.note.id, *([item.other.id] if item.other else ()), *rivals]


def _outcome(request: PageRequest) -> tuple[str, int, int] | None:
    """The last choice, how many items it settled, and how many it left alone."""
    if request["choice"] in wording.CHOICES and (request["settled"] or request["left"]):
        return request["choice"], request.number("settled", 0), request.number("left", 0)
    return None
