import json
import os
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from stilltrue.base import files
from stilltrue_installers.install import install, present, uninstall
from stilltrue_installers.specs import SPECS
from tests.hooks.payloads import WITH_PLUGIN
from tests.sandbox import write_files

CLAUDE = SPECS["claude-code"]
THEIRS = {
    "model": "opus",
    "hooks": {
        event: [{"matcher": "", "hooks": [{"type": "command", "command": "/opt/log-stilltrue-prompt"}]}]
        for event in ("SessionStart", "UserPromptSubmit", "Stop")
    },
    "permissions": {"deny": ["Bash(rm *)", "Bash(stilltrue purge *)"]},
}
TIDY = json.dumps(THEIRS, indent=2) + "\n"
SAVED_AS = {
    "tidy": TIDY.encode(),
    "one line": json.dumps(THEIRS).encode(),
    "tabs and CRLF": json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode(),
    "byte order mark": TIDY.encode("utf-8-sig"),
    "UTF-16": TIDY.encode("utf-16"),
    "comments": ("// mine\n" + TIDY.replace('"opus",', '"opus", /* café */')).encode("cp1252"),
    "empty": b"",
    "blank object": b"{ }",
    "only a comment": b"// nothing yet",
    "nulls": b'{"hooks": null, "permissions": {"deny": []}}',
}
every_harness = pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
with_settings = pytest.mark.parametrize(
    "spec", [SPECS[name] for name in SPECS if name not in WITH_PLUGIN], ids=lambda spec: spec.name
)
posix = pytest.mark.skipif(os.name == "nt", reason="needs symlinks and modes")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def settings(machine, spec=CLAUDE, content=None, project=None):
    path = spec(machine, project).files()[0].path
    if content is not None:
        write_files(path.parent, {path.name: content})
    return path


def actions(outcome):
    assert not outcome.errors
    return {change.action for change in outcome.files}


@every_harness
@pytest.mark.parametrize("in_project", [False, True])
def test_install_then_uninstall_leaves_no_trace(machine, home, spec, in_project):
    (home / "shop").mkdir()
    before = snapshot(home)
    project = home / "shop" if in_project else None
    assert actions(install(machine, spec, project)) == {"created"}
    assert actions(install(machine, spec, project)) == {"unchanged"}
    assert actions(uninstall(machine, spec, None)) == {"deleted"}
    assert snapshot(home) == before


@with_settings
@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_gets_the_hooks_and_comes_back_to_the_byte(machine, spec, content):
    path = settings(machine, spec, content)
    outcome = install(machine, spec, None)
    target = spec(machine, None).files()[0]
    assert all(len(hook.places(target.load())) == 1 for hook in target.hooks)
    assert Path(outcome.files[0].backup).read_bytes() == content
    assert actions(install(machine, spec, None)) == {"unchanged"}
    uninstall(machine, spec, None)
    assert path.read_bytes() == content


def test_another_tools_hooks_keep_their_place(machine):
    path = settings(machine, content=TIDY)
    install(machine, CLAUDE, None)
    for event, groups in json.loads(path.read_bytes())["hooks"].items():
        assert groups[:-1] == THEIRS["hooks"].get(event, [])


@pytest.mark.parametrize("installed_again", [False, True])
def test_uninstall_keeps_what_the_person_changed_since(machine, installed_again):
    def edit(text):
        return text.replace('"opus",', '"haiku", // cheaper').replace('"Bash(rm *)"', '"Bash(dd *)"')

    path = settings(machine, content=TIDY)
    install(machine, CLAUDE, None)
    settings(machine, content=edit(path.read_bytes().decode()))
    if installed_again:
        install(replace(machine, programs=machine.home / "moved"), CLAUDE, None)
    uninstall(machine, CLAUDE, None)
    assert path.read_bytes().decode() == edit(TIDY)


