"""What a start, a prompt or a tool call reads in one project, and the reply that it builds."""

from __future__ import annotations

from functools import cached_property

from stilltrue.base.session import Session
from stilltrue.config.routing import Settings
from stilltrue.handlers.event import Event, Reply
from stilltrue.recall.injected import Injected
from stilltrue.store.index_read import Catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.checks.verdict_table import VerdictTable
    from stilltrue.recall.delivery import Delivery
    from stilltrue.recall.frame import Frame


class Report:
    """`with` closes the index. Most calls have nothing to say, so what only a reply needs is imported on first use."""

    def __init__(self, event: Event, settings: Settings, session: Session, catalog: Catalog | None) -> None:
        self.event = event
        self.settings = settings
        self.catalog = catalog
        self.injected = Injected(session, event.agent)
        self._messages: list[str] = []

    def __enter__(self) -> Report:
        return self

    def __exit__(self, *_: object) -> None:
        if self.catalog:
            self.catalog.close()

    @cached_property
    def table(self) -> VerdictTable:
        from stilltrue.checks.verdict_table import VerdictTable

        return VerdictTable(self.settings.private, self.settings.root)

    @cached_property
    def frame(self) -> Frame:
        from stilltrue.recall.frame import Frame

        return Frame()

    @cached_property
    def delivery(self) -> Delivery | None:
        """None where there is no index."""
        from stilltrue.recall.delivery import Delivery

        return Delivery(self.catalog, self.table, self.injected, self.frame) if self.catalog else None

    @property
    def lacks_start(self) -> bool:
        """Whether the context has yet to get what a start gives, as a subagent's or a compacted one has."""
        return self.injected.lacks_instructions or bool(self.catalog and self.injected.lacks_opening)

    def begin(self, said: Reply) -> None:
        """Open the reply with what the hook has `said` already, and with how to save if the context lacks that."""
        if said.context:
            self.frame.instruct(said.context)
        self.tell(said.message)
        if self.injected.lacks_instructions:
            from stilltrue.recall import instructions

            if self.event.is_attended:
                self.frame.instruct(instructions.saving())
            self.injected.mark_instructed()

    def tell(self, message: str) -> None:
        """Add a message for the person."""
        if message:
            self._messages.append(message)
            self.frame.reserve(message)

    def finish(self, **more: object) -> Reply:
        """Record what is given, with `more`. A context that lacks the opening gets it, in what room is left."""
        if self.delivery and self.injected.lacks_opening:
            from stilltrue.recall.opening import add_opening

            add_opening(self.delivery, is_attended=self.event.is_attended, **more)
        elif self.delivery:
            self.delivery.record(**more)
        return Reply(self.frame.text, "\n".join(self._messages))
