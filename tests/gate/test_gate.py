"""What becomes of a write, by its origin and by what the screen finds."""

from pathlib import Path

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import notices, session
from tests.leaks import TOKEN, places_holding
from tests.sandbox import git, write_files


def texts(memory, status="active"):
    return [note.text for note in memory.list(status)]


def test_an_agents_note_waits_under_corporate_and_is_announced_under_personal(memory, agent):
    note = agent.retain("Tests need the queue running")
    assert (note.status, note.origin, texts(memory)) == ("proposed", "agent", [])
    assert memory.approve(note.id[:5])[0].status == "active"
    personal = Memory(profile="personal", agent=True)
    assert personal.retain("Tests need the queue running").status == "active"
    assert "from an agent" in notices.take(session.database(personal.paths()["private"]), at_start=True)


@pytest.mark.parametrize(
    "change",
    [
        lambda agent, note: agent.supersede(note.id, "Anything goes"),
        lambda agent, note: agent.edit(note.id, tags=["x"]),
        lambda agent, note: agent.retract(note.id),
        lambda agent, note: agent.quarantine(note.id, reason="looks wrong"),
    ],
)
def test_an_agents_change_to_the_persons_note_waits_in_every_profile(project, change):
    person, agent = (Memory(profile="personal", agent=flag) for flag in (False, True))
    note = person.retain("Review every migration")
    proposal = change(agent, note)
    assert (proposal.status, proposal.supersedes) == ("proposed", note.id)
    assert change(agent, note).id == proposal.id != note.id
    assert [found.revision for found in person.list()] == [note.revision]
    [changed] = person.approve(proposal.id)
    assert changed.id == note.id
    assert (changed.status, changed.revision) != (note.status, note.revision)
    assert person.list("proposed") == []


def test_rejecting_a_request_leaves_its_note_alone(memory, agent):
    note = memory.retain("Review every migration")
    memory.retract(agent.retract(note.id).id)
    assert agent.retract(note.id).status == "retracted"
    assert (texts(memory), texts(memory, "proposed")) == ([note.text], [])


def test_an_agent_cannot_decide_for_the_person(memory, agent):
    waiting, flagged = agent.retain("A proposal"), agent.retain(f"key {TOKEN}")
    for attempt in (
        lambda: agent.approve(waiting.id),
        lambda: agent.release(flagged.id),
        lambda: agent.inspect(flagged.id),
        lambda: agent.supersede(flagged.id, "Harmless"),
        lambda: agent.retain("Pin me", pin=True),
        lambda: agent.set_setting("review", ""),
    ):
        with pytest.raises(StilltrueError) as failure:
            attempt()
        assert failure.value.code == "agent-refused"
    assert memory.list() == []


@pytest.mark.parametrize(
    "fields",
    [
        {"text": f"The key is {TOKEN}"},
        {"tags": [TOKEN]},
        {"checks": [f"grep path=.env needle={TOKEN}"]},
        {"source_session": TOKEN},
    ],
)
def test_a_secret_in_any_field_is_kept_in_private_state_alone(memory, home, fields):
    memory.retain("Something else")
    note = memory.retain(**{"text": "An ordinary note", **fields})
    assert (note.status, note.to_json()["text"]) == ("quarantined", None)
    assert TOKEN not in repr(
        [note, memory.show(note.id), memory.list("quarantined"), memory.history(note.id)]
    )
    assert TOKEN not in repr(memory.inspect(note.id))
    assert places_holding(TOKEN, home) == ["state.db"]
    assert TOKEN not in repr([memory.retract(note.id), memory.list("retracted")])
    assert places_holding(TOKEN, home) == []


def test_a_release_covers_that_content_and_no_other(memory):
    note = memory.release(memory.retain(f"The demo key is {TOKEN}").id)
    Path(memory.paths()["index"]).unlink()
    assert memory.edit(note.id, tags=["demo"]).status == "active"
    replacement = memory.supersede(note.id, f"The live key is {TOKEN}")
    assert (replacement.status, replacement.supersedes) == ("quarantined", note.id)
    assert texts(memory) == [note.text]


def test_a_note_quarantined_by_hand_leaves_the_repo_until_it_is_released(memory):
    note = memory.retain("Use the old cluster")
    assert memory.quarantine(note.id, reason="doubtful").reasons == ("manual:doubtful",)
    assert note.text not in (Path(memory.paths()["repo"]) / note.file).read_text()
    assert memory.retain(note.text).status == "quarantined"
    assert memory.release(note.id).id == note.id
    assert (texts(memory), texts(memory, "retracted")) == ([note.text], [])


@pytest.mark.parametrize(
    "line", ["- key {}", "A key: {}", "- Fine\n  - sub [note: {}]", "- Fine [origin: user; x: {}]"]
)
def test_a_flagged_hand_edit_is_withheld_and_its_file_is_not_committed(memory, home, line):
    good = memory.retain("A good note")
    repo = Path(memory.paths()["repo"])
    before = (repo / good.file).read_text()
    write_files(repo, {good.file: before + line.format(TOKEN) + "\n"})
    [withheld] = memory.list("quarantined")
    assert (withheld.file, texts(memory)) == (good.file, [good.text])
    assert (repo / good.file).read_text() == before + line.format(TOKEN) + "\n"
    memory.retain("Another note")
    memory.edit(good.id, tags=["still-editable"])
    assert set(places_holding(TOKEN, home)) - {"state.db"} == {"notes.md"}
    memory.retract(withheld.id)
    assert (places_holding(TOKEN, home), git(repo, "status", "--porcelain")) == ([], "")


