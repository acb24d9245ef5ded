"""Short messages that the person is to see once. Whoever deletes a message's row shows it."""

from __future__ import annotations

from stilltrue.base import session
from stilltrue.base.database import Database
from stilltrue.base.decoding import well_formed

ANY = "any"  # for the next prompt or session start
START = "start"  # for a session start alone
IMPORTANT = "important"  # likewise, and newer ones never crowd it out
SAVED = "saved"  # of what an agent saved: never cut or crowded out, and a stop shows it too
MENTION = "mention"
_SHOWN = 3
_MORE = "stilltrue: {} more updates; see `stilltrue list --all`."
_EXCERPT = 70
_KEPT = 50
# A message that is lost cannot be given again, as a note can, so it is worth a longer wait.
_POST_SECONDS = 1
# More than these wait for the next session start, so that a hook's output has room for all else.
_SHOWN_IMPORTANT = 6
_SAVED_BYTES = 3000


def post(private: str, message: str, kind: str = ANY) -> None:
    query = "INSERT INTO notices(kind, message) VALUES (?, ?)"
    session.database(private, _POST_SECONDS).write(query, (kind, well_formed(message)))


def withdraw(private: str, note_id: str) -> None:
    """Drop the unshown word of a proposal that is gone."""
    query = "DELETE FROM notices WHERE kind = ? AND instr(message, ?)"
    session.database(private, _POST_SECONDS).write(query, (ANY, note_id))


def saved(db: Database) -> list[str]:
    return _read(db, (SAVED,), keep=True)


def take_saved(db: Database) -> str:
    """As many as a hook's output has room for."""
    sizes = [len(message.encode()) for message in saved(db)]
    most = sum(sum(sizes[:end]) <= _SAVED_BYTES for end in range(1, len(sizes) + 1))
    return "\n".join(_read(db, (SAVED,), most=max(most, 1))) if sizes else ""


def read(private: str, *, keep: bool = False) -> list[str]:
    """The waiting messages, oldest first. Unless they are to be kept, they now count as shown."""
    return _read(session.database(private), (ANY, START, IMPORTANT, SAVED), keep=keep)


def are_waiting(db: Database) -> bool:
    """Whether a prompt has any to show."""
    return bool(db.rows("SELECT 1 FROM notices WHERE kind IN (?, ?)", (ANY, SAVED)))


def take(db: Database, *, at_start: bool = False) -> str:
    """The waiting messages, the important ones and the newest few others in full."""
    important = [*filter(None, [take_saved(db)]), *_read(db, (IMPORTANT,), most=_SHOWN_IMPORTANT * at_start)]
    lines = _read(db, (ANY, START) if at_start else (ANY,))
    if len(lines) > _SHOWN:
        lines = [*lines[-_SHOWN:], _MORE.format(len(lines) - _SHOWN)]
    return "\n".join([*important, *lines])


def claim_mention(private: str, today: str) -> bool:
    """Whether to say that messages wait, where they cannot be shown: once a day at most, and only of new ones."""
    db = session.database(private)
    db.write(
        "DELETE FROM notices WHERE kind IN (?, ?) AND num NOT IN (SELECT num FROM notices ORDER BY num DESC LIMIT ?)",
        (ANY, START, _KEPT),
    )
    if not (db.rows("SELECT 1 FROM notices WHERE NOT mentioned") and session.claim_day(db, MENTION, today)):
        return False
    db.write("UPDATE notices SET mentioned = 1")
    return True


def was_mentioned(private: str) -> bool:
    """Whether the person uses a harness that shows no message."""
    return bool(session.database(private).rows("SELECT 1 FROM daily_jobs WHERE job = ?", (MENTION,)))


def excerpt(text: str, length: int = _EXCERPT) -> str:
    """The start of a text, on one line, with nothing that a terminal would act on."""
    line = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return line if len(line) <= length else line[: length - 3] + "..."


def _read(db: Database, kinds: tuple[str, ...], *, keep: bool = False, most: int | None = None) -> list[str]:
    rows = db.rows("SELECT num, message, kind FROM notices ORDER BY num")
    waiting = [(num, message) for num, message, kind in rows if kind in kinds][:most]
    # SQLite reuses the number of a deleted row, so the message has to match too.
    delete = "DELETE FROM notices WHERE num = ? AND message = ?"
    taken = (message for num, message in waiting if keep or db.write(delete, (num, message)))
    return list(dict.fromkeys(taken))
