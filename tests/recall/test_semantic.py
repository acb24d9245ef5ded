import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from stilltrue.config import routing
from stilltrue.recall import semantic
from tests.sandbox import eventually, run

CAR = "The automobile must be refuelled before it is handed back."
QUESTION = "fill the car with petrol"


def vectors(memory):
    with closing(sqlite3.connect(memory.paths()["index"])) as db:
        return db.execute("SELECT count(*) FROM search_vectors").fetchone()[0]


@pytest.fixture
def clever(memory, model_folder):
    memory.set_setting("semantic_model", model_folder)
    assert memory.set_setting("semantic", True) is None
    return memory


def test_it_is_off_until_asked_for(memory, project):
    memory.retain(CAR)
    assert memory.recall(QUESTION) == []
    assert semantic.problem(routing.resolve(str(project))) is None


@pytest.mark.parametrize("damaged", [False, True])
def test_without_a_model_everything_falls_back_and_says_why(memory, project, home, ask, damaged):
    if damaged:
        for name in ("model.onnx", "tokenizer.json"):
            Path(home, name).write_text("not a model")
    memory.set_setting("semantic_model", str(home))
    memory.set_setting("semantic_prompt", True)
    done = run("stilltrue", "config", "set", "semantic", "true")
    assert (done.returncode, "words alone" in done.stderr) == (0, True)
    assert run("stilltrue", "retain", "Deploy on Tuesdays.").returncode == 0
    assert "Tuesdays" in run("stilltrue", "recall", "deploy").stdout
    assert "Tuesdays" in ask("deploy it")
    assert "words alone" in run("stilltrue", "doctor").stdout


def test_the_prompt_setting_alone_is_reported_as_idle(memory):
    assert "until `semantic` is true" in memory.set_setting("semantic_prompt", True)


def test_recall_finds_a_note_that_shares_no_word(clever):
    clever.retain("Money is kept in whole cents.")
    clever.retain(CAR)
    assert [note.text for note in clever.recall(QUESTION)] == [CAR]


def test_vectors_follow_writes(clever):
    note = clever.retain("Money is kept in whole cents.")
    assert vectors(clever) == 1
    clever.supersede(note.id, CAR)
    assert [found.id for found in clever.recall(QUESTION)] == [note.id]
    clever.retract(note.id)
    assert vectors(clever) == 0


def test_notes_from_before_are_embedded_the_rest_in_the_background(memory, stock, model_folder):
    stock([f"Shelf {n}." for n in range(300)])
    memory.set_setting("semantic_model", model_folder)
    memory.set_setting("semantic", True)
    assert eventually(lambda: vectors(memory) == 300)


def test_the_prompt_hook_uses_the_model_only_by_its_own_setting(clever, ask):
    clever.retain(CAR)
    assert ask(QUESTION) == ""
    clever.set_setting("semantic_prompt", True)
    assert CAR in ask(QUESTION)
    assert ask("thanks", session="two") == ""
