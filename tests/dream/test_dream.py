import time

from stilltrue.base import session
from tests.dream.looking import LONG_AGO, actions, active, commits, pages, texts
from tests.leaks import TOKEN
from tests.sandbox import cli, commit, git, run, write_files


def test_duplicates_fold_into_the_persons_wording_with_every_source(memory, add, repo):
    (copy,) = add("Always use pnpm for the installs", source="session:a", tags=["tooling"], added=LONG_AGO)
    stated = memory.retain("Use pnpm for installs.", source_session="b")
    before = commits(repo)

    dream = memory.dream()

    assert [change[:3] for change in dream.changes] == [(copy.id, "merge", copy.text)]
    (kept,) = active(memory).values()
    assert (kept.id, kept.text, kept.origin) == (stated.id, stated.text, "user")
    assert (set(kept.sources), kept.tags) == ({"session:a", "session:b"}, ("tooling",))
    message = git(repo, "log", "-1", "--format=%B")
    assert commits(repo) == before + 1 and dream.changes[0].reason in message and "pnpm" not in message
    assert add(copy.text) == []


def test_a_note_that_another_says_in_full_folds_unless_the_person_stated_it(memory, add):
    add("Run tests serially.", "Run the tests serially because they share a database.")
    memory.retain("Squash your commits first.")
    memory.retain("Keep pull requests small.")
    add("Keep pull requests small. They are easier to read.")

    assert [change.text for change in memory.dream().changes] == ["Run tests serially."]


def test_with_nothing_to_do_nothing_is_committed(memory, add, repo):
    assert memory.dream().changes == [] and not repo.exists()
    add("The API listens on port 8080.", "The admin API listens on port 8080.", added=LONG_AGO)
    memory.recall("API port")
    before = commits(repo)

    assert (memory.dream().id, commits(repo)) == (None, before)
    assert run("stilltrue", "dream").stdout == "Nothing to do.\n"


def test_a_temporary_detail_goes_only_once_it_has_aged(memory, add, clock):
    add("The preview is on port 5174 today.", "Skip the payment tests for now.")
    memory.retain("Use the staging database for now.")
    memory.edit(add("The tunnel is down today.")[0].id, pin=True)
    retired = {}

    for clock.days in (0, 2, 3, 13, 14, 400):
        retired.update({change.text: clock.days for change in memory.dream().changes})

    assert retired == {"The preview is on port 5174 today.": 3, "Skip the payment tests for now.": 14}


def test_an_undated_detail_stays_and_one_with_an_end_goes_after_it(memory, repo, clock):
    until = time.strftime("%Y-%m-%d", time.localtime(time.time() + 20 * 86400))
    write_files(
        repo,
        {
            "mine.md": f"- The preview is on port 5174 today. [origin: agent]\n"
            f"- The freeze holds until {until}. [added: {LONG_AGO}; origin: agent]\n"
        },
    )

    assert memory.dream().changes == []
    clock.days = 5
    assert memory.dream().changes == []
    clock.days = 25
    assert actions(memory.dream()) == ["retire"]


def test_a_temporary_detail_expires_though_it_disagrees_with_a_lasting_note(memory, add):
    add("The dev server is on port 3000.", "The dev server is on port 5174 today.", added=LONG_AGO)
    assert memory.conflicts()

    memory.dream()

    assert texts(memory) == ["The dev server is on port 3000."]


def test_conflicts_scopes_and_a_persons_headings_keep_notes_apart(memory, add, repo):
    add(
        "Use npm for installs.",
        "Always use npm for installs.",
        "Use pnpm for installs.",
        "Keep commits small.",
    )
    add("Always keep commits small.", workspace=None)
    write_files(repo, {"hosts.md": "## Staging\n- Runs on Debian\n## Shop\n- Runs on Debian\n"})

    assert memory.conflicts() and memory.dream().changes == []


def test_a_note_goes_after_30_days_stale_in_every_checkout(memory, add, project, home, clock):
    (rotten,) = add("Deploy with scripts/deploy.sh.")
    stated = memory.retain("Read scripts/deploy.sh before a release.")
    git(project, "worktree", "add", "-q", home / "branch")
    git(project, "rm", "-q", "scripts/deploy.sh")
    commit(project)

    clock.days = 40
    assert memory.dream().changes == []
    git(home / "branch", "merge", "-q", "main")
    for clock.days in (41, 70):
        assert memory.dream().changes == []
    clock.days = 71
    assert [change.id for change in memory.dream().changes] == [rotten.id]
    assert list(active(memory)) == [stated.id]


def test_a_note_that_is_true_again_is_not_retired_on_an_old_verdict(memory, add, project, clock):
    add("Deploy with scripts/deploy.sh.")
    git(project, "rm", "-q", "scripts/deploy.sh")
    commit(project)
    memory.dream()
    clock.days = 31
    assert actions(memory.dream(dry_run=True)) == ["retire"]

    git(project, "revert", "--no-edit", "HEAD")

    assert memory.dream().changes == []


def test_with_a_remote_a_stale_note_stays(memory, add, repo, project, home, clock):
    add("Deploy with scripts/deploy.sh.")
    git(repo, "remote", "add", "origin", home / "remote.git")
    git(project, "rm", "-q", "scripts/deploy.sh")
    commit(project)
    for clock.days in (0, 31):
        assert memory.dream().changes == []


def test_a_dry_run_shows_the_same_changes_and_makes_none(memory, add, repo):
    add("Use pnpm here.", "Always use pnpm.", "The preview is on port 5174 today.", added=LONG_AGO)
    before = pages(repo), commits(repo)

    planned = cli("dream", "--dry-run")

    assert (planned["id"], pages(repo), commits(repo)) == (None, *before)
    done = cli("dream")
    assert done["changes"] == planned["changes"] and len(done["changes"]) == 2
    assert [(each["id"], each["changes"]) for each in cli("dream", "--history")] == [
        (done["id"], done["changes"])
    ]
    assert "port 5174" in run("stilltrue", "dream", "--history").stdout


def test_a_file_with_a_withheld_line_is_not_touched(memory, repo):
    write_files(repo, {"mine.md": f"- Use pnpm.\n- Always use pnpm.\n- The token is {TOKEN}\n"})

    assert memory.dream().changes == [] and len(texts(memory)) == 2


def test_a_damaged_diary_line_is_skipped(memory, add, repo):
    add("Use pnpm.", "Always use pnpm.")
    dream = memory.dream()
    with (repo / ".stilltrue" / "dreams.jsonl").open("a") as diary:
        diary.write('{"id": "x", "hash": "dream", "at": 1e99}\n{oops\n')
        diary.write(f'{{"id": "", "hash": "", "dream": "{dream.id}", "action": [], "reason": ""}}\n')

    assert [each.changes for each in memory.dream_history()] == [dream.changes]


def test_old_sessions_go_and_their_use_is_kept(memory, add, repo):
    (note,) = add("Avatars are webp.")
    memory.recall("avatars")
    db = session.database(memory.paths()["private"])
    assert db.write("UPDATE records SET at = at - 50 * 86400") == 1

    memory.dream()

    assert db.rows("SELECT * FROM records") == [] and note.id in memory.last_used()


def test_loose_objects_are_packed(memory, add, repo, home):
    add("Avatars are webp.")
    write_files(repo, {f"data/{n}.txt": str(n) for n in range(520)})
    commit(repo)

    memory.dream()

    assert git(repo, "count-objects").startswith("0 objects") and git(repo, "fsck", "--no-dangling") == ""
