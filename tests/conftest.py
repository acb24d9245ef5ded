"""Every test runs in a temporary home, with a scrubbed environment."""

import gc
import os
import shutil
import tempfile
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.configuration import set_hypothesis_home_dir

from stilltrue import Memory
from tests import programs
from tests.sandbox import git, make_project, write_files

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

KEPT = {"PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST"}
MEMORY_DISK = "/dev/shm"


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a worker also waits: for a harness, a lock or a timeout."""
    return (yield) + ("PYTEST_XDIST_AUTO_NUM_WORKERS" not in os.environ)


def pytest_configure(config):
    # xdist's default hands out tests by their number, and a few of them take most of the time.
    if config.getoption("dist", None) == "load":
        config.option.dist = "worksteal"
    # By default it is under the working directory, and each test has another.
    set_hypothesis_home_dir(config.rootpath / ".hypothesis")
    if config.option.basetemp is None and _has_memory_disk():
        folder = config.option.basetemp = tempfile.mkdtemp(prefix="stilltrue-", dir=MEMORY_DISK)
        config.add_cleanup(partial(shutil.rmtree, folder, ignore_errors=True))


def pytest_collection_modifyitems(items):
    """The stories go first: they mostly wait for a terminal, while the other workers have work for every core."""
    items.sort(key=lambda item: item.path.parent.name != "story")


def pytest_collection_finish():
    """Collect garbage seldom, and never among the modules and tests that are loaded by now."""
    gc.freeze()
    gc.set_threshold(20_000)


def _has_memory_disk():
    """Every write to a store waits for fsync. A container's memory disk is often too small, or runs no programs."""
    if not os.access(MEMORY_DISK, os.W_OK):
        return False
    return shutil.disk_usage(MEMORY_DISK).free > 4 << 30 and not os.statvfs(MEMORY_DISK).f_flag & os.ST_NOEXEC


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in set(os.environ) - KEPT:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    # On Windows platformdirs asks the system, unless the second of these is set.
    for name in ("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder / "AppData" / "Local"))
    monkeypatch.setenv("STILLTRUE_HOME", str(folder / "stilltrue"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(home, monkeypatch):
    """A git project with a remote and one commit. It is the working directory."""
    folder = home / "shop"
    write_files(folder, _project_files())
    git(folder, "update-index", "--refresh")  # Git's index has the inodes and times of the first files.
    monkeypatch.chdir(folder)
    return folder


@cache
def _project_files():
    """Made once, in the environment of the first test that asks. Git's sample hooks would be half of them."""
    with tempfile.TemporaryDirectory() as scratch:
        files = {"scripts/deploy.sh": "echo deploy\n"}
        folder = make_project(Path(scratch, "shop"), files, remote="git@example.com:acme/shop.git")
        paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".sample")
        return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


@pytest.fixture
def memory(project):
    return Memory()


@pytest.fixture
def real_processes(monkeypatch):
    """For a test about the process itself: each command, hook and worker gets one of its own."""
    monkeypatch.setattr(programs, "always_start_processes", True)
