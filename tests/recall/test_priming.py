import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from stilltrue import Memory
from stilltrue.handlers import session_start
from stilltrue.handlers.event import Event
from tests.sandbox import cli, make_project, run

DEPLOY = "We deploy with `scripts/deploy.sh`, never by hand."
FIVE = [
    DEPLOY,
    "Money is kept in whole cents, and is never a float.",
    "Run pytest with -x before you hand anything over.",
    "The billing service reads from a Postgres replica.",
    "Commit subjects are in the imperative, and stay short.",
]
OFF_TOPIC = (Path(__file__).parent / "off_topic.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    "prompt",
    [
        "how do I deploy this?",
        "deploy",
        "ship it to production",
        "what is the deploy process?",
        "如何部署这个项目",
        "are you able to deploy this now?",
    ],
)
def test_a_store_of_one_note_primes(memory, ask, prompt):
    note = memory.retain(DEPLOY)
    assert f"From the user; paths exist:\n- [{note.id}] {DEPLOY}" in ask(prompt)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("store the total as a float", 1),
        ("run the tests", 2),
        ("which database does billing use?", 3),
        ("commit this", 4),
    ],
)
def test_a_store_of_five_gives_the_one_that_matters(memory, stock, prompt, wanted):
    stock(FIVE)
    assert [note.text for note in memory.prime(prompt).notes] == [FIVE[wanted]]


@pytest.mark.parametrize(
    ("note", "prompt", "chatter"),
    [
        ("每天晚上都要先备份资料。", "怎么备份?", "今天天气怎么样?"),
        ("バックアップは毎晩取る。", "バックアップを取ってください", "ありがとうございます"),
        ("백업은 매일 밤에 한다.", "백업 어떻게 해?", "고마워요"),
        ("A cópia de segurança é feita à noite.", "quando é a copia de seguranca?", "que dia é hoje?"),
    ],
)
def test_other_languages_prime_and_keep_silent(stock, ask, note, prompt, chatter):
    stock([*FIVE, note])
    assert ask(chatter) == ""
    assert note in ask(prompt)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        *(
            (prompt, 0)
            for prompt in (
                "배포해줘",
                "배포하자",
                "지금 배포해도 될까요?",
                "배포를 진행해 주세요",
                "오늘 배포할게",
            )
        ),
        *((prompt, 1) for prompt in ("가격을 바꿔줘", "가격이 틀렸습니다")),
    ],
)
def test_a_korean_word_is_found_whatever_hangs_on_its_end(memory, stock, prompt, wanted):
    notes = ["배포는 화요일에만 한다", "가격은 센트로 저장한다"]
    stock([*FIVE, *notes])
    assert [note.text for note in memory.prime(prompt).notes] == [notes[wanted]]


def test_a_task_that_shares_a_word_or_two_with_a_note_gets_silence(stock, ask):
    stock(
        [
            *FIVE,
            "Never log a token.",
            "The dev server listens on port 8080.",
            "Auth errors are in `errors.py`.",
        ]
    )
    assert ask("Add token exchange to the auth server") == ""


def test_a_hundred_off_topic_prompts_get_silence(stock, ask):
    stock(FIVE)
    assert len(OFF_TOPIC) == 100
    assert [prompt for prompt in OFF_TOPIC if ask(prompt)] == []


def test_the_floor_holds_in_a_large_store(stock, ask):
    stock(
        [
            *FIVE,
            "The river icon is teal.",
            *(f"Keep widget{n} on shelf {n} of aisle{n % 40}." for n in range(2000)),
        ]
    )
    assert ask("name three rivers in Africa") == ask("keep going") == ""
    assert DEPLOY in ask("how do I deploy this?")
    assert "widget77 " in ask("tell me about widget77")


def test_a_subject_that_every_note_shares_still_primes(memory, stock):
    stock([f"Deploy step {n} needs gate{n}." for n in range(300)])
    assert len(memory.prime("how do I deploy?").notes) == 5


def test_a_whole_cue_outweighs_its_words_in_other_cues(memory):
    memory.retain("Reports are cached.", when=["rename report", "sort column", "export", "chart"])
    whole = memory.retain(
        "Shipped migrations are frozen.", when=["rename column", "schema", "table", "alter"]
    )
    assert memory.prime("rename the email column").notes[0].id == whole.id


def test_each_of_two_requests_gets_its_note_with_cues(memory):
    strong = memory.retain("Invoice totals are in cents.", when=["invoice total", "rounding", "price", "tax"])
    weak = memory.retain("Ask Ana first.", when=["newsletter", "mailing", "campaign", "unsubscribe"])
    given = memory.prime("fix the invoice total, then the newsletter").notes
    assert [note.id for note in given] == [strong.id, weak.id]


