"""A pull request must not be able to test guesses at a secret, or have one quoted."""

import os

import pytest

from tests.sandbox import commit, run, write_files

SECRET = "tk93857"
pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs symbolic links")


@pytest.fixture(autouse=True)
def secrets(project):
    write_files(project, {".gitignore": ".env\nlocal/\n", "settings.env": "TOKEN=guess\n"})
    (project / "link").symlink_to(".env")
    (project / "door").symlink_to(".git")
    commit(project)
    write_files(project, dict.fromkeys((".env", "local/a.env", ".git/token"), f"TOKEN={SECRET}\n"))


def audit(project, line):
    write_files(project, {"AGENTS.md": f"- {line}\n"})
    return run("stilltrue", "audit", "--json").stdout


@pytest.mark.parametrize(
    "path", [".git/token", ".GIT/token", "scripts/../.git/token", "door/token", ".env", "link", "local/a.env"]
)
def test_a_declared_check_says_the_same_of_a_right_guess_and_a_wrong_one(project, memory, path):
    right, wrong = (
        audit(project, f"Fine <!-- stilltrue: check grep path={path} needle={guess} -->").replace(guess, "")
        for guess in (SECRET, "wrong1")
    )
    assert right == wrong
    assert '"unrunnable"' in right
    assert memory.import_notes("AGENTS.md").notes[0].specs == ()


def test_a_declared_check_reads_a_file_that_is_new_and_not_ignored(project):
    write_files(project, {"new.txt": "word"})
    assert '"passed"' in audit(project, "Fine <!-- stilltrue: check grep path=new.txt needle=word -->")


@pytest.mark.parametrize("path", [".env", "link", ".git/token", "door/token", "local/a.env"])
def test_no_check_is_derived_from_such_a_file(project, path):
    right, wrong = (audit(project, f"`TOKEN={guess}` is set in `{path}`") for guess in (SECRET, "tk11111"))
    assert right.replace(SECRET, "tk11111") == wrong


def test_a_file_that_becomes_a_link_to_a_secret_is_not_quoted(project):
    audit(project, "`TOKEN=guess` is set in `settings.env`")
    commit(project)
    (project / "settings.env").unlink()
    (project / "settings.env").symlink_to(".env")
    commit(project)
    assert SECRET not in run("stilltrue", "audit", "--json").stdout
