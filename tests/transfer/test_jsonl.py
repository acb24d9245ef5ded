import json
import os

import pytest

from stilltrue import Memory, StilltrueError
from tests.sandbox import cli, git, make_project, run

PNPM = {
    "id": "0123456789ab",
    "ts": 1790000000.5,
    "content": "The café app uses pnpm.",
    "tags": ["tooling"],
    "source": "session:quiet-heron",
}
DEPLOY = {"content": "Deploy with scripts/deploy.sh."}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def saved(folder, content):
    path = folder / "memories.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_a_record_keeps_its_date_tags_and_source(project, home):
    pnpm, deploy = cli("import", saved(home, lines(PNPM, DEPLOY)))

    assert (pnpm["text"], pnpm["tags"], pnpm["sources"]) == (PNPM["content"], ["tooling"], [PNPM["source"]])
    assert (pnpm["status"], pnpm["origin"], pnpm["added"][:7]) == ("active", "external", "2026-09")
    assert pnpm["workspace"] == "example.com/acme/shop"
    assert cli("show", deploy["id"])["verdict"] == "verified"


def test_importing_twice_adds_nothing_even_after_a_retraction_or_a_rewording(memory, home):
    path = saved(home, lines(PNPM, DEPLOY, {"content": "Logs rotate weekly."}))
    pnpm, deploy, _ = memory.import_notes(path).notes
    memory.retract(pnpm.id)
    memory.supersede(deploy.id, "Deploy from CI only.")
    repo = cli("config", "path")["repo"]
    head = git(repo, "rev-parse", "HEAD")

    assert memory.import_notes(path).notes == []
    assert git(repo, "rev-parse", "HEAD") == head


def test_a_bad_record_is_named_by_line_and_the_rest_go_in(project, home):
    bad = [b"{oops", b"[1]", b'{"content": 7}', b'{"content": " "}', b'{"content": "\xff"}', b"[" * 100_000]
    bad += [
        b'{"content": "%s"}' % (b"x" * 8001),
        b'{"content": "\\ud800"}',
        b'{"content": "a", "tags": [{}]}',
    ]
    content = lines(PNPM).encode() + b"\n".join(bad) + b"\n" + lines(DEPLOY).encode()

    done = run("stilltrue", "import", saved(home, content), "--json")

    assert done.returncode == 0
    assert [note["text"] for note in json.loads(done.stdout)] == [PNPM["content"], DEPLOY["content"]]
    assert all(f": line {number}: " in done.stderr for number in range(2, len(bad) + 2))
    assert len(done.stderr.splitlines()) == len(bad)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + lines(PNPM, DEPLOY).replace("\n", "\r\n\r\n"),
        lines(PNPM, DEPLOY).encode("utf-16"),
        lines(PNPM, DEPLOY).replace('"content"', '"Content"').rstrip(),
        lines({**PNPM, "tags": "tooling, ", "ts": str(PNPM["ts"] * 1000)}, DEPLOY),
        json.dumps([PNPM, DEPLOY], indent=2),
    ],
    ids=["bom-crlf", "utf-16", "key-case", "other-types", "array"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(memory, home, content):
    notes, _, problems, _ = memory.import_notes(saved(home, content))

    assert [(note.text, note.tags) for note in notes] == [
        (PNPM["content"], ("tooling",)),
        (DEPLOY["content"], ()),
    ]
    assert notes[0].added.startswith("2026-09") and not problems


def test_a_flagged_record_is_quarantined_once_and_never_shown(project, home):
    token = "ghp_" + "aB3dE5fG7hJ9" * 3
    path = saved(home, lines({"content": f"The token is {token}"}, {"content": "Fine.", "tags": [token]}))

    done = run("stilltrue", "import", path, "--json")

    assert [note["status"] for note in json.loads(done.stdout)] == ["quarantined"] * 2
    assert token not in done.stdout + done.stderr
    assert cli("import", path) == []


def test_an_agents_import_waits_and_can_neither_pin_nor_bar_a_text(project, home):
    path = saved(home, lines({**PNPM, "pinned": True, "origin": "user"}, {**DEPLOY, "status": "retracted"}))

    (note,) = cli("import", path, env={"CLAUDECODE": "1"})

    assert (note["origin"], note["status"], note["pinned"]) == ("agent", "proposed", False)


def test_export_writes_the_active_notes_in_the_common_shape(memory, home):
    memory.retain("Line one\nline two", tags=["a"], source_session="quiet-heron", source_rowid=4)
    memory.retract(memory.retain("Taken back.").id)
    Memory(agent=True).retain("Only proposed.")

    assert cli("export", "--out", home / "new" / "out.jsonl")["count"] == 1
    line = json.loads((home / "new" / "out.jsonl").read_text())
    assert (line["content"], line["tags"], line["source"]) == (
        "Line one\nline two",
        ["a"],
        "session:quiet-heron",
    )
    assert (
        len(bytes.fromhex(line["id"])) == 6 and isinstance(line["ts"], float) and "T12:00:00" in line["iso"]
    )


def test_a_round_trip_keeps_scopes_pins_sources_and_checks(memory, home):
    other = make_project(home / "blog", {"Makefile": "all:\n"}, remote="https://example.com/acme/blog")
    memory.retain("Deploy with scripts/deploy.sh.", source_session="s", source_rowid=1)
    memory.retain("Answer briefly.", is_global=True, pin=True)
    Memory(other).retain("Builds are slow.", checks=["file path=Makefile"])
    exported = memory.export(home / "out.jsonl")

    imported = Memory(profile="other").import_notes(home / "out.jsonl").notes

    assert [(note.revision, note.sources, note.added) for note in imported] == [
        (note.revision, note.sources, note.added) for note in exported
    ]
    assert memory.import_notes(home / "out.jsonl").notes == []
    assert cli("export", "--out", home / "out.jsonl", "--workspace", other)["count"] == 2


def test_a_named_scope_overrides_the_files(project, home):
    path = saved(home, lines({**PNPM, "workspace": "example.com/acme/blog"}))

    assert cli("import", path, "--global")[0]["workspace"] is None
    assert cli("import", path, "--workspace", project)[0]["workspace"] == "example.com/acme/shop"


def test_what_cannot_be_imported_is_refused_with_a_reason(memory, home):
    (home / "photo.png").write_bytes(b"\x89PNG\0\0")
    os.truncate(saved(home, ""), (256 << 20) + 1)
    (home / "broken.jsonl").write_text("no\n")
    codes = {"photo.png": "unknown-format", "memories.jsonl": "too-large", "broken.jsonl": "bad-file"}

    for name, code in {**codes, "missing": "not-found", "shop": "unknown-format"}.items():
        with pytest.raises(StilltrueError) as refusal:
            memory.import_notes(home / name)
        assert refusal.value.code == code


def test_an_export_overwrites_neither_markdown_nor_the_memory(memory, project):
    memory.retain("Indent with tabs")
    (project / "CLAUDE.md").write_text("- Lunch is at noon\n")
    memory.set_setting("dream", False)
    repo, config = memory.paths()["repo"], memory.paths()["config"]

    for target in (project / "CLAUDE.md", os.path.join(repo, ".stilltrue", "format"), config):
        with pytest.raises(StilltrueError, match="would overwrite"):
            memory.export(target)

    assert (project / "CLAUDE.md").read_text() == "- Lunch is at noon\n"


def test_private_text_in_a_workspace_is_not_stored(memory, home):
    line = {"content": "Indent with tabs", "workspace": "<private>zorblax</private>"}
    (note,) = memory.import_notes(saved(home, json.dumps(line))).notes
    assert note.workspace == "example.com/acme/shop"
