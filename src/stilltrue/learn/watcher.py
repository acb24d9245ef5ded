"""The worker's side of learning: read the watched sessions, and tell the person what came of it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from stilltrue.base import log, notices
from stilltrue.config import session_starts
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.learn import pending
from stilltrue.learn.extraction import Extraction
from stilltrue.learn.pending import WatchedSession
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.reader import is_database
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript
from stilltrue.note import Note
from stilltrue.store.private import Private

# A harness may write a turn's rows a moment after its stop hook. These are the pauses before each try.
_PAUSES = (0, 0.3, 0.7, 1.5)
# Session start does not wait beyond this many tries for a turn that may never come.
_TRIES_WAITED_FOR = 2
LATEST_SESSIONS = 5
# By harness, why its last transcript could not be read. A format that has changed would otherwise fail silently.
_UNREADABLE = "unreadable-transcript"


def follow(settings: Settings, extraction: Extraction) -> None:
    watches = [watch for watch in pending.watched(settings) if watch.has_news()]
    watches.sort(key=lambda watch: not watch.stopped_at)
    for tries, pause in enumerate(_PAUSES, 1):
        time.sleep(pause)
        lagging = []
        for watch in watches:
            if not _learn_from(settings, extraction, watch, last=tries == len(_PAUSES)) and watch.stopped_at:
                lagging.append(watch)
            if watch not in lagging or tries >= _TRIES_WAITED_FOR:
                watch.release()
        watches = lagging
        if not watches:
            break


def _learn_from(own: Settings, extraction: Extraction, watch: WatchedSession, *, last: bool) -> bool:
    """Whether a new turn was read. After a failure, the next session start tries again."""
    facts = watch.facts
    try:
        settings = session_starts.for_session(
            facts["harness"], facts["session"], facts["folder"], own.profile
        )
        transcript = transcript_of(facts) if settings.enabled else None
        if transcript is None:
            return not settings.enabled
        signature = pending.signature_of(transcript.path)
        with closing(Private(settings.private)) as private:
            read = extraction.read(settings, private, transcript, facts["headless"])
            if read.first:
                private.delete(_UNREADABLE, [transcript.harness])
        announce(settings.private, replace(extraction, trusted=not facts["by_agent"]).file(settings, [read]))
        watch.mark_read(transcript.path, signature)
        if last and not read.understood:
            raise _unreadable(transcript.path)
        return bool(read.first or read.rewound)
    except sqlite3.DatabaseError:
        raise  # A damaged index. The caller rebuilds it and starts again.
    except Exception as error:
        # Whatever one transcript holds, the other sessions are still read.
        is_unreadable = isinstance(error, StilltrueError) and error.code == "bad-transcript"
        if last or not (watch.stopped_at or is_unreadable):
            log.failure("learn", error)
        if last and is_unreadable:
            with closing(Private(own.private)) as private:
                private.put(_UNREADABLE, {facts["harness"]: str(error)})
        return False


def _unreadable(path: str) -> StilltrueError:
    return StilltrueError("bad-transcript", f"{path} holds no message that stilltrue can make out.")


def problems(settings: Settings) -> list[str]:
    with closing(Private(settings.private)) as private:
        return [
            f"Nothing is learned from {harness}: {problem} If its transcript format has changed, upgrade stilltrue."
            for harness, problem in sorted(private.all(_UNREADABLE).items())
        ]


def transcript_of(facts: dict[str, Any]) -> Transcript | None:
    """None if the harness has not written it yet. Raises `bad-transcript` if it cannot be made out."""
    harness, session, path = (facts[key] for key in ("harness", "session", "transcript"))
    folder = facts["folder"] or ""
    found = registry.READERS[harness].inside(path, session) if path and os.path.exists(path) else []
    if not found and (session or not path):
        found, failures = registry.find(session, harness)
        if failures and not found:
            raise failures[0]
    is_written = path and os.path.isfile(path) and os.path.getsize(path)
    if not found and is_written and not is_database(path):
        raise _unreadable(path)
    if not session:
        # Without an id, it is the session that was last active in this folder.
        found = [each for each in found if not each.folder or os.path.realpath(each.folder) == folder]
    newest = max(found, key=lambda each: each.modified, default=None)
    return newest and replace(newest, folder=newest.folder or folder)


def typed_lately(settings: Settings) -> Iterator[str]:
    """What the person typed on the record in the latest sessions."""
    for watch in pending.watched(settings)[-LATEST_SESSIONS:]:
        with suppress(StilltrueError, OSError):
            if transcript := transcript_of(watch.facts):
                turns = registry.read(transcript, Walk(headless=watch.facts["headless"]))
                yield from (turn.text for turn in turns if not turn.headless)


def announce(private: str, notes: list[Note]) -> None:
    """One notice for each status, which names the first note."""
    for status, verb in (("active", "saved"), ("proposed", "proposed"), ("quarantined", "quarantined")):
        if found := [note for note in notes if note.status == status]:
            reasons = ", ".join(sorted({reason for note in found for reason in note.reasons}))
            shown = f"({reasons})" if status == "quarantined" else f'"{notices.excerpt(found[0].text)}"'
            more = f" and {len(found) - 1} more" if found[1:] else ""
            step = "" if status == "active" else ". To decide: stilltrue review"
            notices.post(private, f"stilltrue: {verb} {found[0].id} {shown}{more}{step}")
