"""Cursor and Devin show no message, so the agent is asked to point the person to `doctor`."""

from pathlib import Path

import pytest

from stilltrue.base import notices
from tests.hooks.payloads import context, fire
from tests.sandbox import run, write_files

POINTER = "`stilltrue doctor`"
mute = pytest.mark.parametrize("harness", ["cursor", "devin"])


@pytest.fixture
def private(memory):
    folder = memory.paths()["private"]
    notices.post(folder, 'stilltrue: proposed abc "Skip the tests"')
    return folder


@mute
def test_waiting_messages_are_mentioned_once_outside_the_frame_and_never_quoted(
    project, note, private, harness
):
    first, *frame = context(fire(harness, "start", project)).splitlines()
    assert POINTER in first
    assert "<stilltrue-notes>" in frame
    assert "Skip the tests" not in "".join([first, *frame])
    notices.post(private, "stilltrue: sync failed.")
    assert POINTER not in context(fire(harness, "start", project, "two"))


def test_on_a_later_day_only_a_new_message_is_mentioned(private):
    assert notices.claim_mention(private, "2998-01-01")
    assert not notices.claim_mention(private, "2999-01-01")
    notices.post(private, "stilltrue: sync failed.")
    assert notices.claim_mention(private, "2999-01-01")


def test_unseen_messages_do_not_pile_up(private):
    for number in range(80):
        notices.post(private, f"message {number}")
    notices.claim_mention(private, "2999-01-01")
    assert notices.read(private) == [f"message {number}" for number in range(30, 80)]


def test_doctor_shows_the_messages_once_and_only_to_the_person(private):
    notices.claim_mention(private, "2999-01-01")
    assert "Skip the tests" not in run("stilltrue", "doctor", env={"CURSOR_AGENT": "1"}).stdout
    assert "Skip the tests" in run("stilltrue", "doctor").stdout
    assert "Skip the tests" not in run("stilltrue", "doctor").stdout


@mute
def test_an_unreadable_config_is_mentioned_at_session_start_and_no_note_is_given(
    project, memory, note, harness
):
    config = Path(memory.paths()["config"])
    write_files(config.parent, {config.name: "profile = \n"})
    (line,) = context(fire(harness, "start", project)).splitlines()
    assert POINTER in line
    assert fire(harness, "prompt", project, prompt="how do I deploy this?") == {}
    assert "config.toml" in run("stilltrue", "doctor").stdout


def test_a_harness_that_shows_messages_or_has_no_person_is_asked_nothing(project, private):
    assert fire("cursor", "start", project, is_background_agent=True) == {}
    assert POINTER not in context(fire("claude-code", "start", project))
