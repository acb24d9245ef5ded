import os

import pytest

from stilltrue import Memory
from stilltrue.errors import StilltrueError
from tests.leaks import TOKEN, places_holding
from tests.sandbox import cli, write_files

BEFORE = "- Use pnpm, never npm.\n- Prices are in cents.\n- Squash every merge.\n"
AFTER = "- Use npm, never pnpm.\n- Squash every merge.\n- Write in English.\n"


def imported(memory, project, files):
    write_files(project, files)
    memory.import_notes(".")
    return {note.text: note for note in memory.list()}


def bullets(page):
    return {line[2:] for line in page.splitlines()}


def test_notes_follow_their_file_there_and_back(memory, project):
    first = imported(memory, project, {"AGENTS.md": BEFORE})
    second = imported(memory, project, {"AGENTS.md": AFTER})
    third = imported(memory, project, {"AGENTS.md": BEFORE})

    assert set(second) == bullets(AFTER)
    assert second["Use npm, never pnpm."].id == first["Use pnpm, never npm."].id
    assert {text: note.id for text, note in third.items()} == {text: note.id for text, note in first.items()}
    assert set(imported(memory, project, {"AGENTS.md": BEFORE + AFTER})) == bullets(BEFORE + AFTER)


def test_an_emptied_or_deleted_file_takes_only_its_own_notes(memory, project, home):
    write_files(home, {"other/AGENTS.md": "- From elsewhere.\n"})
    memory.import_notes(home / "other" / "AGENTS.md")
    imported(memory, project, {"AGENTS.md": BEFORE, "CLAUDE.md": "- Squash every merge.\n- Be brief.\n"})

    left = imported(memory, project, {"AGENTS.md": ""})
    assert set(left) == {"From elsewhere.", "Squash every merge.", "Be brief."}
    for name in ("AGENTS.md", "CLAUDE.md"):
        (project / name).unlink()
    assert set(imported(memory, project, {})) == {"From elsewhere."}


def test_what_the_person_reworded_or_retracted_is_theirs(memory, project):
    notes = imported(memory, project, {"AGENTS.md": BEFORE})
    memory.supersede(notes["Prices are in cents."].id, "Prices are in euro cents.")
    memory.retract(notes["Squash every merge."].id)

    assert set(imported(memory, project, {"AGENTS.md": f"## Rules\n{BEFORE}"})) == {
        "Rules: Use pnpm, never npm.",
        "Prices are in euro cents.",
    }
    assert set(imported(memory, project, {"AGENTS.md": ""})) == {"Prices are in euro cents."}


def test_an_import_is_undone_in_one_step_and_can_be_made_again(memory, project):
    own = memory.retain("Squash every merge.")
    imported(memory, project, {"AGENTS.md": BEFORE})
    assert len(cli("import", "--undo")) == 2 and [note.id for note in memory.list()] == [own.id]

    imported(memory, project, {"AGENTS.md": BEFORE})
    imported(memory, project, {"AGENTS.md": AFTER})
    memory.import_notes(".")
    cli("import", ".", "--undo")
    assert {note.text for note in memory.list()} == bullets(BEFORE)
    assert cli("import", "--undo", status=1)["error"] == "not-found"
    assert set(imported(memory, project, {})) == bullets(AFTER)


def test_from_an_agents_shell_the_changes_wait(memory, project):
    imported(memory, project, {"AGENTS.md": BEFORE})
    write_files(project, {"AGENTS.md": AFTER})

    Memory(agent=True).import_notes(".")

    assert {note.text for note in memory.list()} == bullets(BEFORE)
    assert len(memory.list("proposed")) == 3


def test_retract_takes_several_ids_or_none(memory, project):
    one, two, three = (note.id for note in imported(memory, project, {"AGENTS.md": BEFORE}).values())
    assert cli("retract", one, "zzzz", status=1)["error"] == "not-found" and len(memory.list()) == 3
    assert [note["status"] for note in cli("retract", one, two)] == ["retracted"] * 2
    assert cli("retract", three)["id"] == three


@pytest.mark.parametrize(
    ("file", "front", "paths", "pinned"),
    [
        (
            ".cursor/rules/a.mdc",
            "globs: *.py, src/*.{ts,tsx}\nalwaysApply: false",
            ("*.py", "src/*.{ts,tsx}"),
            False,
        ),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: true", (), True),
        (".cursor/rules/a.mdc", "Globs: [*.py, *.pyi]", ("*.py", "*.pyi"), False),
        (".claude/rules/a.md", 'paths:\n  - "src/**"\n  - **/*.sql', ("src/**", "**/*.sql"), False),
        (".github/instructions/a.instructions.md", "applyTo: '**/*.go,go.mod'", ("**/*.go", "go.mod"), False),
        (".windsurf/rules/a.md", "trigger: always_on", (), True),
    ],
)
def test_a_rules_scope_is_kept(memory, project, file, front, paths, pinned):
    (note,) = imported(memory, project, {file: f"---\n{front}\n---\n- Be brief.\n"}).values()
    assert (note.paths, note.pinned) == (paths, pinned)


