"""Environments of their own for the peers and for stilltrue's wheel, kept outside the repository."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import platformdirs
from filelock import FileLock

PROJECT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("STILLTRUE_BENCH_CACHE") or platformdirs.user_cache_dir("stilltrue-benchmarks"))
PEERS = {
    "devin-memory": "devin-memory==0.3.1",
    "okl": "observed-knowledge-ledger==0.9.0",
    "bettermemory": "bettermemory==8.0.0",
}


def peer(name: str) -> Path:
    """The folder of a peer's executables (`python` among them). It is installed on first use."""
    return _environment(PEERS[name].replace("==", "-"), PEERS[name])


def wheel(extra: str = "") -> Path:
    """The same for this checkout, built and installed afresh. An editable install would skew the floor."""
    with tempfile.TemporaryDirectory() as folder:
        _pip(Path(sys.executable).parent, "wheel", "--no-deps", "--wheel-dir", folder, str(PROJECT))
        built = str(next(Path(folder).glob("*.whl")))
        scripts = (
            _environment(f"stilltrue-{extra}", f"{built}[{extra}]")
            if extra
            else _environment("stilltrue", built)
        )
        _pip(scripts, "install", "--force-reinstall", "--no-deps", built)
    return scripts


def model(python: str | Path = sys.executable) -> Path:
    """The folder of the embedding model. On first use a Python that has the `semantic` extra fetches it."""
    fetch = "import sys; from stilltrue.recall.semantic import fetch; fetch(sys.argv[1])"
    subprocess.run([python, "-c", fetch, CACHE / "model"], check=True)
    return CACHE / "model"


def sandbox(home: Path, scripts: Path | None = None) -> dict[str, str]:
    """Environment variables under which a program sees `home` as the user's, and nothing of the real one."""
    home.mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP", "TMP", "TMPDIR") if name in os.environ}
    return {
        **kept,
        "PATH": os.pathsep.join(filter(None, (scripts and str(scripts), os.environ["PATH"]))),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "STILLTRUE_HOME": str(home / "stilltrue"),
        "LANG": "C.UTF-8",
    }


def _environment(name: str, requirement: str) -> Path:
    folder = CACHE / f"{name}-py{sys.version_info.major}.{sys.version_info.minor}"
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            print(f"Installing {name} in {folder}", file=sys.stderr)
            # As in the README. An old pip writes launchers that import `re`, for a third of the floor.
            venv.create(folder, clear=True, with_pip=True, upgrade_deps=True, symlinks=os.name != "nt")
            _pip(scripts, "install", requirement)
            (folder / "ready").touch()
    return scripts


def _pip(scripts: Path, *args: str) -> None:
    command = [str(scripts / "python"), "-m", "pip", "--quiet", "--disable-pip-version-check", *args]
    subprocess.run(command, check=True, stdout=sys.stderr)
