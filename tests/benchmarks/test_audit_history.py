import os
import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "audit_history.py"
BEFORE = """\
- Seed the database
  with `scripts/seed.sh` first.
- Call `compress_schema` before you send.
- The request timeout is 5 seconds.
- Please keep `app.py` short.
- The settings are in `app.toml`.
"""


def commit(project, files):
    for name, text in files.items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Change"]):
        subprocess.run(["git", "-C", project, *arguments], check=True)


def test_only_edits_that_follow_the_code_are_cases_and_each_is_judged_uncorrected(tmp_path):
    project = tmp_path / "clones" / "shop"
    code = {"app.py": "def compress_schema(): ...\n", "app.toml": "request.timeout.seconds = 5\n"}
    commit(project, {"AGENTS.md": BEFORE, "scripts/seed.sh": "echo seed\n", **code})
    commit(project, {"app.py": "def shrink_schema(): ...\n", "app.toml": "request.timeout.seconds = 20\n"})
    after = BEFORE
    for old, new in (("scripts/", "ops/"), ("compress", "shrink"), ("5", "20"), ("Please", "Always")):
        after = after.replace(old, new)
    commit(project, {"AGENTS.md": after, "scripts/seed.sh": None, "ops/seed.sh": "echo seed\n"})

    printed = subprocess.run(
        [sys.executable, SCRIPT, "--clones", project.parent, "--cases"],
        env={**os.environ, "STILLTRUE_BENCH_CACHE": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
        check=True,
    ).stdout

    mined = re.findall(r"(\w+) (\S+), written in", printed)
    assert sorted(mined) == [("name", "compress_schema"), ("path", "scripts/seed.sh"), ("value", "5")]
    assert re.search(r"Case, stale: shop \w+ AGENTS.md:2\n", printed)
    assert re.search(r"Alarm \w+, corrected, not read: shop \w+ AGENTS.md:1\n", printed)
    assert "| after the code | 2 |" in printed
    assert "| with the code | 1 | 1 (100%) |" in printed
