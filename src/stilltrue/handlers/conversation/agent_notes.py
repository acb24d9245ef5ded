"""What an agent has saved: find its session, confirm its quote, and show the person."""

import time
from functools import cache
from typing import Any

from stilltrue.base import log, notices
from stilltrue.base.session import Session, key_of
from stilltrue.config.routing import Settings
from stilltrue.config.session_starts import for_session
from stilltrue.config.workspace import name_of
from stilltrue.errors import StilltrueError
from stilltrue.handlers.conversation.reply import relayed
from stilltrue.handlers.conversation.state import Conversation, how_to_undo, offer_global, quoted, scoped
from stilltrue.handlers.event import Event, Reply
from stilltrue.learn import pending
from stilltrue.learn.watcher import LATEST_SESSIONS, transcript_of
from stilltrue.memory import confirmation
from stilltrue.memory.confirmation import Settled, Witness
from stilltrue.note import Note
from stilltrue.recall import frame
from stilltrue.recall.injected import TURN, Injected
from stilltrue.store import claims
from stilltrue.store.claims import AgentWrite

# A harness may write a turn's last rows a moment after its stop hook.
_PAUSES = (0, 0.2, 0.6)


def settle(event: Event, settings: Settings, session: Session, *, at_start: bool = False) -> None:
    """Settle the claims of this session and of those that have ended their turn, and leave a notice of each.

    A session start takes the others too: it cannot tell a session that is at work from one that was killed.
    """
    sessions = {
        key_of(each.facts["harness"], each.facts["session"]): each.facts for each in pending.watched(settings)
    }
    sessions.pop(session.key, None)
    sessions[session.key] = pending.facts_of(settings, event, headless=event.headless)
    working = claims.open_turns(session.db, TURN).keys() - {session.key}
    conversation = Conversation(settings, session)
    witness = cache(lambda key: _witness(key, sessions[key]))
    for claim in claims.waiting(session.db):
        keys = [key for key in sessions if key in claim.sessions or key in list(sessions)[-LATEST_SESSIONS:]]
        keys = [key for key in reversed(keys) if at_start or key not in working]
        is_open = not working.isdisjoint(claim.sessions)
        try:
            for pause in _PAUSES[: 1 if at_start or session.key not in claim.sessions else None]:
                if pause:
                    time.sleep(pause)
                    witness.cache_clear()
                if maker := next((each for each in map(witness, keys) if each.made(claim)), None):
                    break
            if maker or not is_open:
                facts = sessions[maker.key if maker else session.key]
                there = for_session(facts["harness"], facts["session"], facts["folder"], settings.profile)
                note = _settle(conversation, claim, maker, there)
                # The agent still has what it wrote, unless this is the start after a compaction.
                if note and note.status == "active" and maker and maker.key == session.key and not at_start:
                    (note,) = conversation.context.checked([note])
                    Injected(session).add({note.id: [note.revision, note.verdict or ""]}, saved=True)
        except (StilltrueError, OSError) as error:
            log.failure("claims", error)  # The claim stays, and the next hook tries again.


def news(event: Event, session: Session) -> Reply:
    """The notices of agents' notes, in the way that this harness can show them."""
    message = "" if event.headless else notices.take_saved(session.db)
    return Reply(message=message) if event.shows_messages else Reply("\n".join(relayed(message.splitlines())))


def _witness(key: str, facts: dict[str, Any]) -> Witness:
    try:
        transcript = transcript_of(facts)
    except (StilltrueError, OSError):
        transcript = None  # The worker that learns from it reports the cause.
    return Witness(key, transcript, attended=not (facts["headless"] or facts["by_agent"]))


def _settle(
    conversation: Conversation, claim: AgentWrite, maker: Witness | None, settings: Settings
) -> Note | None:
    result = confirmation.settle(conversation.context.under(settings), claim, maker)
    if claims.remove(conversation.session.db, claim) and result:
        conversation.for_person.clear()
        _report(conversation, result)
        notices.post(settings.private, "\n".join(conversation.for_person), notices.SAVED)
    return result.note if result else None


def _report(conversation: Conversation, result: Settled) -> None:
    note, replaced = result.note, result.replaced
    if note.status != "active":
        doubt = frame.quote(result.doubt) or "your `review` setting asks"
        change = f"a change to {replaced.id}, as " if replaced else ""
        conversation.tell(
            f"the agent proposed {change}{scoped(note)}",
            f"It waits because {doubt}. To decide, type: stilltrue review",
        )
        return
    below = [f"Files: {frame.quote(', '.join(note.paths))}"] if note.paths else []
    below += offer_global(note)
    if replaced and replaced.text == note.text:
        conversation.tell(
            f"the agent changed when {scoped(note)} is given. See: stilltrue history {note.id}", *below
        )
        return
    done = f"{'updated' if replaced else 'saved'} note {note.id} for {frame.quote(name_of(note.scope))}"
    heading = f"the agent {done}:" if note.origin == "agent" else f"{done}, on your word:"
    conversation.tell(heading, quoted(note.text, whole=True), *below, *how_to_undo(note, replaced))
    conversation.record([(note, "replaced" if replaced else "saved")])
