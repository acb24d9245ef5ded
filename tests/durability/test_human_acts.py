"""Three machines, while people do to their memory repos what people do.

The invariant: every acknowledged note is served, or its removal was announced and can be undone.
SEEDS=50 runs more of them.
"""

import os
import random
import re
import time
from contextlib import suppress

import pytest

from stilltrue import StilltrueError
from tests.durability.processes import assert_sound
from tests.machines import Machine, history
from tests.sandbox import commit, git

SEEDS = int(os.environ.get("SEEDS", 3))
YEAR = 365 * 86400
WRITES = ["retain"] * 5 + ["sync"] * 6 + ["by_hand", "reword", "retract", "restore", "pin", "open_editor"]
ACTS = [
    "side_branch",
    "detach",
    "reset",
    "save_old_buffer",
    "empty_file",
    "copy_file",
    "format",
    "leave_lock",
]
ACTS += ["jump_clock", "lose_index", "commit_removal", "lose_git", "lose_repo", "force_push", "move_file"]


class Person:
    """Works on one machine, and keeps what that machine has served and what it has said."""

    def __init__(self, machine, world):
        self.machine, self.repo, self.world, self.chance = machine, machine.repo, world, world.chance
        self.served, self.gone, self.buffer, self.texts_before = {}, {}, None, []
        # The texts that the person took back on this machine, which need no announcement here.
        self.taken_back = set()

    def look(self):
        """Check the invariant for this machine: what it no longer serves, it has said so of, and still has."""
        now = {note.text: note.id for note in self.machine.list()}
        heard = self.machine.news()
        gone = self.served.keys() - now.keys() - self.taken_back - self.world.reworded
        kept = {note.text: note.id for note in self.machine.list("retracted")} if gone else {}
        for text in gone:
            note_id = kept.get(text, self.served[text])
            note = self.machine.show(note_id)
            assert (note.text, note.status) == (text, "retracted")
            assert note_id in heard or re.search(r"and \d+ more", heard), f"{text!r} went in silence"
            self.gone[text] = note_id
        self.served = now
        self.taken_back -= now.keys()

    def retain(self):
        for _ in range(self.chance.choice([1, 1, 4])):
            self.world.acknowledged.add(self.machine.retain(self.world.text(), is_global=True).text)

    def sync(self):
        try:
            self.machine.sync()
        except StilltrueError as error:
            assert error.code == "mass-removal"
            self.machine.sync(removals=self.chance.choice(["accept", "undo"]))

    def by_hand(self, text=None, metadata=""):
        text = text or self.world.text()
        line = f"- {text}{metadata}\n".encode()
        self.machine.write({"mine.md": self.machine.files().get("mine.md", b"") + line})
        self.world.acknowledged.add(text)

    def reword(self):
        if note := self.pick(self.machine.list()):
            self.world.reworded.add(note.text)
            self.world.acknowledged.add(self.machine.supersede(note.id, self.world.text()).text)

    def retract(self):
        if note := self.pick(self.machine.list()):
            self.machine.retract(note.id)
            self.taken_back.add(note.text)
            self.world.retracted.add(note.text)

    def restore(self):
        if note := self.pick(self.machine.list("retracted")):
            assert self.machine.restore(note.id).status == "active"

    def pin(self):
        if note := self.pick(self.machine.list()):
            self.machine.edit(note.id, pin=not note.pinned)

    def open_editor(self):
        if path := self.some_file():
            self.buffer = {path: self.machine.files()[path]}

    def save_old_buffer(self):
        self.machine.write(self.buffer or {})

    def empty_file(self):
        if path := self.some_file():
            self.machine.write({path: b""})

    def commit_removal(self):
        if path := self.some_file():
            (self.repo / path).unlink()
            commit(self.repo)

    def side_branch(self):
        self.away("switch", "-q", "-C", "try")

    def detach(self):
        self.away("checkout", "-q", "--detach", self.earlier_commit())

    def away(self, *command):
        if git(self.repo, "status", "--porcelain"):
            commit(self.repo)
        git(self.repo, *command)
        git(self.repo, "rm", "-qr", "--ignore-unmatch", "global")
        commit(self.repo)
        published = git(self.world.remote, "for-each-ref")
        for refused in (lambda: self.machine.retain(self.world.text(), is_global=True), self.machine.sync):
            with pytest.raises(StilltrueError, match="switch main"):
                refused()
        assert git(self.world.remote, "for-each-ref") == published
        git(self.repo, "switch", "-q", "main")
        assert self.machine.texts() == sorted(self.texts_before)

    def reset(self):
        git(
            self.repo,
            "reset",
            "-q",
            self.chance.choice(["--hard", "--hard", "--mixed"]),
            self.earlier_commit(),
        )

    def copy_file(self):
        if (path := self.some_file()) and b"[id: " in (data := self.machine.files()[path]):
            copy = path.replace(".md", " (Sam's conflicted copy).md")
            self.machine.write({copy: data})
            assert self.machine.texts() == sorted(self.texts_before)
            self.retract()
            (self.repo / copy).unlink()
            self.mend()

    def format(self):
        """What prettier does to our files."""
        for path, data in self.machine.files().items():
            if path.endswith(".md"):
                parts = re.split(r"(`[^`]*`)", data.decode())
                parts[::2] = [re.sub(r"__(\w+?)__", r"**\1**", part) for part in parts[::2]]
                self.machine.write({path: re.sub(r"(?m)^(#.*)\n(?!\n)", "\\1\n\n", "".join(parts))})

    def leave_lock(self):
        lock = self.repo / ".git" / self.chance.choice(["index.lock", "HEAD.lock", "refs/heads/main.lock"])
        lock.touch()
        os.utime(lock, (0, 0))
        with suppress(StilltrueError):
            self.retain()
        problems = [each.detail for each in self.machine.health(fix=True) if each.status == "problem"]
        assert all(lock.name in detail for detail in problems)
        lock.unlink(missing_ok=True)
        self.mend()

    def jump_clock(self):
        # A dream retires such a note after three days.
        text = self.world.text() + ", as its host is down today"
        self.by_hand(text, f" [added: {time.strftime('%Y-%m-%d')}; origin: agent]")
        self.look()
        now = time.time
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time", lambda: now() + 5 * YEAR)
            dream = self.machine.dream()
        if dream.id:
            self.machine.undo_dream(dream.id)

    def lose_index(self):
        os.unlink(self.machine.paths()["index"])
        self.chance.choice([self.reset, self.commit_removal, self.save_old_buffer])()

    def lose_git(self):
        self.discard(self.repo / ".git")

    def lose_repo(self):
        self.discard(self.repo)

    def discard(self, folder):
        folder.rename(self.machine.home / self.world.text())
        self.look()
        self.retain()

    def force_push(self):
        self.reset()
        git(self.repo, "push", "-qf", str(self.world.remote), "main")

    def move_file(self):
        if (path := self.some_file()) and path != "MEMORY.md":
            (self.repo / path).rename(self.repo / f"topic{self.world.text().split()[1]}.md")
            assert self.machine.texts() == sorted(self.texts_before)

    def mend(self):
        assert [each.detail for each in self.machine.health(fix=True) if each.status == "problem"] == []

    def pick(self, notes):
        return self.chance.choice(sorted(notes, key=lambda note: note.text)) if notes else None

    def some_file(self):
        paths = sorted(path for path, data in self.machine.files().items() if b" holds" in data)
        return self.chance.choice(paths) if paths else None

    def earlier_commit(self):
        return self.chance.choice(git(self.repo, "rev-list", "--first-parent", "-4", "HEAD").split())


