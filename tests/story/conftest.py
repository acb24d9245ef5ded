import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.rig.harnesses import Box
from tests.sandbox import write_files

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """The executables of a wheel that is built now, and installed far from the checkout."""
    if os.name == "nt":
        pytest.skip("the stories run the hook commands through a POSIX shell")
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True
    )
    env = folder / "Jo O'Neil (x)"
    venv.create(env, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--isolated", "--python", env / "bin" / "python", "install", "-q"]
    subprocess.run([*pip, "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    # The dependencies are borrowed, so that no registry is needed. An editable install does not come along.
    (next(env.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return env / "bin"


@pytest.fixture
def box(tmp_path):
    made = Box(tmp_path / "box", home="Jo O'Neil (x)")
    write_files(made.project, {"scripts/deploy.sh": "echo deploy\n"})
    return made


@pytest.fixture
def stilltrue(programs, box):
    def run(*args):
        line = [programs / "stilltrue", *args, "--json"]
        done = subprocess.run(line, env=box.env, cwd=box.project, capture_output=True, text=True)
        assert done.stdout and "error" not in json.loads(done.stdout), done.stdout + done.stderr
        return json.loads(done.stdout)

    return run
