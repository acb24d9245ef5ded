"""The gate's screen, for whole files that are about to travel."""

import hashlib
import re
from typing import NamedTuple

from stilltrue.base import decoding
from stilltrue.gate.intake import objections, objections_to_prose
from stilltrue.store.document import Block, Document, parsed
from stilltrue.store.private import Private

_STRINGS = re.compile(rb"[\x20-\x7e]{16,}")


class Flag(NamedTuple):
    """`block` is None for a file that is not read as notes, and so is screened as one text."""

    reasons: tuple[str, ...]
    block: Block | None


class FileScreen:
    """It remembers each verdict, as most lines stand unchanged in many versions of their file."""

    def __init__(self, private: Private) -> None:
        self._private = private
        self._reasons: dict[str, tuple[str, ...]] = {}

    def flags(self, path: str, data: bytes | None) -> dict[str, Flag]:
        """What the screen finds in a file and the person has not released, by a hash of what was flagged."""
        data = data or b""
        document = parsed(path, data)
        parts: dict[str, Block | None] = {hashlib.sha256(data).hexdigest(): None}
        if document:
            parts = {document.fingerprint(block): block for block in document.blocks}
        for mark in parts.keys() - self._reasons.keys():
            is_admitted = self._private.is_admitted(mark)
            self._reasons[mark] = () if is_admitted else _objections(data, document, parts[mark])
        return {
            mark: Flag(self._reasons[mark], block) for mark, block in parts.items() if self._reasons[mark]
        }


def _objections(data: bytes, document: Document | None, block: Block | None) -> tuple[str, ...]:
    if document and block:
        return objections(document.note(block), block) if block.is_note else objections_to_prose(block.text)
    text = decoding.decode(data, "replace")
    if b"\0" in data:
        strings = b"\n".join(_STRINGS.findall(data)).decode()
        text = strings if "\0" in text else f"{text}\n{strings}"
    return objections_to_prose(text)
