import re

import pytest

from stilltrue import Memory
from tests.sandbox import cli, write_files

RULES = """\
# Rules

Prose is not a note.

- Deploy with `scripts/deploy.sh`,
  never by hand.
- **Before a release:**
  - bump the version

```sh
- not a bullet
```

## Never do this

- Push to main
- Don't skip the review
"""
REPO = {
    "MEMORY.md": "# Memory\n\n- Likes short answers [added: 2026-03-01]\n\n## Index\n- [[projects/shop]]\n",
    "projects/shop.md": "- Prices are in cents [source: https://example.com/1] [source: https://example.com/2]\n"
    "  - Refunds too\n",
    "projects/blog.md": "- Posts are markdown [origin: user; tags: posts]\n",
    "README.md": "- This repo is my memory\n",
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "pasted": lambda text: text.replace("\n- ", "\n-\xa0").encode(),
}


def texts(result):
    return [note.text for note in result.notes]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", ["CLAUDE.md", "agents.md", ".cursorrules", ".cursor/rules/style.mdc"])
def test_the_bullets_of_an_instruction_file_come_with_what_they_need_to_stand_alone(
    memory, project, name, saved
):
    write_files(project, {name: SAVED[saved](RULES)})

    assert texts(memory.import_notes(name)) == [
        "Deploy with `scripts/deploy.sh`, never by hand.",
        "**Before a release:** bump the version",
        "Never do this: Push to main",
        "Don't skip the review",
    ]
    assert memory.import_notes(name).notes == []


def test_a_project_folder_gives_its_instruction_files_and_not_its_documents(memory, project):
    files = {"AGENTS.md": "- One\n", ".cursor/rules/a/b.mdc": "---\nglobs: *.py\n---\n- Two\n"}
    write_files(project, {**files, "docs/guide.md": "- Three\n", "NOTES.md": "- Four\n"})

    assert sorted(texts(memory.import_notes("."))) == ["One", "Two"]
    assert texts(Memory(profile="other").import_notes(".cursor/rules")) == ["Two"]


def test_a_pi_mem_folder_keeps_its_checks_and_trusts_no_command(memory, project, home):
    script = (project / "scripts" / "deploy.sh").as_posix()
    front = (
        f'  - kind: grep  path: {script}  needle: "echo deploy"  # why\n  - kind: cmd  run: "git --version"\n'
    )
    write_files(
        home / "pi",
        {
            "deploy.md": f"---\nname: deploy\nverify:\n{front}---\nReleases go through the script.\n",
            "odd.md": "---\nname: odd\nverify:\n  - kind: http\n---\nThe status page is public.\n",
            "binary.md": b"\0\0",
        },
    )

    (deploy, odd), _, problems, _ = memory.import_notes(home / "pi")

    assert [check["result"] for check in cli("show", deploy.id)["checks"]] == ["passed", "unrunnable"]
    assert (odd.text, odd.specs) == ("The status page is public.", ())
    assert "binary.md" in problems[0] and "odd.md: line 6" in problems[1]


def test_claude_codes_memory_folder_goes_to_the_project_that_it_is_about(project, home):
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    note = (
        "---\nname: prs\ndescription: PR size\nmetadata:\n  type: feedback\n---\nKeep pull requests small.\n"
    )
    write_files(folder, {"MEMORY.md": "- [PRs](prs.md) - how big\n", "prs.md": note})

    (imported,) = cli("import", folder, cwd=home)

    assert (imported["text"], imported["tags"]) == ("Keep pull requests small.", ["feedback"])
    assert (imported["workspace"], imported["pinned"]) == ("example.com/acme/shop", False)


@pytest.mark.parametrize("saved", SAVED)
def test_an_agent_memory_repo_keeps_scopes_dates_sources_and_what_always_applies(memory, home, saved):
    write_files(home / "repo", {name: SAVED[saved](text) for name, text in REPO.items()})

    always, blog, shop = memory.import_notes(home / "repo").notes

    assert (always.workspace, always.pinned, always.added) == (None, True, "2026-03-01")
    assert (blog.workspace, blog.origin, blog.tags) == ("blog", "external", ("posts",))
    assert (shop.workspace, shop.text) == ("example.com/acme/shop", "Prices are in cents\n- Refunds too")
    assert len(shop.sources) == 2
    assert memory.import_notes(home / "repo").notes == []


def test_a_lone_page_keeps_its_checks_and_goes_to_this_workspace(memory, home):
    write_files(home, {"notes.md": "- Releases are scripted\n  - verify: file path=scripts/deploy.sh\n"})

    (note,) = memory.import_notes(home / "notes.md").notes

    assert (note.workspace, memory.show(note.id).verdict) == ("example.com/acme/shop", "verified")


def test_our_own_repo_imports_whole_into_another_profile(memory):
    kept = [
        memory.retain("Deploy with scripts/deploy.sh.\nAsk first.", pin=True),
        memory.retain("Hi", is_global=True),
    ]

    imported = Memory(profile="other").import_notes(cli("config", "path")["repo"]).notes

    assert {note.revision for note in imported} == {note.revision for note in kept}


def test_a_bullet_keeps_its_code_block_and_a_bold_label_goes_with_its_items(memory, project):
    rules = "- Build with:\n  ```sh\n  make all\n  ```\n- **Style**\n  - Use tabs\n"
    write_files(project, {"AGENTS.md": rules})

    notes = memory.import_notes(project / "AGENTS.md").notes

    assert [note.text for note in notes] == ["Build with:\n```sh\nmake all\n```", "**Style**: Use tabs"]
    assert memory.import_notes(project / "AGENTS.md").notes == []
