from stilltrue.base import heartbeat


def record(hook, seconds, error=""):
    heartbeat.record(heartbeat.database(), "codex", hook, seconds, error)


def test_a_failure_is_a_problem_until_that_hook_next_succeeds():
    record("prompt", 0.02, "no index")
    record("stop", 0.01)
    assert heartbeat.Pulse("codex").problems() == ["The prompt hook's last run failed: no index"]
    record("prompt", 0.03)
    pulse = heartbeat.Pulse("codex")
    assert (pulse.problems(), pulse.latest.ms, pulse.last_error.error) == ([], 30, "no index")


def test_an_acknowledged_failure_is_no_problem_but_stays_on_show():
    record("start", 0.02, "no index")
    heartbeat.Pulse("codex").acknowledge()
    pulse = heartbeat.Pulse("codex")
    assert (pulse.problems(), pulse.last_error.error) == ([], "no index")
