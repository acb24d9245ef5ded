"""`store-0.1.zip` was written by version 0.1. It is never made again: every later version must open it."""

import shutil
from pathlib import Path

import pytest

from tests.machines import Machine, make_remote


@pytest.fixture
def old(home):
    shutil.unpack_archive(Path(__file__).with_name("store-0.1.zip"), home / "old" / "stilltrue")
    return Machine(home, "old", make_remote(home / "remote.git"))


def test_its_notes_are_all_there(old):
    notes = {note.text: note for note in old.list(all_workspaces=True)}
    assert set(notes) == {
        "Keep pull requests small",
        "Noor owns billing",
        "Ship with `ship.sh`",
        "Two\nlines [a: b]",
    }
    assert notes["Keep pull requests small"].pinned
    shipping = notes["Ship with `ship.sh`"]
    assert (shipping.workspace, shipping.tags, shipping.sources) == (
        "example.com/acme/shop",
        ("deploy",),
        ("session:one",),
    )
    assert [version.note.text for version in old.history(shipping.id)] == [
        "Ship by hand",
        "Ship with `ship.sh`",
    ]
    assert old.recall("who owns billing")[0].text == "Noor owns billing"
    assert old.texts("proposed") == ["Indent with tabs"]
    assert old.texts("retracted") == ["Lunch is at noon"]
    assert len(old.list("quarantined")) == 1


def test_it_can_be_written_to_and_synced(old, home):
    old.approve(old.list("proposed")[0].id)
    old.restore(old.list("retracted")[0].id)
    old.sync()
    new = Machine(home, "new", home / "remote.git")
    new.sync()
    assert new.texts() == old.texts() and len(new.texts()) == 6
