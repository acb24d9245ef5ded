import shutil
from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from tests.sandbox import cli, git, make_project, write_files


def test_supersede_keeps_the_id_and_the_history(memory):
    first = memory.retain("We deploy on Mondays", tags=["deploy"])
    second = memory.supersede(first.id, "We deploy on Tuesdays", if_revision=first.revision)
    assert (second.id, second.tags) == (first.id, ("deploy",))
    assert second.revision == memory.show(first.id).revision != first.revision
    memory.supersede(first.id, first.text)
    assert [version.note.text for version in memory.history(first.id)] == [
        first.text,
        second.text,
        first.text,
    ]


def test_a_stale_write_is_refused_with_the_fresh_note(memory):
    first = memory.retain("One")
    memory.supersede(first.id, "Two")
    with pytest.raises(StilltrueError) as failure:
        memory.supersede(first.id, "Three", if_revision=first.revision)
    assert (failure.value.code, failure.value.to_json()["note"]["text"]) == ("stale-revision", "Two")


def test_a_correction_is_not_stale_by_the_checks_of_the_text_it_replaces(memory, project):
    note = memory.retain(
        "Deploy with `scripts/deploy.sh`", checks=["git path=scripts/deploy.sh", "file path=scripts"]
    )
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    corrected = memory.supersede(note.id, "Deploy with `scripts/ship.sh`")
    assert (corrected.verdict, len(corrected.checks)) == ("verified", 2)


def test_pinning_a_global_note_moves_it_to_memory_md_and_back(memory):
    note = memory.retain("Small pull requests", is_global=True)
    main = Path(memory.paths()["repo"], "MEMORY.md")
    assert memory.edit(note.id, pin=True).revision == memory.show(note.id).revision
    assert note.text in main.read_text().partition("## Index")[0]
    memory.edit(note.id, pin=False)
    assert note.text not in main.read_text()
    assert [found.pinned for found in memory.list()] == [False]


def test_edit_moves_a_note_between_scopes(memory, home):
    other = make_project(home / "other")
    note = memory.retain("Deploy with `scripts/deploy.sh`", pin=True)
    assert memory.edit(note.id, workspace=other).checks == ()
    assert (len(memory.list()), len(Memory(other).list())) == (0, 1)
    memory.edit(note.id, is_global=True)
    assert [(found.workspace, found.file) for found in memory.list(all_workspaces=True)] == [
        (None, "MEMORY.md")
    ]
    assert memory.edit(note.id, workspace=".").verdict == "verified"
    assert [found.workspace for found in memory.list(all_workspaces=True)] == [note.workspace]


def test_edit_adds_and_drops_checks(memory):
    note = memory.retain("A rule", checks=["file path=missing"])
    assert note.verdict == "stale"
    assert memory.edit(note.id, drop_checks=[1], checks=["file path=scripts"]).verdict == "verified"
    with pytest.raises(StilltrueError, match="no check 2"):
        memory.edit(note.id, drop_checks=[2])


def test_a_retracted_note_is_gone_from_the_files_and_can_be_restored_from_history_alone(memory):
    note = memory.retain("Use tabs", tags=["style"])
    memory.retract(note.id)
    repo = Path(memory.paths()["repo"])
    assert not [
        path
        for path in repo.rglob("*.*")
        if ".git" not in path.parts and path.is_file() and b"Use tabs" in path.read_bytes()
    ]
    shutil.rmtree(memory.paths()["private"])
    assert [found.text for found in memory.list("retracted")] == ["Use tabs"]
    restored = memory.restore(note.id[:6])
    assert (restored.id, restored.revision, restored.status) == (note.id, note.revision, "active")
    assert memory.list("retracted") == []


def test_an_id_must_name_exactly_one_note(memory):
    Path(memory.paths()["repo"]).mkdir(parents=True)
    Path(memory.paths()["repo"], "a.md").write_text("- One [id: abc1]\n- Two [id: abc2]\n")
    assert memory.show("ABC2").text == "Two"
    for prefix, code in (
        ("abc", "ambiguous-id"),
        ("zzz", "not-found"),
        ("", "not-found"),
        ("%", "not-found"),
    ):
        with pytest.raises(StilltrueError) as failure:
            memory.show(prefix)
        assert failure.value.code == code


def test_a_note_is_not_moved_to_a_project_of_another_profile(memory, home):
    hobby, note = make_project(home / "hobby"), memory.retain("Indent with tabs.")
    write_files(home, {memory.paths()["config"]: f"[[workspaces]]\npath = '{hobby}'\nprofile = 'personal'\n"})
    assert cli("edit", note.id, "--workspace", hobby, status=1)["error"] == "bad-workspace"
    assert [each.id for each in memory.list()] == [note.id]
