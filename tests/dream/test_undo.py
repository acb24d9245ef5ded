import random

import pytest

from stilltrue import Memory, StilltrueError
from tests.dream.looking import LONG_AGO, actions, active, commits, pages, texts
from tests.leaks import places_holding
from tests.machines import Machine, make_remote, settle
from tests.sandbox import cli, git, write_files

PASSING = "The preview is on port 5174 today."
BY_HAND = f"""\
# Mine

Some prose.

## Tools

* Use pnpm.
* Format with black
* Use pnpm.
* Always format with black [source: https://example.com/1]

## Passing

- Staging is down today [added: {LONG_AGO}; origin: agent]

The end.
"""


def test_undo_restores_every_byte_and_is_not_redone(memory, add, repo):
    memory.retain("An old rule that the person stated.")
    add(
        "Keep commits small.",
        PASSING,
        {"content": "Always keep commits small.", "source": "s:1"},
        added=LONG_AGO,
    )
    write_files(repo, {"mine.md": BY_HAND.replace("\n", "\r\n")})
    notes, files = active(memory), pages(repo)

    dream = memory.dream()
    assert actions(dream) == ["merge"] * 3 + ["retire"] * 2
    before = commits(repo)

    assert cli("dream", "--undo")["id"] == dream.id
    assert (pages(repo), active(memory), commits(repo)) == (files, notes, before + 1)
    assert (
        git(repo, "status", "--porcelain") == ""
        and memory.list(status="retracted", all_workspaces=True) == []
    )
    assert memory.dream().changes == []
    assert [each.undone for each in memory.dream_history()] == [True]


def test_undo_keeps_what_was_written_since(memory, add, repo):
    keeper = memory.retain("Keep commits small.")
    add({"content": "Always keep commits small.", "source": "s:1"}, PASSING, added=LONG_AGO)
    others = add("The first fixture is slow.", "The second fixture is flaky.")
    dream = memory.dream()
    memory.supersede(keeper.id, "Keep commits under a screenful.")
    memory.supersede(others[0].id, "The first fixture is gone.")
    memory.retract(others[1].id)
    memory.retain("Prices are in cents.")
    add("Use pnpm.", "Always use pnpm.")
    later = memory.dream()
    since = texts(memory)

    cli("dream", "--undo", dream.id[:5])

    assert texts(memory) == sorted([*since, "Always keep commits small.", PASSING])
    assert active(memory)[keeper.id].sources == ()
    assert memory.undo_dream().id == later.id


def test_undo_works_on_another_machine(memory, add, repo, home):
    add("Use pnpm.", "Always use pnpm.", PASSING, added=LONG_AGO)
    before, dream = texts(memory), memory.dream()
    git(home, "clone", "-q", repo, cli("config", "path", "--profile", "laptop")["repo"])
    laptop = Memory(profile="laptop")

    assert laptop.dream_history()[0].changes == dream.changes
    laptop.undo_dream()
    assert texts(laptop) == before and laptop.dream().changes == []


def test_a_dream_and_its_undoing_travel_by_sync(home):
    remote = make_remote(home / "remote.git")
    laptop, desktop = (Machine(home, name, remote) for name in ("laptop", "desktop"))
    lines = ["Use pnpm.", "Always use pnpm.", "The last fixture is slow."]
    write_files(home, {"notes.md": "".join(f"- {line}\n" for line in lines)})
    other = laptop.import_notes(home / "notes.md").notes[-1]
    laptop.write({"mine.md": f"- {PASSING} [added: {LONG_AGO}; origin: agent]\n"})
    settle(laptop, desktop)
    assert actions(laptop.dream()) == ["merge", "retire"]
    desktop.supersede(other.id, "The last fixture is gone.")
    before = desktop.texts()
    settle(laptop, desktop)
    assert len(desktop.texts()) == len(before) - 2

    desktop.undo_dream()
    settle(desktop, laptop)

    assert laptop.texts() == before and laptop.files() == desktop.files()
    assert laptop.dream().changes == [] and laptop.list("retracted") == []


