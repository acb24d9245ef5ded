"""A decision is bound to every revision that was shown, and a save is whole."""

import pytest

from stilltrue import Memory, StilltrueError
from tests.sandbox import cli, git, run, write_files


@pytest.fixture
def agent(project):
    return Memory(agent=True)


def decide(memory, item, choice, **options):
    other = item.other.id if item.other else None
    return memory.decide(item.note.id, choice, other=other, if_revision=item.revision, **options)


def texts(memory):
    return sorted(note.text for note in memory.list())


def by_hand(memory, lines, name="mine.md"):
    write_files(memory.paths()["repo"], {name: lines})
    memory.list()


@pytest.mark.parametrize("choice", ["newer", "older", "both"])
@pytest.mark.parametrize("side", ["note", "other"])
def test_a_conflict_with_a_reworded_side_is_refused(memory, choice, side):
    memory.retain("Use npm for installs.")
    memory.retain("Use pnpm for installs.")
    [item] = memory.queue()
    memory.supersede(getattr(item, side).id, "Use yarn for installs.")
    with pytest.raises(StilltrueError, match="has changed"):
        decide(memory, item, choice)
    assert len(memory.list()) == 2 and len(memory.queue()) == 1


ASKS = {
    "rewording": lambda agent, id: agent.supersede(id, "Lunch is at one."),
    "tag": lambda agent, id: agent.edit(id, tags=["food"]),
    "retraction": lambda agent, id: agent.retract(id),
    "quarantine": lambda agent, id: agent.quarantine(id),
}


@pytest.mark.parametrize("ask", ASKS)
def test_a_change_or_request_is_refused_once_its_target_is_reworded(memory, agent, ask):
    note = memory.retain("Lunch is at noon.")
    ASKS[ask](agent, note.id)
    [item] = memory.queue()
    memory.supersede(note.id, "Lunch is in the garden.")
    with pytest.raises(StilltrueError) as refusal:
        decide(memory, item, "approve")
    assert refusal.value.code == "stale-revision" and texts(memory) == ["Lunch is in the garden."]
    [item] = memory.queue()
    assert item.text == ("Lunch is at one." if ask == "rewording" else "Lunch is in the garden.")
    shown = run("stilltrue", "review", stdin="q").stdout
    assert "Lunch is in the garden." in shown and "noon" not in shown
    decide(memory, item, "approve")
    assert memory.queue() == [] or ask == "quarantine"


def test_a_change_is_refused_if_its_target_came_back_unseen(memory, agent):
    note = memory.retain("Lunch is at noon.")
    agent.supersede(note.id, "Lunch is at one.")
    memory.retract(note.id)
    [item] = memory.queue()
    memory.restore(note.id)
    with pytest.raises(StilltrueError, match="has changed"):
        decide(memory, item, "approve")


def test_a_proposal_is_refused_once_its_paths_or_cues_have_changed(memory, agent):
    note = agent.retain("Lunch is at noon.")
    for change in ({"paths": ["**"]}, {"when": ["deploy"]}):
        [item] = memory.queue()
        agent.edit(note.id, **change)
        with pytest.raises(StilltrueError, match=f"{note.id} has changed"):
            decide(memory, item, "approve")


def test_a_retraction_is_refused_once_the_note_is_reworded(memory):
    note = memory.retain("Lunch is at noon.")
    memory.supersede(note.id, "Lunch is at one.")
    with pytest.raises(StilltrueError, match="has changed"):
        memory.retract(note.id, if_revision=note.revision)
    assert texts(memory) == ["Lunch is at one."]


def test_either_revision_still_serves_where_it_did(memory, agent):
    agent.supersede(memory.retain("Lunch is at noon.").id, "Lunch is at one.")
    [item] = memory.queue()
    changed = memory.supersede(item.note.id, "Lunch is at two.", if_revision=item.revision)
    memory.decide(changed.id, "approve", if_revision=changed.revision)
    assert texts(memory) == ["Lunch is at two."]


def test_a_note_that_was_reworded_by_hand_is_as_new_as_its_text(memory):
    other = "- Use npm for installs. [id: bbbbbbbb; added: 2021-01-01]\n"
    by_hand(memory, f"- Lunch is at noon. [id: aaaaaaaa; added: 2020-01-01]\n{other}")
    by_hand(memory, f"- Use pnpm for installs. [id: aaaaaaaa; added: 2020-01-01]\n{other}")
    assert [pair.newer.id for pair in memory.conflicts()] == ["aaaaaaaa"]


def test_undated_notes_have_no_order(memory):
    by_hand(memory, "- Use npm for installs.\n- Use pnpm for installs.\n")
    assert not memory.queue()[0].is_dated
    assert "unknown" in run("stilltrue", "review", stdin="q").stdout


def test_an_edit_is_one_version_or_none(memory):
    note = memory.retain("Lunch is at noon.")
    repo = memory.paths()["repo"]
    head = git(repo, "rev-parse", "HEAD")
    with pytest.raises(StilltrueError, match="32 tags"):
        memory.edit(note.id, text="Lunch is at one.", tags=[f"t{n}" for n in range(33)])
    assert git(repo, "rev-parse", "HEAD") == head
    saved = memory.edit(note.id, text="Deploy with scripts/deploy.sh.", tags=["ops"], pin=True)
    assert (saved.tags, saved.pinned, saved.verdict) == (("ops",), True, "verified")
    assert git(repo, "rev-parse", "HEAD~") == head and len(memory.history(note.id)) == 2


@pytest.mark.parametrize("printing", ["show {}", "list --status proposed"])
def test_a_script_cannot_approve_a_reworded_proposal_until_it_has_been_printed(agent, printing):
    note = agent.retain("Refunds need a reason.")
    agent.supersede(note.id, "Refunds need no reason.")
    for _ in range(2):
        refusal = cli("approve", note.id, status=1)
        assert refusal["error"] == "stale-revision" and "Refunds need no reason." in refusal["detail"]
    cli(*printing.format(note.id).split())
    assert cli("approve", note.id)[0]["status"] == "active"
