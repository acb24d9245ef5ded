"""The databases here are made by the real devin-memory package."""

import sqlite3
from contextlib import closing

import pytest
from devin_memory.export import export_jsonl
from devin_memory.store import MemoryStore

from stilltrue import Memory, StilltrueError
from tests.sandbox import cli, git, make_project, run, write_files


@pytest.fixture
def theirs(home):
    with MemoryStore(home / "their memory.db") as store:
        yield store


def test_statuses_and_sources_are_kept(memory, theirs):
    theirs.insert("Tests run under pytest.", tags=["test"], source_session_id="quiet-heron", source_rowid=7)
    for status in ("proposed", "quarantined", "retracted"):
        theirs.insert(f"This one was {status}.", status=status)
    before = theirs.path.read_bytes()

    active, *_ = memory.import_notes(theirs.path).notes

    assert (active.tags, active.sources) == (("test",), ("devin:quiet-heron#row-7",))
    texts = {
        "active": active.text,
        "proposed": "This one was proposed.",
        "retracted": "This one was retracted.",
    }
    for status, text in {**texts, "quarantined": None}.items():
        assert [note["text"] for note in cli("list", "--status", status)] == [text]
    assert memory.import_notes(theirs.path).notes == []
    assert theirs.path.read_bytes() == before


def test_versions_become_the_notes_history_and_a_later_import_brings_the_next(memory, theirs):
    entry = theirs.insert("CI runs on Jenkins.")
    entry = theirs.supersede(theirs.supersede(entry.id, "CI runs on Travis.").id, "CI runs on Buildkite.")

    (note,) = memory.import_notes(theirs.path).notes
    assert note.text == "CI runs on Buildkite."
    assert memory.import_notes(theirs.path).notes == []

    theirs.supersede(entry.id, "CI runs on Woodpecker.")
    assert [later.id for later in memory.import_notes(theirs.path).changed] == [note.id]
    history = run("stilltrue", "history", note.id).stdout
    assert all(name in history for name in ("Jenkins", "Travis", "Buildkite", "Woodpecker"))
    assert [found["text"] for found in cli("list")] == ["CI runs on Woodpecker."]


@pytest.mark.parametrize("later", [["Travis"], ["Travis", "Buildkite"]])
def test_later_versions_are_undone_and_can_be_imported_again(memory, theirs, later):
    def texts():
        return sorted(note.text for note in memory.list())

    entry = theirs.insert("CI runs on Jenkins.")
    (note,) = memory.import_notes(theirs.path).notes
    for name in later:
        entry = theirs.supersede(entry.id, f"CI runs on {name}.")
    theirs.supersede(theirs.insert("Indent with spaces.").id, "Indent with tabs.")

    for _ in range(2):
        assert [each.id for each in memory.import_notes(theirs.path).changed] == [note.id]
        assert texts() == [f"CI runs on {later[-1]}.", "Indent with tabs."]
        memory.undo_import()
        assert texts() == ["CI runs on Jenkins."]


def test_an_earlier_version_that_the_person_went_back_to_stays(memory, theirs):
    theirs.supersede(theirs.insert("CI runs on Jenkins.").id, "CI runs on Travis.")
    (note,) = memory.import_notes(theirs.path).notes
    memory.supersede(note.id, "CI runs on Jenkins.")

    memory.import_notes(theirs.path)

    assert [each.text for each in memory.list()] == ["CI runs on Jenkins."]


def test_a_flagged_former_version_stays_out_of_git(memory, theirs):
    token = "ghp_" + "aB3dE5fG7hJ9" * 3
    theirs.supersede(theirs.insert(f"Push with {token}").id, "Push with the token in the vault.")

    notes = memory.import_notes(theirs.path).notes

    assert [note.text for note in notes if note.text] == ["Push with the token in the vault."]
    assert token not in git(cli("config", "path")["repo"], "log", "-p", "--all")


