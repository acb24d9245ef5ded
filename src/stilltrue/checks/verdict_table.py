"""The saved verdicts of each checkout. Hooks read them, and `recheck` writes them."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Collection, Iterable, Mapping

from stilltrue.base import files
from stilltrue.base.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from stilltrue.checks.result import Verdict

# In place of a signature, for a check that no edit of the file can fail.
IS_FILE = "is a file"
# Installing another version replaces this file, and so expires every verdict.
_INSTALLATION = zlib.crc32(files.signature(__file__).encode())
# `is_settled`: every check passed and none is a command, so only a change to its files can expire it.
# `is_new`: it went stale after the checkout's last session start. NULL unless it is stale.
# `announced`: for a stale verdict, "told" once the person has been, or "skipped" by a prompt that could not.
# `worktree`: for a stale verdict, the fingerprint of the work tree in which a session start found it so.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS checkouts(
    checkout INTEGER, name TEXT, value TEXT, PRIMARY KEY(checkout, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS verdicts(
    checkout INTEGER, key TEXT, digest INTEGER, label TEXT, is_settled INTEGER, is_new INTEGER,
    announced TEXT, worktree TEXT, moved_to TEXT, line TEXT, outcomes TEXT, files TEXT, context TEXT,
    UNIQUE(checkout, key));
CREATE INDEX IF NOT EXISTS stale ON verdicts(checkout) WHERE label = 'stale';
CREATE TABLE IF NOT EXISTS sources(
    checkout INTEGER, path TEXT, signature TEXT, key TEXT, PRIMARY KEY(checkout, path, signature, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_key ON sources(checkout, key);
CREATE TRIGGER IF NOT EXISTS saved AFTER INSERT ON verdicts BEGIN
    DELETE FROM sources WHERE checkout = new.checkout AND key = new.key;
    INSERT INTO sources SELECT new.checkout, key, value, new.key FROM json_each(new.files);
END
"""
# A check that ran out of time says nothing, so it neither ends a note's staleness nor makes it news again.
_SAVE = """
INSERT OR REPLACE INTO verdicts(
    checkout, key, digest, label, is_settled, moved_to, line, outcomes, files, context, is_new, announced)
SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,
    CASE ?4 WHEN 'stale' THEN coalesce(is_new, 1) WHEN 'unchecked' THEN is_new END,
    CASE WHEN ?4 IN ('stale', 'unchecked') THEN announced END
FROM (SELECT 1) LEFT JOIN verdicts ON checkout = ?1 AND key = ?2
"""
TOLD, SKIPPED = "told", "skipped"
_KEPT = ("kind", "result", "detail", "reason", "subject")  # of a Result
_LISTED = "(SELECT value FROM json_each(?))"


class Summary:
    """The columns of a saved verdict that can be read without parsing it."""

    def __init__(self, row: tuple[str, int, str, bool, str | None, str | None, bool]) -> None:
        self.digest, self.label, self.is_new, self.announced, self.worktree, self.is_line = row[1:]
        self.is_news = self.is_new and not self.announced


