"""The merge of files, without git."""

from hypothesis import given
from hypothesis import strategies as st

from stilltrue.note import text_hash
from stilltrue.store.document import Document
from stilltrue.store.records import Tombstone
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


def notes(files):
    documents = [Document(path, data) for path, data in files.items() if path.endswith(".md")]
    return [document.note(block) for document in documents for block in document.bullets]


def texts(files):
    return {note.text for note in notes(files)}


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


def test_a_new_note_does_not_end_up_under_the_other_sides_new_heading():
    base, plain, headed = (
        {"a.md": b"- Alpha\n" + more} for more in (b"", b"- Beta\n", b"## Staging\n- Gamma\n")
    )
    for sides in ((plain, headed), (headed, plain)):
        assert merge(base, *sides, []).files == {"a.md": b"- Alpha\n- Beta\n## Staging\n- Gamma\n"}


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


def test_two_rewordings_of_a_hand_written_bullet_clash():
    wordings = ["Ask the team about certificates and keys", "First ask the team about certificates"]
    sides = ({"a.md": f"- {text}\n".encode()} for text in ("Ask the team about certificates", *wordings))
    files, [clash] = merge(*sides, [])
    assert texts(files) == set(wordings) and f"conflicts-with: {clash}".encode() in files["a.md"]


def test_a_rewording_meets_a_pin_and_tags_without_a_clash():
    base, reworded = {"a.md": b"- On Tuesdays [id: a]\n"}, {"a.md": b"- On Fridays [id: a]\n"}
    pinned = {"a.md": b"", "MEMORY.md": b"- On Tuesdays [id: a; tags: release]\n"}
    for files, clashes in (merge(base, reworded, pinned, []), merge(base, pinned, reworded, [])):
        [note] = notes(files)
        assert (note.id, note.text, note.pinned, note.tags, clashes) == (
            "a",
            "On Fridays",
            True,
            ("release",),
            [],
        )


def test_the_same_text_from_both_sides_is_one_note_with_both_sources():
    ours, theirs = (
        {"a.md": b"- Alpha [id: %s; source: session:%s]\n" % (name, name)} for name in (b"b", b"a")
    )
    [note] = notes(merge({}, ours, theirs, []).files)
    assert (note.id, note.sources) == ("a", ("session:a", "session:b"))


def test_a_new_wording_outlives_the_retraction_of_the_old():
    tombstone = Tombstone("a", text_hash("Old"), None, "retracted", None, 0)
    base, emptied, reworded = ({"a.md": data} for data in (b"- Old [id: a]\n", b"", b"- New [id: a]\n"))
    for sides in ((emptied, reworded), (reworded, emptied)):
        assert texts(merge(base, *sides, [tombstone]).files) == {"New"}


def test_a_file_and_a_folder_of_one_name_are_both_kept():
    files, [beside] = merge({}, {"todo/list.txt": b"in a folder"}, {"todo": b"a file"}, [])
    assert files == {"todo/list.txt": b"in a folder", beside: b"a file"} and beside.startswith("todo.clash-")