def test_a_text_that_was_retracted_and_stored_again_is_active(memory, theirs):
    theirs.insert("Use tabs.", status="retracted")
    theirs.insert("Use tabs.")

    assert [note.status for note in memory.import_notes(theirs.path).notes] == ["active"]


def test_an_agent_imports_only_the_last_version_as_a_proposal(project, theirs):
    theirs.supersede(theirs.insert("CI runs on Jenkins.").id, "CI runs on Travis.")

    notes = Memory(agent=True).import_notes(theirs.path).notes

    assert [(note.text, note.status) for note in notes] == [("CI runs on Travis.", "proposed")]


def test_an_entry_goes_to_its_own_workspace(memory, theirs, home):
    blog = make_project(home / "blog", remote="https://example.com/acme/blog.git")
    theirs.insert("Posts are markdown.", workspace=str(blog))
    theirs.insert("This project has left the machine.", workspace="/gone/for/good")

    notes = memory.import_notes(theirs.path).notes

    assert [note.workspace for note in notes] == ["example.com/acme/blog", "/gone/for/good"]


def test_an_entry_of_another_profiles_project_is_left_for_an_import_there(memory, theirs, project, home):
    blog, config = make_project(home / "blog"), memory.paths()["config"]
    write_files(home, {config: f"[[workspaces]]\npath = '{blog}'\nprofile = 'personal'\n"})
    theirs.insert("Posts are markdown.", workspace=str(blog))
    assert "profile personal" in cli("import", theirs.path, status=1)["detail"]
    theirs.insert("Amounts are in cents.", workspace=str(project))

    for folder, text in ((project, "Amounts are in cents."), (blog, "Posts are markdown.")):
        assert "Import them from that folder" in run("stilltrue", "import", theirs.path, cwd=folder).stderr
        assert [note["text"] for note in cli("list", "--all", cwd=folder)] == [text]


@pytest.mark.parametrize("key", ["remote", "path"])
def test_another_profiles_project_is_left_out_also_if_named_by_its_remote(memory, home, key):
    blog = make_project(home / "blog", remote="https://example.com/me/blog.git")
    value = "example.com/me/*" if key == "remote" else blog
    write_files(
        home, {memory.paths()["config"]: f"[[workspaces]]\n{key} = '{value}'\nprofile = 'personal'\n"}
    )
    if key == "path":
        Memory(blog).retain("Drafts are private.")
    scopes = ("example.com/me/blog", "example.com/acme/elsewhere")
    write_files(
        home, {"a.jsonl": "".join(f'{{"content": "Hi", "workspace": "{each}"}}\n' for each in scopes)}
    )

    imported = Memory().import_notes(home / "a.jsonl")

    assert [note.workspace for note in imported.notes] == ["example.com/acme/elsewhere"]
    assert "profile personal" in imported.problems[0]


def test_their_export_adds_nothing_to_their_database(memory, theirs, home):
    theirs.insert("Tests run under pytest.", source_session_id="quiet-heron", source_rowid=7)
    export_jsonl(theirs, home / "memories.jsonl")
    (note,) = memory.import_notes(theirs.path).notes

    assert memory.import_notes(home / "memories.jsonl").notes == []
    assert cli("show", note.id)["sources"] == ["devin:quiet-heron#row-7"]


def test_a_bad_row_is_named_and_another_database_is_refused(memory, theirs, home):
    theirs.insert("Sound.")
    theirs.insert("Spoilt.")
    with closing(sqlite3.connect(theirs.path)) as db, db:
        db.execute("UPDATE entries SET tags = '[' WHERE id = 2")
    with closing(sqlite3.connect(home / "other.db")) as db:
        db.execute("CREATE TABLE things(name)")

    notes, _, problems, _ = memory.import_notes(theirs.path)

    assert [note.text for note in notes] == ["Sound."] and "row 2" in problems[0]
    with pytest.raises(StilltrueError, match="devin-memory database"):
        memory.import_notes(home / "other.db")
