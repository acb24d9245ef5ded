"""Whether a file that the agent touches defines a symbol that a note names.

Most files have no such word, and need no parser. For the others its answer is saved, and holds until a line
with the word changes.
"""

from __future__ import annotations

import os
import zlib

from stilltrue.base.database import Database
from stilltrue.base.decoding import decode

_MAX_BYTES = 1 << 17
_MAX_WORDS = 4000
_SEPARATORS = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", " "))
_SCHEMA = """
CREATE TABLE IF NOT EXISTS symbols(
    path TEXT, name TEXT, lines_hash INTEGER, is_defined INTEGER, PRIMARY KEY(path, name)
) WITHOUT ROWID
"""


class TouchedFile:
    def __init__(self, path: str, private: str) -> None:
        self._path = path
        self._answers = Database(os.path.join(private, "symbols.db"), _SCHEMA, disposable=True)
        try:
            with open(path, "rb") as stream:
                self._text = decode(stream.read(_MAX_BYTES), "replace")
        except OSError:
            self._text = ""

    def words(self) -> list[str]:
        distinct = dict.fromkeys(self._text.translate(_SEPARATORS).split())
        return list(filter(str.isidentifier, distinct))[:_MAX_WORDS]

    def defines(self, name: str) -> bool:
        lines_hash = zlib.crc32("\n".join(line for line in self._text.split("\n") if name in line).encode())
        key = (self._path, name, lines_hash)
        saved = self._answers.rows(
            "SELECT is_defined FROM symbols WHERE (path, name, lines_hash) = (?, ?, ?)", key
        )
        if saved:
            return bool(saved[0][0])
        from stilltrue.checks import source  # the slow path: it loads the parser

        is_defined = source.read(self._text, self._path).role(name) >= source.DECLARED
        self._answers.write("INSERT OR REPLACE INTO symbols VALUES (?, ?, ?, ?)", (*key, is_defined))
        return is_defined
