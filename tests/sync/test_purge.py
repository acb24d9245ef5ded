import json
import re
import shlex

import pytest

from stilltrue import Memory, StilltrueError
from stilltrue.base import log
from stilltrue.store import scan
from stilltrue.sync.purge import traces
from tests.leaks import TOKEN, places_holding
from tests.machines import history, push_by_hand, settle
from tests.sandbox import cli, git, run, write_files

PRIVATE = "The merger with Zanzibarco closes in May"
WORD = "Zanzibarco"


def test_a_purge_leaves_no_trace_of_any_version_and_spares_the_rest(memory, home):
    kept = memory.retain("Indent with tabs")
    note = memory.retain(PRIVATE, checks=[f"grep path=scripts/deploy.sh needle={WORD}"])
    memory.supersede(note.id, f"{WORD} is buying us")
    memory.edit(note.id, pin=True, is_global=True)
    memory.supersede(kept.id, "Indent with spaces")
    Memory(agent=True).supersede(note.id, f"{WORD} may be buying us")
    checkout = memory.open_checkout()
    write_files(checkout.path, {"unsaved.md": "- Lunch is at noon\n"})
    run("stilltrue-session-start", stdin='{"session_id": "one", "cwd": "."}')
    log.write("test", f"something about {PRIVATE}")
    repo = memory.paths()["repo"]
    git(repo, "tag", "-a", "-m", "A backup", "backup")
    git(repo, "branch", "older", "HEAD~2")
    git(repo, "gc", "-q")

    assert cli("purge", note.id, "--yes")["commits"] >= 4

    assert places_holding(WORD, home) == []
    assert [version.note.text for version in memory.history(kept.id)] == [
        "Indent with tabs",
        "Indent with spaces",
    ]
    assert cli("show", note.id, status=1)["error"] == "not-found"
    assert not git(repo, "status", "--porcelain") + git(repo, "fsck", "--no-dangling")
    assert [note.text for note in memory.save_checkout().notes] == ["Lunch is at noon"]


def test_a_quarantined_secret_is_purged_and_not_imported_again(memory, home):
    text = f"The token is {TOKEN}"
    memory.purge(memory.retain(text).id)
    write_files(home, {"old.jsonl": f'{{"content": "{text}"}}\n'})
    memory.import_notes(home / "old.jsonl")
    assert places_holding(TOKEN, home) == []
    assert memory.list("quarantined") == memory.list("retracted") == []


def test_hand_written_and_withheld_lines_are_purged_where_they_stand(laptop):
    laptop.write(
        {"a.md": f"# Mine\n- {PRIVATE}\n- Indent with tabs\n", "b.md": f"Prose with {TOKEN}\n- Stays\n"}
    )
    laptop.purge(next(note.id for note in laptop.list() if note.text == PRIVATE))
    laptop.purge(laptop.list("quarantined")[0].id)
    assert places_holding(WORD, laptop.home) == places_holding(TOKEN, laptop.home) == []
    assert (laptop.files()["a.md"], laptop.files()["b.md"]) == (b"# Mine\n- Indent with tabs\n", b"- Stays\n")


@pytest.mark.parametrize("doomed", [0, 1])
def test_a_bullet_and_its_reworded_copy_are_purged_apart(laptop, doomed):
    texts = [PRIVATE, "Quillfeather audits us yearly"]
    note = laptop.retain(texts[0])
    laptop.write({"global/other-notes.md": f"- {texts[1]} [id: {note.id}]\n"})
    laptop.purge(next(note.id for note in laptop.list() if note.text == texts[doomed]))
    assert laptop.texts() == [texts[1 - doomed]]
    assert places_holding(texts[doomed], laptop.home) == []


def test_another_note_with_the_same_text_is_named_and_kept(memory):
    note = memory.retain(PRIVATE)
    memory.retain(PRIVATE, is_global=True)
    assert memory.purge(note.id).remains == ["global/notes.md"]
    assert [note.workspace for note in memory.list()] == [None]


def test_the_person_may_retain_a_purged_text_again(laptop, desktop):
    laptop.purge(laptop.retain(PRIVATE).id)
    assert laptop.retain(PRIVATE).status == "active"
    settle(laptop, desktop)
    assert desktop.texts() == [PRIVATE]


def test_the_purge_of_what_was_never_committed_leaves_no_word_in_the_repo(laptop):
    laptop.retain("Indent with tabs")
    before = git(laptop.repo, "rev-parse", "HEAD")
    assert laptop.purge(laptop.retain(f"The token is {TOKEN}").id).commits == 0
    assert git(laptop.repo, "rev-parse", "HEAD") == before


def test_purge_asks_first_and_is_not_for_agents(memory):
    note = memory.retain(PRIVATE)
    assert cli("purge", note.id, status=1)["error"] == "not-confirmed"
    assert cli("purge", note.id, "--yes", status=1, env={"CLAUDECODE": "1"})["error"] == "agent-refused"
    assert cli("purge", note.id, stdin="y\n")["id"] == note.id


