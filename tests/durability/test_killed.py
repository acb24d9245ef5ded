"""`kill -9` at seeded points: 200 times over retain, sync and dream, and some more for purge."""

import json
import random
from itertools import count

import pytest

from stilltrue import StilltrueError
from tests.durability.processes import Child, assert_sound, die_at, needs_fork, on_each_step
from tests.leaks import places_holding
from tests.machines import Machine, make_remote, settle
from tests.sandbox import git

pytestmark = needs_fork


def killings(times, prepare, work):
    """Run `prepare(n)` here and `work(n)` in a child, until `times` children have died in it.

    Yields each n, and whether its work was acknowledged.
    """
    chance, steps = random.Random(times), 0
    for number in count():
        prepare(number)
        # The first two runs are left alone: one loads the modules, and one counts the steps.
        if number == 0:
            work(number)
            yield number, True
            continue
        doom = (chance.randrange(steps), chance.random() * 0.004) if steps else None

        def run(tell, number=number, doom=doom):
            die_at(*doom) if doom else on_each_step(tell)
            work(number)
            tell("done")

        child = Child(run)
        told = child.wait()
        steps = steps or len(told)
        yield number, "done" in told
        times -= "done" not in told
        if not times:
            return


def fact(name, number):
    return f"Service {name}{number}x has an owner"


@pytest.fixture
def laptop(home):
    machine = Machine(home, "laptop", make_remote(home / "remote.git"))
    yield machine
    assert git(machine.repo, "fsck", "--no-dangling") == ""


def test_a_killed_retain_is_whole_or_absent(laptop):
    kept = set()
    for number, acknowledged in killings(80, lambda n: None, lambda n: laptop.retain(fact("a", n))):
        texts = laptop.texts()
        assert texts == sorted({*kept, fact("a", number)}) or (texts == sorted(kept) and not acknowledged)
        kept = set(texts)
        assert_sound(laptop.repo)


def test_a_killed_sync_loses_nothing_on_either_side(laptop, home):
    desktop = Machine(home, "desktop", home / "remote.git")

    def diverge(number):
        desktop.retain(fact("d", number))
        desktop.sync()
        laptop.retain(fact("l", number))

    kept = set()
    for number, acknowledged in killings(60, diverge, lambda n: laptop.sync()):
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
    for number, acknowledged in killings(60, clutter, lambda n: laptop.dream()):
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

    for number, _ in killings(12, retain, lambda n: laptop.purge(ids[n])):
        try:
            laptop.purge(ids[number])
        except StilltrueError as error:
            assert error.code == "not-found"
        assert laptop.texts() == ["Indent with tabs"]
        assert places_holding("zanzibar", laptop.home) == []
        assert_sound(laptop.repo)
