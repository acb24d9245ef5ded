"""Which cmd and codegraph checks the person has allowed. Light.

Each grant is an empty file in private state, named by the hash of the workspace, the note and the check,
so any edit revokes it and nothing that travels with a note can confer it.
"""

from __future__ import annotations

import os

from stilltrue.base import files


class Trust:
    def __init__(self, private: str, scopes: list[str]) -> None:
        """`scopes` are the workspace's keys, its present name first; [""] outside any workspace."""
        self._folder = os.path.join(private, "trust")
        self._scopes = scopes

    def allows(self, check: dict[str, str], note: str) -> bool:
        return any(os.path.exists(self._grant(scope, check, note)) for scope in self._scopes)

    def allow(self, check: dict[str, str], note: str) -> None:
        files.claim(self._grant(self._scopes[0], check, note))

    def _grant(self, scope: str, check: dict[str, str], note: str) -> str:
        import json  # it loads `re`, and most notes have no check that needs trust
        from _blake2 import blake2b  # hashlib would load OpenSSL, which the prompt path cannot afford

        content = [scope, note, *(check.get(key) for key in ("kind", "run", "symbol", "repo"))]
        return os.path.join(self._folder, blake2b(json.dumps(content).encode(), digest_size=20).hexdigest())
