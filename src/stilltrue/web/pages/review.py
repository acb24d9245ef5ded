"""The review queue. This is the only part of the page that shows a quarantined text."""

from collections import Counter

from starlette.responses import Response

from stilltrue.base.paging import page_of
from stilltrue.base.plural import counted
from stilltrue.errors import StilltrueError
from stilltrue.memory.review import DONE, Item
from stilltrue.note import Note
from stilltrue.web import wording
from stilltrue.web.request import Message, PageRequest

_PAGE_SIZE = 20
_CONFLICTS_SHOWN = 3
_REFUSALS = {
    "stale-revision": "it has changed since the page was loaded.",
    "wrong-status": "it has been settled already.",
    "not-found": "it is no longer there.",
}


def show(request: PageRequest, at: str = "", message: Message | None = None) -> Response:
    """Focus goes to the item that `at` names, or else to the one in the place that `position` names."""
    at, order = at or request["at"], request.instance.review_order
    queue = sorted(request.queue, key=lambda item: order.setdefault(_identify(item), len(order)))
    items = [item for item in queue if request["tab"] in ("", wording.TABS[item.kind])]
    found = next((index for index, item in enumerate(items) if at in (item.note.id, _identify(item))), None)
    number = request.number("page") if found is None else found // _PAGE_SIZE + 1
    page = page_of(items, number, _PAGE_SIZE)
    position = request.number("position") if found is None else found % _PAGE_SIZE + 1
    ids = {id for item in page.items for id in _mentioned(item)}
    typed = request["text"] if request.refusal and request["choice"] == "edit" else ""
    if request["editing"]:
        typed = next((item.text for item in page.items if item.note.id == at), "")
    editable = any(item.note.id == at and "edit" in item.choices.values() for item in page.items)
    notes = [item.note for item in page.items]
    bulk = {name: key for item in page.items for key, name in item.choices.items() if _in_bulk(item, name)}
    return request.page(
        "review.html",
        message,
        page=page,
        tab=request["tab"],
        tabs=Counter(wording.TABS[item.kind] for item in request.queue),
        focus=min(position, len(page.items)),
        checked=request.notes_by_id(*ids),
        quotes={note.id: request.memory.quote_source(note.id) for note in notes if note.sources},
        bulk=bulk,
        typed={at: typed} if typed and editable else {},
        unsaved="" if editable else typed,
        handle=_handle,
        identify=_identify,
    )


def decide(request: PageRequest) -> Response:
    """Apply one choice to one item, or to each selected item that offers it."""
    choice, handles = request["choice"], list(dict.fromkeys(request.fields.getlist("item")))
    if choice not in DONE:
        raise StilltrueError("usage", "That is not one of the review's choices.")
    if not handles:
        raise StilltrueError("usage", "Nothing is selected. Tick the items first.")
    # An item that has changed is still found, though under another revision.
    items = {_handle(item).rpartition(":")[0]: item for item in request.memory.queue(all_workspaces=True)}
    chosen = {handle: items.get(handle.rpartition(":")[0]) for handle in handles}
    offering = [item for item in chosen.values() if item and choice in item.choices.values()]
    questions = [question for item in offering if (question := wording.question(item, choice))]
    if questions and request["ask"]:
        opening = f"{wording.button(choice)} {len(offering)} items? That includes:"
        return request.confirmation(*([opening] if offering[1:] else []), *questions)
    settled, left, text = [], [], request["text"].strip()
    with request.memory.undoable() as receipt:
        for handle, item in chosen.items():
            id, other, revision = (*handle.split(":"), "", "")[:3]
            try:
                if item and len(handles) > 1 and not _in_bulk(item, choice):
                    raise StilltrueError("usage", "it has to be settled by itself.")
                note = request.memory.decide(id, choice, other=other or None, text=text, if_revision=revision)
            except StilltrueError as error:
                left.append(_refusal(request, id, item, choice, error))
                if len(handles) == 1:
                    request.refusal = error
                    return show(request, id, Message("Nothing was done.", left, "danger"))
                continue
            if choice == "edit" and note.status == "quarantined":
                why = f"That text stays in quarantine ({', '.join(note.reasons)}). Reword it, or release it."
                held = Message(why, [wording.name(note)], "warning", receipt)
                return request.redirect("/review", held, at=note.id, editing=1)
            settled.append(_result(item, choice, note))
    undoable = receipt.undoable_part()
    final = len(receipt.changes) - len(undoable.changes)
    said = [wording.settled(choice, len(settled))] if settled else []
    said += [f"Left {counted(len(left), 'item')} alone."] if left else []
    said += [f"Undo takes back {len(settled) - final} of them."] if final and undoable.can_undo else []
    # After an undo, the focus goes to the first item that has come back.
    first = next((name for name in map(_identify, offering) if undoable.changes.keys() & name.split()), "")
    message = Message(" ".join(said), left + settled, "warning" if left else "", undoable, first)
    place = {name: request[name] for name in ("tab", "page", "position")}
    return request.redirect("/review", message, **place)


def _identify(item: Item) -> str:
    """Names an item, whatever its text and whichever note of a conflict is the newer."""
    return " ".join(sorted((item.note.id, _rival(item)))).strip()


def _handle(item: Item) -> str:
    """Names an item as it was shown, so that a choice never lands on something that the person has not seen."""
    return f"{item.note.id}:{_rival(item)}:{item.revision}"


def _rival(item: Item) -> str:
    return item.other.id if item.other and item.kind == "conflict" else ""


def _in_bulk(item: Item, choice: str) -> bool:
    return choice != "edit" and (item.is_dated or choice not in ("newer", "older"))


def _mentioned(item: Item) -> list[str]:
    rivals = item.note.conflicts_with[:_CONFLICTS_SHOWN] if item.kind == "proposed" else ()
    reasons = (reason.partition(":") for reason in item.note.reasons)
    cited = [id for kind, _, id in reasons if kind in ("similar", "contradicts")]
    return [item.note.id, *([item.other.id] if item.other else ()), *rivals, *cited]


def _refusal(request: PageRequest, id: str, item: Item | None, choice: str, error: StilltrueError) -> str:
    note = item.note.but(text=item.text) if item else request.notes_by_id(id).get(id)
    name = wording.name(note) if note else "That item"
    if item and choice not in item.choices.values():
        return f"{name}: it does not offer that choice."
    return f"{name}: {_REFUSALS.get(error.code, error.detail)}"


def _result(item: Item | None, choice: str, note: Note) -> str:
    """What a decision did, which is not always what its button says."""
    name = wording.name(note)
    if not item:
        return name
    if item.kind == "conflict" and item.other:
        other = wording.name(item.other if note.id == item.note.id else item.note)
        return f"{name} and {other}" if choice == "both" else f"{name} stays; {other} is retracted."
    if choice == "reject" and item.kind == "withheld":
        return f"The line is deleted from {item.note.file}."
    if choice == "reject":
        return f"{wording.name(item.other)} stays as it is." if item.other else name
    if note.status != "active":
        return f"{name} is now {note.status}."
    if note.id not in (item.note.id, item.note.supersedes):
        return f"{name} was there already, as note {note.id}."
    return f"{name} It disagrees with another note." if note.conflicts_with else name
