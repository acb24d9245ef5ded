"""What an installer needs to know about where it runs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath


@dataclass(frozen=True)
class Machine:
    programs: PurePath  # the folder that holds stilltrue's executables
    protected: tuple[Path, ...]  # what an agent must not edit, as globs
    state: Path  # where receipts and backups are kept
    write: Callable[[str, bytes], None]  # atomic, and keeps a file's mode and symlink
    home: Path = field(default_factory=Path.home)
    env: Mapping[str, str] = field(default_factory=lambda: os.environ)
    windows: bool = os.name == "nt"
    without: frozenset[str] = frozenset()  # the optional hooks to leave out, by `Hook.option`

    def program(self, name: str) -> str:
        return (self.programs / (f"{name}.exe" if self.windows else name)).as_posix()

    def folder(self, variable: str, *default: str) -> Path:
        """The folder that an environment variable names, else the default under the home folder."""
        named = self.env.get(variable)
        return Path(named).expanduser().absolute() if named else self.home.joinpath(*default)