class VerdictTable:
    """One checkout's verdicts. `fresh` has those that this process made, also if they could not be saved."""

    def __init__(self, private: str, root: str) -> None:
        self.root = root
        self.fresh: dict[str, Verdict] = {}
        self._db = _database(private)
        self._checkout = zlib.crc32(os.fsencode(root))

    def get(self, keys: Collection[str]) -> dict[str, Verdict]:
        """The latest verdicts under these keys, whether or not they are still valid."""
        saved = [key for key in keys if key not in self.fresh]
        columns = "key, digest, moved_to, line, outcomes, files, context"
        rows = self._select(columns, f"key IN {_LISTED}", json.dumps(saved)) if saved else []
        return {row[0]: _verdict(*row) for row in rows} | {k: self.fresh[k] for k in keys if k in self.fresh}

    def is_valid(self, verdict: Verdict) -> bool:
        return verdict.key in self.fresh or all_unchanged(self.root, verdict.files | verdict.context)

    def summaries(self) -> dict[str, Summary]:
        return self._summaries("1")

    def unsettled(self) -> dict[str, Summary]:
        return self._summaries("NOT is_settled")

    def has_judged(self, index: str) -> bool:
        """Whether each note of the index with this stamp has a verdict on its present checks."""
        return bool(self.state("index") == digest_of(index))

    def mark_judged(self, index: str) -> None:
        self.set_state("index", digest_of(index))

    def stale(self, among: Collection[str] | None = None) -> dict[str, Summary]:
        """The stale verdicts, or those of them that depend on one of these files."""
        if among is None:
            return self._summaries("label = 'stale'")
        keys = f"SELECT key FROM sources WHERE checkout = ?1 AND path IN {_LISTED}"
        return self._summaries(f"label = 'stale' AND key IN ({keys})", json.dumps([*among]))

    def stale_for_prompt(self, given: Collection[str]) -> dict[str, Summary]:
        """The stale lines, the stale notes among those `given`, and those that are new and still to be announced."""
        wanted = f"line IS NOT NULL OR is_new AND announced IS NULL OR key IN {_LISTED}"
        return self._summaries(f"label = 'stale' AND ({wanted})", json.dumps([*given]))

    def stale_notes(self) -> set[str]:
        fresh = {key for key, verdict in self.fresh.items() if verdict.failures and not verdict.line}
        saved = {key for (key,) in self._select("key", "label = 'stale' AND line IS NULL")}
        return (saved - self.fresh.keys()) | fresh

    def expired(self, keys: Collection[str]) -> set[str]:
        """Those of these keys that have no verdict in this checkout, or one for which a file has changed."""
        rows = self._select("key, files", f"key IN {_LISTED}", json.dumps([*keys])) if keys else []
        return set(keys) - {key for key, read in rows if all_unchanged(self.root, json.loads(read))}

    def copy_to(self, folder: str) -> VerdictTable:
        self._db.rows("VACUUM INTO ?", (_database(folder).path,))
        return VerdictTable(folder, self.root)

    def with_changed_files(self, among: Collection[str] | None = None) -> set[str]:
        """The keys of the verdicts for which a file, or one of these files, has changed."""
        query = "SELECT DISTINCT path, signature FROM sources WHERE checkout = ?"
        if among is None:
            sources = self._db.rows(query, (self._checkout,))
        else:
            sources = self._db.rows(f"{query} AND path IN {_LISTED}", (self._checkout, json.dumps([*among])))
        query = "SELECT key FROM sources WHERE checkout = ? AND path = ? AND signature = ?"
        changed = (source for source in sources if not is_unchanged(self.root, *source))
        return {key for source in changed for (key,) in self._db.rows(query, (self._checkout, *source))}

    def save(self, verdicts: Collection[Verdict]) -> None:
        self.fresh.update((verdict.key, verdict) for verdict in verdicts)
        self._db.write_many(_SAVE, [(self._checkout, *_row(verdict)) for verdict in verdicts])

    def remove(self, keys: Collection[str]) -> None:
        for table in ("verdicts", "sources"):
            query = f"DELETE FROM {table} WHERE checkout = ? AND key = ?"
            self._db.write_many(query, [(self._checkout, key) for key in keys])

    def mark_announced(self, keys: Iterable[str], how: str = TOLD) -> None:
        query = "UPDATE verdicts SET announced = ? WHERE checkout = ? AND key = ? AND label = 'stale'"
        self._db.write_many(query, [(how, self._checkout, key) for key in keys])

    def mark_found_at_start(self, keys: Iterable[str], worktree: str) -> None:
        query = "UPDATE verdicts SET is_new = 0, worktree = ? WHERE checkout = ? AND key = ?"
        self._db.write_many(query, [(worktree, self._checkout, key) for key in keys])

    def state(self, name: str) -> Any:
        """A value that is kept for the checkout as a whole, or None."""
        query = "SELECT value FROM checkouts WHERE checkout = ? AND name = ?"
        rows = self._db.rows(query, (self._checkout, name))
        return json.loads(rows[0][0]) if rows else None

    def set_state(self, name: str, value: object) -> None:
        rows = [(self._checkout, name, json.dumps(value)), (self._checkout, "root", json.dumps(self.root))]
        self._db.write_many("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?)", rows)

    def _summaries(self, where: str, *values: object) -> dict[str, Summary]:
        columns = "key, digest, label, is_new, announced, worktree, line IS NOT NULL"
        return {row[0]: Summary(row) for row in self._select(columns, where, *values)}

    def _select(self, columns: str, where: str, *values: object) -> list[Any]:
        query = f"SELECT {columns} FROM verdicts WHERE checkout = ?1 AND {where}"
        return self._db.rows(query, (self._checkout, *values))


def digest_of(checks: str) -> int:
    """For a note's checks as the index stores them."""
    return zlib.crc32(checks.encode(), _INSTALLATION)


def is_unchanged(root: str, path: str, signature: str) -> bool:
    full = os.path.join(root, path)
    return os.path.isfile(full) if signature == IS_FILE else files.signature(full) == signature


def all_unchanged(root: str, signatures: Mapping[str, str]) -> bool:
    return all(is_unchanged(root, path, signature) for path, signature in signatures.items())


def checkout_roots(private: str) -> list[str]:
    """The checkouts that a session has started in, and that still exist."""
    rows = _database(private).rows("SELECT value FROM checkouts WHERE name = 'root'")
    return [root for (value,) in rows if os.path.isdir(root := json.loads(value))]


def erase_all(private: str) -> None:
    """For a purge: an outcome quotes the check that it is about."""
    db = _database(private)
    for table in ("verdicts", "sources", "checkouts") if db.exists() else ():
        db.write(f"DELETE FROM {table}")
    db.compact()


def _database(private: str) -> Database:
    return Database(os.path.join(private, "verdicts.db"), _SCHEMA)


def _row(verdict: Verdict) -> tuple[object, ...]:
    is_settled = not verdict.context
    return (
        *(verdict.key, verdict.digest, verdict.label, is_settled, verdict.moved_to),
        json.dumps(vars(verdict.line)) if verdict.line else None,
        json.dumps([{name: getattr(outcome, name) for name in _KEPT} for outcome in verdict.outcomes]),
        json.dumps(verdict.files),
        json.dumps(verdict.context),
    )


def _verdict(
    key: str, digest: int, moved_to: str, line: str | None, outcomes: str, read: str, context: str
) -> Verdict:
    from stilltrue.checks.result import AgentLine, Result, Verdict  # A silent hook needs no whole verdict.

    verdict = Verdict(key, digest, [Result(**fields) for fields in json.loads(outcomes)])
    verdict.files, verdict.context, verdict.moved_to = json.loads(read), json.loads(context), moved_to
    verdict.line = AgentLine(**json.loads(line)) if line else None
    return verdict
