import pytest

from stilltrue.checks import spec
from stilltrue.checks.result import Result, what_held


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ([("name", "passed"), ("codegraph", "passed")], "names exist"),
        (
            [("value", "passed"), ("name", "passed"), ("file", "passed")],
            "paths and names exist, values match",
        ),
        ([("file", "passed"), ("value", "unrunnable")], "paths exist"),
        ([("file", "failed")], ""),
    ],
)
def test_only_what_passed_is_claimed(outcomes, words):
    assert what_held(Result(kind, result, "") for kind, result in outcomes) == words


def test_every_kind_of_check_has_words():
    assert all(what_held([Result(kind, "passed", "")]) for kind in spec.KINDS)
