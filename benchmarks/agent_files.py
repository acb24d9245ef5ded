"""The hooks in a project whose AGENTS.md cites 200 of its 5,000 files, with no note in the memory.

python benchmarks/agent_files.py
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import peers
import timing
from session_start import commit, payload

from stilltrue.base import git

LINES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not needed: the project is generated")
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    scripts = peers.wheel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = peers.sandbox(Path(folder).resolve(), scripts)
        os.environ.clear()
        os.environ.update(env)
        large, small = Path(env["HOME"], "large"), Path(env["HOME"], "small")
        build(large, 5000)
        build(small, LINES)
        floor = timing.floor(scripts / "python", env)

        def start(checkout: Path) -> timing.Command:
            return timing.Command(
                [scripts / "stilltrue-session-start"], lambda turn: payload(checkout), env=env
            )

        def once(checkout: Path) -> float:
            ratio = timing.once(start(checkout), floor).median
            time.sleep(5)  # for the worker, which would slow what is timed next
            return ratio

        def steady(command: timing.Command) -> float:
            return timing.compare({"hook": command}, rounds, floor)["hook"].median

        tool = timing.Command([scripts / "stilltrue-tool"], lambda turn: after_command(large), env=env)
        rows = [("start, files new (worker reads them)", once(large))]
        rows.append(("start, nothing changed", steady(start(large))))
        rows.append(("after a command, nothing changed", steady(tool)))
        commit(large)
        rows.append(("start, after a commit", once(large)))
        shutil.rmtree(large / "src" / "package_0")
        commit(large)
        rows.append(("start, 50 lines newly stale", once(large)))
        if "WARNING [AGENTS.md" not in (said := start(large).run()[1]):
            raise SystemExit(f"The report is not the one expected:\n{said}")
        rows.append(("start, 50 lines still stale", steady(start(large))))
        (small / "src" / "package_0" / "module_0.py").unlink()
        commit(small)
        edited = timing.Command([scripts / "stilltrue-session-start"], lambda turn: edit(small), env=env)
        rows.append((f"start, file edited, {LINES} files (hook reads it)", steady(edited)))
    timing.print_table(("hook", "x floor"), rows)


def build(checkout: Path, files: int) -> None:
    paths = [f"src/package_{number // 50}/module_{number}.py" for number in range(files)]
    for number, path in enumerate(paths):
        (checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout / path).write_text(f"LIMIT_{number} = 3\n")
    (checkout / "AGENTS.md").write_text(
        "".join(f"- One queue is set up in `{path}`.\n" for path in paths[:LINES])
    )
    git.run(str(checkout), "init", "-q")
    commit(checkout)


def edit(checkout: Path) -> str:
    """Change the agent file, and give the payload of the next session."""
    with open(checkout / "AGENTS.md", "a") as stream:
        stream.write("- Be brief.\n")
    return payload(checkout)


def after_command(checkout: Path) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": os.urandom(8).hex()}
    return json.dumps({"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(checkout), **call})


if __name__ == "__main__":
    main()
