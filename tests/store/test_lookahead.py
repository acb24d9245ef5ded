"""A large import, whose texts a second process reads meanwhile, gives what a small one does."""

import sys
from os.path import expandvars

import pytest

from stilltrue.base import lookahead
from stilltrue.base.lookahead import Lookahead
from tests.leaks import TOKEN
from tests.sandbox import write_files

TEXTS = ["Use npm for installs", "Use pnpm for installs", f"The key is {TOKEN}", "Run `make ship` on Fridays"]


@pytest.fixture(autouse=True)
def any_batch_is_large(monkeypatch):
    monkeypatch.setattr(lookahead, "FEWEST_TEXTS", 1)


def test_the_other_process_answers_for_the_texts_that_it_was_given(monkeypatch):
    monkeypatch.setenv("WHEN", "early")
    ahead = Lookahead()
    ahead.start({expandvars: ["$WHEN"]})
    assert ahead.call(expandvars, "$WHEN") == "early"
    monkeypatch.setenv("WHEN", "late")
    assert [ahead.call(expandvars, text) for text in ("$WHEN", "$WHEN!")] == ["early", "late!"]


@pytest.mark.parametrize("fate", ["works", "never starts", "dies", "prints noise"])
def test_an_import_is_screened_and_indexed_whatever_the_process_does(memory, project, monkeypatch, fate):
    if fate == "dies":
        monkeypatch.setattr(lookahead, "_PROGRAM", "raise SystemExit(1)")
    elif fate == "prints noise":
        monkeypatch.setattr(lookahead, "_PROGRAM", 'print(end="!", flush=True)' + lookahead._PROGRAM)
    elif fate == "never starts":
        monkeypatch.setattr(sys, "executable", str(project / "no-python"))
    write_files(project, {"notes.md": "".join(f"- {text}\n" for text in TEXTS)})
    notes = memory.import_notes(project / "notes.md").notes
    assert [note.status for note in notes] == ["active", "active", "quarantined", "active"]
    assert notes[1].conflicts_with == (notes[0].id,)
    assert memory.recall("Fridays")[0].unchecked == ("make ship",)
    assert TEXTS[3] in memory.prime(command="make ship").context
