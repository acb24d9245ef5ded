"""Only a chat's live branch teaches, once, and only where no agent's note covers it."""

from stilltrue.gate.draft import Draft
from stilltrue.memory.context import Context
from tests.learn.transcripts import Claude, Codex, append


def proposed(memory):
    return sorted(note.text for note in memory.list("proposed"))


def cover(session, text):
    """An agent's note that cites the last turn."""
    context, source = (
        Context(str(session.folder), None, agent=True),
        f"claude-code:{session.session}#{session.message}",
    )
    with context.writing("Save") as gate:
        gate.add(Draft(text, "agent", context.settings.workspace, sources=[source]))


def answered(session, text, parent):
    """Returns the id of the reply."""
    session.types(text, parentUuid=parent)
    append(session.path, session.row("assistant", "Done.", parentUuid=session.message))
    return session.message


def test_answered_turns_that_are_rewound_teach_nothing(project, memory):
    session = Claude(project)
    kept = answered(session, "Always sign tags.", None)
    answered(session, "Never use tabs.", answered(session, "Always squash merges.", kept))
    answered(session, "Always lint first.", kept)
    memory.extract(session.path)
    assert proposed(memory) == ["Always lint first.", "Always sign tags."]


def test_a_rewind_takes_back_what_was_proposed_and_it_can_be_taught_again(project, memory):
    session = Claude(project)
    kept = answered(session, "hello there", None)
    answered(session, "Never use tabs.", answered(session, "Always squash merges.", kept))
    assert len(memory.extract(session.path)) == 2
    answered(session, "Never use tabs.", kept)
    memory.extract(session.path)
    assert proposed(memory) == ["Never use tabs."]


def test_codex_rolls_turns_back(project, memory):
    session = Codex(project).types("Always sign tags.").types("Never use tabs.").types("Always lint first.")
    append(session.path, {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}})
    memory.extract(session.path)
    assert proposed(memory) == ["Always sign tags."]


def test_a_fork_is_no_second_source_but_another_session_is(project, memory):
    session, fork = Claude(project).types("Always sign tags."), Claude(project)
    fork.path.write_text(session.path.read_text().replace(session.session, fork.session))
    Claude(project).types("Always sign tags.")
    (note,) = memory.extract(all_sessions=True)
    assert len(memory.show(note.id).sources) == 2


def test_the_word_lists_leave_a_turn_that_an_agents_note_quotes(project, memory):
    session = Claude(project).types("Always sign tags.")
    cover(session, "Release tags get a GPG signature.")
    assert [note.text for note in memory.extract(session.types("Never use tabs.").path)] == [
        "Never use tabs."
    ]


def test_a_reason_that_comes_first_stays_with_its_rule(project, memory):
    for opening in ("", "no, "):
        session = Claude(project).types(
            f"{opening}commits need a sign-off or the check fails. use git commit -s"
        )
        memory.extract(session.path)
        assert proposed(memory) == ["Commits need a sign-off or the check fails. Use git commit -s."]
