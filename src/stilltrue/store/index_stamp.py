"""A checksum of all that decides what goes in the index. An index with another stamp is built again."""

import os
from zlib import crc32

import Stemmer

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# The schema, the markdown reader, the stemming and every word list are in these.
_FOLDERS = ("store", "text", "checks/derive", "checks/kinds")
_FILES = ("checks/spec.py", "checks/check.py", "checks/mentions.py", "note.py")


def _of_sources() -> int:
    paths = [os.path.join(_PACKAGE, name) for name in _FILES]
    for top in _FOLDERS:
        for folder, folders, names in os.walk(os.path.join(_PACKAGE, top)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            paths += [os.path.join(folder, name) for name in names]
    value = crc32(Stemmer.version().encode())
    for path in sorted(paths):
        with open(path, "rb", buffering=0) as stream:
            value = crc32(stream.read(), value)
    return value >> 1  # SQLite keeps it as a signed 32-bit number.


STAMP = _of_sources()
