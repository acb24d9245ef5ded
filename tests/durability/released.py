"""A machine that runs the first release, taken from this repo's history, in a process of its own."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from stilltrue import StilltrueError
from tests.machines import Machine

ROOT = Path(__file__).parents[2]
RELEASE = "e6b8375"
_SERVER = """
import json, sys
import stilltrue
assert stilltrue.__file__.startswith(sys.argv[1])
for line in sys.stdin:
    name, args, options = json.loads(line)
    try:
        answer = {"result": getattr(stilltrue.Memory(sys.argv[2]), name)(*args, **options)}
        if hasattr(answer["result"], "to_json"):
            answer["result"] = answer["result"].to_json()
    except stilltrue.StilltrueError as error:
        answer = error.to_json()
    print(json.dumps(answer, default=lambda value: value.to_json()), flush=True)
"""


def unpack(folder):
    """A folder that holds the release's three packages, as its wheel does."""
    for part in ("src", "hooks", "installers"):
        argv = ["git", "archive", "--format=zip", f"{RELEASE}:{part}"]
        done = subprocess.run(argv, cwd=ROOT, capture_output=True)
        if done.returncode:
            pytest.skip(f"commit {RELEASE} is not in this clone")
        zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
    return folder


def take_tour(part, home, source=None):
    """What a part of `tour.py` sees in this home: under the release in `source`, or else under this version."""
    home.mkdir(exist_ok=True)
    out = home.with_name(f"{home.name}-{part}.json")
    env = {name: value.replace(os.environ["HOME"], str(home)) for name, value in os.environ.items()}
    env |= {"PYTHONPATH": os.pathsep.join(str(each) for each in (source, ROOT) if each), "PYTHONUTF8": "1"}
    argv = [sys.executable, "-m", "tests.durability.tour", part, str(out)]
    subprocess.run(argv, cwd=home, env=env, stdin=subprocess.DEVNULL, check=True)
    report = json.loads(out.read_text())
    assert not source or Path(report["ran"]).is_relative_to(source)
    return report["seen"]


class ReleasedMachine(Machine):
    """Its results have the fields of their JSON."""

    def __init__(self, home, name, remote, source):
        env = {**os.environ, "PYTHONPATH": str(source), "STILLTRUE_HOME": str(home / name / "stilltrue")}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVER, str(source), str(home)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
            text=True,
        )
        super().__init__(home, name, remote)

    def close(self):
        self._process.communicate()

    def paths(self):
        return vars(self.__getattr__("paths")())

    def __getattr__(self, name):
        def call(*args, **options):
            print(json.dumps([name, args, options]), file=self._process.stdin, flush=True)
            answer = json.loads(
                self._process.stdout.readline(), object_hook=lambda each: SimpleNamespace(**each)
            )
            if hasattr(answer, "error"):
                raise StilltrueError(answer.error, answer.detail)
            return answer.result

        return call
