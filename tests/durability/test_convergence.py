import random

import pytest

from tests.durability.processes import assert_sound
from tests.machines import Machine, history, make_remote, settle


@pytest.mark.parametrize("seed", range(2))
def test_three_machines_with_random_edits_and_syncs_converge(home, seed):
    chance, remote = random.Random(seed), make_remote(home / "remote.git")
    machines = [Machine(home, name, remote) for name in ("one", "two", "three")]
    written, taken_back, restored = set(), set(), set()
    for step in range(60):
        machine, text = chance.choice(machines), f"Fact f{step}x holds"
        notes = sorted(machine.list(), key=lambda note: note.text)
        note = chance.choice(notes[:4]) if notes else None
        action = chance.choice(
            ["sync"] * 4 + ["retain", "by hand", "reword", "reword", "pin", "tag", "retract", "restore"]
        )
        if action == "sync":
            machine.sync()
        elif action == "by hand":
            machine.write(
                {"mine.md": machine.files().get("mine.md", b"") + f"- By hand, h{step}x\n".encode()}
            )
            written.add(f"By hand, h{step}x")
        elif action == "retain" or not note:
            written.add(machine.retain(text).text)
        elif action == "reword":
            taken_back.add(note.text)
            written.add(machine.supersede(note.id, text).text)
        elif action == "pin":
            machine.edit(note.id, pin=not note.pinned)
        elif action == "tag":
            machine.edit(note.id, tags=[f"t{step}"])
        elif action == "retract":
            taken_back.add(machine.retract(note.id).text)
        elif gone := sorted(machine.list("retracted"), key=lambda note: note.text):
            restored.add(machine.restore(chance.choice(gone).id).text)

    settle(*machines)

    first, texts = machines[0], machines[0].texts()
    for machine in machines:
        assert not machine.sync().pushed
        assert machine.files() == first.files()
        assert {(n.id, n.revision) for n in machine.list()} == {(n.id, n.revision) for n in first.list()}
        assert_sound(machine.repo)
    assert len(set(texts)) == len(texts)
    assert written - taken_back <= set(texts) <= (written - taken_back) | restored
    assert "<<<<" not in history(remote)
