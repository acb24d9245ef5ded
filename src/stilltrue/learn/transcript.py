"""What every harness's transcript comes down to: what the person typed, and what ran with what result."""

from dataclasses import dataclass, field

from stilltrue.base.decoding import well_formed


@dataclass(frozen=True, slots=True)
class Call:
    """A finished tool call. `kind` is shell, read or edit. `status` is 0 for success, None if unknown."""

    id: str
    kind: str
    target: str
    status: int | None
    folder: str = ""


@dataclass(slots=True, eq=False)
class Turn:
    """What the person typed, what the agent then ran, and its last words. Work that no words began has no `id`."""

    id: str = ""
    text: str = ""
    headless: bool = False
    # Seconds since the epoch; 0 if the harness does not say.
    at: float = 0
    calls: list[Call] = field(default_factory=list)
    reply: str = ""


@dataclass(frozen=True, slots=True)
class Transcript:
    """Where one session is kept. `folder` is where it ran, if the harness says."""

    harness: str
    session: str
    path: str
    folder: str = ""
    modified: float = 0
    # A subagent's session: its prompts look typed, but an agent wrote them.
    delegated: bool = False
    # The remote that the harness recorded, which outlives the folder.
    remote: str = ""

    @property
    def key(self) -> str:
        """Its name in private state."""
        return well_formed(f"{self.harness}\n{self.session}\n{self.path}")

    def cite(self, message: str) -> str:
        return well_formed(f"{self.harness}:{self.session}#{message}")


def turn_of(source: str) -> str:
    """A source without its session, and so the same in a fork, which copies the earlier turns."""
    return f"{source.partition(':')[0]}#{source.partition('#')[2]}"
