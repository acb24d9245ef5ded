"""A note, and the hashes that identify it."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from stilltrue.checks.result import Result

STATUSES = ("active", "proposed", "quarantined", "retracted")
CUE_FIELDS = ("paths", "when")
_ID_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"


class Note(NamedTuple):
    """One note. `Memory` hands out a quarantined one with an empty `text`.

    `specs` are its checks as written. `verdict` and `checks` are set by the use cases that run them.
    """

    text: str
    id: str = ""
    status: str = "active"
    origin: str = "user"
    tags: tuple[str, ...] = ()
    # Globs from the checkout's root: touching a match brings the note.
    paths: tuple[str, ...] = ()
    # Words that count in ranking, and are never shown to the agent.
    when: tuple[str, ...] = ()
    workspace: str | None = None
    pinned: bool = False
    added: str = ""
    updated: str = ""
    sources: tuple[str, ...] = ()
    specs: tuple[str, ...] = ()
    supersedes: str | None = None
    conflicts_with: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    # What approval does to the note in `supersedes`, if not replace it: "retract" or "quarantine".
    action: str = ""
    # Marks of what the note in `supersedes` held when this was proposed, so that approval undoes no later edit.
    base: tuple[str, ...] = ()
    # The bullet's other metadata, kept as it was found.
    extra: tuple[tuple[str, str], ...] = ()
    file: str = ""
    line: int = 0
    # Only the fields above are stored.
    verdict: str | None = None
    checks: "tuple[Result, ...]" = ()
    # The names and values that the text states and no check covers.
    unchecked: tuple[str, ...] = ()
    held: str = ""  # what the checks that passed show, such as "names exist"
    # Of a note that was just saved: the checks that it had before, and has no more.
    dropped: tuple[str, ...] = ()
    # Of a note that an agent just saved: the word that ties it to its session, and the notes that it is like.
    ticket: str = ""
    resembles: tuple[str, ...] = ()
    provenance: tuple[dict[str, str], ...] | None = None

    @property
    def scope(self) -> str:
        return self.workspace or ""

    @property
    def label(self) -> str:
        """The verdict as a person reads it."""
        return self.held if self.verdict == "verified" else self.verdict or ""

    @property
    def revision(self) -> str:
        """A hash of the content. Sources, `paths` and `when` grow unasked, and must not outdate an open edit."""
        return digest(self.text, self.scope, self.pinned, self.tags, self.specs)

    def but(self, **changes: Any) -> "Note":
        """A copy with some fields changed."""
        return self._replace(**changes)

    def to_json(self) -> dict[str, Any]:
        """The note as the CLI and MCP print it."""
        result: dict[str, Any] = {
            "id": self.id,
            "text": None if self.status == "quarantined" else self.text,
            "status": self.status,
            "origin": self.origin,
            "tags": list(self.tags),
            "paths": list(self.paths),
            "when": list(self.when),
            "workspace": self.workspace,
            "pinned": self.pinned,
            "added": self.added or None,
            "sources": list(self.sources),
            "revision": self.revision,
            "supersedes": self.supersedes,
            "conflicts_with": list(self.conflicts_with),
            "reasons": list(self.reasons),
            "verdict": self.verdict,
            "unchecked": list(self.unchecked),
            "checks": [{"kind": c.kind, "result": c.result, "detail": c.detail} for c in self.checks],
        }
        just_saved = {"dropped": list(self.dropped), "ticket": self.ticket, "resembles": list(self.resembles)}
        result |= {name: value for name, value in just_saved.items() if value}
        if self.provenance is not None:
            result["provenance"] = list(self.provenance)
        return result


_STORED = Note._fields[: Note._fields.index("verdict")]


def to_record(note: Note) -> dict[str, Any]:
    """The note as private state keeps it in JSON. Empty fields are left out."""
    return {name: value for name in _STORED if (value := getattr(note, name))}


def from_record(record: Mapping[str, Any]) -> Note:
    return Note("").but(**{name: _tupled(value) for name, value in record.items()})


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def split_list(text: str) -> list[str]:
    """The values between commas. A comma in braces is a glob's own: `*.{ts,tsx}`."""
    values: list[str] = []
    for part in text.split(","):
        if values and values[-1].count("{") > values[-1].count("}") and "}" in text:
            values[-1] += f",{part}"
        else:
            values.append(part)
    return [value.strip() for value in values if value.strip()]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


@lru_cache(maxsize=1 << 14)  # The gate asks several times, and then the index.
def text_hash(text: str) -> str:
    """Equal for texts that differ only in case, spacing or a closing full stop. Tombstones store it."""
    return digest(" ".join(text.casefold().split()).rstrip("."))


def new_id() -> str:
    return _spell(os.urandom(8))


def derived_id(scope: str, text: str, attempt: int = 0) -> str:
    """The id of a bullet that states none: the same on every machine."""
    return _spell(bytes.fromhex(digest(scope, text, attempt))[:8])


def _spell(data: bytes) -> str:
    return "".join([_ID_ALPHABET[byte % 32] for byte in data])
