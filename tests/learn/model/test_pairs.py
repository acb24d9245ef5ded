from stilltrue import Memory
from stilltrue.base import notices
from stilltrue.memory.context import Context
from stilltrue.memory.dream import dream_daily
from tests.leaks import TOKEN

FULL, BRIEF = "Staging is wiped nightly, so keep nothing there.", "Data on staging lasts a day at most."


def answer(fake, first, second, relation, reason="They are about the same wipe."):
    """The numbers of the two notes are only known from the prompt."""
    fake.runs(
        "rows = {row['text']: row['note'] for row in map(json.loads, prompt.rpartition('\\n\\n')[2].splitlines())}\n"
        f"pair = [rows[{first!r}], rows[{second!r}]]\n"
        f"print(json.dumps([dict(notes=pair, relation={relation!r}, reason={reason!r})]))",
        "pairs",
    )


def test_a_paraphrase_is_put_to_the_person_with_the_reason(fake):
    memory = Memory()
    brief, full = memory.retain(BRIEF), memory.retain(FULL)
    answer(fake, FULL, BRIEF, "same")
    assert memory.dream(dry_run=True).changes == [] and fake.prompts(None) == []

    (change,) = memory.dream().changes

    assert (change.action, change.into) == ("propose", brief.id)
    assert change.reason == f"may say the same as {full.id}: They are about the same wipe."
    assert "model:They are about the same wipe." in memory.show(change.id).reasons and len(memory.list()) == 2
    memory.approve(change.id)
    assert [note.id for note in memory.list()] == [full.id]


def test_letter_case_and_half_a_character_in_an_answer_do_no_harm(fake):
    memory = Memory()
    memory.retain(BRIEF), memory.retain(FULL)
    answer(fake, FULL, BRIEF, "Same", "One wipe\ud83d.")
    assert [change.reason.rpartition(": ")[2] for change in memory.dream().changes] == ["One wipe."]


def test_of_a_contradiction_the_older_is_questioned_and_a_no_lasts(fake):
    memory = Memory()
    older, newer = memory.retain(FULL), memory.retain("Long-lived demo accounts belong on staging.")
    answer(fake, older.text, newer.text, "contradict")

    (change,) = memory.dream().changes

    assert change.into == older.id and f"may contradict {newer.id}" in change.reason
    memory.retract(change.id)
    assert memory.dream().changes == [] and len(fake.prompts("pairs")) == 1
    memory.retain("Staging runs in Frankfurt.")
    assert memory.dream().changes == [] and len(fake.prompts("pairs")) == 2


def test_a_pinned_note_is_the_one_to_keep(fake):
    memory = Memory()
    memory.retain(BRIEF, pin=True)
    full = memory.retain(FULL)
    answer(fake, FULL, BRIEF, "same")
    assert [change.into for change in memory.dream().changes] == [full.id]


def test_a_pair_that_is_unsound_is_dropped(fake):
    Memory().retain(FULL)
    Memory().retain(BRIEF)
    unsound = [
        ([1, 1], "same", "Why."),
        ([1, 2], "alike", "Why."),
        ([1, 2], "same", ""),
        ([1, 2], "same", TOKEN),
    ]
    fake.answers([dict(zip(("notes", "relation", "reason"), each, strict=True)) for each in unsound], "pairs")
    assert Memory().dream().changes == [] and len(fake.prompts("pairs")) == 1


def test_a_failure_in_the_daily_dream_shows_in_no_session(fake):
    Memory().retain(FULL)
    Memory().retain(BRIEF)
    fake.runs("sys.exit(3)", "pairs")
    dream_daily(Context())
    assert (
        notices.read(Memory().paths()["private"]) == [] and "exited 3" in Memory().model_use()["last_error"]
    )