def test_a_handler_that_the_person_added_to_our_group_stays(machine):
    install(machine, CLAUDE, None)
    edited = json.loads(settings(machine).read_bytes())
    edited["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    path = settings(machine, content=json.dumps(edited))
    uninstall(machine, CLAUDE, None)
    assert json.loads(path.read_bytes()) == {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}


@every_harness
def test_uninstall_finds_our_entries_without_receipts(machine, home, spec):
    install(machine, spec, None)
    shutil.rmtree(machine.state)
    uninstall(machine, spec, None)
    assert not [path for path, data in snapshot(home).items() if data and b"stilltrue" in data]


@every_harness
def test_a_moved_environment_is_repaired_in_place(machine, home, spec):
    before = snapshot(home)
    install(machine, spec, None)
    wanted = {path: data and data.replace(b"/env/bin", b"/new/bin") for path, data in snapshot(home).items()}
    install(replace(machine, programs=home / "new" / "bin"), spec, None)
    assert snapshot(home) == wanted
    uninstall(machine, spec, None)
    assert snapshot(home) == before


def test_a_repair_keeps_the_persons_timeout_variables_and_server_options(machine, home):
    install(machine, CLAUDE, None)
    text = settings(machine).read_text().replace("/usr/bin/env", "STILLTRUE_PROFILE=work /usr/bin/env")
    text = text.replace('"timeout": 10', '"timeout": 3')
    settings(machine, content=text)
    state = home / ".claude.json"
    state.write_text(state.read_text().replace('"mcp"', '"mcp", "--allow-review"'))
    install(replace(machine, programs=home / "new" / "bin"), CLAUDE, None)
    assert settings(machine).read_text() == text.replace("/env/bin", "/new/bin")
    assert json.loads(state.read_text())["mcpServers"]["stilltrue"]["args"] == ["mcp", "--allow-review"]


def test_rules_for_a_folder_that_is_no_longer_ours_are_replaced(machine, home):
    install(machine, CLAUDE, None)
    install(replace(machine, protected=(home / "elsewhere/**",)), CLAUDE, None)
    rules = json.loads(settings(machine).read_bytes())["permissions"]["deny"]
    assert [rule for rule in rules if rule.startswith("Edit")] == ["Edit(~/elsewhere/**)"]


@with_settings
def test_settings_that_do_not_parse_are_refused_with_the_line_and_left_alone(machine, home, spec):
    path = settings(machine, spec, '{\n  "a": 1\n  "b": 2\n}\n')
    before = snapshot(home)
    (error,) = install(machine, spec, None).errors
    assert error.startswith(f"{path}, line 3: ")
    assert snapshot(home) == before


@pytest.mark.parametrize("name", WITH_PLUGIN)
def test_a_persons_plugin_of_our_name_is_neither_replaced_nor_removed(machine, home, name):
    settings(machine, SPECS[name], "// my own stilltrue glue\nconst settings = {};\n")
    before = snapshot(home)
    assert "did not write this file" in install(machine, SPECS[name], None).errors[0]
    uninstall(machine, SPECS[name], None)
    assert snapshot(home) == before


@pytest.mark.parametrize("name", WITH_PLUGIN)
def test_a_plugin_is_mended_and_keeps_the_persons_timeout(machine, name):
    install(machine, SPECS[name], None)
    wanted = settings(machine, SPECS[name]).read_text().replace('"timeout": 10', '"timeout": 3')
    path = settings(machine, SPECS[name], wanted.replace("\n", "\r\n")[:-50].encode("utf-8-sig"))
    install(machine, SPECS[name], None)
    assert path.read_text() == wanted


def test_a_broken_server_file_does_not_cost_the_hooks(machine, home):
    write_files(home, {".codex/config.toml": "model = \n"})
    outcome = install(machine, SPECS["codex"], None)
    assert "config.toml, line 1" in outcome.errors[0]
    assert "stilltrue-prompt" in (home / ".codex" / "hooks.json").read_text()


@posix
def test_a_symlink_into_dotfiles_and_its_mode_survive(machine, home):
    write_files(home, {"dotfiles/claude.json": TIDY, ".claude/other": ""})
    real, link = home / "dotfiles" / "claude.json", settings(machine)
    real.chmod(0o640)
    link.symlink_to(real)
    install(machine, CLAUDE, None)
    assert "stilltrue-prompt" in real.read_text()
    uninstall(machine, CLAUDE, None)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_text()) == (True, 0o640, TIDY)


def test_a_write_by_the_harness_during_the_install_is_not_lost(machine, monkeypatch):
    path, write = settings(machine, content=TIDY), files.write

    def write_meanwhile(target, data):
        write(target, data)
        path.write_text("{}")

    monkeypatch.setattr(files, "write", write_meanwhile)
    outcome = install(machine, CLAUDE, None)
    assert "another program changed the file" in outcome.errors[0]
    assert path.read_text() == "{}"


def test_a_dry_run_writes_nothing_and_shows_none_of_the_persons_lines(machine, tmp_path):
    settings(machine, content='{\n  "env": {"KEY": "private"},\n  "model": "opus"\n}\n')
    before = snapshot(tmp_path)
    diff = install(machine, CLAUDE, None, dry_run=True).files[0].diff
    assert "stilltrue-prompt" in diff
    assert 'private"' not in diff
    assert snapshot(tmp_path) == before


