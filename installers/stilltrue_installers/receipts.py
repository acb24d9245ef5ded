"""What an install did to a file, kept so that it can be undone to the byte. Also the file's backup."""

import glob
import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stilltrue.base import files
from stilltrue_installers.machine import Machine


@dataclass(frozen=True)
class InstallReceipt:
    original: bytes | None  # before our first install; None if we created the file
    written: bytes
    folders: list[str]  # the parent folders that we created


class KeptFiles:
    """The receipt and the backups of one file of a harness, for one project or for the user."""

    def __init__(self, machine: Machine, harness: str, project: Path | None, path: Path) -> None:
        self._project, self._path = project, path
        folder = machine.state / harness / (_digest(project) if project else "user")
        self._stem = folder / f"{path.name.lstrip('.')}.{_digest(path)}"

    def receipt(self) -> InstallReceipt | None:
        try:
            fields = json.loads(Path(f"{self._stem}.receipt").read_bytes())
            original = None if fields["original"] is None else fields["original"].encode("latin-1")
            return InstallReceipt(original, fields["written"].encode("latin-1"), fields["folders"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None  # without a receipt, our entries are still recognised by their command

    def put_receipt(self, receipt: InstallReceipt) -> None:
        fields = {
            "project": self._project and str(self._project),
            "original": None if receipt.original is None else receipt.original.decode("latin-1"),
            "written": receipt.written.decode("latin-1"),
            "folders": receipt.folders,
        }
        files.write(f"{self._stem}.receipt", json.dumps(fields).encode())

    def drop_receipt(self) -> None:
        Path(f"{self._stem}.receipt").unlink(missing_ok=True)

    def back_up(self, data: bytes) -> Path:
        """Keep the bytes that are about to change. The first backup is never replaced."""
        first = Path(f"{self._stem}.first.bak")
        backup = Path(f"{self._stem}.last.bak") if first.exists() else first
        files.write(str(backup), data)
        return backup

    def remove_leftovers(self) -> None:
        """The temporary files of a run that was killed. They hold copies of the person's settings."""
        for path in (Path(os.path.realpath(self._path)), self._stem):
            with suppress(OSError):
                for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.stilltrue-tmp"):
                    leftover.unlink()


def installed_projects(machine: Machine, harness: str) -> list[Path]:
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
