import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue import Memory, StilltrueError
from tests.sandbox import cli, git, make_project, run

RULES = [
    "Pull requests need one approving review.",
    "Money is kept in whole cents.",
    "Run pytest before you hand anything over.",
    "Prefer pnpm; the lockfile is pnpm-lock.yaml.",
    "Avatars are resized by makeThumbnail.",
]


def texts(notes):
    return [note.text for note in notes]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("open a PR", 0),
        ("CENTS", 1),
        ("this one is flaky", 2),
        ("upgrade left-pad", 3),
        ("thumbnails", 4),
        ("resizing an avatar", 4),
    ],
)
def test_a_note_is_found_by_word_form_identifier_part_or_concept(memory, stock, query, best):
    stock(RULES)
    assert texts(memory.recall(query)) == [RULES[best]]


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("A configuração fica no cofre.", "CONFIGURACAO"),
        ("Le resume est facultatif.", "résumé"),
        ("部署之前必须先备份数据库。", "备份"),
        ("猫的图片放在静态目录。", "猫"),
        ("本番環境へのデプロイは金曜日を避ける。", "デプロイの方法"),
        ("배포는 금요일에 하지 않는다.", "배포"),
        ("สำรองข้อมูลก่อนเสมอ", "ข้อมูล"),
        ("Миграции запускает только дежурный.", "МИГРАЦИИ"),
        ("Сначала сделай резервную копию.", "резервная копия"),
        ("Κράτα πάντα αντίγραφα ασφαλείας.", "αντίγραφο"),
        ("Mark hotfixes with 🚑 in the title.", "🚑"),
        ("The gateway is written in Go.", "go"),
    ],
)
def test_accents_case_and_scripts_without_spaces_match(memory, stock, note, query):
    stock([*RULES, note])
    assert texts(memory.recall(query))[:1] == [note]


def test_another_languages_word_is_found_with_another_ending(memory, stock):
    notes = {
        "Rechnung": "Wir erzeugen die Rechnungen nachts, was schneller ist.",
        "cotação": "Use o cache para as cotações.",
        "kopia zapasowa": "Zawsze rób kopię zapasową.",
        "yedek": "Yedekleri her gece alıyoruz.",
        "fattura": "Le fatture partono di notte.",
        "сховище": "Ключі лежать у сховищі.",
    }
    stock([*RULES, *notes.values(), "The internal mirror is the only one that we use."])
    for query, note in notes.items():
        assert texts(memory.recall(query)) == texts(memory.prime(query).notes) == [note]
    assert memory.recall("Rechner") == memory.recall("interval") == []


def test_any_text_is_a_valid_query(memory, stock):
    stock(RULES)

    @settings(max_examples=60)
    @given(
        st.text(st.characters()) | st.sampled_from(['"', "a AND", "NEAR(", "*", "'; --", "\0", "x" * 99999])
    )
    def check(noise):
        assert RULES[1] in texts(memory.recall(f"cents {noise}"))
        assert set(texts(memory.prime(noise).notes)) <= set(RULES)

    check()


def test_a_query_that_matches_nothing_finds_nothing(memory, stock):
    stock(RULES)
    assert memory.recall("zeppelin") == memory.recall("") == memory.recall("of the") == []


def test_reading_an_empty_memory_creates_no_repo(memory):
    assert memory.recall("deploy") == []
    assert memory.prime("deploy").context == ""
    assert not Path(memory.paths()["repo"]).exists()


def test_the_one_exact_match_beats_a_crowd_of_like_notes(memory, stock):
    crowd = [f"Playwright suite {n} runs against the nightly preview." for n in range(30)]
    stock([*crowd, "Cypress is frozen at its last major."])
    assert "Cypress" in memory.recall("cypress")[0].text


def test_a_rare_word_is_found_among_many_notes_that_share_the_common_ones(memory, stock):
    stock([f"Service svc{n} ships from the blue cluster." for n in range(1200)])
    assert "svc7 " in memory.recall("where does service svc7 ship from")[0].text
    assert len(memory.recall("blue cluster", limit=1000)) == 1000


