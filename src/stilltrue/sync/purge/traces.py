"""Removing what is left of a purged note outside the repo's history: in private files, logs and git's folder."""

import json
import os
from collections.abc import Collection, Iterable

from stilltrue.base import files, log, notices, session
from stilltrue.checks import verdict_table
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.store.bullet import encode_text
from stilltrue.store.repo import Repo
from stilltrue.sync.paths import remove
from stilltrue.sync.purge.rewrite import SHORTEST_QUOTE

# The databases and the session copies are cleaned in their own ways, and the rest of these hold no text.
_NOT_SEARCHED = (
    "state.db",
    "state.db-journal",
    "checkouts",
    "checkouts.json",
    "journal.json",
    "trust",
    session.FILE,
    f"{session.FILE}-journal",
)
_GIT_LEFTOVERS = (
    "logs", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "COMMIT_EDITMSG", "rr-cache", "lost-found", "stilltrue",
    "stilltrue-clone", "objects/info/commit-graph", "objects/info/commit-graphs", "objects/pack/multi-pack-index",
)  # fmt: skip


def quotes_of(notes: Iterable[Note]) -> set[bytes]:
    """The ways in which a file may quote these notes."""
    texts = {
        text
        for note in notes
        for text in (note.text, notices.excerpt(note.text), encode_text(note.text))
        if len(text) >= SHORTEST_QUOTE
    }
    return {
        form.encode(errors="replace")
        for text in texts
        for form in (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
    }


def without(data: bytes, quotes: Collection[bytes]) -> bytes:
    """A file less the lines that hold a quote."""
    for quote in quotes:
        while (found := data.find(quote)) >= 0:
            end = data.find(b"\n", found + len(quote))
            data = data[: data.rfind(b"\n", 0, found) + 1] + (data[end + 1 :] if end >= 0 else b"")
    return data


def scrub_files(private: str, ids: Collection[str], quotes: Collection[bytes]) -> None:
    verdict_table.erase_all(private)
    paths = [log.path(), log.path() + ".1"]
    for folder, folders, names in os.walk(private):
        if folder == private:
            folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
        paths += [os.path.join(folder, name) for name in names if name not in _NOT_SEARCHED]
    _scrub_tables(private, ids, quotes)
    for path in paths:
        data = b"" if path.endswith(".lock") else files.read(path) or b""
        kept = without(data, quotes)
        if kept != data and kept and b"\0" not in data:
            files.write(path, kept)
        elif kept != data:
            files.remove(path)


def _scrub_tables(private: str, ids: Collection[str], quotes: Collection[bytes]) -> None:
    """Those that hooks write."""
    db, texts = session.database(private, session.PATIENT_SECONDS), [quote.decode() for quote in quotes]
    outcomes = (
        db.write_many("DELETE FROM notices WHERE instr(message, ?)", [(text,) for text in (*texts, *ids)]),
        db.write_many("DELETE FROM records WHERE instr(data, ?)", [(text,) for text in texts]),
    )
    if None in outcomes or not db.compact():
        raise StilltrueError("busy", f"{db.path} is in use or cannot be written. Run the purge again.")


def prune_git(repo: Repo) -> None:
    """Delete every git object that no ref leads to, and whatever else in git's folder remembers one."""
    git_dir = repo.git_dir()
    crashes = [name for name in os.listdir(git_dir) if name.startswith("fast_import_crash")]
    for name in (*_GIT_LEFTOVERS, *crashes):
        remove(os.path.join(git_dir, name))
    packs = os.path.join(git_dir, "objects", "pack")
    for name in os.listdir(packs) if os.path.isdir(packs) else ():
        if name.endswith(".keep") or name.startswith(".tmp-"):
            files.remove(os.path.join(packs, name))
    repo.git("-c", "core.fsync=committed", "repack", "-a", "-d", "-q", "-n")
    repo.git("prune", "--expire=now")
