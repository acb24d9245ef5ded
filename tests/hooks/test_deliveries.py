import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from stilltrue.base import heartbeat
from tests.hooks.payloads import context, deliver, payload


def served(data=b"event", session="one", has_id=False):
    return heartbeat.claim_event(heartbeat.database(), session, data, has_id=has_id)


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


def test_the_same_words_after_another_event_are_a_new_event():
    assert [served(), served(b"stop"), served()] == [True, True, True]


def test_sessions_do_not_shadow_each_other():
    assert [served(), served(session="two"), served()] == [True, True, False]


@pytest.mark.parametrize("has_id", [False, True])
def test_later_on_only_an_id_makes_it_the_same_event(monkeypatch, has_id):
    assert [served(has_id=has_id), served(has_id=has_id)] == [True, False]
    later = time.time() + 20
    monkeypatch.setattr(time, "time", lambda: later)
    assert served(has_id=has_id) is not has_id
