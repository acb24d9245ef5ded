import pytest

from stilltrue.text.preferences import is_standing


@pytest.mark.parametrize(
    "text",
    [
        "I prefer short answers with no preamble.",
        "I don't like emojis.",
        "Keep replies under five lines.",
        "Always answer in British English.",
        "Always answer in Dutch.",
        "Be concise.",
        "Never apologise.",
        "Call me Ana.",
        "I'm new to Rust, so explain the borrow errors.",
    ],
)
def test_a_wish_about_answers_is_standing(text):
    assert is_standing(text)


@pytest.mark.parametrize(
    "text",
    [
        "Ask me before pushing.",
        "Never commit without my approval.",
        "Never commit without me asking.",
        "Always explain your reasoning.",
        "I like to see a plan first.",
        "I want you to work in small steps.",
    ],
)
def test_a_way_of_working_is_standing(text):
    assert is_standing(text)


@pytest.mark.parametrize(
    "text",
    [
        "I prefer pytest over unittest.",
        "The remember me box sets a cookie.",
        "The profile is at /users/me.",
        "Marta prefers tea.",
        "Marta prefers short answers.",
        "API responses are in snake case.",
        "The gateway caches responses for an hour.",
        "Never use emojis in commit messages.",
        "Function names should be concise.",
        "We deploy on Tuesdays.",
    ],
)
def test_a_note_that_a_prompt_can_bring_is_not(text):
    assert not is_standing(text)
