"""The whole loop in every harness, from an installed wheel."""

import json

import pytest

from tests.hooks.payloads import HARNESSES
from tests.rig.harnesses import mcp_step, require
from tests.rig.terminal import terminal
from tests.sandbox import write_files
from tests.story.agents import REAL, session

# What the person says in passing, and the note that the agent makes of it.
LESSONS = {
    "claude-code": ("invoices get rounded to whole cents here", "Round invoices to whole cents."),
    "codex": ("webhooks always get exponential backoff", "Retry webhooks with exponential backoff."),
    "gemini": ("our migrations run in alphabetical order", "Name migrations to run in alphabetical order."),
    "copilot": ("only the media worker resizes thumbnails", "Resize thumbnails only in the media worker."),
    "opencode": (
        "translations belong in the gettext catalogue",
        "Keep translations in the gettext catalogue.",
    ),
    "pi": ("refunds need a second approver", "Require a second approver for refunds."),
}
REQUESTS = {
    "claude-code": "we release on Tuesdays",
    "codex": "passwords are hashed with argon2",
    "gemini": "the changelog is written in the past tense",
    "copilot": "feature flags expire after ninety days",
    "opencode": "logs go to standard error",
    "pi": "dates are stored in UTC",
    "devin": "avatars are square",
    "cursor": "we deploy with `scripts/deploy.sh`",
}
THEIRS = {
    ".copilot/hooks/mine.json": '{"hooks": {"Stop": [{"type": "command", "command": "true"}]}}',
    ".copilot/mcp-config.json": '{\n\t"mcpServers": {}\n}',
    ".config/opencode/plugins/mine.js": "export const Mine = async () => ({});\n",
    ".config/opencode/opencode.jsonc": '// mine\n{"$schema": "https://opencode.ai/config.json", "permission": "allow"}',
    ".pi/agent/extensions/mine.js": "export default function () {}\n",
    ".pi/agent/mcp.json": '{"mcpServers": {}}\r\n',
}


def teach(harness, box):
    """A session in the harness's terminal UI, with its own default permissions."""
    words, note = LESSONS[harness]
    with terminal(REAL[harness], box) as ui:
        _, model = ui.say(f"Remember that {REQUESTS[harness]}.")
        assert "This project has a memory" in model, harness
        ui.wait_for("stilltrue forget")
        step = mcp_step(REAL[harness], "retain", {"text": note, "quote": words})
        # A harness does not wait for its MCP servers to start.
        for _ in range(10):
            if (step.namespace or step.name) not in json.dumps(ui.mock.requests[-1]):
                ui.say("thanks")
        ui.say(f"no, {words}", step)
        ui.wait_for("stilltrue forget", times=2)


@pytest.mark.harness
def test_a_lesson_that_the_agent_saves_in_each_harness_arrives_in_all_the_others(box, stilltrue):
    for program in REAL.values():
        require(program)
    write_files(box.home, THEIRS)
    stilltrue("install-hooks", *(f"--harness={name}" for name in HARNESSES))

    for harness in HARNESSES:
        if harness in REAL:
            teach(harness, box)
        else:
            session(harness, box, f"Remember that {REQUESTS[harness]}.")
    notes = stilltrue("list")
    assert (len(notes), stilltrue("list", "--status", "proposed")) == (len(LESSONS) + len(REQUESTS), [])
    quoted = {note["text"] for note in notes if note["origin"] == "quoted"}
    assert quoted == {note for _, note in LESSONS.values()}
    for note in notes:
        cited = stilltrue("verify", note["id"])[0]["provenance"]
        assert [source["result"] for source in cited] == ["confirmed"], note

    (box.project / "scripts" / "deploy.sh").unlink()
    for harness in REAL:
        model = session(harness, box, "good morning").model
        assert {model.count(note["text"]) for note in notes} == {1}, harness
        assert "stale: scripts/deploy.sh" in model, harness
        assert "This project has a memory" not in model, f"{harness} is headless"
    # These two sessions are attended, so only the first would be told of the stale note.
    for harness in ("devin", "cursor"):
        model = session(harness, box, "good morning").model
        assert [text for text in quoted if text not in model] == [], harness

    health = stilltrue("doctor")["harnesses"]
    assert {(each["wired"], bool(each["last_fired"]), each["last_error"]) for each in health} == {
        (True, True, None)
    }
    stilltrue("uninstall-hooks")
    assert {name: (box.home / name).read_bytes().decode() for name in THEIRS} == THEIRS
