"""Change one file: plan, back up, write."""

import difflib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from stilltrue_installers.editor.text import decode
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import Receipt, Receipts, read
from stilltrue_installers.targets import Target


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None
    backup: Path | None = None

    @property
    def action(self) -> str:
        if self.before == self.after:
            return "unchanged"
        return "created" if self.before is None else "deleted" if self.after is None else "updated"

    def to_json(self, with_diff: bool) -> dict[str, object]:
        backup = self.backup and str(self.backup)
        diff = self.diff() if with_diff else None
        return {"path": str(self.path), "action": self.action, "backup": backup, "diff": diff}

    def diff(self) -> str:
        """Without context lines: the person's own settings may hold keys and tokens."""
        old, new = (decode(data or b"").splitlines() for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm=""))


def add(machine: Machine, receipts: Receipts, target: Target, dry_run: bool) -> Change:
    before, earlier = read(target.path), receipts.get(target.path)
    after = target.add(before or b"", earlier)
    change = Change(target.path, before, after)
    if dry_run or before == after:
        return change
    if earlier and earlier.written == before:
        original = earlier.original
    elif before and (earlier or target.found(before)):
        original = target.remove(before, earlier)
    else:
        original = before
    missing = [str(folder) for folder in target.path.parents if not folder.exists()]
    receipt = Receipt(original, after, missing or (earlier.folders if earlier else []))
    change = _carry_out(machine, receipts, change)
    receipts.put(target.path, receipt)
    return change


def remove(machine: Machine, receipts: Receipts, target: Target) -> Change:
    before, receipt = read(target.path), receipts.get(target.path)
    untouched = receipt is not None and receipt.written == before
    if receipt and untouched:
        after = receipt.original
    elif before and (receipt or "stilltrue" in decode(before)):
        after = target.remove(before, receipt)
    else:
        after = before
    change = Change(target.path, before, after)
    if before != after:
        change = _carry_out(machine, None if untouched else receipts, change)
    receipts.drop(target.path)
    return change


def _carry_out(machine: Machine, backups: Receipts | None, change: Change) -> Change:
    if change.before is not None and not os.access(change.path, os.W_OK):
        raise PermissionError(0, "the file is read-only")
    if change.before is not None and backups:
        change = replace(change, backup=backups.back_up(change.path, change.before))
    # A running harness rewrites some of these files, and takes no lock that we could share.
    if read(change.path) != change.before:
        raise OSError(0, "another program changed the file just now")
    if change.after is None:
        change.path.resolve().unlink()
    else:
        machine.write(str(change.path), change.after)
    return change
