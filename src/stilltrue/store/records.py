"""What the repo holds under `.stilltrue/`: its format version, tombstones, and the sidecar of derived checks."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from stilltrue.base import decoding
from stilltrue.errors import StilltrueError
from stilltrue.note import Note
from stilltrue.store.repo import Repo
from stilltrue.store.scan import FORMAT

FORMAT_VERSION = 1
# The reason of a purged text's tombstone, and the kind under which private state alone keeps those.
PURGED = "purged"
# The reason of a note that went with no retraction, as by a hand edit. Unlike any other, it bars no later write.
REMOVED = "removed"
# What a tombstone's reason starts with if a dream made it.
DREAMT = "dream: "
# A plain `git pull` can merge the record files by `.gitattributes`, as their lines are independent.
_MARKS = {FORMAT: b"%d\n" % FORMAT_VERSION, ".stilltrue/.gitattributes": b"*.jsonl merge=union\n"}


class Tombstone(NamedTuple):
    """Says that a text was taken back. When a note is reworded, it is its own `successor`."""

    id: str
    hash: str
    workspace: str | None
    reason: str
    successor: str | None
    at: float

    def covers(self, note: Note) -> bool:
        """For a note with this text. The one that a duplicate was folded into is not meant."""
        return self.id == note.id or (self.workspace == note.workspace and self.successor != note.id)


def check_format(data: bytes | None, where: str) -> None:
    found = decoding.decode(data or b"", "replace").strip() or str(FORMAT_VERSION)
    if not (found.isascii() and found.isdigit()):
        raise StilltrueError("bad-format", f"{FORMAT} in {where} is no version number. Restore it with git.")
    if int(found) > FORMAT_VERSION:
        detail = f"{where} has format {found}, and this stilltrue reads up to {FORMAT_VERSION}."
        raise StilltrueError("newer-format", f"{detail} Upgrade stilltrue.")


def missing_marks(repo: Repo) -> dict[str, bytes]:
    """The files that make a repo ours, if it has yet to get them."""
    return {} if repo.read(FORMAT) else _MARKS


def parse(data: bytes | None) -> list[dict[str, Any]]:
    """The records of a JSON-lines file that have an id and a hash."""
    records = []
    for line in (data or b"").splitlines():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict) and all(isinstance(record.get(key), str) for key in ("id", "hash")):
            records.append(record)
    return records


def render(records: Iterable[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def tombstones(data: bytes | None) -> Iterator[Tombstone]:
    """Anyone may have edited the file, so a value can be of any type."""
    for record in parse(data):
        workspace, reason, successor = (
            str(record.get(key) or "") for key in ("workspace", "reason", "successor")
        )
        at = record["at"] if isinstance(record.get("at"), int | float) else 0
        yield Tombstone(record["id"], record["hash"], workspace or None, reason, successor or None, at)
