"""The whole loop, from an installed wheel."""

import pytest

from tests.hooks.payloads import HARNESSES
from tests.rig.harnesses import RUNNERS, require
from tests.sandbox import eventually, write_files
from tests.story.agents import REAL, session

EACH = [pytest.param(name, marks=[pytest.mark.harness] * (name in REAL)) for name in HARNESSES]
LESSON = "deploy with `scripts/deploy.sh`, never by hand"


def install(stilltrue, names):
    for name in set(names) & set(REAL):
        require(REAL[name])
    assert "error" not in stilltrue("install-hooks", *(f"--harness={name}" for name in names))


def lines_with(text, words):
    return [line for line in text.splitlines() if words in line]


@pytest.mark.parametrize("harness", EACH)
def test_a_lesson_is_learned_primed_and_flagged_when_it_goes_stale(box, stilltrue, harness):
    # With Claude Code's hooks in place, Devin and Cursor get each event from two files.
    stilltrue("install-hooks", "--harness=claude-code")
    install(stilltrue, [harness])
    pinned = stilltrue("retain", "Answer in British English.", "--pin")

    session(harness, box, f"Remember that we {LESSON}.")
    (note,) = eventually(lambda: [note for note in stilltrue("list") if note["id"] != pinned["id"]])
    assert (note["status"], note["origin"]) == ("active", "user")
    assert [source["result"] for source in stilltrue("verify", note["id"])[0]["provenance"]] == ["confirmed"]

    seen = session(harness, box, "how do I deploy this?")
    (line,) = lines_with(seen.model, LESSON)
    assert "verified" in line
    assert seen.model.count(pinned["text"]) == 1
    assert LESSON not in session(harness, box, "thanks").model

    (box.project / "scripts" / "deploy.sh").unlink()
    seen = session(harness, box, "good morning")
    (line,) = lines_with(seen.model, LESSON)
    assert "stale: scripts/deploy.sh" in line
    assert seen.model.index(line) < seen.model.index(pinned["text"])
    if harness in ("claude-code", "gemini"):  # headless, the others have nowhere to show a message
        assert "stale" in seen.person.lower().split("systemmessage")[-1]

    (health,) = [entry for entry in stilltrue("doctor")["harnesses"] if entry["harness"] == harness]
    assert (health["wired"], bool(health["last_fired"]), health["last_error"]) == (True, True, None)
    assert len(stilltrue("list")) == 2


@pytest.mark.harness
def test_a_lesson_learned_in_one_harness_primes_in_all_the_others(box, stilltrue):
    install(stilltrue, HARNESSES)
    lessons = {
        "claude-code": "invoices are rounded to whole cents",
        "devin": "thumbnails are resized by the media worker",
        "cursor": "translations live in the gettext catalogue",
        "codex": "webhooks are retried with exponential backoff",
        "gemini": "migrations run in alphabetical order",
    }
    for harness, lesson in lessons.items():
        session(harness, box, f"Remember that {lesson}.")
    eventually(lambda: len(stilltrue("list")) == len(lessons))
    question = (
        "How are invoices rounded, thumbnails resized and webhooks retried? "
        "Where do translations live, and in what order do migrations run?"
    )
    for harness in HARNESSES:
        model = session(harness, box, question).model.lower()
        assert [lesson for lesson in lessons.values() if lesson not in model] == [], harness


@pytest.mark.parametrize("harness", EACH)
def test_a_projects_python_settings_cannot_break_the_hooks(box, stilltrue, harness):
    install(stilltrue, [harness])
    stilltrue("retain", f"We {LESSON}.")
    write_files(box.project, dict.fromkeys(["json.py", "re.py", "sitecustomize.py"], "raise SystemExit(2)"))
    box.env.update(PYTHONPATH=str(box.project), PYTHONHOME=str(box.project))
    assert LESSON in session(harness, box, "how do I deploy this?").model


@pytest.mark.harness
@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("harness", REAL)
def test_at_either_scope_the_model_gets_the_notes_and_the_tools(box, stilltrue, harness, scope):
    box.write(box.home / ".codex/config.toml", f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    stilltrue("install-hooks", "--harness", harness, "--scope", scope)
    stilltrue("retain", f"We {LESSON}.")
    # Left to themselves, these two send the first request while the server is still starting.
    box.env.update(MCP_CONNECTION_NONBLOCKING="0", MCP_CONNECT_TIMEOUT_MS="60000")
    args = ["-c", "mcp_servers.stilltrue.required=true"] if harness == "codex" else []
    result = RUNNERS[REAL[harness]](box, "how do I deploy this?", args=args)
    assert result.saw(LESSON)
    assert result.saw("mcp__stilltrue") or result.saw("mcp_stilltrue_retain")
