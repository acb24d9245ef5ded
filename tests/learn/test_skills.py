from pathlib import Path

import pytest
import yaml

from tests.leaks import TOKEN
from tests.learn.transcripts import Claude
from tests.sandbox import cli, make_project, run, write_files

RELEASE = ["make lint", "git tag v{}.0.0", "scripts/deploy.sh"]


def perform(project, steps=RELEASE, times=2):
    sessions = [Claude(project) for _ in range(times)]
    for number, session in enumerate(sessions):
        for step in steps:
            session.runs(step.format(number)).runs("git status").runs(f"cat notes{number}", 1)
    return sessions


def draft(*steps, front="name: x\ndescription: Use when: shipping"):
    return f"---\n{front}\n---\n" + "".join(f"1. Run `{step}`.\n" for step in steps)


def test_a_procedure_of_several_sessions_becomes_one_draft_with_its_sources(home, project):
    sessions = perform(project)
    [found] = cli("skills", "extract", "--out", home / "drafts")
    _, front, body = Path(found["path"]).read_text().split("---\n")
    assert yaml.safe_load(front)["name"] == found["name"] == "lint-tag-deploy"
    assert "1. `make lint`\n2. `git tag VERSION`\n3. `scripts/deploy.sh`\n" in body
    assert all(f"claude-code:{session.session}#" in body for session in sessions)
    assert cli("skills", "extract", "--out", home / "drafts") == cli("list") == []


def test_one_session_a_failure_or_another_project_gives_no_draft(home, project, memory):
    perform(project, times=1)
    Claude(project).runs("make lint").runs("git tag v3.0.0", 1).runs("scripts/deploy.sh")
    perform(make_project(home / "other"))
    perform(project, ["git add -A", "git commit -m 'Change {}'", "git push"], 3)
    assert memory.extract_skills(home / "drafts") == []


@pytest.mark.parametrize("folder", [".claude/skills", ".agents/skills/new", "../.config/devin/skills"])
def test_a_live_folder_is_written_only_with_apply(project, memory, folder):
    perform(project)
    assert [each.status for each in memory.extract_skills(folder)] == ["unwritten"]
    assert not (project / folder).exists()
    assert Path(memory.extract_skills(folder, apply=True)[0].path).is_file()


def test_a_flagged_procedure_is_withheld(home, project):
    perform(project, ["make lint", "make build", f"ship --token {TOKEN}"])
    done = run("stilltrue", "skills", "extract", "--out", home / "drafts")
    assert "secret:github-token" in done.stdout and TOKEN not in done.stdout
    assert not (home / "drafts").exists()


def test_review_is_a_dry_run_and_apply_moves_the_rejected(home, project):
    good = draft("make lint", "scripts/deploy.sh")
    drafts = {
        "a-good": good.replace("\n", "\r\n").encode("utf-8-sig"),
        "duplicate": good,
        "too thin": draft("make docs"),
        "too thin-2": draft("make a", "make b", front="name: x"),
        "unsafe": draft("make lint", "git push --force"),
        "unsafe-2": draft("make lint", f"ship {TOKEN}"),
    }
    out = home / "drafts"
    write_files(out, {f"{name}/SKILL.md": text for name, text in drafts.items()})
    judged = cli("skills", "review", "--out", out)
    assert [[reason.partition(":")[0] for reason in each["reasons"]] for each in judged] == [
        [],
        *([name.removesuffix("-2")] for name in list(drafts)[1:]),
    ]
    assert not (out / "_rejected").exists()
    cli("skills", "review", "--out", out, "--apply")
    assert sorted(path.name for path in out.iterdir()) == ["_rejected", "a-good"]
    assert len(list(out.glob("_rejected/*/SKILL.md"))) == 5


def test_a_draft_goes_stale_and_is_not_drafted_again(home, project, memory):
    perform(project)
    memory.extract_skills(home / "drafts")
    assert [each.status for each in memory.review_skills(home / "drafts")] == ["kept"]
    (project / "scripts/deploy.sh").unlink()
    assert (
        memory.review_skills(home / "drafts", apply=True)[0].reasons[0].startswith("stale: scripts/deploy.sh")
    )
    assert memory.extract_skills(home / "drafts") == []


def test_a_wrong_folder_gets_a_clear_error(project):
    assert cli("skills", "review", "--out", "missing", status=1)["error"] == "not-found"
    assert cli("skills", "extract", "--out", "scripts/deploy.sh", status=1)["error"] == "bad-folder"
