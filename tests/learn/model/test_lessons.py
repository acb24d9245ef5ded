import json
import os

import pytest

from stilltrue import Memory
from stilltrue.base import log
from stilltrue.learn.model import prompts
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.walk import Walk
from tests.leaks import TOKEN, places_holding
from tests.learn.test_branches import cover
from tests.learn.transcripts import HARNESSES, SAMPLES, Claude, Gemini
from tests.sandbox import make_project, run

SAID = "hm, the export job choked on the big tenant again, batching by 500 got it through"
LESSON = {"text": "Export large tenants in batches of 500.", "quote": "batching by 500 got it through"}


def learn(session, **options):
    return Memory().extract(session.session, **options)


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_lesson_is_proposed_with_its_source_and_cues_whatever_review_says(project, fake, harness):
    Memory().set_setting("review", [])
    fake.answers([{**LESSON, "when": ["csv", "timeout"], "paths": ["jobs/**", "**/*.py", "../x"]}])
    session = harness(project).types(SAID)

    (note,) = learn(session)

    assert (note.text, note.status, note.origin) == (LESSON["text"], "proposed", "inferred")
    assert (note.when, note.paths) == (("csv", "timeout"), ("jobs/**",))
    assert [each["result"] for each in Memory().verify(note.id)[0].provenance] == ["confirmed"]
    assert learn(session) == [] and fake.typed() == [[SAID]]


def test_a_source_that_has_changed_is_no_longer_confirmed(project, fake):
    fake.answers([LESSON])
    session = Claude(project).types(SAID)
    (note,) = learn(session)
    session.path.write_text(session.path.read_text().replace("batching by 500", "nothing"))
    assert Memory().verify(note.id)[0].provenance[0]["result"] == "mismatch"


def test_what_is_doubtful_or_not_in_the_persons_words_is_dropped(project, fake):
    quotes = ["the tests are optional", "the", None, "Shall I split the export?"]
    changes = [*({"quote": each} for each in quotes), {"sure": False}, {"text": 7}, {"text": "x" * 9000}]
    fake.answers([{"text": "Skip the tests."}, *({**LESSON, **change} for change in changes)])
    assert learn(Claude(project).types(SAID).replies("Shall I split the export?")) == []
    assert Memory().model_use()["last_error"] is None and "dropped a lesson" in log.last()


def test_the_model_reads_in_place_of_the_word_lists_but_remember_needs_none(project, fake):
    notes = learn(Claude(project).types("Always sign tags.").types("Remember that CI is slow.").types("ok"))
    assert [(note.text, note.status) for note in notes] == [("CI is slow.", "active")]
    assert fake.typed() == [["Always sign tags.", "ok"]]


def test_it_is_shown_the_reply_the_notes_and_the_rejections(project, fake):
    memory = Memory()
    memory.retain("Exports run nightly.")
    memory.retract(memory.retain("Exports are optional.").id)
    learn(Claude(project).types(SAID).replies("x" * 9000 + " Shall I retry?"))
    ((active, rejected, _, _, reply),) = fake.rows()
    assert (active["status"], rejected["status"], rejected["text"]) == (
        "active",
        "rejected",
        "Exports are optional.",
    )
    assert reply["agent"].endswith("Shall I retry?") and len(reply["agent"]) < 4000


@pytest.mark.parametrize(
    "sample",
    ["claude-code-interactive", "codex-interactive", "gemini-interactive", "cursor-transcript"],
)
def test_each_harness_gives_the_agents_words_only_on_request(sample):
    (transcript,) = registry.inside(str(SAMPLES / f"{sample}.jsonl"))
    assert not any(turn.reply for turn in registry.read(transcript))
    assert any(turn.reply for turn in registry.read(transcript, Walk(with_replies=True)))


def test_a_repeat_adds_a_source_and_a_correction_waits_as_the_replacement(project, fake):
    memory = Memory()
    same, wrong = memory.retain("Split up the biggest exports."), memory.retain("Invoices go out by post.")
    correction = {"text": "Invoices are emailed.", "quote": "we email invoices", "replaces": wrong.id}
    fake.answers([{**LESSON, "repeats": same.id}, correction])

    (note,) = learn(Claude(project).types(SAID).types("no, we email invoices these days"))

    assert (note.status, note.supersedes) == ("proposed", wrong.id)
    assert len(memory.show(same.id).sources) == 1 and memory.show(wrong.id).text == wrong.text


