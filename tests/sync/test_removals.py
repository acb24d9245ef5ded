"""A note never disappears unannounced, and a mass removal waits for the person."""

import json
import os

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import notices, session
from tests.leaks import places_holding
from tests.machines import Machine, pass_on, push_by_hand
from tests.sandbox import cli, commit, git

NOTES = "global/notes.md"
DEPLOY, TABS = "We deploy on Tuesdays", "Indent with tabs"


def old_buffer(machine, before):
    machine.write({NOTES: before})


def committed_by_hand(machine, before):
    old_buffer(machine, before)
    commit(machine.repo)


def with_the_index_lost(machine, before):
    committed_by_hand(machine, before)
    os.unlink(machine.paths()["index"])


def through_a_broken_file(machine, before):
    machine.write({NOTES: b"\xff\xff\xff"})
    machine.list()
    old_buffer(machine, before)


def assert_announced_once(machine, note):
    assert f'{note.id} "{TABS}". To undo: `stilltrue restore {note.id}`' in machine.news()
    assert [(each.note.text, each.note.status) for each in machine.history(note.id)] == [(TABS, "retracted")]
    machine.sync()
    assert machine.news() == ""


@pytest.mark.parametrize("lose", [old_buffer, committed_by_hand, with_the_index_lost, through_a_broken_file])
def test_a_removed_note_is_announced_and_can_be_restored(laptop, lose):
    laptop.retain(DEPLOY)
    before = laptop.files()[NOTES]
    note = laptop.retain(TABS, tags=["style"])
    lose(laptop, before)
    laptop.sync()
    assert_announced_once(laptop, note)
    assert laptop.restore(note.id).tags == ("style",)


def test_a_removed_note_is_announced_on_the_other_machine_too_and_can_be_restored_there(laptop, desktop):
    note = laptop.retain(TABS, tags=["style"])
    pass_on(laptop, desktop)
    desktop.news()
    laptop.write({NOTES: ""})
    pass_on(laptop, desktop)
    assert_announced_once(desktop, note)
    assert desktop.restore(note.id).tags == ("style",)
    pass_on(desktop, laptop)
    assert (laptop.texts(), laptop.texts("retracted")) == ([TABS], [])


def test_a_machine_that_never_served_a_note_can_restore_it(laptop, desktop):
    note = laptop.retain(TABS)
    laptop.write({NOTES: ""})
    pass_on(laptop, desktop)
    assert desktop.restore(note.id).text == TABS


def test_a_reset_loses_neither_a_note_nor_a_new_wording(laptop):
    first = laptop.retain(DEPLOY)
    laptop.supersede(first.id, "We deploy on Fridays")
    laptop.retain(TABS)
    git(laptop.repo, "reset", "--hard", "HEAD~2")
    assert laptop.texts() == [DEPLOY] and "2 notes were removed" in laptop.news()
    laptop.restore_all(laptop.list("retracted")[0].id)
    assert laptop.texts() == [TABS, "We deploy on Fridays", DEPLOY]


def test_a_lost_wording_is_still_kept_when_the_remote_brings_the_earlier_one_back(laptop):
    note = laptop.retain(DEPLOY)
    laptop.sync()
    laptop.supersede(note.id, "We deploy on Fridays")
    laptop.repo.rename(laptop.home / "lost")
    assert laptop.texts() == []
    laptop.sync()
    (kept,) = laptop.list("retracted")
    assert (laptop.texts(), kept.text) == ([DEPLOY], "We deploy on Fridays")
    assert f"restore {kept.id}" in laptop.news()


def test_moving_and_rewording_by_hand_remove_nothing(laptop):
    laptop.retain(DEPLOY)
    laptop.write({"mine.md": "".join(f"- Service number {n} is run by team {n}\n" for n in range(12))})
    laptop.sync()
    laptop.news()
    (laptop.repo / NOTES).rename(laptop.repo / "other.md")
    laptop.reword("other.md", "Tuesdays", "Fridays")
    laptop.reword("mine.md", "is run by", "is owned by")
    laptop.sync()
    news = laptop.news()
    assert "13 notes were reworded" in news and "removed" not in news and laptop.texts("retracted") == []


def test_a_note_that_leaves_its_workspace_is_announced_on_each_machine(laptop, desktop):
    note = laptop.retain(DEPLOY)
    pass_on(laptop, desktop)
    laptop.write({NOTES: b"---\nworkspace: elsewhere\n---\n" + laptop.files()[NOTES]})
    pass_on(laptop, desktop)
    for machine in (laptop, desktop):
        assert machine.list() == []
        assert (
            f"moved from the global notes to elsewhere, by hand or on another machine: {note.id}"
            in machine.news()
        )
    laptop.edit(note.id, is_global=True)
    assert [each.text for each in laptop.list()] == [DEPLOY] and "moved" not in laptop.news()


