import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest

from stilltrue import worker
from stilltrue.base import heartbeat, log
from stilltrue.base.session import Session
from stilltrue.handlers.event import Reply
from stilltrue_hooks import runner
from stilltrue_hooks.dialects import Dialect
from tests.hooks.payloads import HARNESSES, PROGRAMS, context, deliver, fire, payload, tool_call
from tests.sandbox import BIN, cli, eventually, write_files

ASK = "how do I deploy this?"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
every_hook = pytest.mark.parametrize("hook", PROGRAMS)


@every_hook
@pytest.mark.parametrize(
    "data",
    [b"", b"\xff\x00secret", b"[1]", b'{"prompt": "secret', b"[" * 100_000, b" " * (17 << 20)],
    ids=["empty", "binary", "array", "cut short", "deep", "too large"],
)
@pytest.mark.usefixtures("real_processes")
def test_garbage_gives_silence_and_a_log_line_without_the_payload(hook, data):
    assert deliver(hook, data, "--no-such-flag") == {}
    assert f"{hook} hook" in log.last()
    assert "secret" not in log.last()


@pytest.mark.parametrize("harness", HARNESSES)
def test_fields_of_the_wrong_type_are_taken_as_absent(project, harness):
    keys = [*payload(harness, "prompt", project), "prompt", "attachments"]
    assert deliver("prompt", {key: [7, {"file_path": 7}] for key in keys}, harness) == {}
    assert log.last() == ""


@every_hook
def test_a_missing_store_or_folder_is_no_error(project, hook):
    assert "<stilltrue-notes>" not in context(fire("claude-code", hook, project / "gone", prompt=ASK))
    assert log.last() == ""


def test_a_corrupt_index_lets_the_prompt_through_and_the_next_session_mends_it(project, memory, note):
    Path(memory.paths()["index"]).write_bytes(b"not a database" * 100)
    assert fire("claude-code", "prompt", project, prompt=ASK) == {}
    assert "not a database" in log.last()
    assert note.text in context(fire("claude-code", "start", project, "two"))


@pytest.mark.usefixtures("real_processes")
def test_a_lost_index_comes_back_at_the_end_of_the_turn(project, memory, note):
    os.unlink(memory.paths()["index"])
    fire("claude-code", "stop", project)
    assert note.text in eventually(lambda: context(fire("claude-code", "prompt", project, prompt=ASK)))


def test_an_unreadable_config_injects_nothing_and_tells_the_person(home, project, memory, note):
    write_files(home, {memory.paths()["config"]: "profile = \n"})
    answer = fire("claude-code", "prompt", project, prompt=ASK)
    assert list(answer) == ["systemMessage"]
    assert "config.toml" in answer["systemMessage"]


@pytest.mark.skipif(os.name == "nt", reason="needs ulimit")
@every_hook
def test_on_a_full_disk_the_notes_are_still_given(project, memory, note, hook):
    memory.edit(note.id, pin=hook == "start")
    call = tool_call("claude-code", "read", "scripts/deploy.sh") if hook == "tool" else {}
    no_writes = ["sh", "-c", 'ulimit -f 0 && exec "$0"']
    answer = deliver(hook, payload("claude-code", hook, project, prompt=ASK, **call), python=no_writes)
    assert (note.text in context(answer)) == (hook != "stop")


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize("redirection", ["<&-", ">&-"])
def test_a_closed_stream_still_exits_zero(project, note, redirection):
    sent = json.dumps(payload("claude-code", "prompt", project, prompt=ASK)).encode()
    line = ["sh", "-c", f'exec "$0" {redirection}', str(BIN / PROGRAMS["prompt"])]
    assert subprocess.run(line, input=sent).returncode == 0


def test_hooks_speak_utf8_whatever_the_locale(project, memory):
    saved = memory.retain("Faça o deploy só às terças ✓ 部署")
    sent = payload("claude-code", "prompt", project, prompt="deploy às terças?")
    assert saved.text in context(deliver("prompt", sent, env=ASCII_LOCALE))


