"""The GitHub Action's own steps, run as a runner would on a shallow checkout of a pull request."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.sandbox import BIN, commit, git, write_files

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text(encoding="utf-8"))
STEPS = {step.get("name"): step for step in ACTION["runs"]["steps"]}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps need the runner's bash")


def annotated(project, home, branch, since, paths, *options):
    git(home, "clone", "-q", "--depth=1", *options, f"--branch={branch}", project.as_uri(), "runner")
    env = {**os.environ, "STILLTRUE_PROGRAM": str(BIN / "stilltrue"), "SINCE": since, "PATHS": paths}
    fetched, audited = (
        subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]],
            cwd=home / "runner",
            env=env,
            capture_output=True,
            encoding="utf-8",
        )
        for name in ("Fetch the history", "Audit")
    )
    found = re.findall(r"^::error (.*),title", audited.stdout, re.M)
    assert (fetched.returncode, audited.returncode) == (0, bool(found)), fetched.stderr + audited.stderr
    return found


@pytest.mark.parametrize(
    ("since", "paths", "lines"),
    [("origin/main", "", [2]), ("", "", [1, 2]), ("main", "AGENTS.md\n", [2]), ("", "my rules.md", [])],
)
def test_the_steps_annotate_what_the_pull_request_made_stale(project, home, since, paths, lines):
    page = "- Seed with `scripts/seed.sh`.\n- Deploy with `scripts/deploy.sh`.\n"
    write_files(project, {"AGENTS.md": page, "my rules.md": "- Be brief.\n", "scripts/seed.sh": "seed\n"})
    commit(project)
    git(project, "rm", "-q", "scripts/seed.sh")
    commit(project)
    git(project, "checkout", "-q", "-b", "change")
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)

    assert annotated(project, home, "change", since, paths) == [f"file=AGENTS.md,line={n}" for n in lines]


def test_what_the_base_branch_broke_meanwhile_is_not_laid_on_the_pull_request(project, home):
    write_files(project, {"AGENTS.md": "- Deploy with `scripts/deploy.sh`.\n"})
    commit(project)
    git(project, "checkout", "-q", "-b", "change")
    write_files(project, {"new.txt": "new\n"})
    commit(project)
    git(project, "checkout", "-q", "main")
    git(project, "rm", "-q", "scripts/deploy.sh")
    commit(project)
    git(project, "checkout", "-q", "-b", "merged")
    git(project, "merge", "-q", "--no-ff", "-m", "Merge", "change")

    assert annotated(project, home, "merged", "origin/main", "") == []


def test_the_steps_complete_a_partial_clone(project, home):
    write_files(project, {"AGENTS.md": "- Call `add_item()`.\n", "cart.py": "def add_item(): ...\n"})
    commit(project)
    write_files(project, {"cart.py": ""})
    commit(project)
    git(project, "config", "uploadpack.allowFilter", "true")

    assert annotated(project, home, "main", "", "", "--filter=blob:none") == ["file=AGENTS.md,line=1"]
    assert "?" not in git(home / "runner", "rev-list", "--objects", "--missing=print", "HEAD")


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS.values())