def test_a_stash_is_not_destroyed(laptop):
    note = laptop.retain(PRIVATE)
    laptop.write({"MEMORY.md": "Draft\n"})
    git(laptop.repo, "stash")
    with pytest.raises(StilltrueError, match="stash"):
        laptop.purge(note.id)
    assert laptop.texts() == [PRIVATE]


def test_a_purge_that_is_run_again_still_tells_of_the_remote(laptop, monkeypatch):
    def interrupt(_repo):
        raise KeyboardInterrupt

    note = laptop.retain(PRIVATE)
    laptop.sync()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(traces, "prune_git", interrupt)
        laptop.purge(note.id)
    finished = laptop.purge(note.id)
    assert (finished.commits, "--force-with-lease" in finished.advice) == (0, True)
    assert places_holding(WORD, laptop.home) == []


def test_a_hand_edit_during_a_purge_is_kept_and_a_second_run_finishes(laptop, monkeypatch):
    note = laptop.retain(PRIVATE)
    edited = {note.file: laptop.files()[note.file] + b"- Lunch is at noon\n"}
    with monkeypatch.context() as patch, pytest.raises(StilltrueError, match="edited during this write"):
        patch.setattr(traces, "scrub_files", lambda *_: laptop.write(edited))
        laptop.purge(note.id)
    laptop.purge(note.id)
    assert laptop.texts() == ["Lunch is at noon"]
    assert places_holding(WORD, laptop.home) == []


def test_no_sync_on_any_machine_brings_the_old_history_back(laptop, desktop, remote):
    note, kept = laptop.retain(PRIVATE), laptop.retain("Indent with tabs")
    settle(laptop, desktop)
    assert "--force-with-lease" in laptop.purge(note.id).advice
    desktop.retain("Lunch is at noon")
    desktop.sync()
    desktop.supersede(note.id, f"{WORD} is buying us")
    desktop.supersede(kept.id, "Indent with spaces")

    for _ in range(2):
        with pytest.raises(StilltrueError) as refusal:
            laptop.sync()
        assert places_holding(WORD, laptop.home) == []
    assert laptop.texts() == ["Indent with tabs", "Lunch is at noon"]
    git(remote, *shlex.split(refusal.value.data["command"])[1:])

    settle(desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["Indent with spaces", "Lunch is at noon"]
    desktop.purge(re.search(r"stilltrue purge (\w+)", desktop.news())[1])
    assert places_holding(WORD, laptop.home) == places_holding(WORD, desktop.home) == []
    assert WORD not in history(remote)


def test_a_purge_that_someone_else_lists_can_be_taken_back(laptop, remote):
    note = laptop.retain("Indent with tabs", tags=["style"])
    laptop.sync()
    push_by_hand(remote, {scan.PURGED: json.dumps({"id": note.id, "hash": ""}) + "\n"})
    with pytest.raises(StilltrueError, match="still has a purged note"):
        laptop.sync()
    assert laptop.texts() == []
    restored = laptop.restore(re.search(r"stilltrue restore (\w+)", laptop.news())[1])
    assert (laptop.texts(), restored.tags) == (["Indent with tabs"], ("style",))


def test_the_copy_of_a_secret_that_the_remote_purged_stays_quarantined(laptop, remote):
    push_by_hand(remote, {"a.md": f"- The token is {TOKEN} [id: abcd2345]\n"})
    laptop.sync()
    push_by_hand(remote, {scan.PURGED: json.dumps({"id": "abcd2345", "hash": ""}) + "\n"})
    with pytest.raises(StilltrueError, match="still has a purged note"):
        laptop.sync()
    assert TOKEN not in repr(laptop.list("retracted"))
    laptop.purge(laptop.list("quarantined")[0].id)
    assert places_holding(TOKEN, laptop.home) == []


def test_old_history_that_a_plain_clone_pushes_back_is_not_taken(laptop, remote):
    note = laptop.retain(PRIVATE)
    laptop.sync()
    clone = push_by_hand(remote, {"more.md": "- Lunch is at noon\n"})
    laptop.purge(note.id)
    git(laptop.repo, "push", "-q", "--force", str(remote), "HEAD:main")
    git(clone, "pull", "-q", "--no-rebase", "--allow-unrelated-histories", "-X", "ours")
    git(clone, "push", "-q")
    with pytest.raises(StilltrueError, match="still has a purged note"):
        laptop.sync()
    assert laptop.texts() == ["Lunch is at noon"]
    assert places_holding(WORD, laptop.home) == []


def test_a_list_of_purges_with_no_real_id_erases_nothing(laptop, remote):
    push_by_hand(
        remote, {"a.md": "- Indent with tabs\n", ".stilltrue/purged.jsonl": '{"id": "", "hash": ""}\n'}
    )
    laptop.sync()
    assert laptop.texts() == ["Indent with tabs"]
