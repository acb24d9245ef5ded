import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from stilltrue.base import heartbeat
from stilltrue_hooks import deliveries
from stilltrue_hooks.deliveries import Delivery
from tests.hooks.payloads import context, deliver, payload


@pytest.fixture
def later(monkeypatch):
    now = time.time

    def move(seconds):
        monkeypatch.setattr(deliveries.time, "time", lambda: now() + seconds)

    return move


def served(data=b"event", has_id=False, outcome="answered", session="one"):
    delivery = Delivery(heartbeat.database(), session, data)
    if not delivery.claim(has_id):
        return False
    if outcome:
        delivery.mark_answered() if outcome == "answered" else delivery.release()
    return True


@pytest.mark.parametrize("hook", ["start", "prompt"])
def test_an_event_that_arrives_several_times_at_once_is_injected_once(project, memory, note, hook):
    memory.retain("Answer in British English.", pin=True)
    sent = payload("cursor", hook, project, prompt="how do I deploy this?")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: deliver(hook, sent), range(4)))
    assert sum(bool(context(answer)) for answer in answers) == 1


def test_pinned_notes_return_after_each_compaction(project, memory):
    pinned = memory.retain("Answer in British English.", pin=True)
    sent = payload("codex", "start", project, source="compact")
    assert [pinned.text in context(deliver("start", sent)) for _ in range(2)] == [True, True]


@pytest.mark.parametrize("outcome", ["answered", None])
def test_a_repeat_is_dropped_whether_or_not_the_first_has_finished(outcome):
    assert [served(outcome=outcome), served()] == [True, False]


def test_the_same_words_after_another_event_are_a_new_event():
    assert [served(), served(b"stop"), served()] == [True, True, True]


def test_sessions_do_not_shadow_each_other():
    assert [served(), served(session="two"), served()] == [True, True, False]


@pytest.mark.parametrize("has_id", [False, True])
def test_later_on_only_an_id_makes_it_the_same_event(later, has_id):
    served(has_id=has_id)
    later(60)
    assert served(has_id=has_id) is not has_id


def test_a_delivery_that_said_nothing_or_was_killed_does_not_silence_the_next(later):
    assert [served(has_id=True, outcome="open"), served(has_id=True, outcome=None)] == [True, True]
    later(60)
    assert served(has_id=True)


def test_old_sessions_are_forgotten(later):
    served(has_id=True)
    later(30 * 86400)
    deliveries.sweep(heartbeat.database())
    assert heartbeat.database().rows("SELECT * FROM deliveries") == []
