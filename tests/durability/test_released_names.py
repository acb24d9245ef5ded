"""What 68b0b56 made public still works. In `released-names.json`, `!` marks a required argument."""

import inspect
import json
import shlex
from operator import attrgetter
from pathlib import Path

import click

import stilltrue
from stilltrue.cli.commands import stilltrue as root
from tests.learn.transcripts import Claude
from tests.machines import make_remote
from tests.mcp.test_server import connect_in_process
from tests.sandbox import commit, run, write_files

RELEASED = json.loads(Path(__file__).with_name("released-names.json").read_text())


def assert_still_taken(released, arguments, where):
    """`arguments` says of each present one whether it is required."""
    assert {name.rstrip("!") for name in released.split()} <= arguments.keys(), where
    assert {f"{name}!" for name, required in arguments.items() if required} <= {*released.split()}, where


def keys(value, prefix=""):
    if isinstance(value, list):
        return {key for each in value for key in keys(each, prefix)}
    if isinstance(value, dict):
        return {key for name in value for key in (prefix + name, *keys(value[name], f"{prefix}{name}."))}
    return set()


def test_functions_and_methods_take_their_arguments():
    for name, released in RELEASED["python"].items():
        parameters = inspect.signature(attrgetter(name)(stilltrue)).parameters.values()
        assert_still_taken(released, {each.name: each.default is each.empty for each in parameters}, name)


def test_commands_take_their_flags():
    for line, released in RELEASED["flags"].items():
        command = root
        for name in line.split()[1:]:
            command = command.get_command(click.Context(command), name)
        options = [each for each in command.params if isinstance(each, click.Option)]
        flags = {flag: each.required for each in options for flag in (*each.opts, *each.secondary_opts)}
        assert_still_taken(released, flags, line)


def test_mcp_tools_take_their_arguments():
    with connect_in_process(allow_review=True) as agent:
        tools = agent.tools()
    for name, released in RELEASED["tools"].items():
        schema = tools[name].input_schema
        required = schema.get("required", ())
        assert_still_taken(released, {each: each in required for each in schema["properties"]}, name)


def test_commands_print_their_json_keys(home, project, memory):
    """The lines run in order. `NAME = ` keeps the id that one prints, for `{NAME}` in later ones."""
    write_files(project, {"AGENTS.md": "- The release script is `scripts/deploy.sh`\n"})
    commit(project)
    make_remote(home / "remote.git")
    for number, prompt in enumerate(("go on", "No, we always indent with tabs in this repo.")):
        session = Claude(project, f"session-{number}").types(prompt)
        session.runs("make lint").runs(f"git tag v{number}.0.0").runs("scripts/deploy.sh")
    memory.set_setting("auto_sync", "false")
    memory.set_setting("dream", "false")
    passing = "- The preview is on port 5174 today [added: 2020-01-01; origin: agent]\n"
    write_files(memory.paths()["repo"], {"passing.md": passing})

    ids, missing = {}, {}
    for line, released in RELEASED["keys"].items():
        name, _, words = line.rpartition(" = ")
        printed = json.loads(run("stilltrue", *shlex.split(words.format(**ids)), "--json").stdout)
        if name:
            ids[name] = (printed[0] if isinstance(printed, list) else printed)["id"]
        if gone := set(released.split()) - keys(printed):
            missing[line] = sorted(gone)
    assert missing == {}
