import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue_installers.editor import tables
from stilltrue_installers.editor.text import UneditableError

TABLE = {"command": "/a b/it's/stilltrue", "args": ["mcp"], "env": {"A": ""}}
PIECES = [
    "# [mcp_servers.stilltrue] it's a comment",
    "",
    '[a]\ntext = """\n[mcp_servers.stilltrue]\n"quoted" ""\n"""',
    "[b]\ngrid = [\n  [1],\n  ['x]'], # ]\n]",
    "[c]\nraw = '''\n[it's'''",
    '[mcp_servers.other]\ncommand = "x"  # theirs',
    "[[rows]]\npoint = { x = 1 }",
]


@given(
    st.lists(st.sampled_from(PIECES), unique=True),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n"]),
)
def test_adding_then_removing_gives_back_the_text(pieces, newline, end):
    text = ("\n".join(["top = 1", *pieces]) + end).replace("\n", newline)
    added = tables.with_table(text, "mcp_servers", "stilltrue", TABLE)
    assert added.startswith(text)
    assert tomllib.loads(added)["mcp_servers"]["stilltrue"] == TABLE
    assert tables.with_table(added, "mcp_servers", "stilltrue", None) == text


def test_what_was_written_after_our_table_stays():
    ours = '\n[mcp_servers."stilltrue"]\ncommand = "x"\n\n[mcp_servers.stilltrue.env]\nA = "1"\n'
    later = '\n# mine\n[projects."/a"]\ntrust_level = "trusted"\n'
    assert tables.with_table("a = 1\n" + ours + later, "mcp_servers", "stilltrue", None) == "a = 1\n" + later


def test_one_string_changes_in_place():
    text = "[mcp_servers.other]\ncommand = 'a'\n[mcp_servers.stilltrue]\n  command  = 'old' # why\nx = 1\n"
    assert tables.with_table(text, "mcp_servers", "stilltrue", {"command": "new", "x": 1}) == text.replace(
        "old", "new"
    )


@pytest.mark.parametrize(
    "line", ["mcp_servers = { other = { command = 'x' } }", "mcp_servers = 3", "a = ", "a = ["]
)
def test_a_file_that_cannot_take_the_table_is_refused_with_its_line(line):
    with pytest.raises(UneditableError, match=r"^line 2: "):
        tables.with_table(f"top = 1\n{line}\n", "mcp_servers", "stilltrue", TABLE)
