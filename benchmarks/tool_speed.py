"""Whole-process times of the tool hook, and of the calls that check an edited file again, as multiples of the floor.

python benchmarks/tool_speed.py --data FOLDER [--notes 10000] [--rounds 61] [--scripts FOLDER]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import peers
import timing
from speed import FILES, Store, distinct_notes
from timing import Command

SOURCE = "".join(f"def step_{n}(value):\n    total = value + {n}\n    return total\n\n\n" for n in range(100))
LARGE = 'print("one line of a large file, with quotes")\n' * 110_000
AGENT_FILE = "".join(
    f"- Step {n} is in `src/part{n}.py`, and is changed only with care.\n" for n in range(50)
)
LIMITS = "limits.py"
# Each edit leaves all three true.
LIMIT_NOTES = (
    "Uploads are throttled by `throttle_upload` in `limits.py`.",
    "Uploads are throttled because `limits.py` sets `UPLOAD_SLOTS = 4`.",
    "Before uploads are throttled, read `limits.py:2`.",
)
ASK = "why are uploads throttled?"
TRANSCRIPT = (json.dumps({"type": "user", "message": {"content": SOURCE}}) + "\n") * 200


def edit_limits(store: Store) -> str:
    """Returns the file's path. It is dated back, as if the harness had taken a moment to start the hook."""
    path = store.project / LIMITS
    path.write_text(f"UPLOAD_SLOTS = 4\ndef throttle_upload():\n    return 0\n{SOURCE}# {time.time()}\n")
    os.utime(path, (time.time(), time.time() - 0.1))
    return str(path)


def calls(store: Store) -> dict[str, tuple[bool, Command]]:
    """Each case, with whether the hook has something to say in it."""
    sessions = count()
    transcript = store.project.with_name("transcript.jsonl")
    transcript.write_text(TRANSCRIPT)
    fixed = {"transcript_path": str(transcript), "cwd": str(store.project), "hook_event_name": "PostToolUse"}

    def hook(tool: str, arguments: Callable[[int], dict[str, str]], response: object = "") -> Command:
        def payload(turn: int) -> str:
            # A new session each time, so that no run is spared its checks and its output.
            call = {"tool_name": tool, "tool_input": arguments(turn), "tool_response": response}
            return json.dumps({"session_id": f"s{next(sessions)}", **fixed, **call})

        return Command([store.scripts / "stilltrue-tool"], payload, store.env, store.project)

    plain = str(store.project / "plain.py")
    return {
        "nothing to say: a read": (False, hook("Read", lambda _: {"file_path": plain}, SOURCE)),
        "nothing to say: an edit": (False, hook("Edit", lambda _: {"file_path": plain}, SOURCE)),
        "nothing to say: a command": (False, hook("Bash", lambda _: {"command": "./plain.py --all && date"})),
        "three checked notes": (True, hook("Read", lambda turn: {"file_path": f"src/part{turn % FILES}.py"})),
        "a command's notes": (True, hook("Bash", lambda _: {"command": "npm test"})),
        "checks again: the edit of a cited file": (
            True,
            hook("Edit", lambda _: {"file_path": edit_limits(store)}),
        ),
        "a prompt after that edit": (True, store.hook(lambda _: ASK)),
        "checks again: a prompt after an edit by hand": (
            True,
            store.hook(lambda _: edit_limits(store) and ASK),
        ),
        "a prompt after that prompt": (True, store.hook(lambda _: ASK)),
        "session start, nothing changed": (True, session_start(store)),
        "a 5 MB file, written": (
            False,
            hook("Write", lambda _: {"file_path": plain, "content": LARGE}, LARGE),
        ),
    }


def session_start(store: Store) -> Command:
    """As in Claude Code, the transcript is named but not yet written."""
    fixed = {"cwd": str(store.project), "transcript_path": str(store.project.with_name("new.jsonl"))}

    def payload(_: int) -> str:
        return json.dumps({"hook_event_name": "SessionStart", "session_id": os.urandom(8).hex(), **fixed})

    return Command([store.scripts / "stilltrue-session-start"], payload, store.env, store.project)


def prepare(store: Store) -> None:
    (store.project / "plain.py").write_text(SOURCE)
    (store.project / "CLAUDE.md").write_text(AGENT_FILE)
    edit_limits(store)
    store.cli(lambda _: ["config", "set", "dream", "false"]).run()
    for number in range(len(LIMIT_NOTES)):
        store.cli(lambda turn: ["retain", LIMIT_NOTES[turn]]).run(number)
    session_start(store).run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds real_notes.jsonl")
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=61)
    parser.add_argument("--scripts", type=Path, help="an environment's bin folder (default: a fresh wheel's)")
    options = parser.parse_args()
    rows = map(json.loads, (options.data / "real_notes.jsonl").read_text("utf-8").splitlines())
    texts = list(dict.fromkeys(" ".join(row["text"].split()) for row in rows))
    random.Random(0).shuffle(texts)
    scripts = options.scripts.absolute() if options.scripts else peers.wheel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = Store(Path(folder).resolve(), scripts, distinct_notes(texts, options.notes))
        prepare(store)
        cases = calls(store)
        for name, (speaks, command) in cases.items():
            if bool(command.run()[1]) != speaks:
                raise SystemExit(f"The hook {'was silent' if speaks else 'spoke'} in the case: {name}.")
        if (store.project.parent / "home/stilltrue/cache/stilltrue.log").exists():
            raise SystemExit("The hook logged a failure, so its silence would mean nothing.")
        commands = {name: command for name, (_, command) in cases.items()}
        commands["a bare interpreter"] = Command([scripts / "python", "-c", ""], env=store.env)
        results = timing.compare(commands, options.rounds, store.floor)
    print(f"{options.notes:,} notes. Floor: {results.pop(timing.FLOOR).floor * 1000:.1f} ms.\n")
    timing.print_table(
        ("x floor", "median", "p95"), [(name, each.median, each.p95) for name, each in results.items()]
    )


if __name__ == "__main__":
    main()