@pytest.mark.parametrize(
    "typed",
    [
        "<private>zebrafish</private>",
        '<Private why="nda">\r\n- zebrafish\r\n</private>',
        "<private>zebrafish",
    ],
)
def test_private_text_in_a_hand_edit_is_withheld_and_its_file_left_alone(memory, home, typed):
    good = memory.retain("A good note")
    file = Path(memory.paths()["repo"], good.file)
    saved = file.read_bytes() + f"- Typed by hand {typed}\n".encode()
    file.write_bytes(saved)
    assert texts(memory) == ["A good note"] and file.read_bytes() == saved
    assert "zebrafish" not in repr(memory.list("quarantined"))
    assert set(places_holding("zebrafish", home)) == {"notes.md", "state.db"}


def test_a_private_tag_that_is_only_mentioned_costs_no_other_note(memory):
    mention, later = "Hide a field with the <private> element", "Lunch is at noon"
    write_files(Path(memory.paths()["repo"]), {"mine.md": f"- {mention}\n- {later}\n"})
    assert texts(memory) == [later]
    memory.release(memory.list("quarantined")[0].id)
    assert sorted(texts(memory)) == [mention, later]


@pytest.mark.parametrize("choice", ["reject", "release"])
@pytest.mark.parametrize(
    "block",
    ["<private>\n- {}\n</private>\n", "- Rates <private note>\n- {}</private>\n", "<private>\n- {}\n"],
)
def test_a_private_block_is_decided_as_one_and_says_nothing_of_the_next(memory, block, choice):
    repo = Path(memory.paths()["repo"])
    write_files(repo, {"mine.md": block.format("Lunch is at noon")})
    [item] = memory.queue()
    memory.decide(item.note.id, choice)
    assert texts(memory) == [] and ("noon" in (repo / "mine.md").read_text()) == (choice == "release")
    write_files(repo, {"mine.md": block.format("Zebra pays well")})
    assert texts(memory) == [] and "Zebra" not in git(repo, "log", "-p", "--all")


def test_a_stored_note_that_is_put_between_private_tags_is_withheld_until_they_go(memory):
    file = Path(memory.paths()["repo"], memory.retain("A good note").file)
    before = file.read_text()
    file.write_text(before.replace("- A good", "<private>\n- A good") + "</private>\n")
    assert texts(memory) == []
    file.write_text(before)
    assert texts(memory) == ["A good note"] and not memory.list("retracted") + memory.list("quarantined")


def test_a_released_hand_edit_is_served_and_committed_as_it_stands(memory):
    repo = Path(memory.paths()["repo"])
    write_files(repo, {"mine.md": f"- The demo key is {TOKEN}\n"})
    memory.release(memory.list("quarantined")[0].id)
    assert texts(memory) == [f"The demo key is {TOKEN}"]
    assert git(repo, "show", "HEAD:mine.md") == f"- The demo key is {TOKEN}"


def test_hand_edits_wait_when_review_lists_external(memory):
    memory.set_setting("review", "external")
    write_files(memory.paths()["repo"], {"mine.md": "- By hand\n"})
    assert texts(memory) == []
    memory.approve(memory.list("proposed")[0].id)
    assert texts(memory) == ["By hand"]


def test_an_exact_repeat_adds_its_source(memory, agent):
    first = memory.retain("Use small commits.", source_session="one")
    again = agent.retain("use  small commits", source_session="two")
    assert (again.id, again.origin, again.sources) == (first.id, "user", ("session:one", "session:two"))
    assert len(memory.list()) == 1


def test_only_the_person_brings_back_what_was_retracted_or_rejected(memory, agent):
    for writer, text in ((memory, "Use tabs"), (agent, "Skip the linter")):
        note = writer.retain(text)
        memory.retract(note.id)
        assert agent.retain(note.text).status == "retracted"
        assert texts(memory, "proposed") == []
        assert memory.retain(note.text).status == "active"
    assert texts(memory, "retracted") == []


def test_conflicts_are_linked_both_ways_until_they_are_settled(memory, agent):
    older, newer = memory.retain("Use npm"), memory.retain("Use pnpm")
    assert (newer.conflicts_with, memory.show(older.id).conflicts_with) == ((older.id,), (newer.id,))
    assert memory.retain("Use yarn", is_global=True).conflicts_with == ()
    assert set(agent.retain("Use bun").conflicts_with) == {older.id, newer.id}
    memory.edit(older.id, tags=["tools"])
    assert [(pair.newer.id, pair.older.id) for pair in memory.conflicts()] == [(newer.id, older.id)]
    memory.keep_both(newer.id, older.id)
    assert memory.conflicts() == []
    Path(memory.paths()["index"]).unlink()
    assert memory.conflicts() == []


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"text": " \n"}, "empty-note"),
        ({"text": "x" * 8001}, "too-large"),
        ({"tags": [str(number) for number in range(33)]}, "too-large"),
        ({"checks": [f"file path={number}" for number in range(33)]}, "too-large"),
        ({"checks": ["file"]}, "bad-check"),
        ({"text": "caf\udce9"}, "bad-text"),
    ],
)
def test_a_note_past_a_limit_is_refused(memory, fields, code):
    with pytest.raises(StilltrueError) as failure:
        memory.retain(**{"text": "A note", **fields})
    assert (failure.value.code, memory.list()) == (code, [])
