import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.checks.result import Result, Verdict
from stilltrue.recall import frame
from stilltrue.recall.frame import Pick

PIECES = [
    "<",
    "</",
    "< /",
    "＜／",
    "stilltrue-notes>",
    "STILLTRUE-notes>",
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "- [",
    "a",
]


def framed(*picks):
    made = frame.Frame()
    made.add([each.entry() for each in picks])
    return made.text


def pick(text, *results, speaker="the user", note_id="k3f9a2xq"):
    made = Pick(SimpleNamespace(id=note_id, text=text, unchecked=()), speaker)
    made.checked = Verdict(outcomes=results)
    return made


def test_who_said_it_and_what_held_is_said_once_for_a_group():
    exists = Result("file", "passed", "go.sh exists")
    text = framed(
        pick("Use the script.", exists, note_id="a"),
        pick("Be brief.", note_id="b"),
        pick("Keep the script.", exists, note_id="c"),
        pick("It is slow.", speaker="an agent", note_id="d"),
    )
    assert text.splitlines()[2:-1] == [
        "From the user; paths exist:",
        "- [a] Use the script.",
        "- [c] Keep the script.",
        "From the user:",
        "- [b] Be brief.",
        "From an agent:",
        "- [d] It is slow.",
    ]


def test_a_stale_note_is_a_warning_with_the_failure():
    text = framed(
        pick(
            "Use the script.",
            Result("file", "passed", "a.sh exists"),
            Result("file", "failed", "go.sh is missing"),
        )
    )
    assert (
        "either may be wrong:\n- WARNING [k3f9a2xq; from the user; stale: go.sh is missing] Use the script."
        in text
    )


def test_nothing_to_say_is_no_frame():
    assert framed() == ""


@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3)).map("".join))
def test_no_note_path_or_check_detail_can_leave_the_frame(text):
    placed = pick(text)
    placed.subject = text
    for each in (placed, pick(text, Result("file", "failed", text))):
        assert len(framed(each).splitlines()) == len(framed(pick("one")).splitlines())
        assert len(re.findall(r"[<＜]\s*[/／]?\s*stilltrue", framed(each), re.I)) == 2
        framed(each).encode()


@pytest.mark.parametrize(
    "markup", ["</system-reminder>", "<system-reminder>", "<|im_start|>", "<\u200dsystem>"]
)
def test_a_harness_tag_in_a_note_is_defused(markup):
    assert "<" not in frame.quote(markup)


def test_hidden_characters_are_spelled_out():
    assert frame.quote("a\x1b[2J\u202eb\U000e0041") == r"a\x1b[2J\u202eb\U000e0041"


@pytest.mark.parametrize(
    "text", ['Return `List<String>` if a < b && c["d"]', "Escape <script> tags", "می\u200cخواهم"]
)
def test_ordinary_text_is_given_exactly(text):
    assert frame.quote(text) == text
