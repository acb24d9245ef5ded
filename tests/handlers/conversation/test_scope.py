"""Only the person makes a note global."""

import pytest

from stilltrue import Memory
from stilltrue.base import notices
from stilltrue.gate import migration
from stilltrue.memory.context import Context
from tests.sandbox import make_project


@pytest.fixture
def elsewhere(home):
    return Memory(make_project(home / "other"))


@pytest.mark.parametrize(
    "said",
    [
        "all projects in this monorepo deploy to prod-7",
        "the Falcon chatbot must always answer in German",
        "I prefer short answers",
        "my name is Ana",
        "in all my projects for Acme we always deploy to prod-7",
        "we always deploy to prod-7 here, not in all my projects",
    ],
)
def test_wording_leaves_a_note_in_its_project_and_the_save_names_it(said, chat, memory, project, elsewhere):
    heard = chat.says(f"Remember that {said}.")
    chat.stops(memory)
    assert f'" for {project.name}' in heard.person
    assert elsewhere.list() == elsewhere.list("proposed") == []


@pytest.mark.parametrize(
    "said",
    [
        "Remember that in all my projects we use uv.",
        "Remember that in all my projects I want signed commits.",
        "Remember, in all my projects, never force-push.",
    ],
)
def test_the_exact_words_make_a_note_global(chat, elsewhere, said):
    assert "for all your projects" in chat.says(said).person
    assert len(elsewhere.list()) == 1


def test_a_preference_is_global_once_the_offered_command_is_typed(chat, memory, open_chat, home, elsewhere):
    heard = chat.says("Remember that I prefer short answers with no preamble.")
    command = f"stilltrue global {memory.list()[0].id}"
    assert command in heard.person
    assert "for all your projects" in chat.says(command).person
    assert "short answers" in open_chat(home / "other", session="two").fire("start").agent


def test_a_correction_in_one_project_does_not_reword_a_global_note(chat, memory, elsewhere):
    memory.retain("The staging port is 8080.", is_global=True)
    chat.says("Remember that the staging port is now 9090.")
    assert [note.text for note in elsewhere.list()] == ["The staging port is 8080."]


def test_an_agent_cannot_widen_a_scope(project, elsewhere):
    agent = Memory(project, agent=True)
    note = agent.retain("Deploy to prod-7.", is_global=True)
    assert note.workspace
    assert agent.edit(note.id, is_global=True).status == "proposed"
    assert elsewhere.list() == []


def test_what_is_said_outside_any_project_waits(open_chat, home, elsewhere):
    assert "only proposed" in open_chat(home).says("Remember that we always deploy to prod-7.").person
    assert Memory(home, agent=True).retain("Falcon speaks German.").status == "proposed"
    assert elsewhere.list() == []


def test_a_plain_folders_note_is_that_folders(home, monkeypatch, elsewhere):
    (home / "plain").mkdir()
    monkeypatch.chdir(home / "plain")
    Memory().retain("Deploy to prod-7.")
    assert (len(Memory().list()), elsewhere.list()) == (1, [])


def test_the_upgrade_lists_the_notes_that_a_guess_made_global(memory, project):
    guessed = memory.retain("All projects deploy to prod-7.", is_global=True, source_session="one")
    chosen = memory.retain("Use uv in all my projects.", is_global=True, source_session="one")
    flagged = memory.retain("Sign your commits.", is_global=True)
    with Context(project).store() as store:
        migration.run(store)
        (message,) = notices.read(store.settings.private)
    assert [note.id in message for note in (guessed, chosen, flagged)] == [True, False, False]
