"""The stop hook's time, and the speed and memory of `extract --all`.

    python benchmarks/learning_speed.py --data FOLDER

The history is made of copies of the sessions in FOLDER/transcripts, each under an id of its own.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from pathlib import Path

import peers
import psutil
import timing
from speed import PEAK_MEMORY

from stilltrue.learn.readers import registry

PROJECTS = 10


def turn(folder: Path, number: int) -> bytes:
    message = {"role": "user", "content": f"Fix the failing test number {number}."}
    return (
        json.dumps({"type": "user", "message": message, "uuid": str(number), "cwd": str(folder)}).encode()
        + b"\n"
    )


def write_history(home: Path, data: Path, megabytes: int) -> tuple[int, int]:
    """Returns the number of sessions and of bytes."""
    places = {
        "claude-code": ".claude/projects/p/{}.jsonl",
        "codex": ".codex/sessions/2026/01/01/rollout-{}.jsonl",
    }
    found = [each for path in sorted((data / "transcripts").iterdir()) for each in registry.inside(str(path))]
    samples = [
        (each, Path(each.path).read_bytes()) for each in found if each.harness in places and each.folder
    ]
    count = size = 0
    while size < megabytes * 1e6:
        sample, content = samples[count % len(samples)]
        path = home / places[sample.harness].format(f"s{count}")
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = json.dumps(str(home / f"project{count % PROJECTS}")).encode()
        content = content.replace(json.dumps(sample.folder).encode(), folder)
        size += path.write_bytes(content.replace(sample.session.encode(), f"s{count}".encode()))
        count += 1
    return count, size


def stop_hook(home: Path, scripts: Path, data: Path, rounds: int) -> timing.Timing:
    """After each of many turns of a 50 MB session. Each worker may finish before the next round is timed."""
    env, project, transcript = peers.sandbox(home, scripts), home / "project", home / "session.jsonl"
    project.mkdir()
    filler = max((data / "transcripts").glob("claude*"), key=lambda path: path.stat().st_size).read_bytes()
    transcript.write_bytes(turn(project, -1) + filler * (50_000_000 // len(filler)))

    def settle(_: int) -> str:
        own = {"stilltrue.worker", str(project)}
        while any(own <= set(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])):
            time.sleep(0.05)
        return ""

    def payload(number: int) -> str:
        with transcript.open("ab") as stream:
            stream.write(turn(project, number))
        facts = {
            "session_id": "s",
            "prompt_id": str(number),
            "cwd": str(project),
            "transcript_path": str(transcript),
        }
        return settle(number) + json.dumps(facts)

    floor = timing.floor(scripts / "python", env)
    floor.stdin = settle
    stop = timing.Command([scripts / "stilltrue-stop"], payload, env)
    result = timing.compare({"stop": stop}, rounds, floor)["stop"]
    settle(0)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--megabytes", type=int, default=500, help="The size of the history.")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    scripts = peers.wheel()
    with tempfile.TemporaryDirectory() as name:
        stop = stop_hook(Path(name).resolve(), scripts, options.data, options.rounds)
    timing.print_table(["x floor", "median", "p95"], [["stop hook", stop.median, stop.p95]])
    with tempfile.TemporaryDirectory() as name:
        home = Path(name).resolve()
        sessions, size = write_history(home, options.data, options.megabytes)
        argv = [scripts / "python", "-c", PEAK_MEMORY, scripts / "stilltrue", "extract", "--all", "--json"]
        command = timing.Command(argv, env=peers.sandbox(home, scripts), cwd=home)
        rows = []
        for label in ("first run", "second run"):
            seconds, peak = command.run()
            rows.append(
                [label, sessions, round(size / 1e6), seconds, round(size / 1e6 / seconds), round(float(peak))]
            )
    timing.print_table(["extract --all", "sessions", "MB", "seconds", "MB/s", "peak MB"], rows)


if __name__ == "__main__":
    main()
