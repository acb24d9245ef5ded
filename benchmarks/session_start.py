"""The whole session-start hook, with 1,000 notes that each have a file, a grep and a git check.

python benchmarks/session_start.py
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

import peers
import timing

from stilltrue.base import git
from stilltrue.config.workspace import locate
from stilltrue.gate.draft import Draft
from stilltrue.memory.context import Context

NOTES = 1000
FILES = 5000
FILLER = "".join(f"def step_{number}(order):\n    return order.total + {number}\n\n" for number in range(60))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not needed: the notes and the project are generated")
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    scripts = peers.wheel()
    rows = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = peers.sandbox(Path(folder).resolve(), scripts)
        os.environ.clear()
        os.environ.update(env)
        checkout = Path(env["HOME"], "project")
        build(checkout)
        hook = timing.Command(
            [scripts / "stilltrue-session-start"], lambda turn: payload(checkout), env=env, cwd=checkout
        )
        for stale in (0, 200):
            for package in range(stale // 50):
                shutil.rmtree(checkout / "src" / f"package_{package}")
            commit(checkout)
            if "not shown will come" not in (said := hook.run()[1]) or ("WARNING" in said) != bool(stale):
                raise SystemExit(f"The report is not the one expected:\n{said}")
            timings = timing.compare({"hook": hook}, rounds, timing.floor(scripts / "python", env))
            rows.append((NOTES, stale, timings["hook"].median, timings["hook"].p95))
    timing.print_table(("notes", "stale", "median (x floor)", "p95 (x floor)"), rows)


def build(checkout: Path) -> None:
    paths = [f"src/package_{number // 50}/module_{number}.py" for number in range(FILES)]
    for number, path in enumerate(paths):
        (checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout / path).write_text(f"{FILLER}LIMIT_{number} = 3\n")
    git.run(str(checkout), "init", "-q")
    commit(checkout)
    workspace = locate(str(checkout))
    with Context(checkout, agent=False).writing("Fill the store") as gate:
        for number, path in enumerate(paths[:NOTES]):
            checks = [
                f"file path={path}",
                f"grep path={path} needle='LIMIT_{number} = 3'",
                f"git path={path}",
            ]
            gate.add(Draft(f"Queue q{number} reads its limit from {path}", "user", workspace, checks=checks))


def commit(checkout: Path) -> None:
    git.run(str(checkout), "add", "-A")
    git.run(str(checkout), "commit", "-q", "--allow-empty", "-m", "Change")


def payload(checkout: Path) -> str:
    """A new session each time, since a hook serves an event only once.

    It names a transcript, as Claude Code does. Without one, each start leaves a worker running beside the next.
    """
    event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(checkout)}
    transcript = str(checkout.with_name("new.jsonl"))
    return json.dumps({**event, "session_id": os.urandom(16).hex(), "transcript_path": transcript})


if __name__ == "__main__":
    main()
