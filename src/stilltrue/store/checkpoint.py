"""The commit up to which every change to the repo has been checked for lost notes. It outlives the index."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.config.routing import Settings


class Checkpoint(NamedTuple):
    """Unless `is_settled`, the index may have gone ahead of it: through a crash, a failed commit or a side branch."""

    repo: str
    commit: str | None
    is_settled: bool

    @classmethod
    def load(cls, settings: Settings) -> Checkpoint:
        try:
            return cls(*json.loads(files.read(_path(settings)) or b""))
        except (ValueError, TypeError):
            return cls(settings.repo, None, False)

    def save(self, settings: Settings) -> None:
        with suppress(OSError):  # A full disk must not stop a read.
            files.write(_path(settings), json.dumps(self).encode(), durable=False)


def _path(settings: Settings) -> str:
    return os.path.join(settings.private, "checkpoint.json")
