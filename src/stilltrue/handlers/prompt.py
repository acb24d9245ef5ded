"""A prompt: do what it asks of the memory, and give the notes that bear on it and the waiting messages. Light."""

from __future__ import annotations

from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.errors import StilltrueError
from stilltrue.handlers.event import Event, Reply, enter, in_each_folder, refusal, with_notices
from stilltrue.recall.priming import for_prompt
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.base.session import Session
    from stilltrue.config.routing import Settings
    from stilltrue.recall.picks import Pick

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
_DISPUTE_OPENINGS = ("no,", "no.", "no ", "nope", "actually", "we don", "we do not", "não,")
_DISPUTE_WORDS = (
    "wrong", "not true", "n't true", "not right", "not correct", "incorrect", "outdated", "out of date", "obsolete",
    "no longer", "anymore", "any more", " is now ", "has changed", "we moved", "we switched", "is stale",
)  # fmt: skip
# How many characters are searched for each kind of word.
_READ, _DISPUTED, _OPENING = 20_000, 300, 60
_MOST_IMAGES = 50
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
        session.record("turn")
        disputes = not reply.context and (
            text.startswith(_DISPUTE_OPENINGS) or any(word in text[:_DISPUTED] for word in _DISPUTE_WORDS)
        )
        if len(event.folders) < 2:
            primed = _primed(event, settings, session, disputes, reply.message)
        else:
            primed = in_each_folder(event, lambda each: _primed(each, *enter(each), disputes, reply.message))
        reply = Reply(_lines(reply.context, primed.context), _lines(reply.message, primed.message))
    return with_notices(reply, settings, event, at_start=False)


def _may_ask(text: str) -> bool:
    opening = text[:_OPENING]
    return (
        opening.startswith("stilltrue")
        or any(word in opening for word in _OPENING_WORDS)
        or any(word in text for word in _REQUEST_WORDS)
    )


def _primed(event: Event, settings: Settings, session: Session, disputes: bool, said: str) -> Reply:
    """`said` is what the person is being told already, such as the id of a note that this prompt saved."""
    reply = Reply()
    if not settings.enabled:
        return reply
    table, catalog = VerdictTable(settings.private, settings.root), Catalog.open(settings)
    try:
        if catalog:
            priming = for_prompt(session, catalog, table, event.prompt, event.attachments, event.transcript)
            reply.context = priming.context
            given = [pick for pick in priming.given if pick.row.id not in said]
            if given and settings["show_notes"] and not event.headless:
                reply.message = _given_line(given)
            if disputes:
                from stilltrue.handlers.conversation import dispute

                reply.context = _lines(dispute.advice(session, catalog, event.prompt), reply.context)
        if stale := table.stale_for_prompt():
            from stilltrue.handlers.staleness import StaleReport

            report = StaleReport(settings, session, event, table, catalog)
            report.at_prompt(stale)
            report.add_to(reply)
    finally:
        if catalog:
            catalog.close()
    return reply


def _given_line(picks: list[Pick]) -> str:
    from stilltrue.base import notices

    first = picks[0]
    text = notices.excerpt(first.row.text, _SHOWN_LENGTH)
    stale = " (stale)" if first.verdict == "stale" else ""
    more = f" and {len(picks) - 1} more (stilltrue why)" if picks[1:] else ""
    return f'stilltrue: gave the agent {first.row.id} "{text}"{stale}{more}'


def _without_images(prompt: str) -> str:
    """A harness writes "[Image #1]" where a picture was attached."""
    for _ in range(_MOST_IMAGES):
        before, mark, after = prompt.partition("[Image #")
        number, closed, rest = after.partition("]")
        if not (mark and closed and number.isdigit()):
            break
        prompt = before + rest.lstrip(" ")
    return prompt


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
