"""A prompt: do what it asks of the memory, and give the notes that bear on it and the waiting messages."""

from __future__ import annotations

import re

from stilltrue.base import notices
from stilltrue.base.session import CLAIMED, Session
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.handlers.event import Event, Reply
from stilltrue.handlers.report import Report
from stilltrue.recall.injected import TURN
from stilltrue.store.index_read import Catalog

# Only a prompt with one of these pays for compiling the rules of requests. A test proves that they match no other.
REQUEST_WORDS = (
    *(f"memory {after} " for after in ("about", "on", "regarding", "that", "saying")),
    "stilltrue", "remember", "forget", "memoris", "memoriz", " in mind", "to memory", "your memory", "lembr", "esque",
    "na mem", "olvida ", "olvides", "recuerd", "recordá", "recorda", "acuérd", "acuerd", "souvien", "souvenez",
    "rappelle", "rappelez", "retien", "retenez", "oublie", "merk dir", "merke dir", "merken sie", "erinnere", "denk ",
    "denke ", "vergiss", "помни", "забыва", "забудь", "记住", "記住", "牢记", "忘", "覚え", "記憶し",
)  # fmt: skip
# These are common in other talk too, so they bring in only the one rule that they belong to.
OFF_RECORD_WORDS = (
    *(f"{no} {verb} " for no in ("t", "never", "need to", "have to") for verb in ("save", "store", "record", "learn")),
    *(f"{before} memor" for before in ("to", "in", "of", "for", "as a", "your", "the", "term")),
    "retain ", " notes", " a note", "t note ", "r note ", "to note ", "as a rule", "the record", "-record",
    "be saved", "this down", "that down", "it down", "o salv", "o guard", "o anot", "o registr", "memoric", "mémoris",
    " das nicht", "bitte nicht", "запомина", "не сохраняй", "保存这",
)  # fmt: skip
# How many characters are searched at each end of a prompt. What lies between them is a paste.
_READ = 10_000
_SHOWN_LENGTH = 44


def handle(event: Event) -> Reply:
    try:
        settings, session = event.enter()
    except StilltrueError as error:
        return Reply(message=f"stilltrue is off: {error.detail}")
    if not settings.enabled:
        return Reply()
    if "[Image #" in event.prompt:  # A harness writes this where a picture was attached.
        event.prompt = re.sub(r"\[Image #\d+\] *", "", event.prompt)
    reply, asked = _agents_notes(event, settings, session), None
    if _may_ask(event.prompt):
        from stilltrue.handlers.conversation import reading

        asked = reading.read(event)
    is_command = asked and asked.command
    if not is_command:
        session.record(TURN)
    if asked:
        from stilltrue.handlers.conversation.reply import answer

        answered, event.prompt = answer(event, settings, session, asked), asked.rest
        reply.add(answered)
    # Notices are kept for a session in which the person will see them.
    if event.shows_messages and notices.are_waiting(session.db) and not event.headless:
        reply.add(Reply(message=notices.take(session.db)))
    if is_command:
        return reply
    with Report(event, settings, session, Catalog.open(settings)) as report:
        return primed(report, reply)


def _agents_notes(event: Event, settings: Settings, session: Session) -> Reply:
    """What the agent saved in a turn that had no stop, or whose stop could show nothing."""
    last = next((each["kind"] for each in reversed(session.records()) if each["kind"] in (TURN, CLAIMED)), "")
    is_unsettled = last == CLAIMED and session.has_claims()
    if not (is_unsettled or (not event.shows_messages and notices.saved(session.db))):
        return Reply()
    from stilltrue.handlers.conversation import agent_notes

    agent_notes.settle(event, settings, session)
    return agent_notes.news(event, session)


def _may_ask(prompt: str) -> bool:
    text = prompt.lower()
    ends = text[:_READ] + text[_READ:][-_READ:]
    if any(word in ends for word in REQUEST_WORDS) or ("private" in text and re.search(r"<\s*private", text)):
        return True
    if not any(word in ends for word in OFF_RECORD_WORDS):
        return False
    from stilltrue.text.off_record import may_be_off_record, on_record

    return may_be_off_record(ends) or not on_record(ends)


def primed(report: Report, said: Reply) -> Reply:
    """What is `said` already, with what the context lacks. Most prompts need nothing."""
    event, catalog, injected = report.event, report.catalog, report.injected
    injected.look_for_compaction(event.transcript)
    may_be_stale = _may_be_stale(report)
    matches, strong = [], []
    has_changed = catalog and injected.whole and injected.whole != catalog.stamp()
    # A start does not wait for the notes that its sync or its worker brings.
    if has_changed and len(injected.session.records(TURN)) == 1 and not said.context:
        injected.lacks_opening = True
    if catalog and (has_changed or injected.warned or not injected.whole):
        from stilltrue.recall.ranking import Priming

        priming = Priming(catalog, event.prompt, event.attachments)
        matches = [match for match in priming.matches if not injected.has(match.id, match.revision)]
        revisions = {row.id: row.revision for row in catalog.rows(priming.strong)} if priming.strong else {}
        strong = [key for key in priming.strong if not injected.has(key, revisions.get(key, ""))]
    if not (may_be_stale or matches or strong or report.lacks_start):
        return said
    report.begin(said)
    if may_be_stale:
        _report_stale(report)
    if delivery := report.delivery:
        budget = report.settings.budget + report.frame.added
        delivery.add_matches(matches, budget)
        delivery.add_ranked(strong, budget)
        # The person is being told already of a note that this prompt saved.
        given = [pick for key, pick in delivery.given.items() if key not in said.message]
        if given and report.settings["show_notes"] and not event.known_headless:
            first = given[0]
            named = f'{first.row.id} "{notices.excerpt(first.row.text, _SHOWN_LENGTH)}"'
            stale = " (stale)" if first.is_stale else ""
            more = f" and {len(given) - 1} more (stilltrue why)" if given[1:] else ""
            report.tell(f"stilltrue: gave the agent {named}{stale}{more}")
        if not may_be_stale and any(pick.is_stale for pick in given):
            delivery.record()
            _report_stale(report)
    return report.finish()


def _may_be_stale(report: Report) -> bool:
    """A line may stay stale for months, and must not cost each prompt the report."""
    table, catalog, injected = report.table, report.catalog, report.injected
    expired = table.expired(injected.verified())
    if expired and catalog and any(row.scope in report.settings.scopes for row in catalog.rows(expired)):
        return True
    stale = table.stale_for_prompt(injected.notes)
    return any(each.is_news or not injected.is_warned(key) for key, each in stale.items())


def _report_stale(report: Report) -> None:
    from stilltrue.handlers import staleness

    staleness.at_prompt(report)
