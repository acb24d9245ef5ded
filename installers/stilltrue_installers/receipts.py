"""What an install did to a file, kept so that it can be undone to the byte. Also the file's backup."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from stilltrue_installers.machine import Machine


@dataclass(frozen=True)
class Receipt:
    original: bytes | None  # the file without us; None if we made it
    written: bytes
    folders: list[str]  # that we made for it


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


class Receipts:
    """Those of one harness at one scope."""

    def __init__(self, machine: Machine, harness: str, project: Path | None) -> None:
        self._machine = machine
        self._project = project
        self._folder = machine.state / harness / (_digest(project) if project else "user")

    def get(self, path: Path) -> Receipt | None:
        try:
            kept = json.loads(self._file(path, "receipt").read_bytes())
            original = None if kept["original"] is None else kept["original"].encode("latin-1")
            return Receipt(original, kept["written"].encode("latin-1"), kept["folders"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None  # without one, our entries are still found by what they run

    def put(self, path: Path, receipt: Receipt) -> None:
        kept = {
            "project": self._project and str(self._project),
            "original": None if receipt.original is None else receipt.original.decode("latin-1"),
            "written": receipt.written.decode("latin-1"),
            "folders": receipt.folders,
        }
        self._machine.write(str(self._file(path, "receipt")), json.dumps(kept).encode())

    def drop(self, path: Path) -> None:
        self._file(path, "receipt").unlink(missing_ok=True)

    def back_up(self, path: Path, data: bytes) -> Path:
        """Keep the bytes that are about to change. The first backup is never replaced."""
        backup = self._file(path, "first.bak")
        if backup.exists():
            backup = self._file(path, "last.bak")
        self._machine.write(str(backup), data)
        return backup

    def _file(self, path: Path, suffix: str) -> Path:
        return self._folder / f"{path.name.lstrip('.')}.{_digest(path)}.{suffix}"


def projects(machine: Machine, harness: str) -> list[Path]:
    """The projects that have an install of their own, the latest first."""
    found = []
    for file in sorted(machine.state.glob(f"{harness}/*/*.receipt"), key=os.path.getmtime, reverse=True):
        try:
            found.append(Path(json.loads(file.read_bytes())["project"]))
        except (OSError, ValueError, KeyError, TypeError):
            continue  # the user scope's, or a damaged one
    return list(dict.fromkeys(found))


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