def test_a_removed_note_may_be_imported_again_and_a_retracted_one_not(laptop, home):
    (home / "new.jsonl").write_text("\n".join(json.dumps({"content": text}) for text in (DEPLOY, TABS)))
    laptop.retract(laptop.import_notes(home / "new.jsonl").notes[0].id)
    (laptop.repo / laptop.list()[0].file).unlink()
    assert [note.text for note in laptop.import_notes(home / "new.jsonl").notes] == [TABS]


def test_a_retraction_is_announced_elsewhere_and_a_quarantine_without_its_text(laptop, desktop):
    gone, hidden = laptop.retain(DEPLOY), laptop.retain("The zebra key is under the mat")
    pass_on(laptop, desktop)
    desktop.news()
    laptop.retract(gone.id)
    laptop.quarantine(hidden.id)
    pass_on(laptop, desktop)
    news = desktop.news()
    assert f"retracted on another machine: {gone.id}" in news and hidden.id in news and "zebra" not in news
    assert (laptop.news(), desktop.texts("retracted")) == ("", [DEPLOY])


def test_an_agents_retraction_of_its_own_note_is_announced(project):
    agent = Memory(profile="personal", agent=True)
    note = agent.retract(agent.retain(TABS).id)
    assert f"retracted by an agent: {note.id}" in notices.take(
        session.database(agent.paths()["private"]), at_start=True
    )


def test_newer_messages_do_not_crowd_a_removal_out(laptop):
    note = laptop.retain(TABS)
    laptop.write({NOTES: ""})
    laptop.list()
    for number in range(9):
        notices.post(laptop.paths()["private"], f"news {number}")
    assert note.id in notices.take(session.database(laptop.paths()["private"]), at_start=True)


def test_only_a_purge_is_final(laptop, desktop):
    note = laptop.retain("The zebra key is under the mat")
    pass_on(laptop, desktop)
    laptop.write({NOTES: ""})
    pass_on(laptop, desktop)
    desktop.purge(note.id)
    assert places_holding("zebra", desktop.home) == []


@pytest.fixture
def many(laptop):
    texts = [f"Service s{number}x has an owner" for number in range(6)]
    laptop.write(
        {NOTES: "".join(f"- {text} [id: service{number}]\n" for number, text in enumerate(texts, 2))}
    )
    laptop.sync()
    return texts


@pytest.mark.parametrize("choice", ["accept", "undo"])
def test_a_mass_removal_is_not_pushed_until_the_person_decides(many, laptop, desktop, remote, choice):
    desktop.sync()
    published = git(remote, "rev-parse", "HEAD")
    laptop.write({NOTES: ""})
    laptop.enter()
    for _ in range(2):
        assert len(cli("sync", status=1)["ids"]) == 6
    assert (
        cli("sync", "--removals", choice, status=1, env={"CODEX_THREAD_ID": "1"})["error"] == "agent-refused"
    )
    assert git(remote, "rev-parse", "HEAD") == published
    assert any("--removals undo" in each.detail for each in laptop.health() if each.status == "problem")

    cli("sync", "--removals", choice)
    desktop.sync()

    assert laptop.texts() == desktop.texts() == (many if choice == "undo" else [])
    assert all(each.status != "problem" for each in laptop.health())
    if choice == "accept":
        note = desktop.list("retracted")[0]
        assert f"restore --all {note.id}" in desktop.news()
        assert len(cli("restore", "--all", note.id)) == 6
        pass_on(desktop, laptop)
        assert laptop.texts() == many


@pytest.mark.parametrize("choice", ["accept", "undo"])
def test_a_mass_removal_is_not_taken_in_until_the_person_decides(many, laptop, desktop, remote, choice):
    push_by_hand(remote, {NOTES: ""})
    with pytest.raises(StilltrueError, match="Nothing was merged"):
        laptop.sync()
    assert laptop.texts() == many
    laptop.sync(removals=choice)
    assert laptop.texts() == (many if choice == "undo" else [])
    if choice == "undo":
        desktop.sync()
        assert desktop.texts() == many


def test_many_retractions_are_the_persons_word_already(many, laptop, desktop):
    desktop.sync()
    laptop.retract_all(*(note.id for note in laptop.list()))
    pass_on(laptop, desktop)
    assert desktop.texts() == []


def test_another_repo_in_the_config_is_no_removal(laptop, home):
    laptop.retain(TABS)
    other = Machine(home, "laptop", config=f"repo = '{home / 'other'}'")
    other.retain(DEPLOY)
    assert (other.texts(), other.texts("retracted")) == ([DEPLOY], [])
