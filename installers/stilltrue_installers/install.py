"""Install in, and uninstall from, one harness."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stilltrue_installers import command
from stilltrue_installers.editor.text import UneditableError
from stilltrue_installers.entries import SERVER
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import FileChange, InstalledFile, installed_projects
from stilltrue_installers.spec import Spec


class InstallResult(NamedTuple):
    harness: str
    files: list[FileChange]
    errors: list[str]
    todo: list[str]  # what only the person can do

    @property
    def changed(self) -> list[FileChange]:
        return [change for change in self.files if change.action != "unchanged"]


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
    # Keep a portable install portable, or each machine's next run would break the other's hooks.
    if any(command.is_portable(line) for _, line in spec.files()[0].registered()):
        spec = kind(replace(machine, portable=True), project)
    result, targets = InstallResult(kind.name, [], [], []), spec.files()
    for target in targets:
        try:
            result.files.append(InstalledFile(spec, target).add(dry_run))
        except (UneditableError, OSError) as error:
            result.errors.append(_error_message(target.path, error))
            if target is targets[0]:
                return result
    result.todo.extend(spec.obstacles(targets[0]))
    if project:
        local = [str(each.path.relative_to(project)) for each in targets if project in each.path.parents]
        result.todo.append(f"Keep this machine's paths out of git: they are in {', '.join(local)}.")
    elif machine.portable:
        program = machine.program(SERVER)
        if own := [str(each.path) for each in targets if program in str(each.entries)]:
            result.todo.append(f"Do not share what still holds this machine's path: {', '.join(own)}.")
    return result


def uninstall(machine: Machine, kind: type[Spec], here: Path | None) -> InstallResult:
    changes, errors, made = [], [], set[str]()
    for spec in scopes(machine, kind, here):
        for target in spec.files():
            file = InstalledFile(spec, target)
            made.update(file.receipt.folders if file.receipt else ())
            try:
                changes.append(file.remove())
            except (UneditableError, OSError) as error:
                errors.append(_error_message(target.path, error))
    for folder in sorted(made, reverse=True):
        with suppress(OSError):  # not empty
            Path(folder).rmdir()
    changed = [change for change in changes if change.action != "unchanged"]
    return InstallResult(kind.name, changed, list(dict.fromkeys(errors)), [])


def _error_message(path: Path, error: UneditableError | OSError) -> str:
    if isinstance(error, UneditableError):
        return f"{path}, {error}. It was left alone: mend it and try again."
    if isinstance(error, PermissionError) and error.filename2:
        return f"{path} is read-only, or open in another program. Put that right and try again."
    where = f" ({error.filename})" if error.filename and str(error.filename) != str(path) else ""
    return f"{path}: {error.strerror or error}{where}. Put that right and try again."