class World:
    def __init__(self, seed, remote):
        self.chance, self.remote, self._count = random.Random(seed), remote, 0
        self.acknowledged, self.reworded, self.retracted = set(), set(), set()

    def text(self):
        self._count += 1
        return f"Fact f{self._count}x holds" + " for __main__" * (self._count % 3 == 0)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_acknowledged_note_is_lost(home, remote, seed, monkeypatch):
    monkeypatch.setattr(
        "stilltrue.memory.health._GIT_SECONDS", 0
    )  # No git is running that could free a lock.
    world = World(seed, remote)
    people = [Person(Machine(home, name, remote), world) for name in ("one", "two", "three")]
    for person in people:
        person.retain()
        person.look()
    for _ in range(70):
        person = world.chance.choice(people)
        act = world.chance.choice(ACTS if world.chance.random() < 0.35 else WRITES)
        person.texts_before = person.machine.texts()
        print(person.machine.home.name, act)
        getattr(person, act)()
        person.look()

    for person in people * 3:
        person.sync()
        person.look()
    for person in people:
        assert not person.machine.sync().pushed
        assert person.machine.files() == people[0].machine.files()
        assert person.machine.texts() == people[0].machine.texts()
        assert_sound(person.repo)
    assert "<<<<" not in history(remote)
    # Every note that nobody took back comes back, on a machine that served it, and reaches the others.
    wanted = world.acknowledged - world.reworded - world.retracted
    for person in people:
        kept = {note.text: note.id for note in person.machine.list("retracted")}
        for text in wanted & person.gone.keys() - set(person.machine.texts()):
            person.machine.restore(kept.get(text, person.gone[text]))
    for person in people * 2:
        person.sync()
    assert all(wanted <= set(person.machine.texts()) for person in people)
