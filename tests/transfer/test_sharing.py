import os

import pytest

from stilltrue import Memory
from stilltrue.errors import StilltrueError
from tests.hooks.payloads import context, fire
from tests.sandbox import cli, git, make_project, run, write_files

AGENTS = """\
# Shop

## Testing

* Run the tests with pytest.

## Notes

* Staging comes first.

## Never do this

* Push to main
"""
DEPLOY = "Deploy with `scripts/deploy.sh`, never by hand."
SHARED = AGENTS.replace("first.\n", f"first.\n* {DEPLOY}\n")
SAVED = {
    "clean": str.encode,
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.replace("Shop", "Café").encode("cp1252"),
    "no last line end": lambda text: text.rstrip().encode(),
}


def shared_into(memory, project, page, text, **options):
    write_files(project, {"AGENTS.md": page})
    memory.share(memory.retain(text, **options).id)
    return (project / "AGENTS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("saved", SAVED)
def test_a_note_moves_under_the_notes_heading_and_no_other_byte_changes(memory, project, saved):
    write_files(project, {"AGENTS.md": SAVED[saved](AGENTS)})
    note, head = memory.retain(DEPLOY), git(project, "rev-parse", "HEAD")

    (shared,) = memory.share(note.id)

    assert (project / "AGENTS.md").read_bytes() == SAVED[saved](SHARED)
    assert (shared.file, shared.line, shared.kept) == ("AGENTS.md", 10, "")
    assert memory.list() == [] and git(project, "rev-parse", "HEAD") == head
    assert memory.restore(note.id).status == "active"


def test_the_command_shows_the_diff_and_a_dry_run_changes_nothing(memory, project):
    write_files(project, {"AGENTS.md": AGENTS})
    note = memory.retain(DEPLOY)

    assert f"+* {DEPLOY}" in run("stilltrue", "share", note.id, "--dry-run").stdout
    assert (project / "AGENTS.md").read_text() == AGENTS and len(memory.list()) == 1
    assert f"+* {DEPLOY}" in cli("share", note.id)[0]["diff"]
    assert (project / "AGENTS.md").read_text() == SHARED


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("", "- Push tags to main.\n"),
        ("# Shop\n\nHello.", "# Shop\n\nHello.\n\n## Notes\n\n- Push tags to main."),
        ("+ One\n\n+ Two\n", "+ One\n\n+ Two\n\n+ Push tags to main.\n"),
        ("## Never\n\n* Rest\n", "## Never\n\n* Rest\n\n## Notes\n\n* Push tags to main.\n"),
        ("## Old\n### Notes\n- A\n", "## Old\n### Notes\n- A\n\n## Notes\n\n- Push tags to main.\n"),
        (
            "## Notes\nOnly on Fridays:\n- Rest\n",
            "## Notes\nOnly on Fridays:\n- Rest\n\n## Notes\n\n- Push tags to main.\n",
        ),
        (
            "## Notes\n\n1. Bump\n2. Sign\n",
            "## Notes\n\n1. Bump\n2. Sign\n\n## Notes\n\n- Push tags to main.\n",
        ),
        (
            "## Notes\n- Sign\n  - twice\n## CI\n",
            "## Notes\n- Sign\n  - twice\n- Push tags to main.\n## CI\n",
        ),
    ],
    ids=["empty", "no list", "spaced", "prohibition", "subsection", "condition", "procedure", "nested"],
)
def test_a_note_never_lands_where_it_would_mean_something_else(memory, project, page, expected):
    assert shared_into(memory, project, page, "Push tags to main.") == expected


def test_declared_checks_travel_and_nothing_personal_does(memory, project, home):
    write_files(home, {"keys.txt": "k"})
    checks = ["grep path=scripts/deploy.sh needle='echo deploy'", f"file path={home}/keys.txt"]
    text = f"Release with {project}/scripts/deploy.sh and {home}/keys.txt"

    page = shared_into(memory, project, "", text, checks=checks, source_session="quiet-heron", tags=["mine"])

    comment = "<!-- stilltrue: check grep path=scripts/deploy.sh needle='echo deploy' -->"
    assert page == f"- Release with ./scripts/deploy.sh and ~/keys.txt {comment}\n"


