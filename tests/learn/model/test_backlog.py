from contextlib import closing

from stilltrue.learn.model import backlog
from stilltrue.learn.transcript import Transcript
from stilltrue.store.private import Private


def test_a_session_that_the_last_release_left_waiting_still_waits(memory):
    stored = {"harness": "codex", "session": "s", "path": "/s.jsonl", "folder": "/shop", "modified": 1.5}
    stored |= {"folder_hash": "", "delegated": False, "remote": "", "branch": "fix", "commit": "abc"}
    with closing(Private(memory.paths()["private"])) as private:
        private.put("model-waiting", {"1 key": [stored, "turn", False]})
        [waiting] = backlog.waiting(private).values()
    assert waiting == (Transcript("codex", "s", "/s.jsonl", "/shop"), ["turn"])
