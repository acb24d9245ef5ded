"""Settings that the person has rearranged and commented on, around and inside our entries."""

import json
import random
import re
from dataclasses import replace

import pytest

from stilltrue_installers.editor.jsonc import parse
from stilltrue_installers.install import install, uninstall
from stilltrue_installers.spec import OPTIONS
from stilltrue_installers.specs import SPECS
from tests.sandbox import write_files

THEIRS = [{"command": "say done", "timeout": [1]}, {"command": "ls", "matcher": {"a": 1}}, "off", None, [2]]


def rearranged(value, chance):
    """With the person's own items, and further copies of ours, anywhere in the lists of hooks."""
    if isinstance(value, dict):
        added = {"matcher": chance.choice([["a"], "b", {"c": 1}])} if chance.random() < 0.2 else {}
        return {key: rearranged(item, chance) for key, item in value.items()} | added
    if isinstance(value, list) and isinstance(value[0], dict):
        items = [rearranged(item, chance) for item in value * chance.randint(1, 2)]
        items += chance.sample(THEIRS, chance.randint(0, 2))
        return chance.sample(items, len(items))
    return value


def commented(text, chance):
    lines = enumerate(text.split("\n"))
    return "\n".join(line + chance.choice(["", f" // C{n}.", f" /* C{n}. */"]) for n, line in lines) + "\n"


def comments_and_own_hooks(text):
    return sorted(re.findall(r"C\d+\.", text)), sorted(
        re.findall('"say done"|"ls"|"off"', json.dumps(parse(text)))
    )


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_no_install_or_uninstall_loses_a_comment_or_a_hook_of_the_persons(machine, name):
    spec = SPECS[name]
    path = spec(machine).files()[0].path
    moved = replace(machine, programs=machine.home / "moved", without=frozenset(OPTIONS))
    install(machine, spec, None)
    hooks = json.loads(path.read_bytes())["hooks"]
    for seed in range(15):
        chance = random.Random(seed)
        text = commented(json.dumps({"hooks": rearranged(hooks, chance)}, indent=2), chance)
        for step in (install, uninstall):
            path.write_text(text)
            assert not step(moved, spec, None).errors
            assert comments_and_own_hooks(path.read_text()) == comments_and_own_hooks(text), seed


@pytest.mark.parametrize("name", ["cursor", "claude-code", "codex", "copilot"])
def test_a_file_that_we_made_goes_if_the_person_only_changed_our_entries(machine, home, name):
    install(machine, SPECS[name], None)
    for target in SPECS[name](machine).files():
        target.path.write_text(target.path.read_text().replace('"timeout": 10', '"timeout": 3') + "\n")
    uninstall(machine, SPECS[name], None)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("addition", "left"),
    [('"stop": [{"command": "ls"},', {"hooks": {"stop": [{"command": "ls"}]}}), ('"stop": [ // mine', {})],
)
def test_cursors_version_stays_in_a_file_that_holds_anything_of_the_persons(machine, home, addition, left):
    install(machine, SPECS["cursor"], None)
    path = home / ".cursor" / "hooks.json"
    path.write_text(path.read_text().replace('"stop": [', addition))
    uninstall(machine, SPECS["cursor"], None)
    assert parse(path.read_text()) == {"version": 1, **left}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_dry_run_shows_none_of_the_persons_values(machine, home, indent):
    write_files(
        home, {".claude/settings.json": json.dumps({"model": "opus", "key": "sesame"}, indent=indent)}
    )
    diff = install(machine, SPECS["claude-code"], None, dry_run=True).files[0].diff
    assert ("stilltrue-prompt" in diff, "sesame" in diff) == (True, False)


def test_half_a_character_in_the_persons_settings_stops_nothing(machine, home):
    write_files(home, {".claude.json": r'{"history": ["cut \ud83d"]}'})
    for dry_run in (True, False):
        assert not install(machine, SPECS["claude-code"], None, dry_run=dry_run).errors
    assert json.loads((home / ".claude.json").read_bytes())["history"] == ["cut \ud83d"]
