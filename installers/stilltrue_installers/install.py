"""Install in, and uninstall from, one harness."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from stilltrue_installers import changes, receipts
from stilltrue_installers.editor.text import Unreadable
from stilltrue_installers.machine import Machine
from stilltrue_installers.spec import Spec

APPROVAL = (
    "Approve the stilltrue hooks in {title}: start it and answer its question, or use /hooks. "
    "Until then it skips them without a word."
)


@dataclass
class Outcome:
    spec: Spec
    files: list[changes.Change] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)  # what only the person can do

    @property
    def changed(self) -> list[changes.Change]:
        return [change for change in self.files if change.before != change.after]

    def to_json(self, with_diffs: bool) -> dict[str, object]:
        files = [change.to_json(with_diffs) for change in self.files]
        return {"harness": self.spec.name, "files": files, "errors": self.errors, "todo": self.todo}


def present(machine: Machine, spec: Spec) -> bool:
    on_path = (shutil.which(name, path=machine.env.get("PATH", "")) for name in spec.programs)
    return any(folder(machine).is_dir() for folder in spec.folders) or any(on_path)


def cautions(machine: Machine) -> list[str]:
    """What about this very run may not hold when a harness starts the hooks."""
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


def scopes(machine: Machine, spec: Spec, here: Path | None) -> list[Path | None]:
    """Where an install may be: the projects on record, this one, and (None) the user's own settings."""
    projects = dict.fromkeys([*receipts.projects(machine, spec.name), *([here] if here else [])])
    return [*projects, None]


def install(machine: Machine, spec: Spec, project: Path | None, *, dry_run: bool = False) -> Outcome:
    outcome = Outcome(spec)
    layout = spec.layout(machine, project)
    kept = receipts.Receipts(machine, spec.name, project)
    for target in layout.targets:
        try:
            outcome.files.append(changes.add(machine, kept, target, dry_run))
        except (Unreadable, OSError) as error:
            outcome.errors.append(refusal(target.path, error))
            if target is layout.settings:
                return outcome
    outcome.todo += spec.obstacles(machine, layout)
    if spec.unapproved(machine, layout):
        outcome.todo.append(APPROVAL.format(title=spec.title))
    if project:
        local = [change.path for change in outcome.files if change.path.is_relative_to(project)]
        names = ", ".join(path.relative_to(project).as_posix() for path in local)
        outcome.todo.append(f"Keep this machine's paths out of git: they are in {names}.")
    return outcome


def uninstall(machine: Machine, spec: Spec, here: Path | None) -> Outcome:
    outcome = Outcome(spec)
    made: set[str] = set()
    for project in scopes(machine, spec, here):
        kept = receipts.Receipts(machine, spec.name, project)
        for target in spec.layout(machine, project).targets:
            receipt = kept.get(target.path)
            made.update(receipt.folders if receipt else ())
            try:
                change = changes.remove(machine, kept, target)
                outcome.files += [change] if change.before != change.after else []
            except (Unreadable, OSError) as error:
                outcome.errors = list(dict.fromkeys([*outcome.errors, refusal(target.path, error)]))
    for folder in sorted(made, reverse=True):
        with suppress(OSError):  # in use by now
            Path(folder).rmdir()
    return outcome


def refusal(path: Path, error: Unreadable | OSError) -> str:
    if isinstance(error, Unreadable):
        return f"{path}, {error}. It was left alone: mend it and try again."
    where = f" ({error.filename})" if error.filename and str(error.filename) != str(path) else ""
    return f"{path}: {error.strerror or error}{where}. Put that right and try again."