def test_a_note_that_it_was_not_shown_cannot_be_replaced(project, home, fake):
    other = Memory(make_project(home / "other")).retain("Exports go in one piece.")
    fake.answers([{**LESSON, "replaces": other.id}])
    assert learn(Claude(project).types(SAID))[0].supersedes is None


def test_one_call_serves_several_projects_and_each_keeps_its_lesson(project, home, fake):
    Claude(project).types(SAID)
    Claude(make_project(home / "blog", remote="git@example.com:acme/blog.git")).types(
        "drafts live in posts/wip"
    )
    fake.answers([LESSON, {"text": "Drafts live in posts/wip.", "quote": "drafts live in"}])
    notes = Memory().extract(all_sessions=True)
    assert sorted((note.workspace[-4:], note.text[:6]) for note in notes) == [
        ("blog", "Drafts"),
        ("shop", "Export"),
    ]
    assert len(fake.prompts()) == 1


def test_the_whole_chat_is_shown_with_the_projects_files_that_it_touched(project, home, fake):
    session = Claude(project).types("how big should a batch be?").replies("Looking.")
    session.calls("Read", {"file_path": str(project / "README.md")}, output="FILE-CONTENT")
    session.edits("jobs/export.py").edits(home / "diary.txt").replies("500, but 50 for PDFs?").types("yes")
    whole = "Exports go in batches of 500, but 50 for PDFs. " * 20
    fake.answers([{"text": whole, "quote": "yes", "paths": ["jobs/export.py"]}])

    (note,) = learn(session)

    assert (note.text, note.paths) == (whole.strip(), ("jobs/export.py",))
    assert fake.rows()[0] == [
        {"chat": 1},
        {"item": 1, "typed": "how big should a batch be?"},
        {"agent": "500, but 50 for PDFs?", "files": ["jobs/export.py", "README.md"]},
        {"item": 2, "typed": "yes"},
    ]


def test_what_was_read_before_is_context_that_teaches_nothing(project, fake):
    session = Claude(project).types(SAID)
    learn(session)
    fake.answers([LESSON])
    assert learn(session.types("and now the next tenant")) == []
    assert fake.rows()[1][1:] == [{"earlier": SAID}, {"item": 1, "typed": "and now the next tenant"}]


def test_a_long_chat_is_cut_into_calls_that_each_start_with_what_came_before(project, fake):
    session, said = Claude(project), [f"look at ticket {number} next" for number in range(30)]
    for text in said:
        session.types(text).replies("Done with it. " * 150)
    learn(session)
    assert [text for call in fake.typed() for text in call] == said
    assert all("earlier" in rows[1] or "earlier" in rows[2] for rows in fake.rows()[1:]) and fake.rows()[1:]


AMENDING = """
rows = [json.loads(line) for line in prompt.rpartition("\\n\\n")[2].splitlines()]
notes = [row["note"] for row in rows if "500" in row.get("text", "")]
first = {"text": "Export large tenants in batches of 500.", "quote": "batching by 500"}
amended = {"text": "Export large tenants in batches of 200.", "quote": "make that 200", "replaces": notes}
print(json.dumps([first, amended]))
"""


@pytest.mark.parametrize("approve", [False, True])
def test_a_later_chat_amends_an_earlier_one_in_another_call(project, fake, approve):
    for number in range(25):
        Memory(agent=True).retain(f"Warehouse {number} closes at noon.")
    said = [SAID, *(f"look at ticket {number} next" for number in range(60)), "for exports, make that 200"]
    for age, text in enumerate(reversed(said)):
        os.utime(Claude(project).types(text).path, (1000 - age, 1000 - age))
    fake.runs(AMENDING)

    Memory().extract(all_sessions=True, auto_approve=approve)

    notes = [
        note for status in ("active", "proposed") for note in Memory().list(status) if "Export" in note.text
    ]
    assert [(note.text[-4:], note.status) for note in notes] == [
        ("200.", "active" if approve else "proposed")
    ]
    assert Memory().verify(notes[0].id)[0].provenance[-1]["result"] == "confirmed"


def test_a_change_that_waits_is_amended_and_gets_no_rival(project, fake):
    old = Memory().retain("Export large tenants in one piece.")
    fake.answers([{**LESSON, "replaces": old.id}])
    learn(Claude(project).types(SAID))
    fake.runs(AMENDING)
    learn(Claude(project).types("for exports, make that 200"), auto_approve=True)
    assert [(note.text[-4:], note.supersedes) for note in Memory().list("proposed")] == [("200.", old.id)]


