import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue_installers.editor.jsonc import JsonDocument, lookup
from stilltrue_installers.editor.text import UneditableError, decode, encode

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


def add_somewhere(draw, document, expected):
    keys, new = draw(st.sampled_from(list(containers(expected)))), draw(VALUES)
    parent = lookup(expected, keys)
    if isinstance(parent, dict):
        document.set((*keys, "new"), new)
        parent["new"] = new
        return (*keys, "new")
    document.append(keys, new)
    parent.append(new)
    return (*keys, len(parent) - 1)


@given(OBJECTS, st.data())
def test_adding_a_value_only_ever_inserts_text(value, data):
    text = untidy(data.draw, value)
    document = JsonDocument(text, trailing_commas=True)
    assert document.get(()) == value
    keys = add_somewhere(data.draw, document, value)
    assert document.get(()) == value
    rest = iter(document.text)
    assert all(char in rest for char in text.replace(" ", ""))
    document.remove(keys)
    assert "".join(document.text.split()) == "".join(text.split())


@given(OBJECTS, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]), st.data())
def test_adding_then_removing_gives_back_a_tidy_file_to_the_byte(value, indent, newline, data):
    text = json.dumps(value, indent=indent).replace("\n", newline) + newline
    document = JsonDocument(text)
    keys = add_somewhere(data.draw, document, value)
    assert json.loads(document.text) == value
    assert set(re.findall(r"\r?\n", document.text)) == {newline}
    document.remove(keys)
    assert document.text == text


@given(OBJECTS.filter(bool), st.data())
def test_removing_any_value_leaves_all_the_others(value, data):
    document = JsonDocument(untidy(data.draw, value), trailing_commas=True)
    keys = data.draw(st.sampled_from([keys for keys in containers(value) if lookup(value, keys)]))
    parent = lookup(value, keys)
    step = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    document.remove((*keys, step))
    del parent[step]
    assert document.get(()) == value


@given(st.text('{}[]",:/*\\ \n1a', max_size=12))
def test_any_text_is_either_read_or_refused_with_a_line(text):
    try:
        assert isinstance(JsonDocument(text).get(()), dict)
    except UneditableError as error:
        assert re.match(r"line \d+: ", str(error))


def test_a_new_value_takes_the_indentation_of_the_file_and_leaves_a_comment_on_its_line():
    document = JsonDocument('{\n\t"model": "opus" // mine\n}\n')
    document.append(("hooks", "Stop"), 1)
    assert (
        document.text
        == '{\n\t"model": "opus", // mine\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t1\n\t\t]\n\t}\n}\n'
    )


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
        JsonDocument(text)


def test_a_value_of_another_shape_is_not_overwritten():
    with pytest.raises(UneditableError, match='line 2: "hooks" should be an object'):
        JsonDocument('{\n"hooks": ["x"]}').append(("hooks", "Stop"), 1)


def test_of_repeated_keys_the_last_is_edited():
    document = JsonDocument('{"a": [1], "a": [2]}')
    document.append(("a",), 3)
    assert document.text == '{"a": [1], "a": [2, 3]}'


@pytest.mark.parametrize(
    "data", [b"\xef\xbb\xbf{}", "{}".encode("utf-16"), b'{"caf\xe9": 1}', b"\xfe\xff\0{\0}"]
)
def test_the_encoding_survives(data):
    assert encode(JsonDocument(decode(data)).text, data) == data


def test_a_trailing_comma_behind_a_comment_stays_there():
    document = JsonDocument('{"a":null // mine\n,}', trailing_commas=True)
    document.set(("new",), 1)
    document.remove(("new",))
    assert document.text == '{"a":null // mine\n,}'
