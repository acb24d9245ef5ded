"""Changing one file of a harness, with a backup, and a receipt by which that is undone to the byte."""

import difflib
import glob
import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stilltrue.base import files
from stilltrue_installers.editor.text import decode
from stilltrue_installers.machine import Machine
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import InstallReceipt, SettingsFile


class FileChange(NamedTuple):
    """Only a dry run has a `diff`."""

    path: str
    action: str
    backup: str | None = None
    diff: str | None = None


class InstalledFile:
    """Its receipt and backups are kept by harness, and by project or for the user."""

    def __init__(self, spec: Spec, target: SettingsFile) -> None:
        self._project, self._target, self._path = spec.project, target, target.path
        folder = spec.machine.state / spec.name / (_digest(spec.project) if spec.project else "user")
        self._stem = folder / f"{target.path.name.lstrip('.')}.{_digest(target.path)}"
        self.receipt = self._read_receipt()

    def add(self, dry_run: bool) -> FileChange:
        before = self._target.read()
        after = self._target.add(before or b"", self.receipt)
        if dry_run:
            diff = "" if before == after else self._diff(before, after)
            return FileChange(str(self._path), _action(before, after), diff=diff)
        original = before if before == after else self._without_ours(before)
        missing = [str(folder) for folder in self._path.parents if not folder.exists()]
        change = self._write(before, after, back_up=True)
        if before != after:
            fields = {
                "project": self._project and str(self._project),
                "original": None if original is None else original.decode("latin-1"),
                "written": after.decode("latin-1"),
                "folders": missing or (self.receipt.folders if self.receipt else []),
            }
            files.write(f"{self._stem}.receipt", json.dumps(fields).encode())
        return change

    def remove(self) -> FileChange:
        before = self._target.read()
        is_untouched = self.receipt and self.receipt.written == before
        change = self._write(before, self._without_ours(before), back_up=not is_untouched)
        files.remove(f"{self._stem}.receipt")
        return change

    def _diff(self, before: bytes | None, after: bytes) -> str:
        """Without context lines: the person's own settings may hold keys and tokens."""
        old, new = (self._target.lines(decode(data)) for data in (before, after))
        return "\n".join(difflib.unified_diff(old, new, str(self._path), str(self._path), n=0, lineterm=""))

    def _without_ours(self, data: bytes | None) -> bytes | None:
        """A file that has not changed since we wrote it gets its original bytes back."""
        if self.receipt and self.receipt.written == data:
            return self.receipt.original
        if data and (self.receipt or self._target.found(decode(data))):
            return self._target.remove(data, self.receipt)
        return data

    def _write(self, before: bytes | None, after: bytes | None, *, back_up: bool) -> FileChange:
        self._remove_leftovers()
        if before == after:
            return FileChange(str(self._path), "unchanged")
        if before is not None and not os.access(self._path, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        backup = None
        if before is not None and back_up:
            first = f"{self._stem}.first.bak"  # It is never replaced.
            backup = f"{self._stem}.last.bak" if os.path.exists(first) else first
            files.write(backup, before)
        # A running harness rewrites some of these files, and takes no lock that we could share.
        if self._target.read() != before:
            raise OSError(0, "another program changed the file just now")
        if after is None:
            self._path.resolve().unlink()
        else:
            files.write(str(self._path), after)
        return FileChange(str(self._path), _action(before, after), backup)

    def _read_receipt(self) -> InstallReceipt | None:
        try:
            fields = json.loads(Path(f"{self._stem}.receipt").read_bytes())
            original = None if fields["original"] is None else fields["original"].encode("latin-1")
            return InstallReceipt(original, fields["written"].encode("latin-1"), fields["folders"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None  # without a receipt, our entries are still recognised by their command

    def _remove_leftovers(self) -> None:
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


def _action(before: bytes | None, after: bytes | None) -> str:
    if before == after:
        return "unchanged"
    return "created" if before is None else "deleted" if after is None else "updated"


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
