"""What the checks last found in one checkout, kept in private state. Light.

Session start writes it. The prompt path reads it in place of starting a process, the report learns from it
what is news, and dreams learn how long a note has been stale.
"""

from __future__ import annotations

import json
import os
import time

from stilltrue import files
from stilltrue.verify.checkout import checkout_id
from stilltrue.verify.result import STALE, Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from stilltrue.verify.checkout import Checkout

_FOLDER = "verdicts"
_SESSIONS_KEPT = 32


class Ledger:
    """Read on first use. The file is replaced whole, so it needs no lock; a damaged one reads as empty."""

    def __init__(self, private: str, root: str) -> None:
        self._path = os.path.join(private, _FOLDER, checkout_id(root) + ".json")
        self.root = root
        self._loaded: dict[str, Any] | None = None

    @property
    def _data(self) -> dict[str, Any]:
        if self._loaded is None:
            self._loaded = _load(self._path)
        return self._loaded

    @property
    def scopes(self) -> list[str]:
        """The keys of the workspace that this is a checkout of."""
        return list(self._data["scopes"])

    @property
    def checked(self) -> float:
        """When a session last started here, in seconds since the epoch."""
        return float(self._data["checked"])

    @property
    def stale_since(self) -> dict[str, float]:
        """For each note that is stale here, by id, when it was first found so."""
        return dict(self._data["stale"])

    def result(self, check: dict[str, str], note: str = "") -> Result | None:
        found = self._data["results"].get(note + check["spec"])
        return Result(check["kind"], *found) if found else None

    def has_session(self, session: str) -> bool:
        return session in self._data["sessions"]

    def stands(self, checkout: Checkout, *, exactly: bool = False) -> bool:
        """Whether the checkout has only moved forward since; with `exactly`, whether it has not moved."""
        moment: str = self._data["moment"]
        return moment == checkout.moment() if exactly else checkout.descends_from(moment)

    def record(
        self,
        moment: str,
        scopes: list[str],
        session: str,
        results: dict[str, Result],
        verdicts: dict[str, str],
    ) -> None:
        """Keep a session start's findings: `results` by the key that `result` looks up, `verdicts` by id."""
        now, earlier = time.time(), self.stale_since
        # A stale note that could not be checked this time has not recovered.
        stale = {
            note: earlier.get(note, now)
            for note, verdict in verdicts.items()
            if verdict == STALE or (verdict == "" and note in earlier)
        }
        self._loaded = {
            "root": self.root,
            "scopes": scopes,
            "checked": now,
            "moment": moment,
            "sessions": [*self._data["sessions"], session][-_SESSIONS_KEPT:],
            "stale": stale,
            "results": {key: (found.result, found.detail) for key, found in results.items()},
        }
        files.write(self._path, json.dumps(self._loaded).encode(), durable=False)


def ledgers(private: str) -> list[Ledger]:
    """One for each checkout that a session has started in and that is still there, the latest first."""
    folder = os.path.join(private, _FOLDER)
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        data = _load(os.path.join(folder, name))
        if name.endswith(".json") and os.path.isdir(data["root"]):
            found.append(ledger := Ledger(private, data["root"]))
            ledger._loaded = data
    return sorted(found, key=lambda ledger: -ledger.checked)


def _load(path: str) -> dict[str, Any]:
    empty: dict[str, Any] = {"root": "", "scopes": [], "checked": 0.0, "moment": ""}
    empty |= {"sessions": [], "stale": {}, "results": {}}
    try:
        data = json.loads(files.read(path) or b"{}")
        return data if all(type(data[key]) is type(value) for key, value in empty.items()) else empty
    except (OSError, ValueError, KeyError, TypeError):
        return empty
