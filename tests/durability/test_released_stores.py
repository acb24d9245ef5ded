"""Stores that releases wrote. They are never made again: every later version must open them.

`store-0.1.zip` is a `STILLTRUE_HOME`. `store-68b0b56.zip` is a whole home, with a project, transcripts and hooks in
every harness, and with the release's own listing of its notes in `notes.json`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from stilltrue import Memory, worker
from stilltrue.base import notices
from stilltrue.config import routing
from stilltrue.gate import migration
from stilltrue.store import scan
from stilltrue.store.index_read import Catalog
from tests.hooks.payloads import context, event_name, payload
from tests.machines import Machine, make_remote
from tests.sandbox import BIN, cli, commit, git, make_project, needs_shell, write_files

posix_paths = pytest.mark.skipif(os.name == "nt", reason="the store was written with POSIX paths")


@pytest.fixture
def old(home):
    shutil.unpack_archive(Path(__file__).with_name("store-0.1.zip"), home / "old" / "stilltrue")
    return Machine(home, "old", make_remote(home / "remote.git"))


def test_the_first_releases_notes_are_all_there(old):
    notes = {note.text: note for note in old.list(all_workspaces=True)}
    assert set(notes) == {
        "Keep pull requests small",
        "Noor owns billing",
        "Ship with `ship.sh`",
        "Two\nlines [a: b]",
    }
    assert notes["Keep pull requests small"].pinned
    shipping = notes["Ship with `ship.sh`"]
    assert (shipping.workspace, shipping.tags, shipping.sources) == (
        "example.com/acme/shop",
        ("deploy",),
        ("session:one",),
    )
    assert [version.note.text for version in old.history(shipping.id)] == [
        "Ship by hand",
        "Ship with `ship.sh`",
    ]
    assert old.recall("who owns billing")[0].text == "Noor owns billing"
    assert old.texts("proposed") == ["Indent with tabs"]
    assert old.texts("retracted") == ["Lunch is at noon"]
    assert len(old.list("quarantined")) == 1


def test_the_first_releases_store_can_be_written_to_and_synced(old, home):
    old.approve(old.list("proposed")[0].id)
    old.restore(old.list("retracted")[0].id)
    old.sync()
    new = Machine(home, "new", home / "remote.git")
    new.sync()
    assert new.texts() == old.texts() and len(new.texts()) == 6


def test_a_note_of_the_first_release_gains_the_checks_that_it_lacked(home):
    shop = make_project(
        home / "shop", {"util.py": "def pack_all():\n    pass\n"}, "git@example.com:acme/shop"
    )
    repo, private = (Path(Memory(shop).paths()[name]) for name in ("repo", "private"))
    note = Memory(shop).retain("Call `pack_all` from `util.py`")
    lines = (repo / note.file).read_text().splitlines(keepends=True)
    write_files(
        repo, {note.file: "".join(line for line in lines if "pack_all" not in line or "[id:" in line)}
    )
    Memory(home).list()
    commit(repo)
    Path(scan.migrated_path(private)).unlink()
    shutil.rmtree(home / "stilltrue" / "cache")

    assert Memory(shop).show(note.id).unchecked == ()
    write_files(shop, {"util.py": "LIMIT = 3\n"})
    assert Memory(shop).show(note.id).verdict == "stale"


@pytest.fixture
def released(home, monkeypatch):
    """This home as 68b0b56 left it, with the paths in its files changed to this one's."""
    with zipfile.ZipFile(Path(__file__).with_name("store-68b0b56.zip")) as archive:
        for name in archive.namelist():
            data = archive.read(name)
            if b"\0" not in data and "/.git/" not in name:
                data = data.replace(b"/tmp/person", bytes(home)).replace(b"/opt/stilltrue/bin", bytes(BIN))
            write_files(home, {name: data})
    (home / "stilltrue").chmod(0o700)
    for private in home.glob("stilltrue/data/*/private"):
        private.chmod(0o700)
        with closing(sqlite3.connect(private / "state.db")) as db, db:
            db.execute(
                "UPDATE state SET key = replace(key, :old, :new), value = replace(value, :old, :new)",
                {"old": "/tmp/person", "new": str(home)},
            )
    monkeypatch.chdir(home / "shop")
    return Memory()


def by_text(memory, status="active"):
    return {note.text: note for note in memory.list(status)}


def assert_listed_as_released(memory, home):
    for status, listed in json.loads((home / "notes.json").read_text()).items():
        found = {note.id: note.to_json() for note in memory.list(status, all_workspaces=True)}
        queued = {key for key, note in found.items() if note["text"] == "Staging resets every night."}
        assert found.keys() - queued == {note["id"] for note in listed}
        for note in listed:
            assert {key: found[note["id"]][key] for key in note} == note


