"""Tells the person, at their next prompt, of the notes that went stale while the agent worked. Light."""

from __future__ import annotations

from stilltrue.base import notices
from stilltrue.recall import frame
from stilltrue.recall.injected import BROKEN, Injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.base.session import Session
    from stilltrue.handlers.event import Event, Reply
    from stilltrue.recall.picks import Pick
    from stilltrue.store.index_read import Catalog

_MOST_SHOWN = 3
_RELAY = (
    "stilltrue: {} of the user's saved notes went stale in this session. "
    "Tell them once, briefly, to run `stilltrue verify`."
)


def tell_of_broken(reply: Reply, event: Event, session: Session, catalog: Catalog) -> None:
    if not session.records(BROKEN) or not (injected := Injected(session)).broken:
        return
    from stilltrue.recall import breakage

    stale = breakage.still_stale(catalog, session, injected)
    if stale and event.shows_messages:
        lines = [_line(pick, breakage.reason(pick)) for pick in stale[:_MOST_SHOWN]]
        more = [f"stilltrue: {len(stale) - _MOST_SHOWN} more went stale."] if stale[_MOST_SHOWN:] else []
        reply.message = "\n".join(filter(None, (reply.message, *lines, *more)))
    elif stale and not event.headless:
        reply.context = f"{_RELAY.format(len(stale))}\n{reply.context}".rstrip()


def _line(pick: Pick, reason: str) -> str:
    step = (
        "The agent's correction waits: `stilltrue review`"
        if pick.correction
        else "Run `stilltrue verify --fix`"
    )
    note = f'{pick.row.id} "{notices.excerpt(pick.row.text)}"'
    return f"stilltrue: {note} went stale in this session ({frame.quote(reason[:120])}). {step}."