def test_a_scope_follows_its_file_but_does_not_undo_the_persons_own_edit(memory, project):
    rule = "---\nglobs: {}\nalwaysApply: true\n---\n- Be brief.\n"
    (note,) = imported(memory, project, {".cursor/rules/a.mdc": rule.format("*.py")}).values()
    memory.edit(note.id, pin=False)

    assert not imported(memory, project, {})["Be brief."].pinned
    assert imported(memory, project, {".cursor/rules/a.mdc": rule.format("*.go")})["Be brief."].paths == (
        "*.go",
    )


def test_a_subfolders_file_is_about_that_folder(memory, project):
    write_files(project, {"web/AGENTS.md": "- Be brief.\n"})
    assert memory.import_notes("web/AGENTS.md").notes[0].paths == ("web/**",)


@pytest.mark.parametrize(
    ("page", "texts"),
    [
        (
            "Only on a throwaway database:\n- drop all tables",
            ["Only on a throwaway database: drop all tables"],
        ),
        (
            "If the build hangs, do this.\n\n- Clear the cache",
            ["If the build hangs, do this. Clear the cache"],
        ),
        ("We sell hats and are proud of it.\n\n- Be brief", ["Be brief"]),
        ("# Shop\n## API\n### On Windows\n- Use py", ["API: On Windows: Use py"]),
        ("# Windows only\n- Use py", ["Windows only: Use py"]),
        ("- On CI\n  - Skip slow tests", ["On CI: Skip slow tests"]),
        ("- Rebase often.\n\n  Not on main, though.\n- Two", ["Rebase often.\nNot on main, though.", "Two"]),
        ("Like this:\n\n    - an example\n\n---\n- Be brief", ["Be brief"]),
        ("- Tools (src/tools/)\n- `docs/`\n- [Guide](docs/guide.md)\n- Be brief", ["Be brief"]),
        ("Never edit:\n- `dist/`", ["Never edit: `dist/`"]),
        ("<important>\n- Be brief\n\n</important>\n<!--\n- Old\n-->", ["Be brief"]),
    ],
)
def test_a_bullet_comes_with_what_it_means(memory, project, page, texts):
    assert list(imported(memory, project, {"AGENTS.md": page})) == texts


def test_imports_are_followed_but_never_out_of_the_project(memory, project, home):
    write_files(home, {"private.md": "- Private\n"})
    pages = {
        "CLAUDE.md": f"@docs/guide.md\n@../private.md\n@~/private.md\n@{home}/private.md\n`@docs/no.md`\n",
        "docs/guide.md": "- One <!-- stilltrue: check file path=../private.md -->\n\nSee @more.md and @../CLAUDE.md\n",
        "docs/more.md": "- Two <!-- stilltrue: check file path=scripts/deploy.sh -->\n",
        "docs/no.md": "- Three\n",
    }
    if os.name != "nt":
        (project / "AGENTS.md").symlink_to(home / "private.md")
        with pytest.raises(StilltrueError, match="leads out"):
            memory.import_notes("AGENTS.md")

    notes = imported(memory, project, pages)

    assert {text: len(note.specs) for text, note in notes.items()} == {"One": 0, "Two": 1}


def test_a_file_of_which_nothing_can_be_stored_is_an_error(project):
    write_files(project, {"AGENTS.md": "- " + "long " * 2000, "GEMINI.md": "- Café".encode("cp1252")})
    assert "8,000" in cli("import", "AGENTS.md", status=1)["detail"]
    assert "UTF-8" in cli("import", "GEMINI.md", status=1)["detail"]


def test_an_export_for_a_teammate_can_leave_out_global_notes(memory, project):
    memory.retain("Be brief.", is_global=True)
    memory.retain("Prices are in cents.")
    assert cli("export", "--out", "all.jsonl", "--workspace", ".")["count"] == 2
    assert cli("export", "--out", "team.jsonl", "--workspace", ".", "--no-global")["count"] == 1


def test_a_rule_that_is_all_prose_gives_its_paragraphs(memory, project):
    rule = "---\nglobs: *.sql\n---\nWrite keywords\nin capitals.\n\nLike this:\n\n```\nSELECT 1\n```\n"
    files = {".cursor/rules/sql.mdc": rule, "CLAUDE.md": "This file guides Claude Code.\n"}
    (note,) = imported(memory, project, files).values()
    assert (note.text, note.paths) == ("Write keywords in capitals.", ("*.sql",))


def test_an_imports_receipt_keeps_no_purged_or_flagged_text(memory, project, home):
    (note,) = imported(memory, project, {"AGENTS.md": "- Feed the walrus at noon.\n"}).values()
    imported(
        memory, project, {"AGENTS.md": f"- Feed the walrus at ten.\n- Log in with {TOKEN}\n- Be brief.\n"}
    )
    (project / "AGENTS.md").unlink()

    memory.retract(memory.list("quarantined")[0].id)
    memory.purge(note.id)

    assert places_holding("walrus", home) == places_holding(TOKEN, home) == []
    assert [each.text for each in memory.undo_import()] == ["Be brief."]
