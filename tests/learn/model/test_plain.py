"""The plain call in the real harnesses, each set up with a hook, an MCP server and the rig's model."""

import json
import os
import re
import shlex

import pytest

from tests.learn.model.test_lessons import LESSON, SAID
from tests.learn.transcripts import Claude, Codex, Gemini
from tests.rig.harnesses import Box, launch_spec, strings
from tests.rig.mock_model import MockModel
from tests.sandbox import cli


class Answering(MockModel):
    """The rig's model keeps its script for requests that offer tools, and these offer none."""

    def _answer(self, path, body):
        self.script = [json.dumps([LESSON])]
        self.bodies = [*getattr(self, "bodies", ()), dict(body)]
        return super()._answer(path, {**body, "tools": ["any"]})


def add_hook_and_server(harness, box, mark):
    touch = ["touch", str(mark)]
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": shlex.join(touch)}]}]}
    servers = {"mine": {"command": touch[0], "args": touch[1:]}}
    if harness == "claude":
        box.write("home/.claude/settings.json", {"hooks": hooks})
        box.write("home/.claude.json", {"mcpServers": servers})
    elif harness == "gemini":
        box.write("home/.gemini/settings.json", {"hooks": hooks, "mcpServers": servers})
    else:
        box.write("home/.codex/hooks.json", {"hooks": hooks})
        names = ("mine", '"docs.internal"')
        server = "".join(f'[mcp_servers.{name}]\ncommand = "touch"\nargs = ["{mark}"]\n' for name in names)
        box.write("home/.codex/config.toml", f"notify = {json.dumps(touch)}\n{server}")


@pytest.mark.harness
@pytest.mark.parametrize(("harness", "session"), [("claude", Claude), ("codex", Codex), ("gemini", Gemini)])
def test_the_real_harness_answers_as_a_plain_model(tmp_path, project, home, harness, session):
    box, mark = Box(tmp_path, home="home"), home / "hook-or-server-ran"
    add_hook_and_server(harness, box, mark)
    attached = box.write("home/notes.txt", "FILE-CONTENT")
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        box.write(project / name, "PROJECT-RULES")
        box.write(home / name, "PROJECT-RULES")
    box.write("home/.agents/skills/mine/SKILL.md", "---\nname: mine\ndescription: A-SKILL\n---\n")
    typed = session(project).types(f"{SAID}, see @{attached} and @.gemini/no-tools.toml too")
    cli("config", "set", "model", "harness")
    with Answering() as mock:
        (program, *flags), env = launch_spec(harness, box, mock)
        # The rig's flags keep the harness off the network. Codex's are among ours, but for its daemon's.
        flags = flags[-2:]
        shim = box.write(f"bin/{harness}", f'#!/bin/sh\nexec {shlex.join([program, *flags])} "$@"\n')
        shim.chmod(0o755)
        notes = cli("extract", typed.path, env={**env, "PATH": f"{shim.parent}{os.pathsep}{env['PATH']}"})

    assert [note["text"] for note in notes] == [LESSON["text"]]
    seen = "\n".join(strings(mock.bodies))
    assert SAID in seen and mock.refused == [] and not mark.exists()
    assert not any(text in seen for text in ("FILE-CONTENT", "PROJECT-RULES", "A-SKILL", "priority = 999"))
    tools = {name for body in mock.bodies for tool in body.get("tools") or () for name in _names(tool)}
    assert tools <= ({"message_user", "apply_patch", "request_user_input"} if harness == "codex" else set())
    kept = [path for path in home.rglob("*") if path.is_file() and SAID.encode() in path.read_bytes()]
    assert kept == [typed.path]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_codex_is_only_told_to_disable_the_features_that_it_has(project, home):
    program = home / "bin" / "codex"
    program.parent.mkdir()
    program.write_text(
        '#!/bin/sh\n[ "$1" = features ] && exec printf "shell_tool  stable  true\\nundo  stable  true\\n"\n'
        f'echo "$@" > {shlex.quote(str(home / "arguments"))}; echo []\n'
    )
    program.chmod(0o755)
    cli("config", "set", "model", "codex")
    path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    cli("extract", Codex(project).types(SAID).path, env={**os.environ, "PATH": path})
    assert re.findall(r"--disable (\S+)", (home / "arguments").read_text()) == ["shell_tool"]


def _names(tool):
    return [each.get("name") or each["type"] for each in tool.get("functionDeclarations", [tool])]
