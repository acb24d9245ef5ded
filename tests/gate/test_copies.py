"""A copy of a memory file is not read."""

import os

import pytest

from tests.leaks import places_holding
from tests.machines import Machine, make_remote, push_by_hand
from tests.sandbox import git

NOTES = "global/notes.md"
TEXTS = ["Indent with tabs", "Lunch is at noon", "We deploy on Tuesdays"]
NAMES = [
    "notes (Sam's conflicted copy)",
    "notes.sync-conflict-20270101-120000-ABCDEFG",
    "notes copy",
    "notes 2",
]
NAMES += ["notes-LAPTOP", "Copy of notes"]


@pytest.fixture
def laptop(home):
    machine = Machine(home, "laptop", make_remote(home / "remote.git"))
    for text in TEXTS:
        machine.retain(text)
    return machine


def problems(machine, **options):
    return " ".join(each.detail for each in machine.health(**options) if each.status == "problem")


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_doubles_nothing_and_doctor_names_the_way_out(laptop, name):
    path = f"global/{name}.md"
    laptop.write({path: laptop.files()[NOTES] + b"- Sam wrote this\n"})
    laptop.retract(next(note.id for note in laptop.list() if note.text == TEXTS[0]))
    os.unlink(laptop.paths()["index"])
    laptop.sync()
    assert laptop.texts() == TEXTS[1:] and "Sam" not in git(laptop.repo, "log", "-p")
    assert f"{name}.md is not read: it is a copy of {NOTES}" in problems(laptop)
    assert "then delete it" in problems(laptop, fix=True) and (laptop.repo / path).exists()


def test_a_copy_that_arrives_by_sync_is_not_read(laptop, home):
    laptop.sync()
    push_by_hand(home / "remote.git", {"global/notes (1).md": laptop.files()[NOTES]})
    laptop.sync()
    assert laptop.texts() == TEXTS
    (laptop.repo / "global/notes (1).md").unlink()
    laptop.sync()
    assert "(1)" not in git(home / "remote.git", "ls-tree", "-r", "HEAD") and laptop.texts("retracted") == []


def test_hand_written_files_are_copies_only_under_a_copys_name(laptop):
    hosts = "- Runs on Debian\n- Is backed up nightly\n"
    laptop.write(dict.fromkeys(["hosts.md", "hosts-eu.md", "hosts (conflicted copy).md"], hosts))
    assert [os.path.basename(path) for path in laptop.broken_files()] == ["hosts (conflicted copy).md"]


def test_a_purge_reaches_a_copy(laptop):
    note = laptop.retain("The zebra key is in *.pem")
    laptop.write({"global/notes copy.md": laptop.files()[NOTES]})
    laptop.purge(note.id)
    assert places_holding("zebra", laptop.home) == []
