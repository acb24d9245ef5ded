"""What becomes of a note's checks when the note is edited, corrected, or was written before they existed."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from stilltrue import Memory
from stilltrue.config.routing import resolve
from tests.checks.checks import declare, result
from tests.checks.test_stated import UTIL, change
from tests.handlers.test_start_checks import prompt, start
from tests.sandbox import commit, git, make_project, run


def page_of(project, note):
    return Path(resolve(str(project)).repo, note.file)


@pytest.mark.parametrize("subject", ["scripts/deploy.sh", "`compress_schema`", "`LIMIT = 3`"])
@pytest.mark.parametrize("way", ["edit", "supersede", "by hand"])
def test_mending_a_typo_leaves_a_stale_note_stale(project, memory, subject, way):
    change(project, {"util.py": UTIL + "LIMIT = 3\n", "README.md": "shop"})
    note = memory.retain(f"Relese as README.md says, with {subject}")
    change(project, {"util.py": "LIMIT = 4\n", "scripts/deploy.sh": None})
    text = note.text.replace("Relese", "Release")
    if way == "edit":
        memory.edit(note.id, text=text)
    elif way == "supersede":
        memory.supersede(note.id, text)
    else:
        page = page_of(project, note)
        page.write_text(page.read_text().replace("Relese", "Release"))
    assert [(each.text, each.verdict) for each in Memory().verify()] == [(text, "stale")]


def test_a_save_says_which_check_it_dropped(project, memory):
    note = memory.retain("Deploy with scripts/deploy.sh")
    done = run("stilltrue", "supersede", note.id, "Deploy from the dashboard")
    assert re.search(r"(?i)dropped.*scripts/deploy\.sh", done.stdout)


def test_an_edit_keeps_the_checks_of_a_branch_or_checkout_that_is_not_here(home, project, memory):
    git(project, "checkout", "-qb", "feature")
    change(project, {"util.py": UTIL})
    note = memory.retain("Call `compress_schema` from `util.py`")
    git(project, "checkout", "-q", "main")
    assert memory.edit(note.id, text=f"{note.text} first").specs == note.specs
    elsewhere = Memory(make_project(home / "blog"))
    os.chdir(home)  # Windows does not move the working directory.
    project.rename(home / "moved-away")
    assert elsewhere.edit(note.id, text=f"{note.text} last").specs == note.specs


def test_a_declared_check_goes_with_the_value_that_it_was_for(project, memory):
    change(project, {"log.ini": "level = INFO\n"})
    note = memory.retain("Log level is INFO", checks=["grep path=log.ini needle=INFO"])
    assert memory.supersede(note.id, "Log level is WARNING").verdict == "unverifiable"


def test_fix_writes_a_new_name_and_offers_each_value_and_version_by_itself(project, memory):
    change(project, {"util.py": UTIL, "a.toml": "timeout = 5\n", "go.mod": "go 1.22\n"})
    memory.retain("With Go 1.22, call `compress_schema`; `a.toml` sets `timeout = 5`, 5 times over")
    change(
        project,
        {"util.py": UTIL.replace("compress", "pack"), "a.toml": "timeout = 20\n", "go.mod": "go 1.23\n"},
    )
    [fixed] = memory.fix()
    assert fixed.text == "With Go 1.22, call `pack_schema`; `a.toml` sets `timeout = 5`, 5 times over"
    [fixed] = memory.fix(confirm=lambda old, new: "1.23" not in new.text)
    assert fixed.text == "With Go 1.22, call `pack_schema`; `a.toml` sets `timeout = 20`, 5 times over"
    [fixed] = memory.fix(confirm=lambda old, new: True)
    assert fixed.text == "With Go 1.23, call `pack_schema`; `a.toml` sets `timeout = 20`, 5 times over"
    assert fixed.verdict == "verified"


def test_fix_leaves_no_check_of_the_old_value_behind(project, memory):
    change(project, {"a.py": 'DEFAULT_MODEL = "tiny-4.1"\n'})
    memory.retain("`DEFAULT_MODEL` is `tiny-4.1`")
    change(project, {"a.py": 'DEFAULT_MODEL = "tiny-5"\n'})
    assert [(each.text, each.verdict) for each in memory.fix(confirm=lambda old, new: True)] == [
        ("`DEFAULT_MODEL` is `tiny-5`", "verified")
    ]


def test_fix_is_not_offered_for_a_runners_file_that_moved(project, memory):
    change(project, {"Makefile": "ship:\n"})
    memory.retain("Run `make ship`")
    change(project, {"Makefile": None, "ops/Makefile": "ship:\n"})
    assert "--fix" not in run("stilltrue", "verify").stdout
    assert memory.fix() == []


def test_a_path_that_was_mended_on_a_branch_is_called_that_branchs_on_main(project, memory):
    memory.retain("Deploy with scripts/deploy.sh")
    git(project, "checkout", "-qb", "feature")
    git(project, "mv", "scripts", "ops")
    commit(project)
    memory.fix()
    git(project, "checkout", "-q", "main")
    assert "another branch" in prompt(project)
    assert "another branch" in start(project, "s2").context


def test_a_function_whose_body_changed_is_said_to_exist_and_no_more(project, memory):
    change(project, {"util.py": UTIL})
    memory.retain("`compress_schema` sorts the keys")
    change(project, {"util.py": UTIL.replace("sorted(schema)", "schema")})
    [note] = memory.verify()
    assert (note.verdict, note.label) == ("verified", "names exist")
    assert "names exist" in run("stilltrue", "verify").stdout


def test_the_agent_is_not_given_a_list_of_plain_numbers(project, memory):
    memory.retain("Deploy with scripts/deploy.sh, in 3 steps and with `DEPLOY_SLOT`")
    assert "not checked: DEPLOY_SLOT]" in prompt(project)


def test_the_agent_reads_what_held_and_what_is_open(project, memory):
    memory.retain("Deploy with scripts/deploy.sh and `DEPLOY_SLOT=blue`")
    assert re.search(r"paths exist:\n.*not checked: .*DEPLOY_SLOT", prompt(project))


def test_a_literal_in_a_file_of_another_encoding_is_not_stale(project):
    change(project, {"price.txt": "5 €".encode("cp1252")})
    assert result(project, *declare(project, "grep path=price.txt needle=€")).result == "unrunnable"


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", "class Cart {\n  private total = 0\n}\n"),
        ("a.ts", "interface Cart {\n  total: number\n}\n"),
        ("a.rs", "struct Cart {\n    total: u32,\n}\n"),
    ],
)
def test_a_field_is_not_stale_to_codegraph(project, path, source):
    change(project, {path: source})
    for symbol in ("total", "Cart.total"):
        assert (
            result(project, *declare(project, f"codegraph symbol={symbol}"), trusted=True).result != "failed"
        )


def test_a_deletion_in_mid_session_is_seen_after_a_sparse_checkout_was_disabled(project, memory):
    git(project, "sparse-checkout", "set", "scripts")
    git(project, "sparse-checkout", "disable")
    memory.retain("Deploy with scripts/deploy.sh")
    start(project)
    change(project, {"scripts/deploy.sh": None})
    assert "WARNING" in prompt(project)


def test_a_deletion_in_mid_session_is_seen_in_a_reftable_repository(home):
    project = home / "shop"
    if subprocess.run(
        ["git", "init", "-q", "--ref-format=reftable", project], capture_output=True
    ).returncode:
        pytest.skip("git is older than 2.45")
    change(project, {"deploy/ship.sh": "echo\n", "README.md": "shop"})
    Memory(project).retain("Deploy with deploy/ship.sh")
    start(project)
    change(project, {"deploy/ship.sh": None})
    assert "WARNING" in prompt(project)
