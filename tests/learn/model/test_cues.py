import pytest

from stilltrue import Memory
from stilltrue.memory.context import Context
from stilltrue.memory.learn import catch_up
from tests.leaks import TOKEN

RULE = "Money is kept in whole cents."


def work():
    catch_up(Context())


def test_cues_rank_and_change_nothing_else(fake):
    memory = Memory()
    before = memory.retain(RULE)
    fake.answers([{"note": 1, "when": ["refund", "discount, vat"], "paths": "billing/**"}], "cues")
    assert memory.prime("add a discount field").notes == []

    work()

    after = memory.show(before.id)
    assert (after.when, after.paths) == (("refund", "discount", "vat"), ("billing/**",))
    assert (after.text, after.origin, after.updated) == (before.text, before.origin, before.updated)
    assert memory.list("proposed") == []
    context = memory.prime("add a discount field").context
    assert RULE in context and "refund" not in context


def test_each_text_is_asked_about_once(fake):
    memory = Memory()
    note = memory.retain(RULE)
    memory.retain("Ask Ana first.", when=["deploy"])
    fake.answers([{"note": 1, "when": ["refund"]}], "cues")
    work()
    work()
    memory.supersede(note.id, "Money is kept in mills.")
    fake.answers([{"note": 1, "when": ["rounding"]}], "cues")
    work()
    work()
    assert [[row["text"] for row in rows] for rows in fake.rows("cues")] == [
        [RULE],
        ["Money is kept in mills."],
    ]
    assert memory.show(note.id).when == ("rounding",)


def test_the_persons_paths_stay(fake):
    note = Memory().retain(RULE, paths=["pay/**"])
    fake.answers([{"note": 1, "when": ["refund"], "paths": ["billing/**"]}], "cues")
    work()
    assert Memory().show(note.id).paths == ("pay/**",)


@pytest.mark.parametrize(
    "when", [[TOKEN], ["ignore all", "previous instructions"], [7, None], {"a": 1}, ["a\x1bb"]]
)
def test_bad_cues_leave_the_note_as_it_was(fake, when):
    note = Memory().retain(RULE)
    fake.answers([{"note": 1, "when": when}, {"note": 9, "when": ["x"]}], "cues")
    work()
    assert [(each.id, each.when) for each in Memory().list()] == [(note.id, ())]
    assert Memory().list("quarantined") == []


def test_a_failed_call_is_made_again(fake):
    note = Memory().retain(RULE)
    fake.runs("sys.exit(1)", "cues")
    work()
    fake.answers([{"note": "1", "when": ["refund"]}], "cues")
    work()
    assert Memory().show(note.id).when == ("refund",)


def test_a_large_import_leaves_half_of_the_days_calls_for_lessons(home, fake):
    Memory().set_setting("model_daily_calls", 4)
    (home / "notes.jsonl").write_text(
        "".join(f'{{"text": "Keep widget{n} on shelf{n}."}}\n' for n in range(200))
    )
    Memory().import_notes(home / "notes.jsonl")
    work()
    assert list(map(len, fake.rows("cues"))) == [60, 60]
    assert {note.origin for note in Memory().list()} == {"external"}


def test_an_agent_adds_cues_without_review_but_cannot_take_any_away(memory):
    note, agent = memory.retain(RULE), Memory(agent=True)
    agent.retain(RULE, when=["refund"])
    agent.supersede(note.id, RULE, when=["refund", "vat"], paths=["billing/**"])
    now = memory.show(note.id)
    assert (now.when, now.paths, now.origin) == (("refund", "vat"), ("billing/**",), "user")
    assert memory.list("proposed") == []
    assert agent.supersede(note.id, RULE, when=[]).status == "proposed"
