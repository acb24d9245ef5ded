import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.checks.verdict import SavedResult, Verdict
from stilltrue.recall import frame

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


def row(text):
    return SimpleNamespace(id="k3f9a2xq", origin="user", text=text, unchecked=())


def test_a_verified_note_says_what_was_checked():
    line = frame.entry(row("Use the script."), Verdict(outcomes=[SavedResult("passed", "go.sh exists")]))
    assert line == "- [k3f9a2xq; from user; verified: go.sh exists] Use the script."


def test_a_stale_note_is_a_warning_with_the_failure():
    results = [SavedResult("passed", "a.sh exists"), SavedResult("failed", "go.sh is missing")]
    line = frame.entry(row("Use the script."), Verdict(outcomes=results))
    assert line == "- WARNING [k3f9a2xq; from user; stale: go.sh is missing] Do not rely on: Use the script."


def test_the_fixed_text_names_no_verdict():
    text = frame.wrap([frame.entry(row("Be brief."), Verdict()), frame.rest(["a"])]).lower()
    assert "verified" not in text
    assert "stale" not in text


def test_nothing_to_say_is_no_frame():
    assert frame.wrap([]) == ""


@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3)).map("".join))
def test_no_note_or_check_detail_can_leave_the_frame(text):
    framed = frame.wrap([frame.entry(row(text), Verdict(outcomes=[SavedResult("failed", text)]))])
    assert len(framed.splitlines()) == len(frame.wrap(["one"]).splitlines())
    assert len(re.findall(r"[<＜]\s*[/／]?\s*stilltrue", framed, re.I)) == 2
    framed.encode()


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
