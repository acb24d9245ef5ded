"""What a start, a prompt or a tool call says. The last two import it only once they know that they have news."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from stilltrue.base import notices
from stilltrue.base.session import Session
from stilltrue.checks.verdict_table import VerdictTable
from stilltrue.config.harnesses import HARNESSES
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply
from stilltrue.recall.delivery import Delivery
from stilltrue.recall.injected import UNREPORTED, Injected
from stilltrue.recall.picks import Picker
from stilltrue.store.index_read import Catalog
from stilltrue.store.waiting import waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.handlers.staleness import StaleReport
    from stilltrue.recall.places import Match

_SHOWN_LENGTH = 44


class Report:
    """`said` is what the hook has to say already, which shares its output."""

    def __init__(
        self,
        event: Event,
        settings: Settings,
        session: Session,
        table: VerdictTable,
        catalog: Catalog | None,
        said: Reply | None = None,
    ) -> None:
        self._event = event
        self._settings = settings
        self._table = table
        self._injected = Injected(session, event.agent, event.turn if event.call else "")
        self._picker = Picker(catalog, session, table) if catalog else None
        self._delivery = Delivery(self._picker, self._injected)
        self._messages: list[str] = []
        if said and said.context:
            self._delivery.frame.instruct(said.context)
        self._tell(said.message if said else "")

    def at_start(self) -> Reply:
        event, frame = self._event, self._delivery.frame
        self._injected.look_for_compaction(event.transcript, at_start=True)
        self._instruct()
        self._tell(*self._staleness().at_start())
        if count := len(waiting(self._settings)):
            from stilltrue.base.plural import counted  # Not on a prompt's path.

            to_review = counted(count, "note")
            frame.say(f"{to_review} awaiting the person's review.")
            if event.source != "compact":
                self._tell(f"stilltrue: {to_review} to review: type `stilltrue review`.")
        if self._picker and self._picker.catalog.count_in_scope():
            # What a harness may have dropped comes again when it matters.
            self._delivery.record(**self._opening(), unsure=HARNESSES[event.harness].may_drop_start)
        else:
            self._injected.session.record(UNREPORTED)
        return self._reply()

    def at_prompt(self, matches: Sequence[Match], strong: Sequence[str], *, may_be_stale: bool) -> Reply:
        delivery, said = self._delivery, "".join(self._messages)
        if self._injected.lacks_instructions:
            self._instruct()
        if may_be_stale:
            self._tell(*self._staleness().at_prompt())
        budget = self._settings.budget + delivery.frame.added
        delivery.add_matches(matches, budget)
        delivery.add_ranked(strong, budget)
        # The person is being told already of a note that this prompt saved.
        given = [pick for key, pick in delivery.given.items() if key not in said]
        if given and self._settings["show_notes"] and not self._event.known_headless:
            text, stale = notices.excerpt(given[0].row.text, _SHOWN_LENGTH), " (stale)" * given[0].is_stale
            more = f" and {len(given) - 1} more (stilltrue why)" if given[1:] else ""
            self._tell(f'stilltrue: gave the agent {given[0].row.id} "{text}"{stale}{more}')
        if not may_be_stale and any(pick.is_stale for pick in given):
            delivery.record()
            self._tell(*self._staleness().at_prompt())
        return self._finish()

    def after_tool(
        self, matches: Sequence[Match], affected: Collection[str] | None, may_write: bool, may_be_stale: bool
    ) -> Reply:
        call = self._event.call.id if self._event.call else ""
        if call and call in self._injected.calls:
            return Reply()  # Two settings files register the hook.
        if self._injected.lacks_instructions:
            self._instruct()
        if may_be_stale:
            self._staleness().after_tool(affected, may_write)
        news = [match for match in matches if not self._injected.needs_no_telling(match.id, match.revision)]
        self._delivery.add_matches(news, self._settings.budget + self._delivery.frame.added)
        return self._finish(call=call)

    def _finish(self, **more: object) -> Reply:
        """A subagent's context, or a compacted one, has had no session start: it gets the same in what room is left."""
        self._delivery.record(**more)
        if self._injected.lacks_opening and self._picker:
            self._delivery.record(**self._opening(), at_start=True)
        return self._reply()

    def _opening(self) -> dict[str, object]:
        """Add it, and return what to record of it."""
        from stilltrue.recall.opening import add_opening

        is_attended = not (self._event.agent or self._event.headless)
        return {"opening": True, "whole": add_opening(self._delivery, is_attended=is_attended)}

    def _instruct(self) -> None:
        from stilltrue.recall import instructions

        if not (self._event.agent or self._event.headless):
            self._delivery.frame.instruct(instructions.saving())
        self._injected.mark_instructed()

    def _staleness(self) -> StaleReport:
        from stilltrue.handlers.staleness import StaleReport

        return StaleReport(self._settings, self._event, self._table, self._delivery)

    def _tell(self, *messages: str) -> None:
        for message in filter(None, messages):
            self._messages.append(message)
            self._delivery.frame.reserve(message)

    def _reply(self) -> Reply:
        return Reply(self._delivery.frame.text, "\n".join(self._messages))
