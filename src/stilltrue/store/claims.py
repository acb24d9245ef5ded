"""An agent's claims that a note rests on the person's words. Each is kept in `sessions.db` until a hook settles it."""

from __future__ import annotations

import json
import time
from typing import NamedTuple

from stilltrue.base.database import Database

# A harness that is killed sends no stop, so its last turn would stay open for good.
_LONGEST_SILENCE = 3600
_OPEN_TURNS = """
SELECT session, json_extract(source, '$.folder') FROM records LEFT JOIN transcripts USING (session)
GROUP BY session HAVING max(records.at) > ?
AND max(CASE kind WHEN ? THEN records.at END) > coalesce(transcripts.at, 0)
"""


class AgentWrite(NamedTuple):
    """`content` is a hash of the note as it was saved, and `quote` has the fingerprint of each part of the quote.

    The writer does not know its session. `ticket` is a random word that only the writer is told, and `sessions` are
    those of the project that were in a turn.
    """

    note: str
    content: str
    quote: list[str]
    ticket: str
    sessions: list[str]


def add(db: Database, claim: AgentWrite) -> None:
    db.write("INSERT OR REPLACE INTO claims VALUES (?, ?)", (claim.note, json.dumps(claim)))


def waiting(db: Database) -> list[AgentWrite]:
    return [AgentWrite(*json.loads(data)) for (data,) in db.rows("SELECT claim FROM claims ORDER BY rowid")]


def remove(db: Database, claim: AgentWrite) -> bool:
    """False if another hook has settled it."""
    return bool(db.write("DELETE FROM claims WHERE claim = ?", (json.dumps(claim),)))


def open_turns(db: Database, turn_kind: str) -> dict[str, str | None]:
    """By key, the sessions that have had a prompt since their last stop, each with its folder if that is known."""
    return dict(db.rows(_OPEN_TURNS, (time.time() - _LONGEST_SILENCE, turn_kind)))
