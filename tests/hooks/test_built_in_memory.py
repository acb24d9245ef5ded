"""Claude Code's and Gemini's own memories: checked, offered for review, and never written."""

import re

import pytest

from stilltrue import Memory
from stilltrue.memory.context import Context
from stilltrue.memory.learn import offer_built_in
from tests.hooks.payloads import context, fire
from tests.sandbox import commit, eventually, git, write_files

TEXT = "Deploy with `scripts/deploy.sh`, since the pipeline is off."
NOTE = f"---\nname: deploys\ndescription: How to deploy\nmetadata:\n  type: project\n---\n\n{TEXT}\n"


@pytest.fixture(params=["claude-code", "gemini"])
def owner(request, project, home):
    """A harness that has saved one note, and the note's file."""
    if request.param == "gemini":
        folder = home / ".gemini/tmp/shop"
        write_files(folder, {".project_root": str(project), "memory/MEMORY.md": f"- {TEXT}\n"})
        return request.param, folder / "memory/MEMORY.md"
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    write_files(folder, {"deploys.md": NOTE, "MEMORY.md": "- [Deploys](deploys.md) - how to deploy\n"})
    return request.param, folder / "deploys.md"


def offered(project):
    offer_built_in(Context(str(project), None, agent=False))
    return Memory().list("proposed")


def test_a_note_waits_for_review_and_then_reaches_only_the_other_harnesses(project, owner):
    harness, path = owner
    Memory().set_setting("review", [])
    before = path.read_bytes()
    assert TEXT not in context(fire("codex", "start", project))
    (note,) = eventually(lambda: Memory().list("proposed"))
    assert (note.text, note.origin) == (TEXT, "agent")

    Memory().approve(note.id)

    assert TEXT in context(fire("codex", "start", project, "two"))
    assert TEXT not in context(fire(harness, "start", project, "three"))
    assert offered(project) == [] and path.read_bytes() == before


def test_a_rejected_note_stays_rejected(project, owner):
    Memory().retract(offered(project)[0].id)
    owner[1].write_text(owner[1].read_text() + "\n")
    assert offered(project) == []


def test_a_proposal_follows_its_file(project, owner):
    offered(project)
    owner[1].write_text(owner[1].read_text().replace("is off", "is off for good"))
    assert [note.text[-9:] for note in offered(project)] == ["for good."]
    owner[1].unlink()
    assert offered(project) == []


def test_its_own_harness_is_warned_when_it_goes_stale(project, owner):
    harness, path = owner
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)
    answer = fire(harness, "start", project)
    assert f"{path.name}:" in context(answer) and "was renamed to scripts/ship.sh" in context(answer)
    assert "--fix" not in answer["systemMessage"] and "its own memory" in answer["systemMessage"]
    assert "WARNING" not in context(fire("codex", "start", project, "two"))


def test_of_the_persons_gemini_file_only_geminis_additions_are_offered(project, home):
    write_files(
        home, {".gemini/GEMINI.md": "- Be brief.\n\n## Gemini Added Memories\n- The user is in Lisbon.\n"}
    )
    assert [(note.text, note.workspace) for note in offered(project)] == [("The user is in Lisbon.", None)]


def test_another_projects_memory_is_not_offered(project, home):
    write_files(
        home / ".gemini/tmp/shop-1", {".project_root": f"{project}-2", "memory/MEMORY.md": f"- {TEXT}\n"}
    )
    write_files(home / ".claude/projects/-other/memory", {"deploys.md": NOTE})
    assert offered(project) == []