def test_project_scope_prefers_the_uncommitted_files(machine, home):
    for name in ("claude-code", "devin"):
        install(machine, SPECS[name], home / "shop")
    written = {path.name for path in (home / "shop").rglob("*.json")}
    assert written == {"settings.local.json", "config.local.json", "mcp_config.local.json"}
    assert list(json.loads((home / ".claude.json").read_bytes())["projects"]) == [(home / "shop").as_posix()]


@pytest.mark.parametrize("order", [1, -1])
@every_harness
def test_installs_at_both_scopes_are_all_undone(machine, home, spec, order):
    write_files(home, {".claude.json": '{"theme": "dark"}', "shop/a": ""})
    before = snapshot(home)
    for project in [None, home / "shop"][::order]:
        install(machine, spec, project)
    uninstall(machine, spec, home / "shop")
    assert snapshot(home) == before


def test_a_server_of_our_name_that_the_person_starts_their_own_way_is_left_alone(machine, home):
    text = '{"mcpServers": {"stilltrue": {"command": "docker", "args": ["run", "x"]}}}'
    write_files(home, {".claude.json": text})
    install(machine, CLAUDE, None)
    uninstall(machine, CLAUDE, None)
    assert (home / ".claude.json").read_text() == text


def test_codex_gets_the_variables_that_choose_the_memory(machine, home):
    install(machine, SPECS["codex"], None)
    server = tomllib.loads((home / ".codex" / "config.toml").read_text())["mcp_servers"]["stilltrue"]
    assert server["args"] == ["mcp"]
    assert {"STILLTRUE_HOME", "STILLTRUE_PROFILE", "XDG_DATA_HOME"} <= set(server["env_vars"])


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("devin", "XDG_CONFIG_HOME", "devin/config.json"),
        ("copilot", "COPILOT_HOME", "hooks/stilltrue.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/stilltrue.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/stilltrue.js"),
    ],
)
def test_a_harness_is_found_where_its_variable_puts_it(machine, home, name, variable, file):
    moved = replace(machine, env={variable: str(home / "moved")})
    assert not present(moved, SPECS[name])
    install(moved, SPECS[name], None)
    assert (home / "moved" / file).is_file()
    assert present(moved, SPECS[name])


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("claude-code", "{\n// mine\n}", "line 2"),
        ("claude-code", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", '{"version": 1}', '"version"'),
        ("codex", "{}", "Approve"),
        ("gemini", '{"hooksConfig": {"enabled": false}}', "hooksConfig"),
    ],
)
def test_the_person_is_told_what_would_keep_the_hooks_from_running(machine, name, content, says):
    settings(machine, SPECS[name], content)
    assert says in " ".join(install(machine, SPECS[name], None).todo)


def denied(path):
    return json.loads(path.read_bytes())["permissions"]["deny"]


@pytest.mark.parametrize(
    ("env", "folder"),
    [
        ({"CURSOR_CONFIG_DIR": "own", "XDG_CONFIG_HOME": "xdg"}, "own"),
        ({"CURSOR_CONFIG_DIR": " ", "XDG_CONFIG_HOME": "xdg"}, "xdg/cursor"),
    ],
)
def test_cursors_deny_rules_go_where_its_cli_reads_them(machine, home, env, folder):
    before = snapshot(home)
    moved = replace(machine, env=env)
    install(moved, SPECS["cursor"], None)
    assert "Shell(stilltrue:approve*)" in denied(home / folder / "cli-config.json")
    assert {path.name for path in (home / ".cursor").iterdir()} == {"hooks.json", "mcp.json"}
    install(machine, SPECS["cursor"], None)
    uninstall(moved, SPECS["cursor"], None)
    assert snapshot(home) == before


def test_on_windows_claude_code_is_denied_the_same_in_both_shells(machine):
    install(replace(machine, windows=True), CLAUDE, None)
    rules = denied(settings(machine))
    bash, powershell = ([r.removeprefix(s) for r in rules if r.startswith(s)] for s in ("Bash", "PowerShell"))
    assert "(stilltrue approve *)" in bash
    assert powershell == bash


@pytest.mark.parametrize("again", [install, uninstall])
def test_the_next_run_removes_what_a_killed_install_left(machine, home, again):
    install(machine, CLAUDE, None)
    places = [settings(machine), home / ".claude.json", *machine.state.rglob("*.receipt")]
    left = [files.stage(str(path), b"half") for path in places]
    theirs = files.stage(str(home / "notes.md"), b"another write")
    install(machine, CLAUDE, None, dry_run=True)
    assert all(map(os.path.exists, left))
    again(machine, CLAUDE, None)
    assert list(filter(os.path.exists, [*left, theirs])) == [theirs]