@posix_paths
def test_every_note_opens_as_it_was_and_no_file_of_notes_changes(released, home):
    repo = Path(released.paths()["repo"])
    before = {path: path.read_bytes() for path in repo.rglob("*.md")}
    assert_listed_as_released(released, home)
    assert {path: path.read_bytes() for path in repo.rglob("*.md")} == before
    assert [note.text for note in Memory(profile="personal").list()] == ["Water the plants on Sundays"]
    assert [each.detail for each in released.health() if each.status == "problem"] == []


@posix_paths
def test_a_migration_that_is_cut_short_runs_again(released, home, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, "_name_guessed_scopes", die)
        released.list()
    assert_listed_as_released(released, home)
    assert len(notices.read(released.paths()["private"])) == 1


@posix_paths
def test_its_checks_of_every_kind_still_judge_the_code(released, home):
    def texts(verdict):
        return {note.text for note in released.verify() if note.verdict == verdict}

    checked = {text for text, note in by_text(released).items() if note.specs}
    failing, untrusted = "Résumé: 山 \\d+", "Git has a help page"
    assert len(checked) == 20
    assert texts("verified") == checked - {failing, untrusted}

    emptied = {"package.json": "{}", "Makefile": "other:\n", "src/cart.py": "MAX_ITEMS = 60\n"}
    write_files(home / "shop", {**emptied, ".nvmrc": "22\n", "pyproject.toml": "[tool.shop]\ntimeout = 9\n"})
    commit(home / "shop")
    assert texts("stale") == {
        failing,
        "The sum is at `src/cart.py:5`",
        "Lint with `npm run lint`",
        "Release with `make ship`",
        "Call `total_price` from `src/cart.py`",
        "Pass it as `total_price(items, tax_rate)`",
        "Prices have one function",
        "`MAX_ITEMS` is 50",
        "`pyproject.toml` sets `timeout = 5`",
        "We use httpx",
        "We are on React 18",
        "Node 20 is required",
    }


@posix_paths
def test_what_waited_in_its_queues_is_served(released, home):
    released.list()
    (notice,) = notices.read(released.paths()["private"])
    assert "The old changelog is frozen" in notice
    worker.main("corporate", str(home / "shop"), "learn")
    assert "Staging resets every night." in by_text(released, "proposed")
    assert any("generated files" in text for text in by_text(released, "proposed"))


@posix_paths
def test_what_was_under_way_can_be_finished(released, home):
    assert [note.text for note in released.save_checkout().notes] == ["Rebase on Mondays"]
    assert [change.text for change in released.undo_dream().changes] == ["The preview is on port 5174 today"]
    released.approve(*(note.id for note in released.list("proposed")))
    released.restore(by_text(released, "retracted")["Lunch is at noon"].id)
    write_files(home / "shop", {"docs/RULES.md": "- Review every migration twice\n"})
    released.import_notes("docs/RULES.md")

    notes = by_text(released)
    assert {"Ship with `scripts/deploy.sh`.", "Review every migration twice"} <= notes.keys()
    assert not {"Use npm", "Name branches after tickets"} & notes.keys()
    assert notes["Lunch is at noon"].when == ("canteen",)
    assert notes["Squash before merging"].paths == ("src/**/*.{ts,tsx}",)
    released.set_setting("auto_sync", "false")
    assert released.sync(str(make_remote(home / "remote.git"))).pushed
    assert "Lunch is at noon" in git(home / "remote.git", "log", "--all", "-p")


@posix_paths
@needs_shell
def test_a_hook_does_not_read_its_index_whose_checks_have_another_form(released, home):
    released.list()
    settings = routing.resolve(str(home / "shop"))
    with closing(sqlite3.connect(settings.index)) as db:
        db.execute("PRAGMA user_version = 5000")
    assert Catalog.open(settings) is None


def test_the_hook_commands_that_it_installed_still_run(released, home):
    files = {
        "claude-code": ".claude/settings.json",
        "codex": ".codex/hooks.json",
        "cursor": ".cursor/hooks.json",
        "devin": ".config/devin/config.json",
        "gemini": ".gemini/settings.json",
    }
    for harness, file in files.items():
        installed = json.loads((home / file).read_text())["hooks"]
        env = {**os.environ, **({"DEVIN_PROJECT_DIR": str(home / "shop")} if harness == "devin" else {})}
        for hook, wanted in (("start", "Keep pull requests small"), ("prompt", "Noor owns billing")):
            (entry,) = installed[event_name(harness, hook)]
            command = entry.get("hooks", [entry])[0]["command"]
            sent = json.dumps(
                payload(harness, hook, home / "shop", harness + hook, prompt="who owns billing?")
            )
            done = subprocess.run(command, shell=True, input=sent.encode(), capture_output=True, env=env)
            assert wanted in context(json.loads(done.stdout)), harness
    cli("uninstall-hooks")
    assert [file for file in files.values() if "stilltrue-" in (home / file).read_text()] == []
