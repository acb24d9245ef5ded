import html
import re
import shutil
from pathlib import Path

from stilltrue import Memory
from tests.hooks.payloads import context, fire
from tests.sandbox import cli, commit, make_project, write_files


def depot(home):
    return make_project(
        home / "depot", {"bin/count.sh": "", "bin/order.sh": ""}, "git@example.com:acme/depot.git"
    )


def test_each_workspace_is_counted_in_its_own_checkout(client, memory, agent, home):
    other = depot(home)
    memory.retain("Deploy with scripts/deploy.sh.")
    memory.retain("Lunch is at noon.", is_global=True)
    Memory(other).retain("Count stock with bin/count.sh.")
    Memory(other).retain("Order parts with bin/order.sh.")
    agent.retain("Standup is at ten.")
    (other / "bin/count.sh").unlink()
    commit(other)
    page = client.get("/")
    counts = re.findall(r'aria-label="([\w ]+: [1-9]\d* in \w+)"', page.body)
    assert counts == [
        "Checks pass: 1 in shop",
        "Checks pass: 1 in depot",
        "Stale: 1 in depot",
        "Not checked: 1 in Global",
    ]
    assert "bin/count.sh is missing" in page.text and "1 item to review" in page.text


def test_a_workspace_with_no_checkout_here_is_not_stale(client, home):
    other = depot(home)
    Memory(other).retain("Count stock with bin/count.sh.")
    shutil.move(other, home / "gone")
    page = client.get("/")
    assert "No checkout on this machine" in page.text and "Not checked: 1 in depot" in page.body
    assert "is missing" not in page.text


def test_a_checkout_that_now_belongs_to_another_profile_takes_no_notes(client, memory, home):
    Memory(depot(home)).retain("Count stock with bin/count.sh.")
    config = Path(memory.paths()["config"])
    write_files(config.parent, {config.name: '[[workspaces]]\nremote = "*/depot"\nprofile = "personal"\n'})
    assert (
        client.post("/notes/new", text="Lunch is at noon.", workspace="example.com/acme/depot").status == 400
    )


def test_a_broken_file_and_the_harnesses_are_reported(client, memory):
    memory.retain("Lunch is at noon.")
    write_files(memory.paths()["repo"], {"broken.md": "---\nworkspace: [\n---\n- A line.\n"})
    assert "No agent uses this memory yet" in client.get("/").text
    cli("install-hooks", "--harness", "gemini")
    text = client.get("/").text
    assert "A memory file cannot be read" in text and "broken.md" in text
    assert re.search(r"Gemini[\w ]* Set up No hook has fired yet", text)


def test_the_agents_view_is_what_the_hooks_give_a_new_session(client, memory, project):
    write_files(project, {"AGENTS.md": "- Prices are in cents.\n"})
    memory.retain("Prices are in cents.")
    memory.retain("Count <stock> & parts by hand.")
    prompt = "Are prices in cents?"
    for harness, is_loaded in (("codex", True), ("gemini", False)):
        page = client.post("/preview", prompt=prompt, workspace="example.com/acme/shop", harness=harness)
        shown = html.unescape(re.search(r'id="start">(.*?)</pre>', page.body, re.DOTALL)[1])
        assert shown == context(fire(harness, "start", project)) and ("cents" in shown) != is_loaded
        assert "With this prompt Nothing more" in page.text and ("Left out" in page.text) == is_loaded
    assert "stock" not in client.post("/preview", prompt=prompt, workspace="*").text