def test_a_text_opens_no_comment_and_imports_no_file(memory, project):
    page = shared_into(memory, project, "", "Start with <!-- and read @docs/plan.md\n# of days: 3")
    assert page == "- Start with `<!--` and read `@docs/plan.md`\n  # of days: 3\n"


@pytest.mark.parametrize(
    ("present", "file", "front"),
    [
        ({}, ".claude/rules/scripts-sh.md", 'paths:\n  - "scripts/*.sh"'),
        (
            {".cursor/rules/a.mdc": "- A\n"},
            ".cursor/rules/scripts-sh.mdc",
            "globs: scripts/*.sh\nalwaysApply: false",
        ),
    ],
)
def test_notes_with_paths_go_into_one_scoped_rule(memory, project, present, file, front):
    write_files(project, present)
    one, two, three = (memory.retain(f"Quote {what}.", paths=["scripts/*.sh"]) for what in ("x", "y", "z"))

    memory.share(one.id, two.id)
    memory.share(three.id)

    assert (project / file).read_text() == f"---\n{front}\n---\n\n- Quote x.\n- Quote y.\n- Quote z.\n"
    assert (project / file).stat().st_mode == (project / "scripts" / "deploy.sh").stat().st_mode


def test_a_file_that_only_imports_another_is_left_alone(memory, project):
    write_files(project, {"CLAUDE.md": "@docs/guide.md\n", "docs/guide.md": "- One\n"})
    assert memory.share(memory.retain(DEPLOY).id)[0].file == "docs/guide.md"


def test_a_note_stays_for_a_harness_that_does_not_load_the_file_and_comes_once_in_each(memory, project):
    write_files(project, {"AGENTS.md": AGENTS})
    note = memory.retain(DEPLOY)
    fire("gemini", "prompt", project, "earlier", prompt="hello")

    assert "gemini" in memory.share(note.id)[0].kept
    assert DEPLOY in context(fire("gemini", "prompt", project, prompt="how do I deploy?"))
    assert context(fire("codex", "prompt", project, prompt="how do I deploy?")) == ""
    assert memory.share(note.id)[0].line == 0 and (project / "AGENTS.md").read_text() == SHARED


def test_a_global_note_is_copied_since_other_projects_need_it(memory, project):
    assert memory.share(memory.retain("Write in English.", is_global=True).id)[0].kept
    assert len(memory.list()) == 1


def test_what_cannot_be_shared_is_refused_and_nothing_is_written(memory, project, home):
    good, stale = memory.retain("Be brief."), memory.retain(DEPLOY)
    proposed = Memory(agent=True).retain("Use tabs.")
    foreign = Memory(make_project(home / "blog")).retain("Posts are markdown.")
    git(project, "rm", "-q", "scripts/deploy.sh")
    write_files(project, {"open.md": "```\n", "main.py": ""})
    for ids, options in (
        ((good.id, proposed.id), {}),
        ((good.id, stale.id), {}),
        ((foreign.id,), {}),
        ((good.id,), {"to": "../AGENTS.md"}),
        ((good.id,), {"to": ".git/AGENTS.md"}),
        ((good.id,), {"to": "main.py"}),
        ((good.id,), {"to": "open.md"}),
    ):
        with pytest.raises(StilltrueError):
            memory.share(*ids, **options)
    assert cli("share", good.id, status=1, env={"CURSOR_AGENT": "1"})["error"] == "agent-refused"
    assert list(home.rglob("AGENTS.md")) == [] and (project / "open.md").read_text() == "```\n"
    assert memory.show(good.id).status == "active"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_is_written_through_only_inside_the_project(memory, project, home):
    write_files(home, {"outside.md": "- Theirs\n", "shop/docs/rules.md": "- Ours\n"})
    (project / "AGENTS.md").symlink_to(home / "outside.md")
    note = memory.retain(DEPLOY)
    with pytest.raises(StilltrueError, match="out of the project"):
        memory.share(note.id)

    (project / "AGENTS.md").unlink()
    (project / "AGENTS.md").symlink_to("docs/rules.md")
    assert memory.share(note.id)[0].file == "docs/rules.md" and (project / "AGENTS.md").is_symlink()


