"""What an installer needs to know about where it runs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath


@dataclass(frozen=True)
class Machine:
    programs: PurePath  # the folder that holds stilltrue's executables
    protected: tuple[Path, ...]  # what an agent must not edit, as globs
    state: Path  # where receipts and backups are kept
    home: Path = field(default_factory=Path.home)
    env: Mapping[str, str] = field(default_factory=lambda: os.environ)
    windows: bool = os.name == "nt"
    without: frozenset[str] = frozenset()  # what to leave out, of `spec.OPTIONS`
    portable: bool = False  # name the executables from the home folder, for settings that machines share

    def program(self, name: str) -> str:
        return (self.programs / (f"{name}.exe" if self.windows else name)).as_posix()

    def from_home(self, name: str) -> str | None:
        """For a portable install, an executable's path under the home folder.

        uv and pipx keep their environments in another place on each system, but link them all from `.local/bin`.
        """
        path, link = Path(self.program(name)), self.home / ".local" / "bin" / name
        if not self.portable:
            return None
        if link.is_symlink() and link.resolve() == path.resolve():
            return link.relative_to(self.home).as_posix()
        homes = filter(path.is_relative_to, (self.home, self.home.resolve()))
        return next((path.relative_to(home).as_posix() for home in homes), None)

    def with_tilde(self, path: Path) -> str | None:
        """`~/...` for a path under the home folder, which is also valid on the person's other machines."""
        return f"~/{path.relative_to(self.home).as_posix()}" if path.is_relative_to(self.home) else None

    def folder(self, variable: str, *default: str) -> Path:
        """The folder that an environment variable names, else the default under the home folder."""
        named = self.env.get(variable, "").strip()
        return Path(named).expanduser().absolute() if named else self.home.joinpath(*default)
