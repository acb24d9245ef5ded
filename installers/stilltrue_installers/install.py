"""Install in, and uninstall from, one harness."""

import difflib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from stilltrue.base import files
from stilltrue_installers import command
from stilltrue_installers.editor.text import UneditableError, decode, read
from stilltrue_installers.entries import SERVER
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import InstallReceipt, KeptFiles, installed_projects
from stilltrue_installers.spec import Spec
from stilltrue_installers.targets import SettingsFile


@dataclass(frozen=True)
class FileChange:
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
        old, new = (decode(data).splitlines() for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm=""))


def _add(spec: Spec, target: SettingsFile, dry_run: bool) -> FileChange:
    kept = KeptFiles(spec.machine, spec.name, spec.project, target.path)
    if not dry_run:
        kept.remove_leftovers()
    before, earlier = read(target.path), kept.receipt()
    after = target.add(before or b"", earlier)
    change = FileChange(target.path, before, after)
    if dry_run or before == after:
        return change
    missing = [str(folder) for folder in target.path.parents if not folder.exists()]
    folders = missing or (earlier.folders if earlier else [])
    receipt = InstallReceipt(_without_ours(target, before, earlier), after, folders)
    change = _write(kept, change)
    kept.put_receipt(receipt)
    return change


def _without_ours(target: SettingsFile, data: bytes | None, receipt: InstallReceipt | None) -> bytes | None:
    """A file that has not changed since we wrote it gets its original bytes back."""
    if receipt and receipt.written == data:
        return receipt.original
    has_ours = data and (receipt or ("stilltrue" in decode(data) and target.found(data)))
    return target.remove(data, receipt) if data and has_ours else data


def _write(backups: KeptFiles | None, change: FileChange) -> FileChange:
    if change.before is not None and not os.access(change.path, os.W_OK):
        raise PermissionError(0, "the file is read-only")
    if change.before is not None and backups:
        change = replace(change, backup=backups.back_up(change.before))
    # A running harness rewrites some of these files, and takes no lock that we could share.
    if read(change.path) != change.before:
        raise OSError(0, "another program changed the file just now")
    if change.after is None:
        change.path.resolve().unlink()
    else:
        files.write(str(change.path), change.after)
    return change


@dataclass
class InstallResult:
    spec: Spec
    files: list[FileChange] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)  # what only the person can do

    @property
    def changed(self) -> list[FileChange]:
        return [change for change in self.files if change.before != change.after]

    def to_json(self, with_diffs: bool) -> dict[str, object]:
        files = [change.to_json(with_diffs) for change in self.files]
        return {"harness": self.spec.name, "files": files, "errors": self.errors, "todo": self.todo}


def present(machine: Machine, kind: type[Spec]) -> bool:
    on_path = (shutil.which(name, path=machine.env.get("PATH", "")) for name in kind.programs)
    return any(folder.is_dir() for folder in kind(machine).homes()) or any(on_path)


def cautions(machine: Machine) -> list[str]:
    """Warnings about parts of this environment that the hooks may lack when a harness starts them."""
    found = [
        f"{name} is set here. Set it for the harness too, or its hooks will use another memory."
        for name in ("STILLTRUE_HOME", "STILLTRUE_PROFILE")
        if machine.env.get(name)
    ]
    if any(part.startswith("archive-v") or part == ".cache" for part in machine.programs.parts):
        found.append(
            f"{machine.programs} is in a cache, which may be emptied. "
            "Install stilltrue with `uv tool install` or `pipx install`, and run this again."
        )
    elif not shutil.which("stilltrue", path=machine.env.get("PATH", "")):
        found.append(
            "The hooks work as they are, but `stilltrue` is not on your PATH. "
            f"To type it, link {machine.program('stilltrue')} into a folder that is."
        )
    return found


def scopes(machine: Machine, kind: type[Spec], here: Path | None) -> list[Spec]:
    """Where an install may be: the projects on record, this one, and the user's own settings."""
    projects = dict.fromkeys(filter(None, [*installed_projects(machine, kind.name), here]))
    return [kind(machine, project) for project in (*projects, None)]


def install(
    machine: Machine, kind: type[Spec], project: Path | None, *, dry_run: bool = False
) -> InstallResult:
    spec = kind(machine, project)
    with suppress(UneditableError, OSError):  # reported when the file is changed
        # Keep a portable install portable, or each machine's next run would break the other's hooks.
        if any(command.is_portable(line) for _, line in spec.files()[0].registered()):
            spec = kind(replace(machine, portable=True), project)
    outcome, targets = InstallResult(spec), spec.files()
    for target in targets:
        try:
            outcome.files.append(_add(spec, target, dry_run))
        except (UneditableError, OSError) as error:
            outcome.errors.append(error_message(target.path, error))
            if target is targets[0]:
                return outcome
    outcome.todo += spec.obstacles(targets[0])
    if project:
        local = [each.path.relative_to(project) for each in targets if each.path.is_relative_to(project)]
        outcome.todo.append(
            f"Keep this machine's paths out of git: they are in {', '.join(map(str, local))}."
        )
    elif machine.portable:
        program = machine.program(SERVER).encode()
        own = ", ".join(str(change.path) for change in outcome.files if program in (change.after or b""))
        outcome.todo += [f"Do not share what still holds this machine's path: {own}."] if own else []
    return outcome


def uninstall(machine: Machine, kind: type[Spec], here: Path | None) -> InstallResult:
    outcome = InstallResult(kind(machine))
    made: set[str] = set()
    for spec in scopes(machine, kind, here):
        for target in spec.files():
            kept = KeptFiles(machine, spec.name, spec.project, target.path)
            kept.remove_leftovers()
            receipt = kept.receipt()
            made.update(receipt.folders if receipt else ())
            try:
                before = read(target.path)
                change = FileChange(target.path, before, _without_ours(target, before, receipt))
                if before != change.after:
                    is_untouched = receipt and receipt.written == before
                    outcome.files.append(_write(None if is_untouched else kept, change))
                kept.drop_receipt()
            except (UneditableError, OSError) as error:
                outcome.errors = list(dict.fromkeys([*outcome.errors, error_message(target.path, error)]))
    for folder in sorted(made, reverse=True):
        with suppress(OSError):  # not empty
            Path(folder).rmdir()
    return outcome


def error_message(path: Path, error: UneditableError | OSError) -> str:
    if isinstance(error, UneditableError):
        return f"{path}, {error}. It was left alone: mend it and try again."
    if isinstance(error, PermissionError) and error.filename2:
        return f"{path} is read-only, or open in another program. Put that right and try again."
    where = f" ({error.filename})" if error.filename and str(error.filename) != str(path) else ""
    return f"{path}: {error.strerror or error}{where}. Put that right and try again."