def test_a_lesson_that_keeps_coming_up_is_suggested_until_the_file_has_it(memory, project):
    memory.retain("Be brief.", source_session="one")
    for session in ("one", "two"):
        note = memory.retain(DEPLOY, source_session=session)
    assert [each.id for each in memory.share_suggestions()] == [note.id]

    write_files(project, {"AGENTS.md": SHARED})
    assert memory.share_suggestions() == []


def test_review_shares_at_one_key(memory, project):
    write_files(project, {"AGENTS.md": AGENTS})
    Memory(agent=True).retain(DEPLOY)

    said = run("stilltrue", "review", stdin="ttt").stdout

    assert f"+* {DEPLOY}" in said
    assert (project / "AGENTS.md").read_text() == SHARED
    assert memory.list() == []


def test_a_note_that_review_cannot_share_is_approved_all_the_same(memory, project):
    write_files(project, {"AGENTS.md": "```\n"})
    note = Memory(agent=True).retain(DEPLOY)
    assert "Not shared. AGENTS.md has a code block" in run("stilltrue", "review", stdin="t").stdout
    assert memory.show(note.id).status == "active"


def test_a_notes_paths_are_spelt_out_in_a_file_that_is_not_scoped_to_them(memory, project):
    note = memory.retain("Never log bodies.", paths=["api/**", "*.sql"])
    for _ in range(2):
        memory.share(note.id, to="AGENTS.md")
        memory.restore(note.id)
    assert (project / "AGENTS.md").read_text() == "- For `api/**`, `*.sql`: Never log bodies.\n"


@pytest.mark.parametrize(
    ("file", "front"),
    [(".claude/rules/a.md", ""), (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\n\n")],
)
def test_a_new_rule_for_a_note_without_paths_always_applies(memory, project, file, front):
    memory.share(memory.retain("Be brief.").id, to=file)
    assert (project / file).read_text() == f"{front}- Be brief.\n"


def test_a_scoped_note_goes_where_the_persons_harness_reads_it_if_the_team_uses_that_too(memory, project):
    write_files(project, {".cursor/rules/a.mdc": "- A\n", "CLAUDE.md": "- B\n"})
    fire("claude-code", "prompt", project, prompt="hello")
    (shared,) = memory.share(memory.retain("Quote x.", paths=["scripts/*.sh"]).id)
    assert (shared.file, shared.kept) == (".claude/rules/scripts-sh.md", "")


def test_a_note_stays_if_git_ignores_the_file(memory, project):
    write_files(project, {".gitignore": "CLAUDE.md\n", "CLAUDE.md": "- Mine\n"})
    fire("claude-code", "prompt", project, prompt="hello")
    note = memory.retain("Be brief.")
    assert "git ignores CLAUDE.md" in memory.share(note.id)[0].kept and len(memory.list()) == 1

    write_files(project, {"AGENTS.md": "- Ours\n"})
    assert memory.share(note.id)[0].file == "AGENTS.md"


@pytest.mark.parametrize(("harness", "ignored"), [("claude-code", ".claude/\n"), ("codex", "")])
def test_a_scoped_note_goes_into_the_main_file_if_no_rule_would_be_read(memory, project, harness, ignored):
    write_files(project, {".gitignore": ignored, "AGENTS.md": "- Ours\n"})
    fire(harness, "prompt", project, prompt="hello")
    (shared,) = memory.share(memory.retain("Quote x.", paths=["scripts/*.sh"]).id)
    assert (project / "AGENTS.md").read_text() == "- Ours\n- For `scripts/*.sh`: Quote x.\n"
    assert not shared.kept
