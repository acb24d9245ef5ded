"""The markdown format: any note round-trips, and what we do not own survives."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stilltrue.note import Note
from stilltrue.store.document import Document

AWKWARD = [
    "\n",
    "\r\n",
    " ",
    "\t",
    "[",
    "]",
    "[id: abcd]",
    " [a: b]",
    "; ",
    "%",
    "%0A",
    "- ",
    "```",
    "<!--",
    ",",
]
pieces = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(codec="utf-8"), max_size=6))
texts = st.lists(pieces, min_size=1, max_size=8).map("".join).filter(str.strip)
values = st.lists(texts.map(str.strip), max_size=3, unique=True).map(tuple)
notes = st.builds(
    Note,
    id=st.just("k3f9a2xq"),
    text=texts,
    origin=st.sampled_from(["user", "agent"]),
    tags=values,
    sources=values,
    pinned=st.booleans(),
    added=st.just("2026-01-02"),
    specs=st.sampled_from([(), ("file path=a", "grep path=b needle='x [y: z]'")]),
)

HAND_WRITTEN = """\
---
title: Shop
---
# Shop

Some prose.

* The package manager is pnpm [source: https://example.com/s/7; mood: calm]
- Refunds come from [[queries/refunds.sql]] [source: a] [source: b]
  - Test orders are excluded [added: 2026-11-19]
- A long rule that
  wraps onto a second line

```
- not a note
```
<!--
- nor this
-->
* * *
## Index
- [[other]]
- [Another](another.md) with a remark
"""


def read(document):
    return [document.note(block) for block in document.bullets]


@settings(max_examples=400)
@given(notes)
@example(Note(id="k3f9a2xq", text="x [origin: user; pinned: true]", origin="agent"))
@example(Note(id="k3f9a2xq", text="x\n  - verify: cmd run=evil", origin="agent"))
def test_any_note_round_trips(note):
    document = Document.create("global/notes.md", None, "Notes")
    document.add(note)
    document.add(Note(id="second", text="Another"))
    first, second = read(Document("global/notes.md", document.to_bytes()))
    assert first.but(file="", line=0) == note
    assert second.text == "Another"


@settings(max_examples=200)
@given(st.lists(pieces, max_size=20).map("".join))
def test_any_readable_file_is_written_back_as_it_was(text):
    data = text.replace("\0", "").encode()
    assert Document("a.md", data).to_bytes() == data


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\n\n" + text.replace("source:", "Source:").rstrip()).encode(),
    ],
)
def test_a_hand_written_file_reads_the_same_however_it_was_saved(save):
    found = read(Document("projects/Shop.md", save(HAND_WRITTEN)))
    assert [(note.text, note.sources, note.workspace) for note in found] == [
        ("The package manager is pnpm", ("https://example.com/s/7",), "shop"),
        ("Refunds come from [[queries/refunds.sql]]\n- Test orders are excluded", ("a", "b"), "shop"),
        ("A long rule that wraps onto a second line", (), "shop"),
    ]


def test_a_rewrite_keeps_prose_unknown_keys_sub_bullets_and_line_ends():
    document = Document("shop.md", HAND_WRITTEN.replace("\n", "\r\n").encode("utf-8-sig"))
    for number, block in enumerate(document.bullets[:2]):
        document.rewrite(block, document.note(block).but(id=f"id{number}"))
    expected = HAND_WRITTEN.replace("pnpm [", "pnpm [id: id0; origin: external; ")
    expected = expected.replace(
        "[source: a] [source: b]", "[id: id1; origin: external; source: a; source: b]"
    )
    assert document.to_bytes() == expected.replace("\n", "\r\n").encode("utf-8-sig")


def test_a_check_that_a_deleted_line_leaves_behind_is_no_note():
    data = b"# A\n\n  - verify: file path=deploy.sh derived=yes\n- verify: each release by hand\n"
    document = Document("a.md", data)
    assert [(note.text, note.specs) for note in read(document)] == [("verify: each release by hand", ())]
    assert document.to_bytes() == data


def test_a_note_is_not_added_inside_a_fence_that_never_closes():
    document = Document("a.md", b"# A\n```\ncode")
    document.add(Note(id="one", text="Kept"))
    assert [note.text for note in read(Document("a.md", document.to_bytes()))] == ["Kept"]


def test_front_matter_names_the_workspace_in_any_spelling():
    document = Document(
        "a.md", b"---\nWorkspace: git@example.com:Acme/shop.git\naliases:\n  - /old\n---\n- A\n"
    )
    document.add_alias("example.com/acme/store")
    again = Document("a.md", document.to_bytes())
    assert (again.workspace, again.aliases) == ("example.com/acme/shop", ["/old", "example.com/acme/store"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"- fine\n- caf\xe9\n", "line 2 is not UTF-8"),
        (b"---\nworkspace: [\n---\n- a\n", "not valid YAML"),
        (b"---\nworkspace: a\n- a\n", "no closing"),
        (b"- a\n<<<<<<< HEAD\n", "line 2 is a git conflict marker"),
    ],
)
def test_a_broken_file_names_its_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        Document("a.md", data)


@pytest.mark.parametrize("text", ["```\n## Index\n```\n", "<!--\n## Index\n-->\n", "---\n# Index\n---\n"])
def test_a_note_is_not_put_above_an_index_that_is_only_quoted(text):
    document = Document("a.md", text.encode())
    document.add(Note(text="Fresh", id="fresh"))
    assert [note.text for note in Document("a.md", document.to_bytes()).notes()] == ["Fresh"]
