import os
from pathlib import Path

import pytest

from stilltrue.handlers import prompt as prompt_hook
from stilltrue.handlers.event import Event
from stilltrue.store.repo import Repo

# Read on import, before each test's environment is scrubbed.
MODEL = os.environ.get("STILLTRUE_TEST_MODEL", "")


@pytest.fixture
def ask(project):
    """Send a prompt down the hook's path, and return the injected text."""

    def send(prompt, session="one", folder=project, **more):
        return prompt_hook.handle(Event("claude-code", session, str(folder), prompt=prompt, **more)).context

    return send


@pytest.fixture
def stock(memory):
    """Write many notes at once, as a person would by hand, and index them."""

    def write(texts, name="notes.md", heading="Notes"):
        if not Path(memory.paths()["repo"]).exists():
            Repo(memory.paths()["repo"], memory.paths()["private"]).initialise()
        path = Path(memory.paths()["repo"], name)
        path.write_text(f"# {heading}\n\n" + "".join(f"- {text}\n" for text in texts), encoding="utf-8")
        memory.recall("")
        return path

    return write


@pytest.fixture
def model_folder():
    for library in ("onnxruntime", "tokenizers"):
        pytest.importorskip(library, reason="the `semantic` extra is not installed")
    if not MODEL:
        pytest.skip("STILLTRUE_TEST_MODEL does not name a folder with all-MiniLM-L6-v2")
    return MODEL
