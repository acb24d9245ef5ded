"""audit --since, --fix and --format github, and what audit reads."""

import os

import pytest

from stilltrue import Memory
from tests.sandbox import cli, commit, git, run, write_files

AGENTS = "# Shop\n\n- Seed with `scripts/seed.sh`.\n- After the tests,\n  deploy with `scripts/deploy.sh`.\n"
STALE = "- Seed with `scripts/seed.sh`.\n"


@pytest.fixture
def branch(project):
    """On main the seed script is long gone. This branch renames the deploy script."""
    write_files(project, {"AGENTS.md": AGENTS, "scripts/seed.sh": "echo seed the database\n"})
    commit(project)
    git(project, "rm", "-q", "scripts/seed.sh")
    commit(project)
    git(project, "checkout", "-q", "-b", "change")
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)
    return project


def stale(*paths, **options):
    return [(each.file, each.line) for each in Memory.audit(*paths, **options) if each.verdict == "stale"]


def test_since_reports_only_what_the_change_made_stale(branch):
    assert stale() == [("AGENTS.md", 3), ("AGENTS.md", 4)]
    assert [
        each["line"] for each in cli("audit", "--since", "main", status=1) if each["verdict"] == "stale"
    ] == [4]
    assert run("stilltrue", "audit", "--since", "HEAD").returncode == 0
    assert "nowhere" in cli("audit", "--since", "nowhere", status=1)["detail"]


def test_github_gets_an_annotation_on_the_very_line_from_any_folder(branch):
    done = run("stilltrue", "audit", "--since", "main", "--format", "github", cwd=branch / "scripts")
    reason = "scripts/deploy.sh was renamed to scripts/ship.sh"
    assert done.stdout.splitlines()[0] == f"::error file=AGENTS.md,line=5,title=Stale instruction::{reason}"
    assert (done.returncode, done.stdout.count("::error")) == (1, 1)


@pytest.mark.skipif(os.name == "nt", reason="no file can have this name there")
def test_a_files_name_cannot_start_a_workflow_command(branch):
    write_files(branch, {".claude/rules/a,b%\n::add-mask::x.md": STALE})
    lines = run("stilltrue", "audit", ".claude", "--format", "github").stdout.splitlines()
    assert lines[0].startswith("::error file=.claude/rules/a%2Cb%25%0A%3A%3Aadd-mask%3A%3Ax.md,line=1,")
    assert [line[:8] for line in lines[1:-1]] == [".claude/"]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("Shop", "Café").rstrip().encode("cp1252"),
    ],
)
def test_fix_writes_what_is_certain_and_no_other_byte(branch, saved):
    write_files(branch, {"AGENTS.md": saved(AGENTS)})
    done = run("stilltrue", "audit", "--fix")
    assert (branch / "AGENTS.md").read_bytes() == saved(AGENTS.replace("deploy.sh", "ship.sh"))
    assert done.returncode == 1 and "AGENTS.md:5: corrected" in done.stdout
    assert stale() == [("AGENTS.md", 3)]


def test_fix_mends_a_declared_check_with_its_line(project):
    page = "- Release with `scripts/deploy.sh`. <!-- stilltrue: check grep path=scripts/deploy.sh needle=echo -->\n"
    page += "- Releases are scripted. <!-- stilltrue: check file path=scripts/deploy.sh -->\n"
    write_files(project, {"AGENTS.md": page})
    commit(project)
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)
    assert run("stilltrue", "audit", "--fix").returncode == 0
    assert (project / "AGENTS.md").read_text() == page.replace("deploy.sh", "ship.sh")


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        (f"- Seed with `scripts/seed.sh`,\n  twice. <!-- stilltrue: ignore -->\n{STALE}", [3]),
        (f"<!-- Stilltrue:ignore until the port -->\n{STALE}{STALE}", [3]),
        ("<!-- stilltrue: ignore -->\n```sh\n./scripts/seed.sh\n```\n" + STALE, [5]),
        ("| a | b |\n|---|---|\n| Seed | `scripts/seed.sh` | <!-- stilltrue: ignore -->\n\n" + STALE, [5]),
        ("- Seed with `scripts/seed.sh` and write `<!-- stilltrue: ignore -->`", [1]),
    ],
)
def test_the_ignore_comment_silences_one_line(branch, page, lines):
    write_files(branch, {"AGENTS.md": "", "CLAUDE.md": page})
    assert stale() == [("CLAUDE.md", line) for line in lines]


