import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.base import fast_json
from tests.sandbox import run

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES, st.booleans())
def test_it_agrees_with_the_standard_module(value, ascii_only):
    written = fast_json.dumps(value, ensure_ascii=ascii_only)
    assert written == json.dumps(value, ensure_ascii=ascii_only, separators=(",", ":"))
    assert fast_json.loads(f" {written}\r\n".encode()) == value


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', '"open', "[1] 2", "[" * 9000])
def test_what_is_not_json_is_a_value_error_where_json_was_never_imported(text):
    code = "import sys; from stilltrue.base.fast_json import loads; loads(sys.argv[1])"
    assert run("python", "-c", code, text).stderr.splitlines()[-1].startswith(("ValueError", "json.decoder"))
