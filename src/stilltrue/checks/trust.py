"""Which cmd and codegraph checks the person has allowed.

Each grant is an empty file in private state, named by the hash of the workspace, the note and the check,
so any edit revokes it and nothing that travels with a note can confer it.
"""

from __future__ import annotations

import hashlib
import json
import os

from stilltrue.base import files
from stilltrue.checks.check import Check


class Trust:
    def __init__(self, private: str, scopes: list[str]) -> None:
        """`scopes` are the workspace's keys, its present name first; [""] outside any workspace."""
        self._folder = os.path.join(private, "trust")
        self._scopes = scopes

    def allows(self, check: Check, note: str) -> bool:
        return any(os.path.exists(self._grant(scope, check, note)) for scope in self._scopes)

    def allow(self, check: Check, note: str) -> None:
        files.claim(self._grant(self._scopes[0], check, note))

    def _grant(self, scope: str, check: Check, note: str) -> str:
        fields = vars(check)
        granted = [scope, note, check.kind, fields.get("command"), fields.get("symbol"), check.repo or None]
        digest = hashlib.blake2b(json.dumps(granted).encode(), digest_size=20)
        return os.path.join(self._folder, digest.hexdigest())
