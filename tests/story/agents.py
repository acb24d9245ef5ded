"""A session of one prompt in each harness: the real program, or for Devin and Cursor their contract."""

import json
import re
import sqlite3
import subprocess
import uuid
from contextlib import closing
from dataclasses import dataclass

from tests.hooks.payloads import context, event_name, payload, tool_call
from tests.rig import harnesses
from tests.rig.mock_model import Tool

REAL = {
    "claude-code": "claude",
    "codex": "codex",
    **{name: name for name in ("gemini", "copilot", "opencode", "pi")},
}

_READS = {
    "claude": ("Read", "file_path"),
    "gemini": ("read_file", "file_path"),
    "copilot": ("view", "path"),
    "opencode": ("read", "filePath"),
    "pi": ("read", "path"),
}


@dataclass
class Seen:
    model: str
    person: str


def session(harness, box, prompt):
    return _real(harness, box, prompt) if harness in REAL else _by_contract(harness, box, prompt)


def _real(harness, box, prompt):
    # Claude Code prints a hook's message only in this format.
    args = ["--output-format", "stream-json", "--verbose"] if harness == "claude-code" else []
    result = harnesses.RUNNERS[REAL[harness]](box, prompt, ["Done."], args=args)
    assert (result.returncode, len(result.requests)) == (0, 1), result.stderr
    return Seen("\n".join(harnesses.strings(result.requests)), result.stdout + result.stderr)


def _commands(harness, box, hook, tool=""):
    """Both harnesses also run Claude Code's hooks. Cursor alone merges equal commands."""
    own = ".cursor/hooks.json" if harness == "cursor" else ".config/devin/config.json"
    lines = []
    for file, dialect in ((own, harness), (".claude/settings.json", "claude-code")):
        if (box.home / file).exists():
            entries = json.loads((box.home / file).read_bytes())["hooks"][event_name(dialect, hook)]
            entries = [entry for entry in entries if re.search(entry.get("matcher", ""), tool)]
            lines += [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]
    return list(dict.fromkeys(lines)) if harness == "cursor" else lines


def _caller(harness, box, name):
    env = {
        **box.env,
        f"{harness.upper()}_PROJECT_DIR": str(box.project),
        "CLAUDE_PROJECT_DIR": str(box.project),
    }

    def fire(hook, **more):
        sent = json.dumps(payload(harness, hook, box.project, name, **more))
        options = {"input": sent, "env": env, "cwd": box.home, "capture_output": True, "encoding": "utf-8"}
        lines = _commands(harness, box, hook, more.get("tool_name", ""))
        runs = [subprocess.run(line, shell=True, check=True, **options) for line in lines]
        return [context(json.loads(done.stdout)) for done in runs if done.stdout]

    return fire


def _by_contract(harness, box, prompt):
    name = str(uuid.uuid4())
    fire = _caller(harness, box, name)
    injected = fire("start") + fire("prompt", prompt=prompt)
    assert fire("stop", **(_cursor_turn if harness == "cursor" else _devin_turn)(box, name, prompt)) == []
    return Seen("\n".join(injected), "")


def work(harness, box, prompt, steps):
    """A turn of tool calls, each ("read", PATH), ("edit", PATH, OLD, NEW) or ("run", COMMAND).

    `model` is a list: all that the model has been given before the first call, and after each.
    """
    if harness not in REAL:
        return _work_by_contract(harness, box, prompt, steps)
    options = {}
    if harness == "claude-code":
        options = {"args": ["--output-format", "stream-json", "--verbose"], "allow": "Bash,Read,Edit"}
    elif harness == "codex":
        # Only a model that it knows gets the patch tool. Its sandbox would keep the shell from the store.
        options = {"args": ["-m", "gpt-5.5"], "sandbox": "danger-full-access"}
    elif harness == "pi":
        options = {"args": ["--approve"]}  # Trust in the project's extensions.
    script = [_real_step(REAL[harness], box, *step) for step in steps]
    result = harnesses.RUNNERS[REAL[harness]](box, prompt, [*script, "Done."], **options)
    assert (result.returncode, len(result.requests)) == (0, len(steps) + 1), result.stderr
    return Seen(
        ["\n".join(harnesses.strings(each)) for each in result.requests], result.stdout + result.stderr
    )


def _real_step(program, box, action, target, old="", new=""):
    path = str(box.project / target)
    if action == "run" or (program, action) == ("codex", "read"):
        return harnesses.shell_step(program, target if action == "run" else f"sed -n 1,80p {target}")
    if action == "read":
        name, key = _READS[program]
        return Tool(name, {key: path})
    if program == "codex":
        patch = f"*** Begin Patch\n*** Update File: {target}\n@@\n-{old}\n+{new}\n*** End Patch"
        return Tool("apply_patch", patch + "\n")
    edit = {"file_path": path, "old_string": old, "new_string": new}
    return {
        "claude": Tool("Edit", edit),
        "gemini": Tool("replace", {**edit, "instruction": "Change it."}),
        "copilot": Tool("edit", {"path": path, "old_str": old, "new_str": new}),
        "opencode": Tool("edit", {"filePath": path, "oldString": old, "newString": new}),
        "pi": Tool("edit", {"path": target, "edits": [{"oldText": old, "newText": new}]}),
    }[program]


def _work_by_contract(harness, box, prompt, steps):
    fire = _caller(harness, box, "working")
    seen = ["\n".join([*fire("start"), *fire("prompt", prompt=prompt)])]
    for action, target, *change in steps:
        path = box.project / target
        if action == "edit":
            path.write_text(path.read_text().replace(*change))
        elif action == "run":
            subprocess.run(target, shell=True, cwd=box.project, env=box.env)
        call = tool_call(harness, action.replace("edit", "write"), target if action == "run" else path)
        seen.append("\n".join([seen[-1], *fire("tool", **call)]))
    return Seen(seen, "")


def _cursor_turn(box, name, prompt):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(box.project)).strip("-")
    rows = [
        {"role": role, "message": {"content": [{"type": "text", "text": text}]}}
        for role, text in (("user", f"<user_query>\n{prompt}\n</user_query>"), ("assistant", "Done."))
    ]
    path = box.home / ".cursor" / "projects" / slug / "agent-transcripts" / name / f"{name}.jsonl"
    return {"transcript_path": str(box.write(path, "".join(json.dumps(row) + "\n" for row in rows)))}


def _devin_turn(box, name, prompt):
    folder = box.home / ".local" / "share" / "devin" / "cli"
    folder.mkdir(parents=True, exist_ok=True)
    message = {
        "message_id": str(uuid.uuid4()),
        "role": "user",
        "content": prompt,
        "metadata": {"is_user_input": True},
    }
    with closing(sqlite3.connect(folder / "sessions.db")) as db, db:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS sessions(
                id TEXT PRIMARY KEY, working_directory, created_at, last_activity_at, main_chain_id, hidden);
            CREATE TABLE IF NOT EXISTS message_nodes(
                row_id INTEGER PRIMARY KEY, session_id, node_id, parent_node_id, chat_message, created_at, metadata);
        """)
        now = "CAST(strftime('%s') AS INTEGER)"
        db.execute(f"INSERT INTO sessions VALUES (?, ?, {now}, {now}, 1, 0)", (name, str(box.project)))
        db.execute(
            f"INSERT INTO message_nodes VALUES (NULL, ?, 1, NULL, ?, {now}, NULL)",
            (name, json.dumps(message)),
        )
    return {}
