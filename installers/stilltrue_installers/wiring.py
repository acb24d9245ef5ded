"""Whether a harness is wired as an install would wire it, and what stands in the way."""

from dataclasses import dataclass, field
from pathlib import Path

from stilltrue_installers import install, probe
from stilltrue_installers.editor.text import Unreadable
from stilltrue_installers.machine import Machine
from stilltrue_installers.receipts import Receipts
from stilltrue_installers.spec import Spec


@dataclass
class Wiring:
    spec: Spec
    present: bool
    wired: bool = False
    approval_pending: bool = False
    settings: list[Path] = field(default_factory=list)
    probes: list[probe.Probe] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    outdated: list[Path | None] = field(default_factory=list)  # the scopes that a new install would mend


def inspect(machine: Machine, spec: Spec, here: Path | None, *, probe_in: str | None = None) -> Wiring:
    """Changes nothing. With `probe_in`, each registered command is also run in that folder."""
    wiring = Wiring(spec, install.present(machine, spec))
    for project in install.scopes(machine, spec, here):
        if project is None or project.is_dir():
            try:
                _inspect_scope(machine, wiring, project, probe_in)
            except (Unreadable, OSError) as error:
                wiring.problems.append(install.refusal(spec.layout(machine, project).settings.path, error))
    wiring.problems = list(dict.fromkeys(wiring.problems))
    return wiring


def mend(machine: Machine, spec: Spec, here: Path | None) -> list[install.Outcome]:
    return [install.install(machine, spec, project) for project in inspect(machine, spec, here).outdated]


def _inspect_scope(machine: Machine, wiring: Wiring, project: Path | None, probe_in: str | None) -> None:
    spec = wiring.spec
    layout = spec.layout(machine, project)
    path = layout.settings.path
    document = layout.settings.load()
    registered = [
        (hook, document.get((*places[0], "command")))
        for hook in layout.settings.hooks
        if (places := hook.places(document))
    ]
    on_record = Receipts(machine, spec.name, project).get(path) is not None
    if not registered and not on_record:
        return
    wiring.settings.append(path)
    wiring.wired |= len(registered) == len(layout.settings.hooks)

    plan = install.install(machine, spec, project, dry_run=True)
    changed = [change.path for change in plan.changed]
    # A project's file that we never wrote may be a teammate's: it is changed only when the person asks.
    mendable = project is None or on_record
    cure = "doctor --fix" if mendable else "install-hooks --scope project"
    wiring.outdated += [project] if changed and mendable else []
    wiring.problems += [
        f"stilltrue's entries in {file} are missing or out of date. Run `stilltrue {cure}`."
        for file in changed
    ]
    wiring.problems += [*plan.errors, *spec.obstacles(machine, layout)]
    if spec.unapproved(machine, layout):
        wiring.approval_pending = True
        wiring.problems.append(install.APPROVAL.format(title=spec.title))

    for hook, line in registered:
        # A cloned project can put any command in its settings, so only our very own is run from there.
        safe = project is None or line == hook.handler["command"]
        if probe_in and safe and all(done.command != line for done in wiring.probes):
            result = probe.run(machine, spec, hook.event, hook.program, line, probe_in)
            wiring.probes.append(result)
            wiring.problems += [f"The {hook.event} hook fails: {result.error}"] if result.error else []
