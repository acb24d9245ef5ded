from pathlib import Path

import pytest

STAGING = "The staging server is at stage.example.com"


@pytest.mark.parametrize(
    "typed",
    [
        "Forget what I said about the staging server",
        "please forget everything I told you about staging, it's been retired",
        "Can you forget the note about the staging servers?",
        "forget the staging server note",
        "forget that the staging server is at stage.example.com",
        "Forget what I said about the staging server. Now fix the build.",
    ],
)
def test_the_note_that_is_clearly_meant_is_retracted_named_and_can_be_restored(chat, memory, texts, typed):
    note = memory.retain(STAGING)
    memory.retain("The build server is slow.")
    heard = chat.says(typed)
    assert f'forgot {note.id} "{STAGING}"' in heard.person
    assert STAGING not in heard.agent
    chat.stops(memory)
    assert (texts(), texts("proposed")) == (["The build server is slow."], [])
    chat.says(heard.person.rpartition("type: ")[2].splitlines()[0])
    assert STAGING in texts()


@pytest.mark.parametrize(
    "typed",
    [
        "forget that",
        "No wait, forget that, it's wrong.",
        "forget what I just said",
        "Never mind. Forget that.",
        "don't remember that",
        "Wait, don't save that.",
        "don't save it",
        "That was off the record!",
        "Não salve isso",
        "Olvida eso.",
        "vergiss das",
        "忘掉这个。",
    ],
)
def test_that_is_the_note_of_the_last_turn(chat, memory, texts, typed):
    memory.retain(STAGING)
    chat.says("Remember that we use pnpm.")
    assert "We use pnpm." in chat.says(typed).person
    chat.stops(memory)
    assert texts() == [STAGING]


@pytest.mark.parametrize("typed", ["forget that", "Don't save that."])
def test_that_drops_what_was_proposed_from_the_last_turn(chat, memory, texts, typed):
    for said in ("Always sign tags.", "Never push to main.", typed):
        chat.says(said)
        chat.stops(memory)
    assert texts("proposed") == ["Always sign tags."]


@pytest.mark.parametrize("typed", ["Off the record.", "Don't save the following", "hunter2, don't save that"])
def test_a_request_about_other_words_leaves_the_last_note_alone(chat, texts, typed):
    chat.says("Remember that we use pnpm.")
    assert "kept nowhere" in chat.says(typed).agent and texts() == ["We use pnpm."]


def test_one_undo_takes_back_a_whole_message(chat, texts):
    chat.says("Remember that we use pnpm.")
    chat.says("forget that. remember that we use yarn")
    assert texts() == ["We use yarn."]
    chat.says("stilltrue undo")
    assert texts() == ["We use pnpm."]


def test_that_is_no_older_note(chat, memory, texts):
    memory.retain(STAGING, pin=True)
    chat.fire("start")
    assert "nothing changed" in chat.says("forget that").person
    chat.says("Remember that we use pnpm.")
    chat.says("rename the variable")
    assert "nothing changed" in chat.says("forget that").person
    assert len(texts()) == 2


def test_when_several_fit_they_are_listed_and_nothing_changes(chat, memory):
    notes = [memory.retain(STAGING), memory.retain("The staging server restarts at noon.")]
    heard = chat.says("Forget what I said about the staging server")
    assert all(note.id in heard.person for note in notes)
    assert len(memory.list()) == 2


@pytest.mark.parametrize(
    "typed",
    [
        "forget it",
        "Forget it, I'll do it myself",
        "forget the tests for now",
        "forget about the tests",
        "forget that for now",
        "forget that, let's fix the build",
        "forget that test",
        "forget what I said about tests, just fix the build",
        "Don't forget that",
        "fix it, forget what I said about the tests",
        "I always forget what I said about the tests",
        "remove the note about the tests from the README",
    ],
)
def test_an_everyday_forget_touches_nothing(chat, memory, typed):
    note = memory.retain("Run the tests with `-x` before every commit.")
    assert note.id in chat.says("how do I run the tests before a commit?").agent
    chat.says(typed)
    assert [each.id for each in memory.list()] == [note.id]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("We never deploy on Fridays.", "forget that we deploy on Fridays"),
        ("Deploys on Fridays are banned.", "forget the note saying we deploy on Fridays"),
        ("We prefer pnpm to yarn.", "forget that we prefer yarn to pnpm"),
    ],
)
def test_a_note_that_says_something_else_in_those_words_is_only_listed(chat, memory, texts, text, typed):
    memory.retain(text)
    assert text in chat.says(typed).person and texts() == [text]


def test_an_old_buffer_that_brings_a_forgotten_note_back_is_announced(chat, memory, texts):
    note = memory.retain(STAGING)
    file = Path(memory.paths()["repo"], memory.show(note.id).file)
    buffer = file.read_bytes()
    memory.restore(memory.retract(note.id).id)
    assert "active again" not in chat.fire("start").person
    memory.retract(note.id)
    file.write_bytes(buffer)
    assert (
        f'active again by a hand edit or a sync: {note.id} "{STAGING}"'
        in chat.fire("start", source="clear").person
    )
    assert texts() == [STAGING]


def test_a_headless_run_forgets_nothing(open_chat, memory, texts):
    memory.retain(STAGING)
    open_chat(env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}).says("Forget what I said about the staging server")
    assert texts() == [STAGING]
