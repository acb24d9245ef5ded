"""The two forms in which harnesses keep sessions: a file of JSON lines for each, or one SQLite database for all."""

import glob
import io
import os
import sqlite3
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from stilltrue.base import decoding
from stilltrue.errors import StilltrueError
from stilltrue.learn.readers.rows import Row, parse
from stilltrue.learn.readers.walk import Walk
from stilltrue.learn.transcript import Transcript

_BUFFER, _EDGE = 1 << 17, 1 << 14
_HEADER_ROWS = 200
_BUSY_SECONDS = 3


class Reader(ABC):
    name: str

    @abstractmethod
    def find(self, session: str = "") -> Iterator[Transcript]:
        """The person's sessions on this machine: all of them, or the one with this id."""

    @abstractmethod
    def inside(self, path: str, session: str = "") -> list[Transcript]:
        """The sessions that a file holds; none if it is in another format."""

    @abstractmethod
    def read(self, transcript: Transcript, walk: Walk) -> None:
        """Tell `walk` what has been added since it stopped."""


class LineReader(Reader):
    @abstractmethod
    def locations(self, session: str) -> list[tuple[str, str]]:
        """Each folder with a glob in it. `session` is a glob too."""

    @abstractmethod
    def header(self, row: Row, path: str) -> Transcript | None:
        """What an early row says of its session, if the row shows that the file is this harness's."""

    @abstractmethod
    def take(self, row: Row, walk: Walk, folder: str) -> None:
        """Tell `walk` what a row says. `folder` is where the session ran."""

    def trim(self, line: bytes, with_replies: bool) -> bytes:
        """The part of a line that is worth parsing."""
        return line

    def find(self, session: str = "") -> Iterator[Transcript]:
        for folder, pattern in self.locations(glob.escape(session) or "*"):
            for path in sorted(glob.glob(os.path.join(glob.escape(folder), pattern))):
                with suppress(OSError):
                    for each in self.inside(path):
                        if not each.delegated and session in ("", each.session, Path(path).stem):
                            yield each

    def inside(self, path: str, session: str = "") -> list[Transcript]:
        for row in islice(self.rows(path, Walk(with_replies=True)), _HEADER_ROWS):
            if found := self.header(row, path):
                name = session or found.session or Path(path).stem
                return [
                    replace(found, session=name, path=os.path.realpath(path), modified=os.path.getmtime(path))
                ]
        return []

    def read(self, transcript: Transcript, walk: Walk) -> None:
        for row in self.rows(transcript.path, walk):
            self.take(row, walk, transcript.folder)

    def rows(self, path: str, walk: Walk) -> Iterator[Row]:
        """Those after the walk's place, or all if the file was rewritten."""
        with io.BufferedReader(io.FileIO(path), _BUFFER) as stream:
            start = stream.peek()
            if b"\0" in start[:4] or b"}\r{" in start:
                # A copy that was saved as UTF-16, or with CR alone, has no byte that ends a line. It is read whole.
                yield from filter(None, map(parse, decoding.decode(stream.read(), "replace").split("\n")))
                return
            if walk.offset and walk.fingerprint != _fingerprint(stream, walk.offset):
                walk.offset, walk.turns, walk.state = 0, {}, {}
            stream.seek(walk.offset)
            for line in stream:
                if not line.endswith(b"\n") and not parse(line):
                    break  # The harness is still writing this line.
                walk.offset += len(line)
                if (kept := self.trim(line, walk.with_replies)) and (row := parse(kept)):
                    yield row
            walk.fingerprint = _fingerprint(stream, walk.offset)


def _fingerprint(stream: BinaryIO, offset: int) -> str:
    edge = min(_EDGE, offset)
    stream.seek(0)
    start = stream.read(edge)
    stream.seek(offset - edge)
    return f"{zlib.crc32(start + stream.read(edge)):08x}"


def is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


@contextmanager
def snapshot(path: str, title: str) -> Iterator[sqlite3.Connection]:
    """A harness's database as it is now, read in place while the harness writes it."""
    address = f"{Path(path).absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise StilltrueError("transcript-busy", f"{path} is locked. Try again in a moment.") from None
        detail = f"{path} cannot be read as {title} ({error}). Check the path, or update stilltrue."
        raise StilltrueError("bad-transcript", detail) from None