def test_tags_headings_and_checked_paths_are_context(memory, stock):
    stock(["Always round half up."], heading="Invoices")
    tagged = memory.retain("Wait a minute between tries.", tags=["Zendesk"])
    checked = memory.retain("Ask Ana first.", checks=["file path=scripts/deploy.sh"])
    assert texts(memory.recall("invoice")) == ["Always round half up."]
    assert [note.id for note in memory.recall("zendesk")] == [tagged.id]
    assert [note.id for note in memory.recall("scripts/deploy.sh")] == [checked.id]


def test_tags_filter_before_the_limit_applies(memory, stock):
    stock([f"Gizmo {n}." for n in range(40)])
    one = memory.retain("A long sentence that mentions a gizmo only in passing.", tags=["ops", "night"])
    memory.retain("Another gizmo remark.", tags=["ops"])
    assert [note.id for note in memory.recall("gizmo", limit=1, tags=["OPS", "night"])] == [one.id]
    assert memory.recall("gizmo", tags=["absent"]) == []


def test_the_order_survives_a_rebuilt_index(memory):
    for word in ("red", "tan", "blue", "pink", "grey"):
        memory.retain(f"The {word} gizmo hums.")
    before = [note.id for note in memory.recall("gizmo")]
    shutil.rmtree(Path(memory.paths()["index"]).parent)
    assert [note.id for note in memory.recall("gizmo")] == before == sorted(before)


def test_only_the_active_version_of_a_note_is_found(memory):
    note = memory.retain("Gizmos are teal.")
    memory.supersede(note.id, "Gizmos are ochre.")
    Memory(agent=True).retain("Gizmos hum at night.")
    assert memory.recall("teal") == []
    assert texts(memory.recall("gizmos")) == ["Gizmos are ochre."]


def test_a_retracted_note_leaves_no_term_behind(memory):
    memory.retract(memory.retain("Run the gizmo tests.", tags=["Night Shift"]).id)
    with closing(sqlite3.connect(memory.paths()["index"])) as db:
        assert db.execute("SELECT term FROM search_terms UNION SELECT id FROM search_notes").fetchall() == []


def test_projects_of_one_name_do_not_cross_over(home):
    work = Memory(make_project(home / "work" / "app", remote="git@example.com:firm/app.git"))
    own = Memory(make_project(home / "own" / "app", remote="git@example.com:me/app.git"))
    work.retain("Gizmos are teal.")
    work.retain("Gizmos are a matter of taste.", is_global=True)
    assert (
        texts(own.recall("gizmos")) == texts(own.prime("gizmos").notes) == ["Gizmos are a matter of taste."]
    )
    assert len(own.recall("gizmos", all_workspaces=True)) == 2


def test_one_remote_by_ssh_and_https_is_one_workspace(memory, home):
    memory.retain("Gizmos are teal.")
    clone = make_project(home / "elsewhere", remote="https://example.com/acme/shop")
    assert texts(Memory(clone).recall("gizmos")) == ["Gizmos are teal."]


def test_a_worktree_gets_the_note_checked_against_itself(memory, project, home, ask):
    memory.retain("We deploy with `scripts/deploy.sh`.")
    git(project, "worktree", "add", "-q", "-b", "side", str(home / "side"))
    (home / "side" / "scripts" / "deploy.sh").unlink()
    assert Memory(home / "side").recall("deploy")[0].verdict == "stale"
    assert "WARNING" in ask("deploy it", folder=home / "side")
    assert memory.recall("deploy")[0].verdict == "verified"


def test_the_command_prints_checked_notes_best_first(project):
    cli("retain", "We deploy with `scripts/deploy.sh`.")
    cli("retain", "Helm charts are wiped on Sundays.")
    found = cli("recall", "deploy script")
    assert [note["verdict"] for note in found] == ["verified", "unverifiable"]
    assert cli("recall", "deploy script", "--limit", 1) == found[:1]
    assert "No note matches" in run("stilltrue", "recall", "zeppelin").stdout


def test_a_limit_below_one_is_refused(memory):
    assert cli("recall", "deploy", "--limit", 0, status=2)["error"] == "usage"
    with pytest.raises(StilltrueError, match="at least 1"):
        memory.recall("deploy", limit=-1)
