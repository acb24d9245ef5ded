"""Which of the files that checks rest on have changed since a session last looked. Light.

A session start notes their signatures for the checkout. A session that sees a change keeps its own copy from
then on, so that each of several sessions in one checkout hears of it. Paths are kept only as hashes.
"""

from __future__ import annotations

import os
import zlib

from stilltrue.base import fast_json, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from stilltrue.base.session import Session


class Watch:
    __slots__ = ("_own", "_root", "_shared")

    def __init__(self, session: Session, root: str) -> None:
        self._root = root
        name = f"{_hashed(root)}.watch"
        self._own = f"{os.path.splitext(session.path)[0]}.{name}"
        self._shared = os.path.join(os.path.dirname(session.path), name)

    def begin(self, paths: Iterable[str]) -> None:
        signatures = {_hashed(path): self._signature(path) for path in paths}
        if signatures:
            _save(self._shared, signatures)
        files.remove(self._own)

    def take_changes(self, paths: list[str]) -> list[str]:
        """Those that have changed or were not watched before. From now on they count as seen."""
        if not paths:
            return []
        known = _load(self._own) or _load(self._shared)
        changed = {path: now for path in paths if (now := self._signature(path)) != known.get(_hashed(path))}
        if changed:
            updated = {**known, **{_hashed(path): now for path, now in changed.items()}}
            # What no session has seen yet is no session's change, and need not be looked at by each.
            is_new = len(updated) - len(known) == len(changed) and not os.path.exists(self._own)
            _save(self._shared if is_new and all(changed.values()) else self._own, updated)
        return list(changed)

    def _signature(self, path: str) -> str:
        return files.signature(f"{self._root}/{path}")


def _hashed(path: str) -> str:
    return str(zlib.crc32(path.encode(errors="replace")))


def _load(path: str) -> dict[str, str]:
    try:
        return dict(fast_json.loads(files.read(path) or b"{}"))
    except (OSError, ValueError, TypeError):
        return {}


def _save(path: str, signatures: dict[str, str]) -> None:
    try:
        files.write(path, fast_json.dumps(signatures).encode(), durable=False)
    except OSError:
        pass  # On a full disk the same change is only looked at again.
