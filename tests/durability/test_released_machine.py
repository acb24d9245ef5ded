"""The first release and this one, on one remote."""

import pytest

from stilltrue import StilltrueError
from tests.machines import Machine, settle
from tests.sandbox import commit, git


@pytest.fixture
def laptop(home, remote):
    return Machine(home, "laptop", remote)


def test_it_reads_what_we_write_for_formatters(laptop, released, home):
    (home / "__init__.py").write_text("`a`")
    note = laptop.retain(
        "Ignore *.log in __init__.py", tags=["_x"], checks=["grep path=~/__init__.py needle='`a`'"]
    )
    settle(laptop, released)
    there = released.show(note.id)
    assert (there.text, there.tags) == (note.text, ["_x"])
    assert [check.detail for check in there.checks] == ["~/__init__.py is a path on another machine"]


def test_the_side_branch_that_it_pushes_is_not_taken_in(laptop, released):
    texts = sorted(laptop.retain(f"Service s{number}x has an owner").text for number in range(6))
    settle(laptop, released)
    git(released.repo, "switch", "-c", "try")
    git(released.repo, "rm", "-r", "global")
    commit(released.repo)
    assert released.sync().pushed
    with pytest.raises(StilltrueError, match="would remove 6 notes"):
        laptop.sync()
    laptop.sync(removals="undo")
    released.sync()
    assert laptop.texts() == released.texts() == texts


def test_its_dream_does_not_retire_the_persons_notes_here(laptop, released):
    laptop.write({"mine.md": "".join(f"- Host h{n}x is down today [added: 2020-01-01]\n" for n in range(12))})
    settle(laptop, released)
    assert len(released.dream().changes) == 12
    released.sync()
    with pytest.raises(StilltrueError, match="would remove 12 notes"):
        laptop.sync()
    laptop.sync(removals="undo")
    released.sync()
    assert len(laptop.texts()) == len(released.texts()) == 12


def test_its_store_is_upgraded_in_place_with_nothing_to_announce(released, home, remote):
    released.retain("Ignore *.log files")
    released.retract(released.retain("Indent with tabs").id)
    upgraded = Machine(home, "released", remote)
    files = upgraded.files()
    assert (upgraded.texts(), upgraded.news(), upgraded.files()) == (["Ignore *.log files"], "", files)
