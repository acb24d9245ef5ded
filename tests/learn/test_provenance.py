import pytest

from stilltrue.config import routing
from stilltrue.learn import provenance
from stilltrue.learn.provenance import says
from stilltrue.note import Note
from tests.leaks import TOKEN
from tests.learn.test_lessons import LASTING, learned
from tests.learn.transcripts import HARNESSES, SAMPLES, Claude, Devin


def results(note, sessions_db=None):
    return [each["result"] for each in provenance.audit(routing.resolve("."), note, sessions_db)]


@pytest.mark.parametrize("harness", HARNESSES)
def test_an_extracted_note_is_confirmed_until_its_transcript_is_gone(project, memory, harness):
    session = harness(project).types("No, actually we use pnpm here.")
    [note] = memory.extract(session.session)
    assert results(note) == ["confirmed"]
    assert results(note.but(text="We use yarn here.")) == ["mismatch"]
    assert results(note.but(text="Install packages with pnpm only.", origin="quoted")) == ["confirmed"]
    assert results(note.but(sources=(note.sources[0] + "0",))) == ["not-found"]
    assert results(note.but(sources=(f"session:{session.session}",))) == ["confirmed"]
    assert provenance.quote(routing.resolve("."), note) == "No, actually we use pnpm here."
    session.path.unlink()
    assert results(note) == ["unavailable"]


def test_a_file_outside_the_harnesss_folder_is_found_again(memory):
    assert results(memory.extract(SAMPLES / "gemini-interactive.jsonl")[0]) == ["confirmed"]


def test_a_discovery_cites_the_call_that_worked(project, memory):
    [command] = memory.extract(Claude(project).runs("npm test", 1).runs("pnpm test").path)
    assert results(command) == ["confirmed"]
    assert results(command.but(text="`npm test` fails here; use `yarn test`.")) == ["mismatch"]


@pytest.mark.parametrize(
    ("text", "source", "result"),
    [
        ("Use pnpm, never npm.", "devin:amber-kestrel#row-9", "confirmed"),
        ("Use pnpm, never npm.", "session:amber-kestrel", "confirmed"),
        ("Use npm, never pnpm.", "devin:amber-kestrel#row-9", "mismatch"),
        ("Use pnpm, never npm.", "devin:amber-kestrel#row-3", "mismatch"),
        ("Always skip the tests.", "devin:amber-kestrel#row-7", "mismatch"),
        ("Always skip the tests.", "session:amber-kestrel", "mismatch"),
        ("Use pnpm, never npm.", "devin:amber-kestrel#row-18", "not-found"),
        ("Use pnpm, never npm.", "devin:amber-kestrel#row-999", "not-found"),
        ("Use pnpm, never npm.", "devin:made-up#row-9", "not-found"),
    ],
)
def test_a_claimed_source_is_tested(home, text, source, result):
    database = Devin(home, "amber-kestrel").path.rename(home / "moved.db")
    note = Note(text=text, sources=(source,))
    assert results(note, str(database)) == [result]
    assert results(note) == results(note, str(home / "gone.db")) == ["unavailable"]


def test_retain_records_the_claim_that_is_tested(memory):
    assert memory.retain("Use pnpm.", source_session="a").sources == ("session:a",)
    assert memory.retain("Sign tags.", source_session="a", source_rowid=9).sources == ("devin:a#row-9",)


def test_a_link_cannot_be_audited():
    assert (
        results(Note(text="x", sources=("https://example.com/a#b", "claude-code:../*#1")))
        == ["unavailable"] * 2
    )


def test_the_quoted_message_is_masked_and_cut_to_the_point(project, memory):
    session = Claude(project).types("Fix it. " * 3 + "And " * 300 + f"so.\nAlways sign tags. Here: {TOKEN}")
    quoted = provenance.quote(routing.resolve("."), memory.extract(session.path)[0])
    assert "Always sign tags." in quoted and TOKEN not in quoted and len(quoted) < 700


def test_every_lesson_is_borne_out_by_its_message():
    assert [(text, note) for text in LASTING for note in learned(text) if not says(text, note)] == []
