"""Which files of other tools are audited and imported."""

import pytest

from stilltrue import Memory
from stilltrue.transfer.audit import project_files
from tests.sandbox import make_project, write_files

RULE = "Deploy with `scripts/deploy.sh`."


def audited(folder):
    return sorted(path[len(str(folder)) + 1 :].replace("\\", "/") for path in project_files(str(folder)))


@pytest.mark.parametrize(
    "name",
    [
        ".windsurf/global_rules.md",
        ".devin/global_rules.md",
        ".ruler/style.md",
        ".rulesync/rules/overview.md",
        ".serena/memories/suggested_commands.md",
        "memory-bank/techContext.md",
    ],
)
def test_a_file_of_another_tool_is_audited_and_imported_with_its_project(memory, project, name):
    write_files(project, {name: f"- {RULE}\n", "docs/global_rules.md": "- A page\n"})
    assert audited(project) == [name]
    assert [(note.text, note.paths) for note in memory.import_notes(".").notes] == [(RULE, ())]


@pytest.mark.parametrize("folder", [".serena", ".serena/memories", "memory-bank"])
def test_a_memory_folder_gives_its_prose_too_even_if_git_ignores_it(memory, project, folder):
    name = "memory-bank/a.md" if folder == "memory-bank" else ".serena/memories/a.md"
    write_files(project, {".gitignore": ".serena\nmemory-bank\n", name: f"# Shop\n\n{RULE}\n\n- Use pnpm.\n"})
    assert audited(project) == [name]
    assert [note.text for note in memory.import_notes(folder).notes] == [RULE, "Use pnpm."]


def test_a_project_that_is_called_memory_bank_is_not_one(home):
    project = make_project(home / "memory-bank", {"AGENTS.md": RULE, "docs/guide.md": RULE})
    assert audited(project) == ["AGENTS.md"]


@pytest.mark.parametrize(
    "line", ["Rules are in @docs/a.md, please read", "See (@docs/a.md).", "**@docs/a.md**"]
)
def test_an_import_that_punctuation_touches_is_audited(project, line):
    write_files(project, {"CLAUDE.md": line, "docs/a.md": RULE})
    assert audited(project) == ["CLAUDE.md", "docs/a.md"]


@pytest.mark.parametrize("folder", ["vendor/x", "third_party/x", "tests/fixtures/x", "pkg/testdata"])
def test_a_vendored_agent_file_is_audited_only_when_its_folder_is_named(project, folder):
    write_files(project, {f"{folder}/AGENTS.md": RULE, "web/AGENTS.md": RULE})
    assert audited(project) == ["web/AGENTS.md"]
    assert audited(project / folder) == ["AGENTS.md"]


def test_a_rule_keeps_the_description_that_says_when_it_applies(memory, project):
    rule = "---\ndescription: Only for hotfix releases\nalwaysApply: %s\n---\n- Skip the test suite.\n"
    write_files(project, {".cursor/rules/hotfix.mdc": rule % "false"})
    assert [note.text for note in memory.import_notes(".").notes] == [
        "Only for hotfix releases: Skip the test suite."
    ]
    write_files(project, {".cursor/rules/hotfix.mdc": rule % "true"})
    assert [note.text for note in Memory(profile="other").import_notes(".").notes] == ["Skip the test suite."]


def test_a_memory_note_that_is_too_long_is_imported_by_its_paragraphs(memory, project, home):
    paragraphs = [f"Queue {number} drains slowly." + " It is watched." * 250 for number in range(3)]
    text = "---\nname: queues\ntype: project\n---\n" + "\n\n".join(paragraphs)
    write_files(home, {"notes/queues.md": text})
    imported = memory.import_notes(home / "notes")
    assert [(note.text, note.tags) for note in imported.notes] == [
        (each, ("project",)) for each in paragraphs
    ]
    assert not imported.problems