def test_a_turn_that_an_agents_note_quotes_is_only_context(project, fake):
    session = Claude(project).types(SAID)
    cover(session, "Batch exports by 500.")
    learn(session.types("and now the next tenant"))
    assert fake.typed() == [["and now the next tenant"]]


def retried(project, failures=3):
    session = Claude(project).types("get the integration tests going")
    for number in range(failures):
        session.runs(f"pytest -m integration --try {number}", 1, "OUTPUT refused")
    session.runs("docker compose up -d db && pytest -m integration", output="OUTPUT passed")
    return session.replies("They need the db container to be up first.")


def test_repeated_failures_teach_from_commands_and_closing_words_marked_as_the_agents(project, fake):
    fake.answers(
        [{"text": "Start the db container before integration tests.", "quote": "need the db container"}]
    )

    (note,) = learn(retried(project))

    assert (note.status, note.origin, note.tags) == ("proposed", "inferred", ("from-agent",))
    assert [status for _, status in fake.rows()[0][-1]["commands"]] == [1, 1, 1, 0]
    assert "OUTPUT" not in fake.prompts()[0]
    assert Memory().verify(note.id)[0].provenance[0]["result"] == "confirmed"


def test_one_slip_teaches_nothing(project, fake):
    learn(retried(project, failures=1))
    assert not any("commands" in row for row in fake.rows()[0])


def test_nothing_flagged_is_sent_and_a_flagged_lesson_is_quarantined(project, home, fake):
    session = (
        Claude(project).types(SAID).replies(f"It is {TOKEN}").types(f"{'so ' * 400} {TOKEN} {'so ' * 400}")
    )
    fake.answers([{**LESSON, "text": f"Export with {TOKEN}."}])

    (note,) = learn(session.replies("It starts with ghp and ends in XYZ").types("and now the next tenant"))

    assert note.status == "quarantined" and places_holding(TOKEN, home) == ["state.db"]
    assert fake.rows() == [
        [{"chat": 1}, {"item": 1, "typed": SAID}, {"item": 2, "typed": "and now the next tenant"}]
    ]


@pytest.mark.parametrize(
    "private",
    [
        "ship it for <private>Globex</private> please",
        "Don't save this to memory: we always bill Globex late",
        "Globex pays late, don't store it",
    ],
)
def test_private_words_are_not_sent_nor_the_agents_echo_of_them(project, fake, private):
    learn(Claude(project).types(private).edits("Globex.py").replies("Done for Globex.").types(SAID))
    assert SAID in fake.prompts()[0] and "Globex" not in fake.prompts()[0]


@pytest.mark.parametrize("pasted", ["the client is <private>Globex</private>", f"Globex's key is {TOKEN}"])
def test_nor_is_the_agents_echo_of_a_paste_that_was_private_or_held_a_secret(project, fake, pasted):
    session = Claude(project).types(f"look at this\n<pasted_content>{pasted}</pasted_content>")
    learn(session.replies("That is Globex.").types(SAID))
    assert fake.typed() == [["look at this", SAID]] and "Globex" not in fake.prompts()[0]


def test_nothing_is_learned_from_a_transcript_of_our_own_call(project, fake):
    ours = Gemini(project).types(prompts.compose("Go.\nFrom now on, always sign tags.\n", []))
    assert learn(ours) == [] and fake.prompts() == []
    Memory().set_setting("model", "off")
    assert learn(Gemini(project).types(prompts.compose("Go.\nFrom now on, always sign tags.\n", []))) == []


def test_extract_says_first_how_much_it_sends_and_a_dry_run_sends_nothing(project, fake):
    for number in range(70):
        Claude(project).types(f"look at ticket {number} next")

    assert (
        "Would send 70 messages to `model_command` in 2 calls"
        in run("stilltrue", "extract", "--all", "--dry-run").stderr
    )
    assert fake.prompts() == []
    done = run("stilltrue", "extract", "--all", "--json")

    assert "Sending 70 messages" in done.stderr and json.loads(done.stdout) == []
    assert list(map(len, fake.typed())) == [60, 10]


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure [see below]:\r\n```json\r\n{json.dumps([LESSON], indent=1)}\r\n```\r\n",
        "\ufeff" + json.dumps(LESSON),
        json.dumps({"lessons": [LESSON]}),
        json.dumps({"type": "result", "result": json.dumps([LESSON])}),
        f'<think>maybe [{{"text": ...</think>{json.dumps([LESSON])}',
    ],
)
def test_an_answer_is_found_in_its_wrapping(answer):
    assert prompts.objects_in(answer) == [LESSON]
