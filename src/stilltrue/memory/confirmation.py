"""Deciding whether an agent's note rests on what the person typed, and making it active if so."""

import os
from functools import cached_property
from typing import NamedTuple

from stilltrue.base import git, notices
from stilltrue.checks import file_types
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.kinds.task import TaskCheck
from stilltrue.checks.spec import compile_check
from stilltrue.config import routing
from stilltrue.config.workspace import KnownCheckouts
from stilltrue.learn import grounding, quotes
from stilltrue.learn.filing import take_back
from stilltrue.learn.readers import registry
from stilltrue.learn.transcript import Transcript, Turn
from stilltrue.memory.agent_writes import content_of
from stilltrue.memory.context import Context, use_case
from stilltrue.note import Note
from stilltrue.store.claims import AgentWrite

# The person is shown the whole of a note that becomes active, and a hook's message has a limit.
_LONGEST_SHOWN = 2000


class Settled(NamedTuple):
    """`replaced` is the note as it was before, and `doubt` tells the person why `note` waits."""

    note: Note
    replaced: Note | None = None
    doubt: str = ""


class Witness:
    """What one session's transcript shows. Nothing counts as typed in one that no person `attends`."""

    def __init__(self, key: str, transcript: Transcript | None, *, attended: bool) -> None:
        self.key = key
        self.transcript = transcript
        self._attended = attended
        # A database holds other sessions too.
        self.own_file = transcript.path if transcript and transcript.path.endswith(".jsonl") else ""

    @cached_property
    def turns(self) -> list[Turn]:
        return [turn for turn in self._chat if self._attended and turn.text and not turn.headless]

    def made(self, claim: AgentWrite) -> bool:
        """By its ticket; or, if the transcript has no tool results, by being the only session that was at work."""
        if not self.own_file:
            return claim.sessions == [self.key]
        with open(self.own_file, "rb") as rows:
            if any(claim.ticket.encode() in row for row in rows):
                return True
        results = (call for turn in self._chat for call in turn.calls if call.status is not None)
        return claim.sessions == [self.key] and not any(results)

    @cached_property
    def _chat(self) -> list[Turn]:
        return registry.read(self.transcript) if self.transcript else []


@use_case
def settle(context: Context, claim: AgentWrite, witness: Witness | None) -> Settled | None:
    """`witness` is the session that made the claim, if that is known. None if the note has changed since."""
    said = quotes.turns_with(claim.quote, witness.turns) if witness else []
    with context.writing(f"Confirm {claim.note}") as gate:
        note = gate.current(claim.note)
        if not note or content_of(note) != claim.content:
            return None
        if note.status == "active":
            return Settled(note)
        target = gate.current(note.supersedes) if note.supersedes else None
        if not (witness and witness.transcript and said):
            return Settled(note, target, "it does not rest on words that you typed in its session")
        doubt = _out_of_reach(context, note, target) or _ungrounded(context, note, target, claim, witness)
        sources = [witness.transcript.cite(turn.id) for turn in said]
        if note.origin != "inferred":
            # A worker may have read those turns before the agent saved.
            for inferred in take_back(gate, sources):
                notices.withdraw(context.settings.private, inferred.id)
        return Settled(gate.quote(note, sources, confirmed=not doubt), target, doubt)


def after_saving(note: Note, quote: str) -> str:
    """What became of an agent's write, and what it is to do next."""
    if note.status in ("quarantined", "retracted"):
        why = (
            "it was flagged"
            if note.status == "quarantined"
            else "the user has retracted or replaced this text"
        )
        return f"Not saved: {why}. Tell the user, and do not reword it to get it through."
    if note.status == "active":
        return "The note is in use. Do not save it again."
    if not quote:
        return "It waits for the user's review. If it rests on words that they typed, send it again with `quote`."
    again = f"call `supersede` on {note.id} now"
    if not quotes.fingerprints(quote, note.text):
        return (
            f"It waits for review: the quote says too little. If the user typed more, {again} with all of it."
        )
    if found := _untyped(note, [quote]):
        return (
            f"Saved, but `{found}` is not in the quote. A command or address that the user did not type in this"
            f" session, and that no saved note has, makes the note wait for review. If you added any, {again} with"
            " the same quote, and leave them out."
        )
    told = (
        "Done. When this turn ends the quote is checked and the user is shown the note. Do not save it again"
    )
    if alike := ", ".join(dict.fromkeys((*note.resembles, *note.conflicts_with))):
        return f"{told}, unless it is meant to replace {alike}: then call `supersede` with this very text and quote."
    return f"{told}, here or in another memory."


def _out_of_reach(context: Context, note: Note, target: Note | None) -> str:
    """What no words of the person's let an agent do."""
    settings = context.settings
    inner = routing.repos_inside(settings, KnownCheckouts(settings.private).folders(note.scope))
    scopes = {scope for each in (settings, *inner) for scope in each.scopes if scope}
    if not {note.scope, (target or note).scope} <= scopes:
        return "it is not for this project alone"
    if note.pinned or (target and target.pinned):
        return "it would change a pinned note"
    if note.action or (note.supersedes and not (target and target.status == "active")):
        return "the note that it changes is gone"
    if any(compile_check(each).kind == "cmd" for each in note.specs if not (target and each in target.specs)):
        return "it has a check that runs a command"
    return "it is too long to show here" if len(note.text) + len("".join(note.paths)) > _LONGEST_SHOWN else ""


def _ungrounded(
    context: Context, note: Note, target: Note | None, claim: AgentWrite, witness: Witness
) -> str:
    typed = [turn.text for turn in witness.turns] + ([target.text] if target else [])
    if found := _untyped(context.checked([note])[0], typed, context.settings.root):
        return f"you did not type `{found}`"
    if witness.own_file and grounding.is_from_output(note.text, typed, witness.own_file, claim.ticket):
        return "part of it is copied from a file, a page or a tool's output"
    return ""


def _untyped(note: Note, typed: list[str], root: str | None = None) -> str:
    """Of a note that has been checked, and so knows which of its tasks and files the project has."""
    results = zip(map(compile_check, note.specs), note.checks, strict=True)
    held = [check for check, found in results if found.result == "passed"]
    tasks = [check.target for check in held if isinstance(check, TaskCheck)]
    files = [check.path for check in held if isinstance(check, FileCheck)]
    calls = [name for name in grounding.addresses_in(note.text) if root and _is_code(name, root)]
    return grounding.untyped(note.text, [*typed, *calls], tasks, files)


def _is_code(name: str, root: str) -> bool:
    """`logger.info` and `response.ok` are spelt like hosts, and only the project's code can tell that they are none."""
    if not all(part.isidentifier() for part in name.split(".")):
        return False
    spelt = name.replace(".", "[.]")
    # A call, or an operand with no string or comment before it on its line.
    use = f"{spelt}[(]|^[^\"'`#/*]*([(!]|(=|if|not|assert|return|await) ){spelt}([^[:alnum:]_/-]|$)"
    found = git.run(root, "grep", "-lzE", "-e", use, "HEAD", check=False).stdout
    return file_types.CODE in map(file_types.of, os.fsdecode(found).split("\0"))
