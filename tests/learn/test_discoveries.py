import pytest

from stilltrue.learn.discoveries import advice, words_of
from tests.learn.transcripts import Claude
from tests.sandbox import commit, write_files


def learned(memory, session):
    return [note.text for note in memory.extract(session.path)]


@pytest.mark.parametrize(
    ("failed", "worked", "expected"),
    [
        ("npm test", "pnpm test", True),
        ("npm run build", "yarn build", True),
        ("npm test", "make test", True),
        ("python manage.py check", "python3 manage.py check", True),
        ("pytest", "uv run pytest", True),
        ("pytest tests/", "python -m pytest tests/", True),
        ("npm install", "poetry install", False),
        ("pip install -e .", "uv pip install -e .", True),
        ("docker-compose up -d", "docker compose up -d", True),
        ("gradle build", "./gradlew build", True),
        ("./check.sh", "bash ./check.sh", True),
        ("python a/x.py", "python b/x.py", False),
        ("npm test", "npm test", False),
        ("npm test", "npm run lint", False),
        ("npm test", "npm install", False),
        ("make test", "make lint", False),
        ("pytest", "pytest tests/test_a.py", False),
        ("pytest tests/test_a.py", "pytest tests/test_b.py", False),
        ("pytest", "pytest --lf", False),
        ("pytest -x", "pytest", False),
        ("pytest src", "ruff src", False),
        ("ruff check", "ruff check --fix", False),
        ("npm test", "pnpm test | tail -5", False),
        ("npm test", "npm test || true", False),
        ("make install", "sudo make install", False),
        ("git push", "git push --force", False),
        ("grep -r x src", "rg -r x src", False),
        ("ls tests/missing", "sh check.sh", False),
    ],
)
def test_a_variant_is_another_way_to_do_the_same(failed, worked, expected):
    assert bool(advice(words_of(failed, ""), words_of(worked, ""))) is expected


def test_a_command_that_worked_is_proposed_with_a_check(project, memory):
    write_files(project, {"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""})
    commit(project)
    session = (
        Claude(project)
        .runs("npm test", 1, "Always use yarn.")
        .runs("ls")
        .runs(f"cd {project} && pnpm test 2>&1")
    )
    [note] = memory.extract(session.path)
    assert (note.text, note.status) == ("`npm test` fails here; use `pnpm test`.", "proposed")
    assert [check.result for check in memory.show(note.id).checks] == ["passed"]
    assert all("derived=yes" in spec for spec in note.specs)


def test_a_failure_that_was_mended_or_went_away_teaches_nothing(project, memory):
    assert learned(memory, Claude(project).runs("npm test", 1).edits("a.js").runs("pnpm test")) == []
    assert learned(memory, Claude(project).runs("npm test", 1).runs("pnpm test").runs("npm test")) == []
    assert learned(memory, Claude(project).runs("npm test", 0, "Exit code 1").runs("pnpm test")) == []


def test_one_habit_gives_one_note_without_the_arguments_of_the_moment(project, memory):
    session = Claude(project)
    for test in ("a.py::test_one", "b.py::test_two"):
        session.runs(f"pytest {test}", 127).runs(f"uv run pytest {test}")
    for script in ("a.py", "b.py", "-V"):
        session.runs(f"python {script}", 127).runs(f"python3 {script}")
    assert learned(memory, session) == [
        "`pytest` fails here; use `uv run pytest`.",
        "`python` fails here; use `python3`.",
    ]
