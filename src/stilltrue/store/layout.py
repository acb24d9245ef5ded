"""Which file a new note goes into."""

import re
from collections.abc import Iterator
from itertools import count

from stilltrue.config.workspace import name_of
from stilltrue.note import digest
from stilltrue.store.scan import is_main

# A write reads, hashes and commits its whole file, so files are kept to this many notes.
NOTES_PER_FILE = 200


def folder_for(scope: str) -> str:
    """The hash keeps two projects of one name apart, the same way on every machine."""
    if not scope:
        return "global"
    slug = re.sub(r"[^a-z0-9]+", "-", name_of(scope)).strip("-")[:40] or "project"
    return f"projects/{slug}-{digest(scope)[:6]}"


def files_for(scope: str) -> Iterator[str]:
    """The scope's files, in the order in which they fill. `MEMORY.md` links the first, and that the others."""
    folder = folder_for(scope)
    yield f"{folder}/notes.md"
    for number in count(2):
        yield f"{folder}/notes-{number}.md"


def is_ours(path: str) -> bool:
    name = path.rpartition("/")[2].removesuffix(".md").rstrip("-0123456789")
    return is_main(path) or (name == "notes" and path.startswith(("global/", "projects/")))


def title_for(scope: str) -> str:
    return " ".join(name_of(scope).split()) or "Global notes"


def own_heading(heading: str, scope: str, file: str) -> str:
    """A note's heading if it says something of the note. The title that we give a file does not."""
    ours = heading == title_for(scope) or (is_main(file) and heading.startswith("Memory"))
    return "" if ours else heading
