"""Two machines and a remote."""

import os

import pytest

from stilltrue import StilltrueError
from tests.machines import Machine, appending, history, make_remote, push_by_hand, settle
from tests.sandbox import git, make_project

NOTES = "global/notes.md"
DEPLOY, TABS, LUNCH = "We deploy on Tuesdays", "Indent with tabs", "Lunch is at noon"


@pytest.fixture
def shared(laptop, desktop):
    """A note that both machines have."""
    note = laptop.retain(DEPLOY)
    laptop.sync()
    desktop.sync()
    return note


def test_two_machines_that_began_apart_end_with_the_same_files(laptop, desktop, remote):
    laptop.retain(DEPLOY)
    desktop.retain(TABS, pin=True)
    desktop.retain(LUNCH)
    settle(laptop, desktop)
    assert laptop.texts() == desktop.texts() == sorted([DEPLOY, TABS, LUNCH])
    assert laptop.files() == desktop.files()
    before = git(remote, "rev-parse", "HEAD")
    assert laptop.sync()[1:3] == (False, False)
    assert git(laptop.repo, "rev-parse", "HEAD") == before
    assert laptop.files()["MEMORY.md"].count(b"[[global/notes]]") == 1
    assert not git(laptop.repo, "status", "--porcelain")


def test_two_rewordings_are_both_kept_and_shown_as_a_conflict(shared, laptop, desktop, remote):
    laptop.supersede(shared.id, "Releases go out midweek")
    desktop.supersede(shared.id, "Ask Noor before shipping")
    laptop.sync()
    assert desktop.sync().clashes == [shared.id]
    laptop.sync()
    for machine in (laptop, desktop):
        (pair,) = machine.conflicts()
        assert {note.text for note in pair} == {"Releases go out midweek", "Ask Noor before shipping"}
    assert "<<<<" not in history(remote)


def test_a_retraction_travels_and_so_does_a_restore(shared, laptop, desktop):
    laptop.retract(shared.id)
    desktop.edit(shared.id, tags=["release"])
    settle(laptop, desktop)
    assert desktop.texts() == laptop.texts() == []
    desktop.restore(shared.id)
    settle(desktop, laptop)
    assert desktop.texts() == laptop.texts() == [DEPLOY]
    assert laptop.texts("retracted") == []


def test_no_sync_brings_a_retracted_text_back(shared, laptop, remote):
    laptop.retract(shared.id)
    laptop.sync()
    push_by_hand(remote, {NOTES: appending(f"- {DEPLOY}\n- {TABS}")})
    laptop.sync()
    assert laptop.texts() == [TABS]
    assert DEPLOY not in git(remote, "show", f"HEAD:{NOTES}")


def test_a_retracted_text_that_the_person_writes_back_by_hand_stays(shared, laptop, desktop):
    laptop.retract(shared.id)
    settle(laptop, desktop)
    laptop.write({"again.md": f"- {DEPLOY}\n"})
    settle(laptop, desktop)
    assert laptop.texts() == desktop.texts() == [DEPLOY]


def test_other_files_travel_and_a_clash_in_one_loses_neither_side(laptop, desktop):
    laptop.write(
        {"q/a.sql": "one\ntwo\nthree\nfour\n", "q/b.sql": "same\n", "logo.png": b"\x89PNG\0\1", ".env": "x"}
    )
    settle(laptop, desktop)
    laptop.write({"q/a.sql": "ONE\ntwo\nthree\nfour\n", "q/b.sql": "laptop\n"})
    desktop.write({"q/a.sql": "one\ntwo\nthree\nFOUR\n", "q/b.sql": "desktop\n"})
    laptop.sync()
    (beside,) = desktop.sync().clashes
    files = desktop.files()
    assert (files["q/a.sql"], files["logo.png"]) == (b"ONE\ntwo\nthree\nFOUR\n", b"\x89PNG\0\1")
    assert (files["q/b.sql"], files[beside]) == (b"laptop\n", b"desktop\n")
    assert ".env" not in files


@pytest.mark.skipif(os.name == "nt", reason="Windows has no executable bit")
def test_a_script_stays_executable(laptop, desktop):
    laptop.write({"run.sh": "echo hi\n"})
    (laptop.repo / "run.sh").chmod(0o755)
    desktop.retain(TABS)
    settle(laptop, desktop)
    assert os.access(desktop.repo / "run.sh", os.X_OK)
    assert not git(desktop.repo, "status", "--porcelain")


def test_someones_unfinished_merge_is_named_and_loses_no_note(shared, laptop, remote):
    push_by_hand(remote, {NOTES: appending(f"<<<<<<< HEAD\n- {TABS}\n=======\n- {LUNCH}\n>>>>>>> other")})
    assert laptop.sync().withheld == [NOTES]
    lines = laptop.files()[NOTES].decode().splitlines(keepends=True)
    laptop.write({NOTES: "".join(line for line in lines if not line.startswith(("<<<", "===", ">>>")))})
    assert laptop.sync().withheld == []
    assert laptop.texts() == sorted([DEPLOY, TABS, LUNCH])


