import os
import re

import pytest

from stilltrue import Memory
from tests.sandbox import cli, commit, git, make_project, run, write_files

AGENTS = """\
# Shop

- Deploy with `scripts/deploy.sh`.
- Seed with `scripts/seed.sh`,
  after a reset.
- Lint with scripts/lint.sh
- Mail goes through `src/mail.py`.
- Prefer small commits.

```sh
make ship  # to production
cp scripts/seed.sh /tmp
```
"""


@pytest.fixture
def drifted(project):
    files = {"scripts/seed.sh": "seed\n", "scripts/lint.sh": "lint\n", "Makefile": "ship:\n"}
    write_files(project, {**files, "src/index.ts": "root\n", "web/src/index.ts": "", "api/src/index.ts": ""})
    commit(project)
    git(project, "rm", "-q", "scripts/seed.sh", "src/index.ts")
    git(project, "mv", "scripts/lint.sh", "lint.sh")
    write_files(project, {"Makefile": "test:\n"})
    commit(project)
    return project


def verdicts(*paths):
    return [finding.verdict for finding in Memory.audit(*paths)]


def test_audit_needs_no_store_or_config_writes_nothing_and_exits_1_on_stale(home, drifted):
    write_files(drifted, {"AGENTS.md": AGENTS})
    write_files(home, {"stilltrue/config/config.toml": "not [toml", "stilltrue/config.toml": "not [toml"})
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    found = cli("audit", status=1)
    assert [(each["file"], each["line"], each["verdict"]) for each in found] == [
        ("AGENTS.md", 3, "verified"),
        ("AGENTS.md", 4, "stale"),
        ("AGENTS.md", 6, "stale"),
        ("AGENTS.md", 7, "unverifiable"),
        ("AGENTS.md", 8, "unverifiable"),
        ("AGENTS.md", 11, "stale"),
    ]
    assert set(found[0]) == {"file", "line", "text", "verdict", "checks", "unchecked", "not_found"}
    assert "AGENTS.md:6: stale: scripts/lint.sh was renamed to lint.sh" in run("stilltrue", "audit").stdout
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before


@pytest.mark.parametrize(
    "page",
    [
        "- Never run `scripts/seed.sh`.",
        "Do NOT:\n\n- Run `scripts/seed.sh`",
        "## Removed in 2.0\n- `scripts/seed.sh`",
        "**Examples:**\n- `seed.sh`",
        "- Follow the naming convention (`seed.sh`)",
        "| `web/` | starts at `src/index.ts` |",
        "- Each package starts at `src/index.ts`",
        "<!-- Seed with scripts/seed.sh -->",
        "```python\nopen('scripts/seed.sh')\n```",
        "- The route is /scripts/seed.sh",
    ],
)
def test_what_a_page_does_not_rely_on_raises_no_alarm(drifted, page):
    write_files(drifted, {"CLAUDE.md": page})
    assert "stale" not in verdicts()


def test_a_bare_name_is_stale_when_no_file_has_it_any_more(drifted):
    write_files(drifted, {"CLAUDE.md": "- Run `deploy.sh`\n- Run `lint.sh`"})
    git(drifted, "rm", "-q", "scripts/deploy.sh")
    assert verdicts() == ["stale", "verified"]


def test_every_agent_file_is_found_once_and_read_from_its_own_folder(drifted, monkeypatch):
    rule = "---\nglobs: *.sh\n---\n- See [the script](mdc:scripts/seed.sh)"
    pages = {"web/AGENTS.md": "- Start at `./src/index.ts`\n- Keep a `scripts/` folder", "README.md": "Hello"}
    write_files(drifted, {".cursor/rules/seed.mdc": rule, ".gitignore": "*.local.md", **pages})
    write_files(drifted, {"CLAUDE.local.md": "Mine", "node_modules/a/AGENTS.md": "Theirs"})
    if os.name != "nt":
        (drifted / "web/CLAUDE.md").symlink_to("AGENTS.md")
    assert [(each.file, each.line, each.verdict) for each in Memory.audit()] == [
        (".cursor/rules/seed.mdc", 4, "stale"),
        ("CLAUDE.local.md", 1, "unverifiable"),
        ("web/AGENTS.md", 1, "verified"),
        ("web/AGENTS.md", 2, "verified"),
    ]
    monkeypatch.chdir(drifted.parent)
    assert verdicts("shop") == ["stale", "unverifiable", "verified", "verified"]


def test_a_pi_mem_folder_has_its_checks_run_but_no_command(home, drifted):
    script = drifted / "scripts" / "deploy.sh"
    checks = {
        "a": f'kind: grep  path: {script}  needle: "echo deploy"',
        "b": f"kind: git  repo: {drifted}  path: scripts/seed.sh",
        "c": 'kind: cmd  run: "echo > ran"',
        "d": "kind: file",
    }
    write_files(home / "notes", {f"{n}.md": f"---\nverify:\n  - {c}\n---\nNote\n" for n, c in checks.items()})
    write_files(home / "notes", {"e.md": b"\0"})
    assert verdicts(home / "notes") == ["unverifiable", "verified", "stale", "unverifiable", "unverifiable"]
    assert not (drifted / "ran").exists()


def test_a_claude_memory_folder_is_checked_against_the_project_that_it_is_named_for(
    home, drifted, monkeypatch
):
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(drifted)) / "memory"
    note = "---\nname: seed\nmetadata:\n  type: project\n---\n\nSeed with `scripts/seed.sh`.\n"
    write_files(folder, {"seed.md": note, "MEMORY.md": "- [Seed](seed.md) - how to seed"})
    monkeypatch.chdir(make_project(home / "blog"))
    assert [(each.line, each.verdict) for each in Memory.audit(folder)] == [(7, "stale")]


def test_a_path_that_is_not_there_is_an_error_and_an_empty_project_is_not(project):
    assert cli("audit", "missing.md", status=1)["error"] == "not-found"
    assert cli("audit") == []
