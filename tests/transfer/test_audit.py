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


def test_audit_prints_problems_and_one_line_of_counts(drifted):
    write_files(drifted, {"AGENTS.md": "- Deploy with `scripts/deploy.sh`.\n- Be brief.\n"})
    counts = "0 stale, 1 passed its checks, 1 unverifiable.\n"
    assert run("stilltrue", "audit").stdout == counts
    passed = "AGENTS.md:1: paths exist: scripts/deploy.sh exists\n"
    assert run("stilltrue", "audit", "--all").stdout == passed + counts


@pytest.mark.parametrize("glob", ["old", "old/", "lib/*", "lib/**/AGENTS.md", "lib/{old,new}", "./lib/old"])
def test_excluded_files_are_neither_audited_nor_fixed(drifted, glob):
    write_files(drifted, {"lib/old/AGENTS.md": "- Lint with `scripts/lint.sh`", "AGENTS.md": "Be brief."})
    assert [each["file"] for each in cli("audit", "--fix", "--exclude", glob)] == ["AGENTS.md"]
    assert "stale" in verdicts()


def test_a_huge_line_is_named_as_unread_and_hides_no_other(drifted):
    write_files(drifted, {"AGENTS.md": f"- {'`a/b.py` ' * 120_000}\n- Seed with `scripts/seed.sh`"})
    said = run("stilltrue", "audit").stdout
    assert "AGENTS.md:1: it is over 20,000 characters" in said and "AGENTS.md:2: stale" in said


@pytest.mark.skipif(os.name == "nt", reason="no folder can have this name there")
@pytest.mark.parametrize("folder", ["::warning title=x::y", " ::warning::y", "a\n::warning::y", "##[error]y"])
def test_a_folders_name_is_no_command_to_a_ci_runner(drifted, folder):
    write_files(drifted, {f"{folder}/AGENTS.md": "- Lint with `scripts/lint.sh`"})
    for options in ([], ["--fix"], ["--all"]):
        said = run("stilltrue", "audit", *options).stdout
        assert "y/AGENTS.md:1: " in said and not re.search(r"(?m)^\s*::|##\[", said)


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "- Tools are in `scripts/tools/` <!-- stilltrue: ignore -->"},
        {"AGENTS.md": "- Run `rake seed`", "Rakefile": "task :test\n", "rakelib/db.rake": "task :seed\n"},
    ],
)
def test_an_ignored_line_and_a_task_of_an_unread_file_are_not_listed_as_not_found(project, files):
    write_files(project, files)
    commit(project)
    assert not any(each["not_found"] for each in cli("audit"))


def test_what_the_project_never_had_is_shown_and_fails_nothing(project):
    write_files(project, {"AGENTS.md": "- Tools are in `scripts/tools/`"})
    commit(project)
    assert [(each["verdict"], each["not_found"]) for each in cli("audit")] == [
        ("unverifiable", ["scripts/tools/"])
    ]
    assert "AGENTS.md:1: not found: scripts/tools/\n0 stale, 1 not found" in run("stilltrue", "audit").stdout


@pytest.mark.parametrize("lack", ["--unshallow", "no git checkout", "git could not be run"])
@pytest.mark.parametrize(
    ("line", "status"),
    [("Run `scripts/seed.sh`", 1), ("Call `seed_orders()`", 1), ("Run `scripts/deploy.sh`", 0)],
)
def test_a_line_that_needs_missing_history_fails_the_run(home, project, lack, line, status):
    write_files(project, {"AGENTS.md": line, "scripts/seed.sh": "seed_orders() { :; }\n"})
    commit(project)
    git(project, "rm", "-q", "scripts/seed.sh")
    commit(project)
    git(home, "clone", "-q", "--depth=1", project.as_uri(), "copy")
    if lack == "no git checkout":
        (home / "copy/.git").rename(home / "unused")
    env = {"PATH": ""} if lack == "git could not be run" else {}
    done = run("stilltrue", "audit", "AGENTS.md", cwd=home / "copy", env=env)
    assert (done.returncode, lack in done.stdout) == (status, bool(status))


def test_a_line_whose_history_is_damaged_is_not_judged(project):
    write_files(project, {"AGENTS.md": "Run `scripts/seed.sh`", "scripts/seed.sh": "seed\n"})
    commit(project)
    lost = git(project, "rev-parse", "HEAD:scripts").strip()
    git(project, "rm", "-q", "scripts/seed.sh")
    commit(project)
    (project / ".git/objects" / lost[:2] / lost[2:]).rename(project / ".git/unused")
    [finding] = Memory.audit()
    assert (finding.label, "git fsck" in finding.checks[0].detail) == ("not judged", True)