def test_a_broken_file_that_arrives_is_named_and_the_rest_is_served(shared, laptop, remote):
    push_by_hand(remote, {"bad.md": b"- caf\xe9\n", "good.md": f"- {TABS}\n"})
    assert laptop.sync().withheld == ["bad.md"]
    assert laptop.texts() == sorted([DEPLOY, TABS])
    assert laptop.files()["bad.md"] == b"- caf\xe9\n"


@pytest.mark.parametrize("is_empty", [True, False])
def test_the_remotes_own_default_branch_is_used(home, is_empty):
    remote = make_remote(home / "trunk.git", "trunk")
    if not is_empty:
        push_by_hand(remote, {"README": "hello\n"})
    machine = Machine(home, "laptop", remote)
    machine.retain(DEPLOY)
    machine.sync()
    assert git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/trunk"
    assert DEPLOY in git(remote, "show", f"HEAD:{NOTES}")


def test_an_empty_store_and_an_empty_remote_are_in_step(laptop):
    assert laptop.sync().pushed is False


def test_an_existing_agent_memory_repo_syncs_in_place_with_its_origin(home, remote):
    theirs = {
        "MEMORY.md": "# Memory: Noor\r\n\r\n- Wants small pull requests\r\n",
        "q/refunds.sql": "SELECT 1;\n",
    }
    push_by_hand(remote, theirs)
    git(home, "clone", "-q", str(remote), "mine")
    machine = Machine(home, "laptop", config=f"repo = '{home / 'mine'}'")
    assert machine.sync().pushed is False
    push_by_hand(remote, {"people.md": "- Noor owns billing\n"})
    machine.retain(DEPLOY)
    machine.sync()
    assert machine.texts() == ["Noor owns billing", "Wants small pull requests", DEPLOY]
    assert machine.files()["MEMORY.md"].startswith(theirs["MEMORY.md"].encode())
    assert git(remote, "rev-parse", "HEAD") == git(machine.repo, "rev-parse", "HEAD")


def test_a_rejected_push_is_retried_on_the_fresh_version(shared, laptop, desktop, monkeypatch):
    from stilltrue.sync.remote import Remote

    push = Remote.push

    def lose_the_race(self, *args):
        monkeypatch.setattr(Remote, "push", push)
        desktop.sync()
        laptop.enter()
        push(self, *args)

    laptop.retain(TABS)
    desktop.retain(LUNCH)
    monkeypatch.setattr(Remote, "push", lose_the_race)
    result = laptop.sync()
    assert result.pulled and result.pushed
    assert laptop.texts() == sorted([DEPLOY, TABS, LUNCH])


@pytest.mark.parametrize("is_empty", [True, False])
def test_the_projects_own_remote_is_refused(home, remote, monkeypatch, is_empty):
    from stilltrue import Memory

    if not is_empty:
        push_by_hand(remote, {"main.py": "print()\n"})
    monkeypatch.chdir(make_project(home / "app", remote=str(remote)))
    Memory().retain(DEPLOY)
    with pytest.raises(StilltrueError, match="this project's code"):
        Memory().sync(str(remote))
    assert DEPLOY not in history(remote)
    assert not Memory().get_setting("remote")


def test_two_machines_that_dream_apart_agree(laptop, desktop, remote):
    push_by_hand(remote, {"a.md": "- Use pnpm for installs\n- Always use pnpm for the installs\n"})
    settle(laptop, desktop)
    assert laptop.dream().id and desktop.dream().id
    settle(laptop, desktop)
    assert len(laptop.texts()) == 1 and laptop.files() == desktop.files()


@pytest.mark.parametrize("dreamer_first", [True, False])
def test_a_dream_does_not_take_what_the_person_decided_on_meanwhile(laptop, desktop, dreamer_first):
    pinned, stated, passed = "Skip the linter for now", "The port is 5174 today", "The VPN is down today"
    keeper, duplicate = "Use pnpm for installs", "Please use pnpm for the installs"
    dated = {pinned: 1, stated: 1, passed: 1, keeper: 1, duplicate: 2}
    laptop.write(
        {
            "mine.md": "".join(
                f"- {text} [added: 2020-01-0{day}; origin: agent]\n" for text, day in dated.items()
            )
        }
    )
    settle(laptop, desktop)
    ids = {note.text: note.id for note in desktop.list()}

    assert len(laptop.dream().changes) == 4
    desktop.edit(ids[pinned], pin=True)
    desktop.retain(stated)
    desktop.retract(ids[keeper])
    settle(*((laptop, desktop) if dreamer_first else (desktop, laptop)))

    assert laptop.texts() == desktop.texts() == sorted([pinned, stated, duplicate])
    assert laptop.files() == desktop.files()
    assert not laptop.dream().changes


def test_the_memory_repo_is_not_its_own_remote(laptop):
    laptop.retain(TABS)
    with pytest.raises(StilltrueError, match="the memory repo itself"):
        laptop.sync(str(laptop.repo))
