import pytest

from stilltrue.errors import StilltrueError
from stilltrue.transfer.formats import note_folders

PAGE = """\
---
alwaysApply: true
---
Testing
=======

Before a push:

1. Run the tests
   and the linter.
   - [ ] Twice on Fridays
* Rebase <!-- not
yet -->

| Tool | Use |
|---|---|
```bash
# a comment
$ make test
```
~~~js
- not a bullet
~~~
"""
ONE_LINE = """\
---
name: release
description: Note: not YAML either
tags: [ship, ops]
verify:
  - kind: file  path: /opt/my shop/release.sh  line: 12      # a comment
  - kind: grep  path: a.sh  needle: "say \\"path: #1\\""
  # switched off
  - kind: cmd   run: shop --at http://a:1
---

Releases go through a script.
"""
YAML = """\
---
name: release
tags: ship, ops
verify:
- {kind: file, path: /opt/my shop/release.sh, line: 12}
- kind: grep
  path: a.sh
  needle: 'say "path: #1"'
- kind: cmd
  run: >
    shop --at
    http://a:1
---

Releases go through a script.
"""
SAVED = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]


@pytest.mark.parametrize(("encoding", "line_end"), SAVED)
def test_a_page_gives_its_blocks_with_their_lines(home, encoding, line_end):
    (home / "CLAUDE.md").write_bytes(PAGE.replace("\n", line_end).encode(encoding))
    entries = note_folders.read("CLAUDE.md")
    assert [(entry.line, entry.form, entry.text) for entry in entries] == [
        (4, "heading", "Testing"),
        (7, "paragraph", "Before a push:"),
        (9, "bullet", "Run the tests and the linter."),
        (11, "bullet", "Twice on Fridays"),
        (12, "bullet", "Rebase"),
        (15, "row", "Tool | Use"),
        (18, "block", "# a comment\n$ make test"),
        (22, "block", "- not a bullet"),
    ]
    assert {entry.headings for entry in entries[1:]} == {(entries[0],)}
    assert (entries[2].lead, entries[3].parent) == ("Before a push:", entries[2])


@pytest.mark.parametrize("note", [ONE_LINE, YAML], ids=["one line", "yaml"])
@pytest.mark.parametrize(("encoding", "line_end"), SAVED)
def test_both_spellings_of_a_pi_mem_note_read_alike(home, note, encoding, line_end):
    (home / "release.md").write_bytes(note.replace("\n", line_end).encode(encoding))
    [entry] = note_folders.read("release.md")
    assert (entry.text, entry.tags) == ("Releases go through a script.", ["ship", "ops"])
    assert entry.line == note.count("\n")
    assert entry.checks == [
        "file path='/opt/my shop/release.sh' line=12",
        "grep path=a.sh needle='say \"path: #1\"'",
        "cmd run='shop --at http://a:1'",
    ]


def test_a_file_that_is_not_text_is_refused(home):
    (home / "AGENTS.md").write_bytes(b"\x89PNG\0")
    with pytest.raises(StilltrueError, match="not text"):
        note_folders.read("AGENTS.md")
