"""The gate's screen, for whole files that are about to travel."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from stilltrue.base import decoding
from stilltrue.gate.intake import objections
from stilltrue.screen import screen
from stilltrue.store import scan
from stilltrue.store.document import Block, Document
from stilltrue.store.private import Private

_STRINGS = re.compile(rb"[\x20-\x7e]{16,}")


class Flag(NamedTuple):
    """`block` is None for a file that is not read as notes, and so is screened as one text."""

    reasons: tuple[str, ...]
    block: Block | None = None


class FileScreen:
    """It remembers each verdict, as most lines stand unchanged in many versions of their file."""

    def __init__(self, private: Private) -> None:
        self._private = private
        self._verdicts: dict[str, tuple[str, ...]] = {}

    def flags(self, path: str, data: bytes | None) -> dict[str, Flag]:
        """What the screen finds in a file and the person has not released, by a hash of what was flagged."""
        if not data:
            return {}
        try:
            document = Document(path, data) if scan.holds_notes(path) else None
        except ValueError:
            document = None
        if not document:
            mark = hashlib.sha256(data).hexdigest()
            reasons = self._verdict(mark, partial(_against_file, data))
            return {mark: Flag(reasons)} if reasons else {}
        found = {}
        for block in document.blocks:
            mark = document.fingerprint(block)
            if reasons := self._verdict(mark, partial(_against_block, document, block)):
                found[mark] = Flag(reasons, block)
        return found

    def _verdict(self, mark: str, judge: Callable[[], tuple[str, ...]]) -> tuple[str, ...]:
        if mark not in self._verdicts:
            self._verdicts[mark] = () if self._private.is_admitted(mark) else judge()
        return self._verdicts[mark]


def _against_block(document: Document, block: Block) -> tuple[str, ...]:
    return objections(document.note(block), block) if block.is_note else tuple(screen(block.lines[0]))


def _against_file(data: bytes) -> tuple[str, ...]:
    text = decoding.decode(data, "replace")
    if b"\0" in data:
        strings = b"\n".join(_STRINGS.findall(data)).decode()
        text = strings if "\0" in text else f"{text}\n{strings}"
    return tuple(screen(text))
