"""Lists are read as markdown reads them, and what we write comes through a formatter unchanged."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stilltrue.base import notices
from stilltrue.note import Note
from stilltrue.store.document import Document
from tests.sandbox import write_files


def read(text):
    document = Document("a.md", text.encode())
    return [document.note(block) for block in document.bullets]


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("- Never deploy on\nFridays.\n", ["Never deploy on Fridays."]),
        ("- Never push to\n`main`, or to\n2 others\n\nProse.\n", ["Never push to `main`, or to 2 others"]),
        ("- One\n## Two\n- Three\n**Four**\n- Five\nSix:\n- Seven\n---\n", ["One", "Three", "Five", "Seven"]),
        ("- Ours [id: a]\nProse.\n", ["Ours"]),
        ("1. A numbered rule\n2) Another\n   - with a part\n", ["A numbered rule", "Another\n- with a part"]),
        ("1. A step\n   - Stamped [id: a]\n", ["A step", "Stamped"]),
        ("The port was changed in\n2024. It is 80 now.\n", []),
        ("## Index\n- \\[[global/notes]\\]\n1. [Other](other.md)\n", []),
    ],
)
def test_lists(text, notes):
    assert [note.text for note in read(text)] == notes


def test_a_numbered_item_keeps_its_number_when_it_is_stamped():
    document = Document("a.md", b"1. First\n2. Second\n")
    document.rewrite(document.bullets[0], Note(id="a", text="First", specs=("file path=x",)))
    assert document.to_bytes() == b"1. First [id: a; origin: user]\n   - verify: file path=x\n2. Second\n"


@pytest.mark.parametrize(
    "typed", [" Or on Mondays.", ", or [often] later", " Or  \r\n  on Mondays. [tags: b]"]
)
def test_words_typed_behind_the_metadata_reword_the_note(memory, typed):
    note = memory.retain("Never deploy on Fridays", pin=True)
    path = Path(memory.paths()["repo"], note.file)
    path.write_bytes(path.read_bytes().rstrip() + typed.encode())
    (now,) = memory.list()
    wanted = " ".join((note.text + typed.removesuffix(" [tags: b]")).split())
    assert (now.id, now.text, now.pinned, memory.list("retracted")) == (note.id, wanted, True, [])
    memory.edit(note.id, pin=False)
    assert f"- {wanted} [id: {note.id}; " in path.read_text()


def test_a_check_survives_wrapping():
    (note,) = read("- A [id:\n  a]\n  - verify: file path=src/__init__.py\n    derived=1\n")
    assert (note.id, note.text, note.specs) == ("a", "A", ("file path=src/__init__.py derived=1",))


def test_metadata_whose_brackets_mdformat_escaped_is_read():
    (note,) = read("- Use `\\[` for \\[x\\] \\[id: a;\n  tags: b\\]\n")
    assert (note.id, note.text, note.tags) == ("a", "Use `\\[` for [x]", ("b",))


marked = st.lists(st.sampled_from([*"*_`\\ a/.", "__init__", "**b**", "&amp;"]), min_size=1, max_size=8)
values = marked.map("".join).map(str.strip).filter(bool)


@settings(max_examples=500)
@given(values, values, values)
def test_markdown_finds_nothing_to_respell_in_what_we_write(text, tag, needle):
    note = Note(id="a", text=f"x {text}", tags=(tag,), specs=(f"grep path=a needle='{needle}'",))
    document = Document("a.md", b"")
    document.add(note)
    written = document.to_bytes().decode()
    assert read(written) == [note.but(file="a.md", line=1)]
    for block in MarkdownIt().disable("text_join").parse(written):
        for token in block.children or ():
            assert (token.type, token.markup) not in {("strong_open", "__")}
            assert token.type not in ("em_open", "text_special")


def test_plain_code_and_bold_are_written_as_they_are():
    document = Document("a.md", b"")
    document.add(Note(id="a", text=(text := "**Never** edit `src/__init__.py` or snake_case")))
    assert document.to_bytes().decode().startswith(f"- {text} [id: a; origin: user]")


def test_a_reformatted_file_is_no_news(memory):
    path = Path(memory.paths()["repo"], memory.retain("Deploy with `scripts/deploy.sh`").file)
    path.write_text(path.read_text().replace("- Deploy with ", "* Deploy with\n  "))
    assert len(memory.list()) == 1 and notices.read(memory.paths()["private"]) == []


def problems(memory, **options):
    return " ".join(each.detail for each in memory.health(**options) if each.status == "problem")


@pytest.mark.parametrize("opener", ["```sh", "~~~~", "<!-- later"])
def test_bullets_after_an_unclosed_fence_are_named_and_read_once_it_is_closed(memory, opener):
    write_files(memory.paths()["repo"], {"a.md": f"- Before\n\n{opener}\nmake\n- After\n"})
    assert "on line 3 is never closed" in problems(memory)
    write_files(memory.paths()["repo"], {"a.md": "- Before\n\nmake\n- After\n"})
    assert problems(memory) == ""
    assert [note.text for note in memory.list()] == ["Before", "After"]


@pytest.mark.parametrize(
    "left", ["", "---\n---\n", "---\nworkspace:\nowner: me\n---\n", "---\nWorkspace: ~\n---\n"]
)
def test_a_project_file_that_lost_its_front_matter_is_named_with_the_command_that_shows_it(memory, left):
    path = Path(memory.paths()["repo"], memory.retain("Indent with tabs").file)
    path.write_text(left + path.read_text().partition("# shop")[2])
    assert memory.list() == [] and "reach no project" in problems(memory)
    assert "log -p -- projects/shop-" in problems(memory)


def test_a_project_file_that_names_another_workspace_is_named(memory):
    path = Path(memory.paths()["repo"], memory.retain("Indent with tabs").file)
    path.write_text(path.read_text().replace("acme/shop", "acme/shpo"))
    assert memory.list() == [] and "names the workspace example.com/acme/shpo" in problems(memory)
    path.rename(path.parents[1] / "other.md")
    assert problems(memory) == ""