@every_hook
@pytest.mark.parametrize("fault", ["damaged", "locked", "a folder"])
def test_unusable_tables_cost_no_note(project, memory, note, hook, fault, monkeypatch):
    memory.edit(note.id, pin=hook == "start")
    Session(memory.paths()["private"], "codex", "earlier").record("turn")
    heartbeat.record(heartbeat.database(), "codex", "prompt", 0.01)
    if fault == "locked":
        monkeypatch.setattr(worker, "main", lambda *_: None)  # It would wait for the test's locks.
    with ExitStack() as locks:
        for path in (Path(memory.paths()["private"], "sessions.db"), Path(heartbeat.database().path)):
            if fault == "locked":
                locks.enter_context(closing(sqlite3.connect(path))).execute("BEGIN IMMEDIATE")
            elif fault == "damaged":
                path.write_bytes(b"junk" * 1000)
            else:
                path.unlink()
                path.mkdir()
        call = tool_call("claude-code", "read", "scripts/deploy.sh") if hook == "tool" else {}
        answer = deliver(hook, payload("claude-code", hook, project, prompt=ASK, **call))
    assert (note.text in context(answer)) == (hook != "stop")


def test_half_a_surrogate_pair_in_the_prompt_is_served(project, note):
    sent = json.dumps(payload("claude-code", "prompt", project, prompt=f"{ASK} \ud83d")).encode()
    assert note.text in context(deliver("prompt", sent))


def test_a_projects_modules_do_not_stand_in_for_pythons(project, note):
    write_files(project, dict.fromkeys(["json.py", "sqlite3.py", "stilltrue.py"], "raise SystemExit(2)"))
    sent = payload("claude-code", "prompt", project, prompt=ASK)
    assert note.text in context(deliver("prompt", sent, env={"PYTHONPATH": str(project)}, cwd=project))


@every_hook
def test_inside_a_dreams_model_command_the_hooks_do_nothing(home, project, note, hook):
    before = sorted(home.rglob("*"))
    sent = payload("claude-code", hook, project, prompt=ASK)
    assert deliver(hook, sent, env={"STILLTRUE_INSIDE": "1"}) == {}
    assert sorted(home.rglob("*")) == before


def test_many_stale_notes_fit_the_cap_with_a_count_of_the_rest(project, memory):
    names = [f"parts/部品{n}.py" for n in range(500)]
    write_files(project, dict.fromkeys(names, ""))
    lines = [json.dumps({"content": f'The "part" {n} is built in `{name}`.'}) for n, name in enumerate(names)]
    write_files(project, {"memories.jsonl": "\n".join(lines)})
    cli("import", "memories.jsonl")
    shutil.rmtree(project / "parts")
    cli("config", "set", "start_timeout", "60")
    text = context(fire("codex", "start", project))
    assert f"{500 - text.count('WARNING')} more stale" in text
    assert text.count("WARNING") > 5


@pytest.mark.parametrize("letter", ["é", "部", "🙂"])
def test_an_answer_that_escapes_take_over_the_cap_loses_whole_lines_and_keeps_its_frame(letter):
    lines = ["<frame>", *(f"{n} {chr(34) * 80}" for n in range(100)), "</frame>"]
    data = runner.pack(Dialect("claude-code"), "start", Reply("\n".join(lines), letter * 5000))
    *kept, count, last = context(json.loads(data)).split("\n")
    assert 8000 < len(data) <= 9000
    assert (kept, last) == (lines[: len(kept)], "</frame>")
    assert count == f"({len(lines) - len(kept) - 1} more lines did not fit.)"


ALLOWED = {
    "Stemmer",
    "__future__",
    "errno",
    "gc",
    "math",
    "stilltrue",
    "stilltrue_hooks",
    "unicodedata",
    "zlib",
}


def imported(*argv, sent=""):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *argv], input=sent, capture_output=True, text=True
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout


@cache
def loaded_with(modules):
    return imported("-c", f"import {modules}")[0]


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("hook", ["prompt", "stop"])
def test_the_hooks_import_next_to_nothing_beyond_json_and_sqlite(project, note, harness, hook):
    fire(harness, "start", project, "earlier")  # It saves the verdict that the prompt reads.
    is_stop = hook == "stop"
    floor = loaded_with("json, sqlite3")
    sent = json.dumps(payload(harness, hook, project, prompt=ASK))
    modules, answer = imported("-c", f"from stilltrue_hooks import {hook}; {hook}()", harness, sent=sent)
    assert ("deploy.sh" in answer) == (hook == "prompt")
    assert log.last() == ""
    assert {name.partition(".")[0] for name in modules - floor} <= ALLOWED
    assert is_stop or not {"stilltrue.base.log", "stilltrue.recall.places"} & modules
