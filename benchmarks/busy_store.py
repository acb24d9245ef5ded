"""Session start after hand edits of growing size, and while another process holds the writers' lock.

python benchmarks/busy_store.py --data FOLDER
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
import uuid
from pathlib import Path

import peers
import psutil
import speed
import timing
from filelock import FileLock

BULLETS = (0, 10, 1500, 25_000)
STOPS = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with real_notes.jsonl")
    with (parser.parse_args().data / "real_notes.jsonl").open(encoding="utf-8-sig") as lines:
        real = [" ".join(json.loads(line)["text"].split()) for line in lines if line.strip()]
    notes, rows = iter(speed.distinct_notes(real, 100 + sum(BULLETS))), []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = speed.Store(Path(folder).resolve(), peers.wheel(), [next(notes) for _ in range(100)])
        paths = json.loads(store.cli(lambda _: ["config", "path", "--json"]).run()[1])
        start, stop = hook(store, "session-start", "SessionStart"), hook(store, "stop", "Stop")
        if "<stilltrue-notes>" not in (said := start.run()[1]):
            raise SystemExit(f"The report is not the one expected:\n{said}")
        for count in BULLETS:
            wait_for_workers(store)
            text = "".join(f"- {next(notes)}\n" for _ in range(count))
            if text:
                Path(paths["repo"], f"mine-{count}.md").write_text(text, encoding="utf-8")
            rows.append(
                (f"{count:,} new bullets ({len(text) // 1000:,} KB)", timing.once(start, store.floor).median)
            )
        wait_for_workers(store)
        with FileLock(Path(paths["private"], "write.lock")):
            for _ in range(STOPS):
                stop.run()
            time.sleep(5)
            waiting = len(workers(store))
            Path(paths["repo"], "one-more.md").write_text("- One more\n")
            label = f"the lock is held, after {STOPS} stops (workers waiting: {waiting})"
            rows.append((label, timing.once(start, store.floor).median))
        wait_for_workers(store)
    timing.print_table(("session start", "x floor"), rows)


def hook(store: speed.Store, name: str, event: str) -> timing.Command:
    def payload(_: int) -> str:
        # A hook answers one delivery only once, so each call is another session.
        return json.dumps(
            {"session_id": uuid.uuid4().hex, "cwd": str(store.project), "hook_event_name": event}
        )

    return timing.Command(
        [store.scripts / f"stilltrue-{name}", "claude-code"], payload, store.env, store.project
    )


def workers(store: speed.Store) -> list[psutil.Process]:
    wanted = {"stilltrue.worker", str(store.project)}
    return [each for each in psutil.process_iter(["cmdline"]) if wanted <= set(each.info["cmdline"] or ())]


def wait_for_workers(store: speed.Store) -> None:
    while workers(store):
        time.sleep(0.2)


if __name__ == "__main__":
    main()
