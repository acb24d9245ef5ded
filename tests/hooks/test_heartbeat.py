from stilltrue.base import heartbeat


def test_a_failure_is_a_problem_until_that_hook_next_succeeds():
    heartbeat.record("codex", "prompt", 0.02, "no index")
    heartbeat.record("codex", "stop", 0.01)
    assert heartbeat.Pulse("codex").problems() == ["The prompt hook's last run failed: no index"]
    heartbeat.record("codex", "prompt", 0.03)
    pulse = heartbeat.Pulse("codex")
    assert (pulse.problems(), pulse.latest["ms"], pulse.last_error["error"]) == ([], 30, "no index")


def test_the_record_stays_small_and_keeps_the_last_failure(home):
    heartbeat.record("codex", "start", 0.02, "no index")
    for _ in range(2000):
        heartbeat.record("codex", "stop", 0.01)
    assert next(home.rglob("codex.jsonl")).stat().st_size < 40_000
    assert heartbeat.Pulse("codex").last_error["error"] == "no index"
