"""Each write is tried with more and more room. It must be whole, or change nothing."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from stilltrue import StilltrueError
from tests.durability.processes import assert_sound
from tests.machines import Machine, make_remote
from tests.sandbox import git

PAGE = 4096
NAMESPACE = ["unshare", "--map-root-user", "--mount"]


def state(machine):
    notes = [machine.texts(status) for status in ("active", "proposed", "quarantined", "retracted")]
    return notes, machine.files(), git(machine.repo, "rev-parse", "HEAD")


def try_with_little_room(small, roomy, room_of):
    remote = make_remote(roomy / "remote.git")
    machine, other = Machine(small, "laptop", remote), Machine(roomy, "desktop", remote)
    note = machine.retain("We deploy on Tuesdays")
    other.retain("Lunch is at noon")
    other.sync()
    for write in (
        lambda: machine.retain("Indent with tabs"),
        lambda: machine.retract(note.id),
        lambda: machine.sync(),
    ):
        before = state(machine)
        for pages in count():
            failure = None
            with room_of(pages * PAGE):
                try:
                    write()
                except StilltrueError as error:
                    failure = error
            after = state(machine)
            assert not list((machine.repo / ".git").rglob("*.lock"))
            if not failure:
                break
            assert failure.code == "io", failure.detail
            # A sync that has merged may still fail to push.
            assert after == before or after[0][0] == ["Indent with tabs", "Lunch is at noon"]
        assert pages > 0 and after[0] != before[0]
    assert machine.texts() == ["Indent with tabs", "Lunch is at noon"]
    machine.retain("There is room again")
    assert_sound(machine.repo)


def test_a_limit_on_file_size_changes_nothing(home):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    @contextmanager
    def room_of(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    try_with_little_room(home, home, room_of)


def test_a_full_disk_changes_nothing(home):
    """On a small file system of its own, which only the test's process can see."""
    small = home / "small"
    small.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", str(small)]
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, *mount], capture_output=True).returncode:
        pytest.skip("this system lets no test mount a file system of its own")
    command = [*NAMESPACE, sys.executable, "-m", "tests.durability.test_full_disk", str(home), *mount]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def _in_the_namespace(home, *mount):
    subprocess.run(mount, check=True)
    small = Path(mount[-1])

    @contextmanager
    def room_of(size):
        with suppress(OSError):
            (small / "ballast").write_bytes(bytes(max(0, shutil.disk_usage(small).free - size)))
        try:
            yield
        finally:
            os.remove(small / "ballast")

    try_with_little_room(small, Path(home), room_of)


if __name__ == "__main__":
    _in_the_namespace(*sys.argv[1:])
