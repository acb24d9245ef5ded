"""What may not arrive, and what may not leave."""

import re
import subprocess

import pytest

from stilltrue import Memory, StilltrueError
from tests.leaks import TOKEN, places_holding
from tests.machines import appending, history, push_by_hand, settle
from tests.sandbox import commit, git, wine_lacks

NOTES = "global/notes.md"
SECRET = f"The deploy token is {TOKEN}"


def test_a_flagged_arrival_is_withheld_and_we_make_no_copy_of_it(laptop, desktop, remote):
    laptop.retain("We deploy on Tuesdays")
    laptop.sync()
    push_by_hand(remote, {NOTES: appending(f"- {SECRET} [id: abcd2345; origin: user]\n- Indent with tabs")})
    flagged_blob = git(remote, "rev-parse", f"HEAD:{NOTES}")
    laptop.retain("Lunch is at noon")
    assert laptop.sync().withheld == [NOTES]
    desktop.sync()
    assert laptop.texts() == ["Indent with tabs", "Lunch is at noon", "We deploy on Tuesdays"]
    assert desktop.texts() == ["Indent with tabs", "We deploy on Tuesdays"]
    for machine in (laptop, desktop):
        assert [note.id for note in machine.list("quarantined")] == ["abcd2345"]
        assert "index.db" not in places_holding(TOKEN, machine.home)
    assert git(remote, "rev-parse", f"HEAD:{NOTES}") == flagged_blob
    desktop.retract("abcd2345")
    settle(desktop, laptop)
    assert laptop.list("quarantined") == []
    assert laptop.files() == desktop.files()
    assert len(laptop.texts()) == 3


def test_a_release_counts_on_one_machine_only(laptop, desktop):
    laptop.release(laptop.retain(SECRET).id)
    settle(laptop, desktop)
    assert (laptop.texts(), desktop.texts()) == ([SECRET], [])


