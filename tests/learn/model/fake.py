"""A `model_command` whose answers a test sets, and which keeps the prompts that it is sent."""

import json
import sys

SCRIPT = """\
import json, pathlib, sys
here = pathlib.Path(__file__).parent
prompt = sys.stdin.buffer.read().decode()
kind = "cues" if "A keyword search" in prompt else "pairs" if "Find the pairs" in prompt else "lessons"
with (here / "prompts.jsonl").open("a") as prompts:
    prompts.write(json.dumps([kind, prompt]) + "\\n")
answer = here / f"{kind}.py"
exec(answer.read_text() if answer.exists() else "print([])")
"""


class FakeModel:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "model.py").write_text(SCRIPT)
        self.command = f'"{sys.executable}" -S "{folder / "model.py"}"'

    def answers(self, answer, kind="lessons"):
        self.runs(f"print({(answer if isinstance(answer, str) else json.dumps(answer))!a})", kind)

    def runs(self, code, kind="lessons"):
        (self.folder / f"{kind}.py").write_text(code)

    def prompts(self, kind="lessons"):
        log = self.folder / "prompts.jsonl"
        asked = map(json.loads, log.read_text().splitlines() if log.exists() else ())
        return [prompt for each, prompt in asked if kind in (each, None)]

    def rows(self, kind="lessons"):
        """The data in each prompt."""
        return [list(map(json.loads, each.rpartition("\n\n")[2].splitlines())) for each in self.prompts(kind)]

    def typed(self):
        return [[row["typed"] for row in rows if "typed" in row] for rows in self.rows()]
