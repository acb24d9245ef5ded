"""What a prompt asks of the memory. Most prompts that get here ask nothing, so the store is not loaded."""

import re
from typing import NamedTuple

from stilltrue.config import caller
from stilltrue.handlers.event import Event
from stilltrue.learn import forget, remember
from stilltrue.learn.readers.envelopes import typed
from stilltrue.text.off_record import on_record, without_private

_COMMAND = (
    r"(?i)stilltrue[ \t]+(review|why|approve|reject|forget|retract|pin|global|restore|undo)((?:[ \t,]+[\w-]+)*?)"
    r"(?:,? please)? ?[.!?]*"
)
_ID = r"[a-km-np-z2-9]{4,8}|\S*\d\S*"


class Asked(NamedTuple):
    """`rest` is the part of the prompt that still wants notes.

    `off_record` names what is to be kept nowhere, and `public` is the prompt without that.
    """

    command: list[str]
    forget: forget.ForgetRequest | None
    statements: list[remember.Statement]
    unclear: bool
    off_record: str
    public: str
    by_agent: bool
    rest: str


def read(event: Event) -> Asked | None:
    said = typed(event.prompt.lstrip("\ufeff"))
    text = on_record(said)
    # The agent also reads what was pasted, and may repeat it.
    public = "" if said and not text else without_private(event.prompt)
    off_record = (
        "" if public == event.prompt else "the private text of this message" if public else "this message"
    )
    command = [] if "<pasted_content" in event.prompt else _command(text)
    forgetting = forget.read(text)
    # "Don't remember that", and no more, is about the turn before.
    if not text and (last := forget.read(said)) and last.kind == "that" and not last.rest:
        forgetting, off_record = last, ""
    asked = remember.read(forgetting.rest if forgetting else text)
    if not (command or forgetting or asked.statements or asked.unclear or off_record):
        return None
    # A script may have built its prompt from an issue's text, so it has no more say than an agent.
    by_agent = caller.is_agent(in_hook=True) or event.headless
    if by_agent:
        command, forgetting, asked = [], None, remember.read(text)
    # A note that has just been saved, replaced or forgotten is no news to the agent.
    is_spent = forgetting or asked.statements
    return Asked(
        command,
        forgetting._replace(rest="") if forgetting else None,
        asked.statements,
        asked.unclear and not by_agent,
        off_record,
        public,
        by_agent,
        asked.rest if is_spent else event.prompt,
    )


def _command(prompt: str) -> list[str]:
    """The verb and its arguments; nothing for a prompt such as "stilltrue review is broken"."""
    is_ours = "stilltrue" in prompt[:10].lower()
    line = re.fullmatch(_COMMAND, prompt.replace("`", "").replace("\xa0", " ")) if is_ours else None
    if not line:
        return []
    verb, arguments = line[1].lower(), line[2].lower().replace(",", " ").split()
    if verb in ("review", "undo"):
        return [] if arguments else [verb]
    return [verb, *arguments] if len(arguments) < 2 or re.fullmatch(_ID, arguments[0]) else []
