"""What other parts of the product really write, as the page shows it."""

import json
import re
import sys

import pytest

from stilltrue import Memory
from tests.learn.transcripts import Claude
from tests.machines import Machine, make_remote
from tests.rig.harnesses import Box, require
from tests.sandbox import cli, eventually, write_files
from tests.story.agents import REAL, session
from tests.web.client import Client
from tests.web.serving import in_process, ui


@pytest.mark.harness
@pytest.mark.parametrize("harness", REAL)
def test_a_real_session_shows_in_the_harness_card_and_as_a_quoted_source(tmp_path, harness):
    require(REAL[harness])
    box = Box(tmp_path / "box")
    write_files(box.project, {"scripts/deploy.sh": "echo deploy\n"})
    there = {"env": {**box.env, "STILLTRUE_HOME": ""}, "cwd": box.project}
    cli("install-hooks", "--harness", harness, **there)
    typed = "Remember that we deploy with scripts/deploy.sh."
    with ui("--no-browser", **there) as server:
        client = Client(server.url)
        assert "No hook has fired yet" in client.get("/").text
        session(harness, box, typed)
        [item] = eventually(lambda: client.get("/review").items)
        id = item.partition(":")[0]
        assert re.search(r"Last hook (just now|\d+ minutes? ago) , in [\d,]+ ms", client.get("/").text)
        eventually(lambda: f"{typed} The message says this {harness}:" in client.get(f"/notes/{id}").text)


def test_a_dream_of_another_machine_shows_both_texts_and_can_be_undone(home, project):
    remote = make_remote(home / "remote.git")
    laptop, desktop = Machine(home, "laptop", remote), Machine(home, "desktop", remote)
    records = [{"content": text, "origin": "agent"} for text in ("Use pnpm.", "Always use pnpm.")]
    write_files(home, {"new.jsonl": "".join(json.dumps(record) + "\n" for record in records)})
    laptop.enter()
    Memory(project).import_notes(home / "new.jsonl")
    dream = laptop.dream()
    laptop.sync()
    desktop.sync()
    with in_process() as client:
        text = client.get("/dreams").text
        assert re.search(r"(Always u|U)se pnpm\. Kept (Always u|U)se pnpm\. .* shop Merged", text), text
        assert "The dream is undone" in client.post(f"/dreams/{dream.id}/undo").text
    assert desktop.texts() == ["Always use pnpm.", "Use pnpm."]


def test_a_models_proposal_shows_its_quote_and_cues(client, memory, project, home):
    typed = "hm, the export job choked on the big tenant again, batching by 500 got it through"
    lesson = {
        "text": "Export large tenants in batches of 500.",
        "quote": "batching by 500 got it through",
        "when": ["timeout", "backfill"],
    }
    (home / "model.py").write_text(f"print({json.dumps([lesson])!r})")
    cli("config", "set", "model_command", f'"{sys.executable}" "{home / "model.py"}"')
    cli("extract", Claude(project).types(typed).path)
    page = client.get("/review")
    assert lesson["text"] in page.text and lesson["quote"] in page.text and "backfill" in page.text
    client.post("/review", item=page.items, choice="approve")
    assert [note.text for note in memory.list()] == [lesson["text"]]
    assert re.search(r"Model .* [1-9]\d* calls? today", client.get("/").text)
