"""`kill -9` at seeded points: up to 200 times over retain, sync and dream, and some more for purge."""

import json
import random
import subprocess
from functools import partial
from itertools import count

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.store.fast_import import edit
from tests.durability.processes import Child, affordable, assert_sound, die_at, on_each_step
from tests.leaks import places_holding
from tests.machines import Machine, make_remote, settle
from tests.sandbox import eventually, git


def call(doom, method, arguments, tell):
    die_at(*doom) if doom else on_each_step(tell)
    getattr(Memory(), method)(*arguments)
    tell("done")


def killings(times, machine, method, prepare):
    """Call a method in a child, with the arguments that `prepare(n)` gives, until `times` children have died in it.

    Yields each n, and whether its work was acknowledged.
    """
    chance, steps, times = random.Random(times), 0, affordable(times)
    for number in count():
        arguments = prepare(number) or ()
        # The first two runs are left alone: one loads the modules, and one counts the steps.
        if number == 0:
            getattr(machine, method)(*arguments)
            yield number, True
            continue
        doom = (chance.randrange(steps), chance.random() * 0.004) if steps else None
        machine.enter()
        told = Child(partial(call, doom, method, arguments)).wait()
        steps = steps or len(told)
        yield number, "done" in told
        times -= "done" not in told
        if not times:
            return


def fact(name, number):
    return f"Service {name}{number}x has an owner"


def append_in_place(remote, path, line):
    """Another machine's push, at the cost of two gits. False if the push of a killed sync got there first."""
    tip = (remote / "refs/heads/main").read_text().strip()
    header = f"commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\nfrom {tip}\n"
    stream = header.encode() + edit(path, f"{git(remote, 'show', f'{tip}:{path}')}\n{line}\n".encode())
    return subprocess.run(["git", "fast-import", "--quiet"], cwd=remote, input=stream).returncode == 0


@pytest.fixture
def laptop(home, monkeypatch):
    monkeypatch.setattr(
        "stilltrue.store.repo._ORPHAN_SECONDS", 0
    )  # Each git that takes a lock dies with its writer.
    machine = Machine(home, "laptop", make_remote(home / "remote.git"))
    yield machine
    assert git(machine.repo, "fsck", "--no-dangling") == ""


def test_a_killed_retain_is_whole_or_absent(laptop):
    kept = set()
    for number, acknowledged in killings(80, laptop, "retain", lambda n: [fact("a", n)]):
        texts = laptop.texts()
        assert texts == sorted({*kept, fact("a", number)}) or (texts == sorted(kept) and not acknowledged)
        kept = set(texts)
        assert_sound(laptop.repo)


def test_a_killed_sync_loses_nothing_on_either_side(laptop, home):
    remote = home / "remote.git"
    desktop = Machine(home, "desktop", remote)
    desktop.retain(fact("d", 0))
    desktop.sync()

    def diverge(number):
        if number:
            eventually(
                lambda: append_in_place(remote, "global/notes.md", f"- {fact('d', number)} [id: d{number}]")
            )
        laptop.retain(fact("l", number))

    kept = set()
    for number, acknowledged in killings(60, laptop, "sync", diverge):
        texts = laptop.texts()
        assert set(texts) >= {*kept, fact("l", number)} and len(set(texts)) == len(texts)
        assert fact("d", number) in texts or not acknowledged
        kept = set(texts)
        assert_sound(laptop.repo)
    settle(laptop, desktop)
    assert (
        laptop.texts() == desktop.texts() == sorted(fact(name, n) for name in "dl" for n in range(number + 1))
    )


def test_a_killed_dream_is_whole_or_absent(laptop, home):
    def clutter(number):
        texts = [fact("a", number), f"The service a{number}x has an owner"]
        lines = [json.dumps({"content": text}) for text in texts]
        (home / "new.jsonl").write_text("\n".join(lines))
        laptop.import_notes(home / "new.jsonl")
        before[:] = laptop.texts()

    before = []
    for number, acknowledged in killings(60, laptop, "dream", clutter):
        texts = laptop.texts()
        tidy = len(texts) == number + 1 and all(
            any(f" a{n}x " in t for t in texts) for n in range(number + 1)
        )
        assert tidy or (texts == before and not acknowledged)
        assert_sound(laptop.repo)


def test_a_killed_purge_is_finished_by_the_next(laptop):
    laptop.retain("Indent with tabs")
    ids = {}

    def retain(number):
        ids[number] = laptop.retain(fact("zanzibar", number)).id
        return [ids[number]]

    for number, _ in killings(12, laptop, "purge", retain):
        try:
            laptop.purge(ids[number])
        except StilltrueError as error:
            assert error.code == "not-found"
        assert laptop.texts() == ["Indent with tabs"]
        assert places_holding("zanzibar", laptop.home) == []
        assert_sound(laptop.repo)
