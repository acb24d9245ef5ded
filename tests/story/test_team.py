"""Two people, two homes and one project remote, from an installed wheel."""

import subprocess

import pytest

from tests.rig.harnesses import Box, require
from tests.sandbox import commit, git, write_files
from tests.story.agents import REAL, session

LESSON = "deploy with `scripts/deploy.sh`, never by hand"
AGENTS = "# Shop\n\n## Testing\n\n- Run pytest.\n\n## Deployment\n\n- Staging comes first.\n"
RENAMED = "scripts/deploy.sh was renamed to scripts/ship.sh"


class Person:
    def __init__(self, folder, programs, remote, harness):
        self.box, self.harness, self._program = Box(folder), harness, programs / "stilltrue"
        self.project = self.box.project
        self.git("symbolic-ref", "HEAD", "refs/heads/main")
        self.git("remote", "add", "origin", str(remote))
        self.stilltrue("install-hooks", f"--harness={harness}")

    def git(self, *args):
        return git(self.project, *args)

    def stilltrue(self, *args, status=0):
        options = {"cwd": self.project, "env": self.box.env, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run([self._program, *args], **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def ask(self, prompt):
        return session(self.harness, self.box, prompt).model


@pytest.mark.harness
@pytest.mark.parametrize(("first", "second"), [("claude-code", "codex"), ("codex", "claude-code")])
def test_a_lesson_is_shared_reaches_a_teammate_once_and_is_kept_true(tmp_path, programs, first, second):
    for harness in (first, second):
        require(REAL[harness])
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "shop.git")
    ana = Person(tmp_path / "ana", programs, tmp_path / "shop.git", first)
    ben = Person(tmp_path / "ben", programs, tmp_path / "shop.git", second)
    write_files(ana.project, {"AGENTS.md": AGENTS, "scripts/deploy.sh": "echo deploy\n"})
    commit(ana.project)

    ana.stilltrue("retain", f"We {LESSON}.")
    (row,) = [row for row in ana.stilltrue("list").splitlines() if LESSON in row]
    ana.git("checkout", "-q", "-b", "lesson")
    assert f"+## Notes\n+\n+- We {LESSON}." in ana.stilltrue("share", row.split()[0])
    commit(ana.project)
    ana.git("checkout", "-q", "main")
    ana.git("merge", "-q", "--no-ff", "-m", "Merge", "lesson")
    ana.git("push", "-q", "origin", "main")

    ben.git("pull", "-q", "origin", "main")
    assert ben.ask("how do I deploy this?").count(LESSON) == 1
    ben.stilltrue("import", ".")
    assert [person.ask("how do I deploy this?").count(LESSON) for person in (ana, ben)] == [1, 1]

    ben.git("checkout", "-q", "-b", "rename")
    ben.git("mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(ben.project)
    assert f"AGENTS.md:13: stale: {RENAMED}" in ben.stilltrue("audit", "--since", "main", status=1)
    assert ben.ask("good morning").count(f"AGENTS.md:13; stale: {RENAMED}") == 1

    ben.stilltrue("audit", "--fix")
    ben.stilltrue("audit", "--since", "main")
    seen = ben.ask("how do I deploy this?")
    assert seen.count("scripts/ship.sh`, never by hand") == 1
    assert LESSON not in seen and RENAMED not in seen
