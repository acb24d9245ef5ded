"""Fills each peer's store through its own library, and says how to query it."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import peers
from timing import Command

# Each runs in the peer's environment, with `notes` and `prompts` set, and may set `ranked`: the top five texts.
_SCRIPTS = {
    "devin-memory": """
from devin_memory import ops
from devin_memory.store import MemoryStore
store = MemoryStore("memory.db")
for text in notes:
    store.insert(text)  # Its retain compares each note with all the others, which takes too long here.
ranked = [[entry.content for entry in ops.recall(store, prompt, 5)] for prompt in prompts]
""",
    "okl": """
import subprocess, sysconfig
okl = os.path.join(sysconfig.get_path("scripts"), "okl")
nodes = [dict(key=str(n), type="Rule", title=text, scope="org", repo="bench") for n, text in enumerate(notes)]
with open("notes.json", "w") as stream:
    json.dump({"nodes": nodes}, stream)
for args in ("init --repo bench --no-claude --no-ci --no-git-hook --no-seed", "seed notes.json"):
    subprocess.run([okl, *args.split()], check=True, stdout=sys.stderr)
""",
    "bettermemory": """
from pathlib import Path
from bettermemory.search import search
from bettermemory.store import Store
store = Store(Path(os.environ["BETTERMEMORY_DIR"]))
memories = [store.write(content=text, scopes=["bench"]) for text in notes]
bodies = {memory.id: text for memory, text in zip(memories, notes)}
ranked = [[bodies[hit.id] for hit in search(memories, prompt, max_results=5)] for prompt in prompts]
""",
}
_BEFORE = "import json, os, sys\nnotes, prompts = json.load(sys.stdin)\nranked = []\n"
_AFTER = "print('\\n' + json.dumps(ranked))"


def fill(name: str, folder: Path, notes: Sequence[str], prompts: Sequence[str] = ()) -> list[list[str]]:
    """Make a store of `notes` in `folder`, and return the peer's top five for each of `prompts`."""
    argv = [peers.peer(name) / "python", "-c", _BEFORE + _SCRIPTS[name] + _AFTER]
    printed = Command(argv, json.dumps([notes, prompts]), _environment(folder), folder).run()[1]
    ranked: list[list[str]] = json.loads(printed.splitlines()[-1])
    return ranked


def query(name: str, folder: Path, prompt: Callable[[int], str], payload: Callable[[int], str]) -> Command:
    """What the peer runs for one prompt."""
    program = peers.peer(name) / name
    arguments: dict[str, Callable[[int], list[str | Path]]] = {
        "devin-memory": lambda turn: [program, "recall", prompt(turn)],
        "okl": lambda turn: [program, "check", "--task", prompt(turn), "--format", "hook"],
        "bettermemory": lambda turn: [program, "prompt-recall"],
    }
    return Command(arguments[name], payload, _environment(folder), folder)


def _environment(folder: Path) -> dict[str, str]:
    return {**peers.sandbox(folder / "home"), "BETTERMEMORY_DIR": str(folder / "memories")}