def test_every_common_agents_files_skills_and_imports_are_read(branch):
    names = [
        *(".agents/rules/a.md", ".devin/rules/a.md", ".windsurf/rules/a.md", ".clinerules", "AGENT.md"),
        *(".github/instructions/a.instructions.md", ".kiro/steering/a.md", "docs/guide.md"),
    ]
    write_files(branch, dict.fromkeys((*names, "docs/agent.md", "docs/other.md"), STALE))
    skill = f"---\nname: seed\n---\nHello.\n\n{STALE}"
    write_files(
        branch, {"AGENTS.md": "", "CLAUDE.md": "@docs/guide.md", ".claude/skills/seed/SKILL.md": skill}
    )
    assert set(stale()) == {*((name, 1) for name in names), (".claude/skills/seed/SKILL.md", 6)}
    assert stale("CLAUDE.md") == [("docs/guide.md", 1)]


def test_an_import_of_a_file_that_was_renamed_is_stale_and_mended(project):
    write_files(project, {"CLAUDE.md": "@docs/guide.md\n", "docs/guide.md": "Be brief.\n"})
    commit(project)
    git(project, "mv", "docs/guide.md", "docs/rules.md")
    commit(project)
    assert stale() == [("CLAUDE.md", 1)]
    Memory.fix_audited()
    assert (project / "CLAUDE.md").read_text() == "@docs/rules.md\n"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_clone_gets_no_command_run_and_nothing_outside_it_read(project, home):
    write_files(home, {"private.md": "- hunter\n", "rules/a.md": "- hunter\n"})
    checks = ["cmd run='touch ran'", "grep path=../private.md needle=hunter", "grep path=link needle=hunter"]
    checks += [f"grep path={home}/private.md needle=hunter", "grep path=~/private.md needle=hunter"]
    page = "".join(f"- A rule <!-- stilltrue: check {check} -->\n" for check in checks)
    write_files(project, {"CLAUDE.md": f"{page}\n@../private.md @~/private.md @link", ".claude/x": ""})
    for name in ("link", "AGENTS.md"):
        (project / name).symlink_to(home / "private.md")
    (project / ".claude" / "rules").symlink_to(home / "rules")
    commit(project)

    findings = Memory.audit()

    assert {each.file for each in findings} == {"CLAUDE.md"} and not (project / "ran").exists()
    assert [each.verdict for each in findings[:5]] == ["unverifiable"] * 5
    assert cli("audit", "AGENTS.md", status=1)["error"] == "bad-file"


def test_each_line_of_a_paragraph_is_annotated_once_and_mended_or_ignored_by_itself(branch):
    page = "Run `scripts/deploy.sh`. If it fails,\nread [`scripts/deploy.sh`](scripts/deploy.sh#L1).\n"
    ignored = "Version 1 ships `scripts/deploy.sh`. <!-- stilltrue: ignore -->\n"
    write_files(branch, {"AGENTS.md": page + ignored})
    git(branch, "mv", "scripts/ship.sh", "scripts/deploy.sh")
    commit(branch)
    git(branch, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(branch)

    said = run("stilltrue", "audit", "--format", "github").stdout.splitlines()
    assert [line.split(",")[1] for line in said if line.startswith("::")] == ["line=1", "line=2"]
    assert run("stilltrue", "audit", "--fix").returncode == 0
    assert (branch / "AGENTS.md").read_text() == page.replace("deploy", "ship") + ignored


def test_a_manuals_page_about_agents_is_read_only_when_named(branch):
    write_files(branch, dict.fromkeys(("claude.md", "docs/agents.md", "docs/AGENTS.local.md"), STALE))
    assert {file for file, _ in stale()} == {"AGENTS.md", "claude.md", "docs/AGENTS.local.md"}
    assert stale("docs/agents.md") == [("docs/agents.md", 1)]
