"""What a view is given: the request's fields, the memory, and ways to answer."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlencode

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from stilltrue.errors import StilltrueError
from stilltrue.memory.api import Memory
from stilltrue.memory.review import Item
from stilltrue.note import Note
from stilltrue.web import rendering

if TYPE_CHECKING:
    from stilltrue.gate.receipt import Receipt
    from stilltrue.store.workspaces import Place

HarnessReport = Callable[[], list[dict[str, Any]]]
# In a form an empty value means "not chosen", so the global notes' place needs another name there.
GLOBAL = "*"
_STATUSES = {
    "not-found": 404,
    "wrong-method": 405,
    "stale-revision": 409,
    "wrong-status": 409,
    "too-large": 413,
    "internal": 500,
    "io": 500,
    "busy": 503,
}


class Message(NamedTuple):
    """`details` name the notes, a line each. With a `receipt` that holds a change, undo is offered.

    `item` is the one of the review that then gets the focus.
    """

    text: str
    details: Sequence[str] = ()
    tone: str = ""
    receipt: Receipt | None = None
    item: str = ""


@dataclass
class PageOutcome:
    """What a form did, and where it led. Its message is shown once."""

    path: str
    query: Mapping[str, object]
    message: Message | None = None
    shown: bool = False


@dataclass
class Instance:
    """One run of `stilltrue ui`. Outcomes stay here, so an address holds only a key and puts no words on the page."""

    folder: str
    profile: str
    harnesses: HarnessReport
    token: str
    outcomes: dict[str, PageOutcome] = field(default_factory=dict)
    # An item of the review keeps the place that it first had, also once it is undone.
    review_order: dict[str, int] = field(default_factory=dict)

    def keep(self, outcome: PageOutcome) -> str:
        key = secrets.token_urlsafe(12)
        self.outcomes[key] = outcome
        return key

    def url(self, path: str, /, **fields: object) -> str:
        query = {"token": self.token, **{name: value for name, value in fields.items() if value}}
        return f"{quote(path)}?{urlencode(query, errors='replace')}"


class PageRequest:
    """`fields` are the query's for a GET, and the form's for a POST. `refusal` says why that was not carried out."""

    def __init__(self, instance: Instance, raw: Request) -> None:
        self.instance = instance
        self.id: str = raw.path_params.get("id", "")
        self.fields: ImmutableMultiDict[str, str] = raw.query_params
        self.refusal: StilltrueError | None = None
        self._path: str = raw.scope["path"]
        self._posted = raw.method == "POST"

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def number(self, name: str, least: int = 1) -> int:
        """A field that holds a count. Anything else reads as `least`."""
        value = self[name]
        return max(least, int(value)) if value.isdecimal() and len(value) < 10 else least

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.instance.folder, self.instance.profile, agent=False)

    @cached_property
    def places(self) -> list[Place]:
        return self.memory.places()

    @cached_property
    def queue(self) -> list[Item]:
        return self.memory.queue(all_workspaces=True)

    @property
    def note(self) -> Note:
        """The note that the address names, as it is now."""
        return self.memory.glance(self.id)[0]

    def notes_by_id(self, *ids: str) -> dict[str, Note]:
        """Those of these notes that are still there."""
        try:
            return {note.id: note for note in self.memory.glance(*ids)}
        except StilltrueError as error:
            if error.code not in ("not-found", "ambiguous-id"):
                raise
        return {id: note for each in ids for id, note in self.notes_by_id(each).items()} if ids[1:] else {}

    def chosen_place(self) -> Place:
        """The place that the `workspace` field names, which must be global or have a checkout."""
        for place in self.places:
            if (place.id or GLOBAL) == self["workspace"] and (place.checkout or not place.id):
                return place
        raise StilltrueError("bad-workspace", "That workspace has no checkout here. Choose another.")

    def nearest_workspace(self) -> str:
        """What a `workspace` field starts as: the project that the page was opened in, if any."""
        return next((place.id for place in self.places if place.is_here), GLOBAL)

    def place_of(self, note: Note) -> Place | None:
        return next((place for place in self.places if note.scope in place.scopes), None)

    def memory_in(self, place: Place | None) -> Memory:
        """The memory as seen from a workspace's own checkout; in this one, from the folder that `ui` was run in."""
        if place and place.checkout and not place.is_here:
            return Memory(place.checkout, self.instance.profile, agent=False)
        return self.memory

    def memory_of(self, note: Note) -> Memory:
        return self.memory_in(self.place_of(note))

    def page(self, template: str, message: Message | None = None, **values: object) -> Response:
        """`message` stands in for the words of a `refusal`."""
        outcome = self.instance.outcomes.get(self["said"])
        if self.refusal and not message:
            message = Message(self.refusal.detail, tone="danger")
        elif outcome and not (message or outcome.shown):
            message, outcome.shown = outcome.message, True
        shared = {"waiting": len(self.queue), "places": self.places, "message": message, "unsaved": ""}
        return self._html(template, {**shared, **values})

    def confirmation(self, *questions: str) -> Response:
        """For a form with an `ask` field. The script asks by itself, and then leaves that field out."""
        fields = self.fields.multi_items()
        return self.page("confirm.html", questions=questions, path=self._path, fields=fields)

    def failure(self, error: StilltrueError) -> Response:
        """Asks nothing of the memory, which may be what failed. A text that was posted comes back."""
        self.refusal, unsaved = error, self["text"] if self._posted else ""
        return self._html("failure.html", {"waiting": 0, "message": None, "unsaved": unsaved})

    def redirect(self, path: str, message: Message | None = None, /, **query: object) -> Response:
        """With a message, this is the form's outcome."""
        if message:
            query = {**query, "said": self.instance.keep(PageOutcome(path, query, message))}
        return RedirectResponse(self.instance.url(path, **query), 303)

    def _html(self, template: str, values: Mapping[str, object]) -> Response:
        shared = {
            "instance": self.instance,
            "url": self.instance.url,
            "section": self._path.split("/")[1],
            "GLOBAL": GLOBAL,
            "said": self["said"] if self["said"] in self.instance.outcomes else "",
            "error": self.refusal,
        }
        html = rendering.TEMPLATES.get_template(template).render({**shared, **values})
        status = _STATUSES.get(self.refusal.code, 400) if self.refusal else 200
        return HTMLResponse(html.encode(errors="replace"), status)