def test_a_restored_note_is_left_alone_and_undo_respects_a_later_retraction(memory, add):
    (note,) = add(PASSING, added=LONG_AGO)
    memory.dream()
    memory.restore(note.id)
    assert memory.dream().changes == []
    memory.retract(note.id)

    memory.undo_dream()

    assert texts(memory) == []


def test_undo_does_not_double_a_note_that_was_restored_and_reworded(memory, add):
    (note,) = add(PASSING, added=LONG_AGO)
    memory.dream()
    memory.restore(note.id)
    memory.supersede(note.id, "The preview has a port of its own.")

    memory.undo_dream()

    assert [(each.id, each.text) for each in memory.list()] == [
        (note.id, "The preview has a port of its own.")
    ]


def test_undo_keeps_a_retracted_text_that_was_put_back_by_hand(memory, add, repo):
    add(PASSING, added=LONG_AGO)
    memory.retract(memory.retain("Indent with tabs", is_global=True).id)
    memory.dream()
    write_files(repo, {"mine.md": "- Indent with tabs\n"})

    memory.undo_dream()

    assert texts(memory) == ["Indent with tabs", PASSING]


def test_undo_waits_for_a_broken_file(memory, add, repo):
    (note,) = add(PASSING, added=LONG_AGO)
    memory.dream()
    write_files(repo, {note.file: b"- caf\xe9\n"})

    assert cli("dream", "--undo", status=1)["error"] == "broken-file"


def test_a_hand_written_note_comes_back_with_its_failing_check(memory, repo, project, clock):
    write_files(repo, {"projects/shop.md": "- Deploy with scripts/deploy.sh. [origin: agent]\n"})
    (note,) = active(memory).values()
    (project / "scripts" / "deploy.sh").unlink()
    for clock.days in (0, 31):
        dream = memory.dream()
    assert actions(dream) == ["retire"]

    memory.undo_dream()

    assert memory.show(note.id).verdict == "stale"


def test_a_note_quarantined_or_purged_later_leaves_no_text_in_a_dream(memory, add, home):
    hidden, erased = add("The zebra tunnel is down today.", "The walrus host is down today.", added=LONG_AGO)
    memory.dream()
    memory.restore(hidden.id)
    memory.quarantine(hidden.id)
    memory.retract(hidden.id)
    memory.purge(erased.id)

    assert {change.text for change in memory.dream_history()[0].changes} == {None}
    memory.undo_dream()
    assert texts(memory) == [] and places_holding("walrus", home) == []


def test_a_bad_undo_is_refused_with_a_reason(memory, add):
    def code(memory, *dream):
        with pytest.raises(StilltrueError) as refusal:
            memory.undo_dream(*dream)
        return refusal.value.code

    assert code(memory) == "not-found"
    add("Use pnpm.", "Always use pnpm.")
    dream = memory.dream()
    assert (code(memory, "0"), code(memory, ""), code(Memory(agent=True))) == ("not-found",) * 2 + (
        "agent-refused",
    )
    memory.undo_dream()
    assert code(memory, dream.id) == "wrong-status"
    cli("dream", "--history", "--dry-run", status=2)


@pytest.mark.parametrize("seed", range(5))
def test_any_page_survives_a_dream_and_its_undoing_around_an_edit(memory, repo, seed):
    lines = ["", "", "## Tools", "## More", "Prose.", "- Use pnpm.", "- Always use pnpm.", "- Keep it small"]
    lines += [
        f"- Staging is down today [added: {LONG_AGO}; origin: agent]",
        "- Lint first\n  - then test",
        "- [[gone]]",
    ]
    choose = random.Random(seed).choices
    write_files(repo, {name: "\n".join(choose(lines, k=25)) + "\n" for name in ("a.md", "MEMORY.md")})
    before = texts(memory), pages(repo)
    assert memory.dream().id
    with (repo / "a.md").open("a") as page:
        page.write("## Later\n- Written later\n")

    memory.undo_dream()

    assert texts(memory) == sorted([*before[0], "Written later"])
    assert pages(repo)["MEMORY.md"] == before[1]["MEMORY.md"]
    assert pages(repo)["a.md"].split() == (before[1]["a.md"] + b"## Later - Written later").split()
