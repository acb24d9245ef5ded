import copy
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.base.decoding import encode_like
from stilltrue_installers.editor.jsonc import parse, rewrite
from stilltrue_installers.editor.text import UneditableError, decode
from stilltrue_installers.entries import Rules, Snapshots, lookup

WORDS = st.text('ab/*"\\,:{}[] é\n', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(WORDS, VALUES, max_size=4)
GAPS = st.sampled_from(["", "", " ", "\n", "\r\n\t", "\n\n  ", " // C, ]\n", '/* C " */', "\n  // C\r\n  "])


def untidy(draw, value):
    """`value` as JSON with blanks, comments and trailing commas wherever they may stand."""
    if isinstance(value, dict):
        parts = [f"{draw(GAPS)}{json.dumps(k)}{draw(GAPS)}:{untidy(draw, v)}" for k, v in value.items()]
    elif isinstance(value, list):
        parts = [untidy(draw, item) for item in value]
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    opener, closer = "{}" if isinstance(value, dict) else "[]"
    comma = draw(st.sampled_from(["", ","])) if parts else ""
    return draw(GAPS) + opener + ",".join(parts) + comma + draw(GAPS) + closer + draw(GAPS)


def containers(value, keys=()):
    if isinstance(value, dict | list):
        yield keys
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from containers(item, (*keys, step))


def with_an_addition(draw, value):
    value = copy.deepcopy(value)
    parent = lookup(value, draw(st.sampled_from(list(containers(value)))))
    if isinstance(parent, dict):
        parent["new"] = draw(VALUES)
    else:
        parent.append({"new": draw(VALUES)})
    return value


@given(OBJECTS, st.data())
def test_adding_a_value_only_ever_inserts_text(value, data):
    text, more = untidy(data.draw, value), with_an_addition(data.draw, value)
    added = rewrite(text, more)
    assert (parse(text, True), parse(added, True)) == (value, more)
    rest = iter(added)
    assert all(char in rest for char in text.replace(" ", ""))
    assert "".join(rewrite(added, value).split()) == "".join(text.split())


@given(OBJECTS, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]), st.data())
def test_adding_then_removing_gives_back_a_tidy_file_to_the_byte(value, indent, newline, data):
    text = json.dumps(value, indent=indent).replace("\n", newline) + newline
    more = with_an_addition(data.draw, value)
    added = rewrite(text, more)
    assert json.loads(added) == more
    assert set(re.findall(r"\r?\n", added)) == {newline}
    assert rewrite(added, value) == text


@given(OBJECTS, OBJECTS, st.data())
def test_any_change_gives_the_new_value_and_keeps_every_comment(value, other, data):
    text = untidy(data.draw, value)
    assert rewrite(text, value) == text
    parent = lookup(value, data.draw(st.sampled_from(list(containers(value)))))
    if parent:
        del parent[
            data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        ]
    removed = rewrite(text, value)
    assert (parse(removed, True), removed.count("C")) == (value, text.count("C"))
    changed = rewrite(text, other)
    assert (parse(changed, True), changed.count("C")) == (other, text.count("C"))


@given(st.text('{}[]",:/*\\ \n1a', max_size=12))
def test_any_text_is_either_read_or_refused_with_a_line(text):
    try:
        assert isinstance(parse(text), dict)
    except UneditableError as error:
        assert re.match(r"line \d+: ", str(error))


def test_a_new_value_takes_the_indentation_of_the_file_and_leaves_a_comment_on_its_line():
    added = rewrite('{\n\t"model": "opus" // mine\n}\n', {"model": "opus", "hooks": {"Stop": [1]}})
    assert added == '{\n\t"model": "opus", // mine\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t1\n\t\t]\n\t}\n}\n'


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', 3),
        ('{\r\n  "a": 1,\r\n}', 2),
        ("{\n  'a': 1\n}", 2),
        ('{\n  "a": "C:\\Users"\n}', 2),
        ('{\n  "a": [1,\n  2\n\n', 3),
        ("{}\n{}", 2),
        ("\n[]", 2),
        ("{\n/* open", 2),
        ('{"a": ' + "[" * 5000, 1),
    ],
)
def test_a_fault_is_reported_with_its_line(text, line):
    with pytest.raises(UneditableError, match=f"^line {line}: "):
        parse(text)


def test_a_value_of_another_shape_is_not_overwritten():
    with pytest.raises(UneditableError, match='"permissions" should be an object'):
        Rules("deny", ("rule",)).add({"permissions": ["x"]}, Snapshots({}))


def test_of_repeated_keys_the_last_is_edited():
    assert rewrite('{"a": [1], "a": [2]}', {"a": [2, 3]}) == '{"a": [1], "a": [2, 3]}'


@pytest.mark.parametrize(
    "data", [b"\xef\xbb\xbf{}", "{}".encode("utf-16"), b'{"caf\xe9": 1}', b"\xfe\xff\0{\0}"]
)
def test_the_encoding_survives(data):
    assert encode_like(rewrite(decode(data), parse(decode(data))), data) == data


def test_a_trailing_comma_behind_a_comment_stays_there():
    text = '{"a":null // mine\n,}'
    assert rewrite(rewrite(text, {"a": None, "new": 1}), {"a": None}) == text


@pytest.mark.parametrize("value", [None, 1, "text", {"b": 1}])
def test_a_value_that_changes_its_type_leaves_its_comments(value):
    changed = rewrite('{"a": [1, // one\n2 /* two */]}', {"a": value})
    assert (parse(changed), "// one" in changed, "/* two */" in changed) == ({"a": value}, True, True)