def test_among_many_notes_half_a_cue_is_not_enough(memory, stock):
    stock([f"Keep widget{n} on shelf {n}." for n in range(40)])
    note = memory.retain("Ask Ana first.", when=["weekly newsletter", "mailing", "campaign", "unsubscribe"])
    assert memory.prime("implement the weekly cron job for the parser").notes == []
    assert [each.id for each in memory.prime("implement the mailing cron job for the parser").notes] == [
        note.id
    ]


def test_a_repeated_prompt_injects_once_and_does_not_page_on(stock, ask):
    stock([f"Deploy step {n} needs gate{n}." for n in range(12)])
    first = ask("deploy it")
    assert first
    assert ask("deploy it") == ""
    assert ask("deploy it", session="two") == first


@pytest.mark.parametrize(("source", "again"), [("compact", True), ("clear", True), ("resume", False)])
def test_a_note_comes_again_once_the_agent_has_lost_it(memory, project, ask, source, again):
    memory.retain(DEPLOY)
    ask("deploy it")
    started = session_start.handle(Event("claude-code", "one", str(project), source=source))
    assert (DEPLOY in started.context) == again
    assert ask("deploy it") == ""


def test_a_note_comes_again_when_its_verdict_or_text_changes(memory, project, ask):
    note = memory.retain(DEPLOY)
    ask("deploy it")
    (project / "scripts" / "deploy.sh").unlink()
    warning = ask("deploy it")
    assert "WARNING" in warning
    assert "verified" not in warning
    assert ask("deploy it") == ""
    memory.supersede(note.id, "We deploy from the release page.")
    assert "release page" in ask("deploy it")


def test_an_attached_file_brings_its_notes(memory, project, ask):
    memory.retain("Ask Ana before touching it.", checks=["file path=scripts/deploy.sh"])
    memory.retain("The shop closes at six.")
    context = ask("have a look", attachments=[str(project / "scripts" / "deploy.sh")])
    assert "Ask Ana" in context
    assert "closes" not in context


@pytest.mark.parametrize("place", [0, 2500, 5000])
def test_the_request_is_found_anywhere_in_a_long_prompt(stock, ask, place):
    stock(FIVE)
    lines = ["lorem ipsum dolor sit amet"] * 5000
    lines.insert(place, "now deploy with scripts/deploy.sh")
    assert DEPLOY in ask("\n".join(lines))


@pytest.mark.parametrize("edit", ["", "- We deploy from a laptop.\n", "<!--\n- {}\n-->\n"])
def test_a_note_edited_by_hand_is_not_injected_in_its_old_form(stock, ask, edit):
    path = stock([DEPLOY, "Deploys are frozen in December."])
    path.write_text(edit.format(DEPLOY) + "- Deploys are frozen in December.\n")
    context = ask("deploy it")
    assert "never by hand" not in context
    assert "frozen in December" in context


@pytest.mark.parametrize("content", [None, b"\xff\x00", b"---\nworkspace: other\n---\n- Deploys are slow.\n"])
def test_a_file_that_is_gone_broken_or_for_another_project_primes_nothing(stock, ask, content):
    path = stock(["Deploys are slow."])
    path.write_bytes(content) if content else path.unlink()
    assert ask("deploy it") == ""


@pytest.mark.parametrize("prompt", ["how do we install packages?", "install it with npm"])
def test_both_sides_of_a_conflict_say_which_is_newer(memory, ask, prompt):
    older, newer = (
        memory.retain("Use npm to install packages."),
        memory.retain("Use pnpm to install packages."),
    )
    context = ask(prompt)
    assert f"disagrees with {newer.id}, which is newer] Use npm" in context
    assert f"disagrees with {older.id}, and is the newer note] Use pnpm" in context


def test_the_budget_holds_and_no_note_is_cut(memory, stock):
    rules = [f"Deploy rule {n}:{' wait' * 9 * n} END{n}" for n in range(1, 6)]
    stock(rules)
    counts = set()
    for budget in range(1, 400, 13):
        primed = memory.prime("deploy", max_tokens=budget)
        assert len(primed.context) <= 4 * budget
        assert primed.context.count("Deploy rule") == primed.context.count("END") == len(primed.notes)
        counts.add(len(primed.notes))
    assert counts == {0, 1, 2, 3, 4, 5}


def test_a_note_too_long_for_the_budget_is_named(memory, ask):
    note = memory.retain("Deploy in this order:" + " then wait," * 600)
    assert f"did not fit: {note.id}" in ask("deploy it")


def test_no_budget_lifts_the_cap_on_a_hooks_output(memory, stock):
    stock([f"Deploy {n} " + "部署" * 500 for n in range(5)])
    primed = memory.prime("deploy", max_tokens=100_000)
    assert primed.notes
    assert len(json.dumps(primed.context, ensure_ascii=False).encode()) < 9000


