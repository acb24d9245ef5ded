"""The merge of files, without git."""

from hypothesis import given
from hypothesis import strategies as st

from stilltrue.store.document import Document
from stilltrue.sync.merge import merge

LINES = ["", "# Title", "## Index", "- [[other]]", "Prose", "```", "<!--", "-->", "  - nested", "  indented"]
LINES += ["- Alpha one", "- Beta two", "- Gamma [id: g]", "- Delta [id: g]", "* Epsilon [id: e; tags: x]"]
file = st.builds(
    lambda lines, end, last: (end.join(lines) + last * end).encode(),
    st.lists(st.sampled_from(LINES), max_size=8),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
version = st.dictionaries(st.sampled_from(["a.md", "b.md", "c.txt"]), file)


def texts(files):
    documents = [Document(path, data) for path, data in files.items() if path.endswith(".md")]
    return {document.note(block).text for document in documents for block in document.bullets}


@given(version, version)
def test_a_change_on_one_side_is_taken_byte_for_byte(base, changed):
    assert merge(base, base, changed, []) == merge(base, changed, base, []) == (changed, [])


@given(version, version, version)
def test_no_text_that_a_side_added_is_lost(base, ours, theirs):
    added = (texts(ours) | texts(theirs)) - texts(base)
    assert added <= texts(merge(base, ours, theirs, []).files)


def test_prose_that_both_sides_rewrote_is_kept_in_both_versions():
    sides = [{"a.md": b"# Title\n%s\n- Alpha\n" % line} for line in (b"Old", b"Ours", b"Theirs")]
    assert merge(*sides, []).files == {"a.md": b"# Title\nTheirs\nOurs\n- Alpha\n"}


def test_aliases_from_both_sides_are_kept():
    front = b'---\nworkspace: "x.org/a"\n%s---\n- Alpha\n'
    sides = [{"a.md": front % line} for line in (b"", b'aliases: ["x.org/b"]\n', b'aliases: ["x.org/c"]\n')]
    assert merge(*sides, []).files == {"a.md": front % b'aliases: ["x.org/c", "x.org/b"]\n'}


def test_one_name_for_two_workspaces_gives_two_files():
    ours, theirs = ({"a.md": b"---\nworkspace: %s\n---\n- Alpha\n" % name} for name in (b"one", b"two"))
    assert sorted(merge({}, ours, theirs, []).files.values()) == [ours["a.md"], theirs["a.md"]]


def test_a_file_that_was_only_saved_differently_still_merges_by_note():
    base = b"# Title\n- Alpha\n"
    theirs = "\ufeff# Title\r\n- Alpha\r\n- Beta\r\n".encode("utf-16-le")
    merged = merge({"a.md": base}, {"a.md": base + b"- Gamma\n"}, {"a.md": theirs}, [])
    assert merged == ({"a.md": theirs + "- Gamma\r\n".encode("utf-16-le")}, [])


def test_a_change_of_spacing_does_not_clash_with_a_rewording():
    base, spaced, reworded = (
        {"a.md": f"- {text} [id: a]\n".encode()} for text in ("Small diffs", "Small\u00a0diffs", "Tiny diffs")
    )
    for merged in (merge(base, spaced, reworded, []), merge(base, reworded, spaced, [])):
        assert (texts(merged.files), merged.clashes) == ({"Tiny diffs"}, [])
