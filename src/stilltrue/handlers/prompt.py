"""A prompt: do what it asks of the memory, and give the notes that bear on it and the waiting messages."""

from __future__ import annotations

import re

from stilltrue.base import notices
from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import Summary, VerdictTable
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.handlers.event import Event, Reply, enter, refusal
from stilltrue.recall.injected import TURN, Injected
from stilltrue.recall.picks import Pick
from stilltrue.recall.priming import for_prompt
from stilltrue.store.index_read import Catalog

# Only a prompt with one of these can ask something of the memory, so no other pays for reading it closely.
_REQUEST_WORDS = (
    "remember", "t forget", "memoriz", "memoris", "to memory", "your memory", "private>", "off the record",
    "off-the-record", "t save th", "t store th", "t record th", "记住", "記住", "覚えて",
)  # fmt: skip
# These count only near the start.
_OPENING_WORDS = (
    "forget", "memory about", "memory that", "na mem", "lembr", "esque", "olvid", "recuerd", "recordá", "recorda ",
    "acuérd", "acuerd", "souvien", "souvenez", "rappelle", "rappelez", "retien", "retenez", "oublie", "merk dir",
    "merke dir", "merken sie", "erinnere", "denk ", "denke ", "vergiss", "помни", "забыва", "牢记", "記憶して",
)  # fmt: skip
# How many characters are searched for each kind of word.
_READ, _OPENING = 20_000, 60
_SHOWN_LENGTH = 44


def handle(event: Event) -> Reply:
    try:
        settings, session = enter(event)
    except StilltrueError as error:
        return refusal(error)
    if not settings.enabled:
        return Reply()
    event.prompt = _without_images(event.prompt)
    text = event.prompt[:_READ].lower().lstrip("\ufeff` \r\n\t")
    reply, asked = Reply(), None
    if _may_ask(text):
        from stilltrue.handlers.conversation import reading

        asked = reading.read(event)
    if asked:
        from stilltrue.handlers.conversation.reply import answer

        reply, event.prompt = answer(event, settings, session, asked), asked.rest
    if not (asked and asked.command):
        session.record(TURN)
        primed = _primed(event, settings, session, reply.message)
        reply = Reply(_lines(reply.context, primed.context), _lines(reply.message, primed.message))
    # Notices are kept for a session in which the person will see them.
    if event.shows_messages:
        reply.message = _lines(reply.message, notices.take(session.db))
    return reply


def _may_ask(text: str) -> bool:
    opening = text[:_OPENING]
    return (
        opening.startswith("stilltrue")
        or any(word in opening for word in _OPENING_WORDS)
        or any(word in text for word in _REQUEST_WORDS)
    )


def _primed(event: Event, settings: Settings, session: Session, said: str) -> Reply:
    """`said` is what the person is being told already, such as the id of a note that this prompt saved."""
    reply = Reply()
    table, catalog = VerdictTable(settings.private, settings.root), Catalog.open(settings)
    try:
        if catalog:
            priming = for_prompt(session, catalog, table, event.prompt, event.attachments, event.transcript)
            reply.context = priming.context
            given = [pick for pick in priming.given if pick.row.id not in said]
            if given and settings["show_notes"] and not event.known_headless:
                reply.message = _given_line(given)
        if (stale := table.stale_for_prompt()) and _has_news(stale, Injected(session)):
            from stilltrue.handlers.staleness import StaleReport

            report = StaleReport(settings, session, event, table, catalog)
            report.at_prompt(stale)
            report.add_to(reply)
    finally:
        if catalog:
            catalog.close()
    return reply


def _has_news(stale: dict[str, Summary], injected: Injected) -> bool:
    """A line may stay stale for months, and must not cost each prompt the report."""
    return any(
        (each.is_new and not each.announced) or not injected.is_warned(key) for key, each in stale.items()
    )


def _given_line(picks: list[Pick]) -> str:
    first = picks[0]
    text = notices.excerpt(first.row.text, _SHOWN_LENGTH)
    stale = " (stale)" if first.verdict == "stale" else ""
    more = f" and {len(picks) - 1} more (stilltrue why)" if picks[1:] else ""
    return f'stilltrue: gave the agent {first.row.id} "{text}"{stale}{more}'


def _without_images(prompt: str) -> str:
    """A harness writes "[Image #1]" where a picture was attached."""
    return re.sub(r"\[Image #\d+\] *", "", prompt) if "[Image #" in prompt else prompt


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
