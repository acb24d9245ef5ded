"""Upkeep never removes what a person wrote or imported."""

import pytest

from stilltrue.dream import temporary
from stilltrue.text.sameness import plain_form
from tests.dream.looking import LONG_AGO, active
from tests.sandbox import write_files


def test_a_persons_temporary_note_is_left_alone(memory, repo, clock):
    write_files(repo, {"mine.md": "- The preview is on port 5174 today.\n"})
    clock.days = 16
    assert memory.dream().changes == [] and len(active(memory)) == 1


@pytest.mark.parametrize(
    "text",
    ["Do not disable tests temporarily.", "Use UTC for this session store.", "Never pin a version for now."],
)
def test_a_lasting_rule_with_a_word_of_time_stays(text):
    assert temporary.lifetime(text) is None


def test_whose_it_is_tells_two_notes_apart():
    assert (
        len({plain_form(f"Push release branches to {whose} fork") for whose in ("our", "your", "the")}) == 3
    )


def test_a_retraction_under_a_clock_that_was_ahead_does_not_bar_the_text_for_years(memory, clock):
    clock.days = 2000
    memory.retract(memory.retain("Indent with tabs").id)
    clock.days = 0
    assert memory.retain("Indent with tabs").status == "active"


def test_an_agents_note_that_the_person_reworded_by_hand_is_theirs(memory, add, repo):
    path = repo / add("The preview is on port 5174.", added=LONG_AGO)[0].file
    path.write_text(path.read_text().replace("5174.", "5175 today."))
    assert memory.dream().changes == []
