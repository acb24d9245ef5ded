"""A `model_command` that gives a real model's recorded answers: `python benchmarks/replay.py FOLDER`.

FOLDER holds NAME.prompt and NAME.answer, where NAME is the start of the prompt's SHA-256, so an answer is only ever
given to the exact prompt that it was written for. A prompt with no answer is saved there, for a model to answer.
"""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path

_CALLS = "calls.log"


def command(folder: Path) -> str:
    """The setting's value. It starts a new count of calls."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _CALLS).write_text("")
    return f'"{sys.executable}" "{Path(__file__).resolve()}" "{folder.resolve()}"'


def calls(folder: Path) -> int:
    """Ends the benchmark if any had no answer: its figures would not be a model's."""
    names = (folder / _CALLS).read_text().split()
    missing = [f"{name}.prompt" for name in names if not (folder / f"{name}.answer").exists()]
    if missing:
        raise SystemExit(f"Have a model answer these in {folder}, each into NAME.answer: {' '.join(missing)}")
    return len(names)


def main(folder: Path) -> None:
    prompt = sys.stdin.buffer.read()
    name = hashlib.sha256(prompt).hexdigest()[:12]
    with (folder / _CALLS).open("a") as log:
        print(name, file=log)
    (folder / f"{name}.prompt").write_bytes(prompt)
    answer = folder / f"{name}.answer"
    sys.stdout.buffer.write(answer.read_bytes() if answer.exists() else b"[]")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
