"""The prompt hook reads closely only what has one of its words. No rule may match a text without one."""

import re
from re import _parser

import pytest

from stilltrue.handlers.prompt import OFF_RECORD_WORDS, REQUEST_WORDS
from stilltrue.learn.wording import explicit
from stilltrue.text import off_record

BEGINNINGS = {word[:end] for word in (*REQUEST_WORDS, *OFF_RECORD_WORDS) for end in range(len(word))}


def unfiltered(pattern, words=REQUEST_WORDS):
    """Texts that the pattern matches and that have none of the words. If there are any, some are found."""
    return sorted(walk(_parser.parse(pattern), {"": ""}, words).values())


def walk(items, texts, words):
    """Follow every way through a pattern. `texts` has one example for each beginning of a word that a text may end in.

    Anchors and lookarounds are skipped, which only lets the pattern match more.
    """
    for kind, value in ((str(kind), value) for kind, value in items):
        if kind == "SUBPATTERN":
            texts = walk(value[-1], texts, words)
        elif kind == "BRANCH":
            texts = {key: text for way in value[1] for key, text in walk(way, texts, words).items()}
        elif kind.endswith("_REPEAT"):
            fewest, _, body = value
            texts = walk(body, texts, words) if fewest else texts
            while value[1] > 1 and (more := walk(body, texts, words)).keys() - texts.keys():
                texts = more | texts
            texts = walk(body, texts, words) | texts
        elif kind not in ("AT", "ASSERT", "ASSERT_NOT"):
            longer = (text + letter for text in texts.values() for letter in letters(kind, value))
            texts = {ending(text): text for text in longer if not text.endswith(words)}
    return texts


def letters(kind, value):
    """A wide class is stood for by a character that is in no word, which is the worst case."""
    members = value if kind == "IN" else [(kind, value)]
    return [chr(code).lower() if str(each) == "LITERAL" else "□" for each, code in members]


def ending(text):
    return next(text[start:] for start in range(len(text) + 1) if text[start:] in BEGINNINGS)


@pytest.mark.parametrize(
    "rule",
    [
        explicit.REMEMBER,
        explicit.REMEMBER_LOOSELY,
        explicit.REMEMBER_LAST,
        explicit.FORGET_ABOUT,
        explicit.FORGET_THAT,
        explicit.FORGET_FACT,
        explicit.KEEP_THE_LAST,
    ],
    ids=lambda rule: re.sub(r"[^a-z]", "", rule)[-20:],
)
def test_the_filter_lets_through_all_that_a_rule_matches(rule):
    assert unfiltered(rule) == []


def test_the_filter_lets_through_all_that_is_off_the_record():
    assert unfiltered(off_record._REQUEST, (*REQUEST_WORDS, *OFF_RECORD_WORDS)) == []


def test_the_proof_finds_a_way_round_the_filter():
    assert unfiltered(r"please (?:re)?member") == ["please member"]
    assert unfiltered(r"for ?get") == ["for get"]


@pytest.mark.parametrize(
    "typed",
    [
        "Zorblax is leaving, never save this",
        "Zorblax is leaving. No guardes esto.",
        "log line\n" * 5000 + "<private>Zorblax is leaving</private>" + "log line\n" * 5000,
        "log line\n" * 5000 + "Zorblax is leaving. Don't save this.",
    ],
    ids=["english", "spanish", "between long pastes", "after a long paste"],
)
def test_the_agent_is_told_what_is_off_the_record(chat, typed):
    assert "kept nowhere" in chat.says(typed).agent