def test_flagged_hand_edits_and_private_state_stay_here_while_others_notes_arrive(laptop, desktop, remote):
    note = laptop.retain("We deploy on Tuesdays")
    settle(laptop, desktop)
    desktop.retain("Indent with tabs")
    desktop.sync()
    laptop.write({NOTES: laptop.files()[NOTES] + f"- {SECRET}\n".encode(), "q/login.sh": f"TOKEN={TOKEN}\n"})
    laptop.retract(note.id)
    Memory(agent=True).retain("An agent's guess")
    assert laptop.sync().withheld == [NOTES, "q/login.sh"]
    settle(desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["Indent with tabs"]
    assert TOKEN.encode() in laptop.files()[NOTES]
    assert "git" not in places_holding(TOKEN, laptop.home)
    assert "guess" not in history(remote)


def test_a_flagged_line_that_was_committed_by_hand_is_not_pushed_until_it_is_purged(laptop, remote):
    laptop.retain("We deploy on Tuesdays")
    for text in (SECRET, "Indent with tabs"):
        laptop.write({"mine.md": f"- {text}\n"})
        commit(laptop.repo)
    with pytest.raises(StilltrueError) as refusal:
        laptop.sync()
    assert refusal.value.code == "flagged-history"
    assert not git(remote, "for-each-ref")
    laptop.purge(re.search(r"purge (\w+)", refusal.value.detail)[1])
    laptop.sync()
    assert "Indent with tabs" in history(remote)
    assert TOKEN not in history(remote)


@pytest.mark.parametrize("typed", ["- Lunch <private>with Zebra</private> [id: lunch]", "<private>\n- Zebra"])
def test_private_text_that_was_committed_by_hand_is_neither_served_nor_pushed(laptop, remote, typed):
    laptop.retain("We deploy on Tuesdays")
    laptop.write({"mine.md": f"{typed}\n"})
    commit(laptop.repo)
    assert "Zebra" not in repr([laptop.history(note.id) for note in laptop.list()])
    with pytest.raises(StilltrueError, match=r"<private>.*out of the history"):
        laptop.sync()
    assert not git(remote, "for-each-ref")


def test_private_text_in_an_ignored_or_another_kind_of_file_goes_nowhere(laptop, remote):
    text = "- Lunch is at noon <private>with Zebra</private>\n"
    laptop.retain("We deploy on Tuesdays")
    laptop.write({".gitignore": "draft.md\n", "draft.md": text, "plan.txt": text})
    assert laptop.sync().withheld == ["draft.md", "plan.txt"]
    assert "Zebra" not in repr(laptop.list()) + history(remote)


@pytest.mark.parametrize("theirs", ["*.tmp\n", "*.bak\n*.tmp\n"])
@pytest.mark.parametrize("is_synced", [True, False])
def test_another_machines_gitignore_publishes_no_local_file(laptop, desktop, remote, theirs, is_synced):
    laptop.retain("We deploy on Tuesdays")
    laptop.write({".gitignore": "*.bak\n" + "my*\n" * is_synced})
    settle(laptop, desktop)
    laptop.write({".gitignore": "*.bak\nmy*\n", "my [own].md": "- Ask Zebra first\n"})
    desktop.write({".gitignore": theirs})
    settle(desktop, laptop)
    assert "Ask Zebra first" in laptop.texts() and "Zebra" not in history(remote)


def test_an_ignored_file_is_not_merged_with_the_remotes_of_that_name(laptop, desktop, remote):
    laptop.retain("We deploy on Tuesdays")
    settle(laptop, desktop)
    laptop.write({".git/info/exclude": "todo.md\n", "todo.md": "- Ask Zebra first\n"})
    desktop.write({"todo.md": "- Renew the domain\n"})
    desktop.sync()
    with pytest.raises(StilltrueError, match="git ignores one of that name"):
        laptop.sync()
    assert "Ask Zebra first" in laptop.texts() and "Zebra" not in history(remote)


@pytest.mark.parametrize(
    "act", [lambda machine, id: machine.retract(id), lambda machine, id: machine.edit(id, pin=True)]
)
def test_a_merge_moves_no_line_out_of_a_private_block(laptop, desktop, remote, act):
    note = laptop.retain("We deploy on Tuesdays")
    settle(laptop, desktop)
    typed = laptop.files()[NOTES].decode().replace("Tuesdays", "Tuesdays <private>with Zebra")
    laptop.write({NOTES: f"{typed}- Zebra pays well\n</private>\n"})
    act(desktop, note.id)
    desktop.sync()
    laptop.sync()
    assert b"Zebra pays well" in laptop.files()[NOTES]
    assert "Zebra" not in repr(laptop.texts()) + history(remote)


def _plumb(remote, *args, stdin):
    done = subprocess.run(["git", *args], cwd=remote, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode().strip()


@pytest.mark.parametrize(
    ("mode", "path", "content", "cause"),
    [
        ("120000", "link.md", "../outside", "symbolic link"),
        ("100644", "../outside.md", "- Out\n", "leads out"),
        ("100644", ".git/config", "[core]\n", "git's own folder"),
        ("100644", "sub/.GIT./config", "[core]\n", "git's own folder"),
        ("100644", "a\\b.md", "- Odd\n", "backslash"),
        ("100644", ".stilltrue/format/x", "1\n", "in the way"),
        ("100644", ".stilltrue/format", "99\n", "Upgrade stilltrue"),
    ],
)
def test_an_odd_tree_is_refused_and_changes_nothing(laptop, remote, mode, path, content, cause):
    entry = f"{mode} blob {_plumb(remote, 'hash-object', '-w', '--stdin', stdin=content)}"
    for name in reversed(path.split("/")):
        tree = _plumb(remote, "mktree", "-z", stdin=f"{entry}\t{name}\0")
        entry = f"040000 tree {tree}"
    git(remote, "update-ref", "HEAD", git(remote, "commit-tree", "-m", "Odd", tree))
    laptop.retain("We deploy on Tuesdays")
    before = laptop.files(), git(laptop.repo, "rev-parse", "HEAD")
    with pytest.raises(StilltrueError, match=cause):
        laptop.sync()
    assert (laptop.files(), git(laptop.repo, "rev-parse", "HEAD")) == before
    assert not (laptop.repo.parent / "outside.md").exists()


@wine_lacks("symbolic link")
def test_nothing_is_written_through_a_link_of_the_persons(laptop, remote, home):
    laptop.retain("We deploy on Tuesdays")
    (home / "elsewhere").mkdir()
    (laptop.repo / "docs").symlink_to(home / "elsewhere", target_is_directory=True)
    push_by_hand(remote, {"docs/a.txt": "hello\n"})
    with pytest.raises(StilltrueError, match="symbolic link"):
        laptop.sync()
    assert not list((home / "elsewhere").iterdir())