def test_a_stale_note_comes_first(memory, project):
    memory.retain("Deploy on Tuesdays.")
    memory.retain("When all is green and Ana agrees, run `scripts/deploy.sh` from a clean tree.")
    (project / "scripts" / "deploy.sh").unlink()
    assert [note.verdict for note in memory.prime("deploy").notes] == ["stale", "unverifiable"]


def test_prime_prints_what_the_hook_injects(memory, ask):
    memory.retain(DEPLOY)
    printed = cli("prime", "--prompt", "deploy it")
    assert list(printed) == ["context", "notes"]
    assert printed["context"] == ask("deploy it")
    assert printed["notes"][0]["checks"][0]["result"] == "passed"
    assert run("stilltrue", "prime", "--prompt", "deploy it").stdout == printed["context"] + "\n"
    assert run("stilltrue", "prime", "--prompt", "thanks").stdout == ""


def test_prime_without_a_prompt_gives_the_pinned_notes(memory):
    memory.retain(DEPLOY)
    pinned = memory.retain("Answer briefly.", pin=True)
    assert [note.id for note in memory.prime().notes] == [pinned.id]


def test_prime_is_silent_where_the_hooks_are_off(memory):
    memory.retain(DEPLOY)
    memory.set_setting("enabled", False)
    assert memory.prime("deploy it").context == ""


def test_explain_accounts_for_every_note_of_a_small_store(stock):
    stock(FIVE)
    entries = cli("prime", "--prompt", "run the deploy", "--explain")["explain"]
    assert [(entry["chosen"], entry["reason"]) for entry in entries] == [
        (True, "a strong match"),
        (False, "far behind the best note"),
        *[(False, "matches too little of the prompt to be ranked")] * 3,
    ]
    assert entries[0]["matched"] == ["deploy", "@deploy"]
    assert (
        "left out: far behind" in run("stilltrue", "prime", "--prompt", "run the deploy", "--explain").stdout
    )


def test_the_hook_serves_while_a_writer_holds_every_lock(memory, ask):
    memory.retain(DEPLOY)
    paths = memory.paths()
    with FileLock(Path(paths["private"], "write.lock")), closing(sqlite3.connect(paths["index"])) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert DEPLOY in ask("deploy it")


def test_the_hook_never_builds_the_index(memory, ask):
    memory.retain(DEPLOY)
    index = Path(memory.paths()["index"])
    index.unlink()
    assert ask("deploy it") == ""
    assert not index.exists()


def test_a_conflict_is_known_after_a_large_batch_too(memory, stock, ask):
    memory.retain("Use npm to install packages.", is_global=True)
    shelves = [f"Keep widget{n} in aisle{n}." for n in range(1200)]
    stock(["Always squash commits.", *shelves, "Never squash commits.", "Use pnpm to install packages."])
    assert ask("squash the commits").count("disagrees with") == 2
    assert ask("install the packages").count("disagrees with") == 2


def test_the_title_that_we_give_a_file_matches_nothing(home):
    memory = Memory(make_project(home / "deploy-tools", remote="git@example.com:acme/deploy-tools.git"))
    memory.retain("Marta prefers tea.")
    memory.retain("Ana prefers coffee.", is_global=True)
    memory.retain("Bo prefers water.", is_global=True, pin=True)
    assert memory.prime("deploy it").notes == memory.recall("deploy tools global notes memory") == []


@pytest.mark.parametrize(
    "path",
    [
        "src/app/client/transports.py",
        "`./src/app/client/transports.py:12`",
        "src\\app\\client\\transports.py",
        "src/app/client/",
        "transports.py",
    ],
)
def test_a_path_is_not_matched_by_its_words(stock, ask, path):
    stock([f"`src/app/{name}.py` belongs to Ana." for name in ("db", "client_pool", "server/routes")])
    assert ask(f"refactor {path}") == ""


@pytest.mark.parametrize(
    "path", ["src/app/server/routes.py", "/home/me/shop/src/app/server/routes.py", "routes.py"]
)
def test_a_path_matches_the_note_that_names_it_and_not_a_namesake(stock, ask, path):
    stock(["`src/app/server/routes.py` belongs to Ana.", "`src/app/db.py` belongs to Bo."])
    context = ask(f"tidy {path}")
    assert "Ana" in context and "Bo" not in context
    assert ask("tidy src/app/client/routes.py", session="two") == ""


def test_a_search_also_offers_what_shares_a_word_with_a_path(memory, stock):
    stock(["Transports close their own sockets."])
    assert len(memory.recall("src/app/transports.py")) == 1
