"""A markdown file of the memory repo. What is not changed is written back byte for byte."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from stilltrue.base import decoding, fences, front_matter
from stilltrue.config.remotes import normalise_remote
from stilltrue.note import Note
from stilltrue.store import bullet
from stilltrue.store.scan import holds_notes, is_main
from stilltrue.text.off_record import leaves_private_open

_LINE_END = re.compile(r"(\r\n|\n|\r)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_INDEX = re.compile(r"#[# \t]*index[# \t]*", re.I)
_LINK = re.compile(r"\\?\[\\?\[[^\]]+\]\\?\]|\[[^\]]*\]\([^)]*\)")
_RULE = re.compile(r"[-*_ \t]+")
# A line that begins a block of its own, or a label for the list below it.
_NEW_BLOCK = re.compile(
    r"\s*(?:#{1,6}(?:\s|$)|```|~~~|[<>|]|[-=*_ ]{3,}$|[-*+]$|\[[^\]]+\]:|.*:\**$|\*\*[^*]+\*\*$)"
)
_OUR_FOLDER = re.compile(r"projects/[a-z0-9-]+-[0-9a-f]{6}/")
_STAMPED = re.compile(r"[\[;] ?id: ")


class Block:
    """A note's bullet with what is nested under it, private text of several lines, or one line of anything else."""

    __slots__ = ("ends", "heading", "id", "is_note", "line", "lines")

    def __init__(
        self, lines: list[str], ends: list[str], line: int = 0, heading: str = "", is_note: bool = False
    ) -> None:
        self.lines = lines
        self.ends = ends
        self.line = line
        self.heading = heading
        self.is_note = is_note
        # Set by whoever knows it: a bullet may state no id, or one that belongs to another.
        self.id = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Document:
    """Raises ValueError, with the cause, for a file that cannot be read safely."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._original = data
        parts = _LINE_END.split(_decode(data))
        lines, ends = parts[0::2], [*parts[1::2], ""]
        if not lines[-1]:
            del lines[-1], ends[-1]
        self._newline = ends[0] if ends and ends[0] else "\n"
        # Unclosed front matter is an error: notes meant for one workspace must not be served as global ones.
        self._front = front_matter.span(lines)
        self.named, self.aliases = _names(lines[slice(*self._front)]) if self._front else (None, [])
        self.workspace = self.named or _project_name(path)
        self._unclosed: Block | None = None
        self._added: Block | None = None
        self._enclosed: set[Block] = set()  # by front matter, a fence or a comment
        self.blocks = list(self._split(lines, ends))
        self._join_private()

    @classmethod
    def create(cls, path: str, workspace: str | None, title: str) -> Document:
        front = f"---\nworkspace: {json.dumps(workspace)}\n---\n" if workspace else ""
        index = "## Index\n" if is_main(path) else ""
        return cls(path, f"{front}# {title}\n\n{index}".encode())

    @property
    def bullets(self) -> list[Block]:
        return [block for block in self.blocks if block.is_note]

    def note(self, block: Block) -> Note:
        note = bullet.parse(block.lines, self.workspace, self.path, block.line)
        return note.but(pinned=True) if is_main(self.path) and not note.pinned else note

    def notes(self) -> list[Note]:
        return [self.note(block) for block in self.bullets]

    def fingerprint(self, block: Block) -> str:
        """A hash of all that a block says, and to whom."""
        content = "\n".join([self.workspace or "", "main" if is_main(self.path) else "", *block.lines])
        return hashlib.sha256(content.encode()).hexdigest()[:20]

    def add(self, note: Note, earlier: Sequence[str] = ()) -> Block:
        """Put a note after the last one, above the index."""
        block = Block([], [], is_note=True)
        self.rewrite(block, note, earlier if earlier and bullet.MARKER.match(earlier[0]) else ())
        if self.blocks and self.blocks[-1] is self._added:
            self.blocks.append(block)  # An import adds thousands in a row, so the place is not sought again.
        else:
            self._insert(block)
        self._added = block
        return block

    def _insert(self, block: Block) -> None:
        end = self._index_position()
        last = next((n for n in reversed(range(end)) if self.blocks[n].is_note), None)
        if last is not None:
            self.blocks.insert(last + 1, block)
        else:
            below = [self._plain("")] if end < len(self.blocks) else []
            self.blocks[end:end] = [*self._gap(end), block, *below]

    def rewrite(self, block: Block, note: Note, earlier: Sequence[str] = ()) -> None:
        # In MEMORY.md the place says it, and moving the bullet out by hand should unpin it.
        written = note.but(pinned=False) if is_main(self.path) else note
        block.lines = bullet.render(written, block.lines or earlier)
        block.ends = [self._newline] * len(block.lines)
        block.id = note.id

    def remove(self, block: Block) -> None:
        self.blocks.remove(block)

    def arrange(self, blocks: Sequence[Block]) -> None:
        """Make these the file's blocks. Those that come from another file take this one's line ends."""
        own = set(self.blocks)
        self.blocks = list(blocks)
        for position, block in enumerate(blocks):
            if block not in own:
                ends = [self._newline] * len(block.lines)
                self.blocks[position] = Block(block.lines, ends, is_note=block.is_note)
                self.blocks[position].id = block.id

    def link(self, path: str) -> None:
        """List another memory file under `## Index`."""
        target = f"[[{path.removesuffix('.md')}]]"
        if any(target in block.lines[0].replace("\\", "") for block in self.blocks):
            return
        position = self._index_position()
        if position == self._end():
            heading = [*self._gap(position), self._plain("## Index")]
            self.blocks[position:position] = heading
            position += len(heading) - 1
        position += 1
        while position < len(self.blocks) and bullet.MARKER.match(self.blocks[position].lines[0]):
            position += 1
        self.blocks.insert(position, self._plain(f"- {target}"))

    def add_alias(self, alias: str) -> None:
        if self._front and self.named and alias not in (self.named, *self.aliases):
            self.aliases.append(alias)
            start, end = self._front
            kept, is_ours = [], False
            for block in self.blocks[start:end]:
                if block.lines[0][:1] not in ("", " ", "\t", "-"):
                    is_ours = block.lines[0].partition(":")[0].strip().lower() == "aliases"
                if not is_ours:
                    kept.append(block)
            self.blocks[start:end] = [*kept, self._plain(f"aliases: {json.dumps(self.aliases)}")]
            self._front = (start, start + len(kept) + 1)

    def unread(self) -> str | None:
        """Why notes in this file reach no session, though the file can be read."""
        if self._unclosed and any(bullet.ITEM.match(block.lines[0]) for block in self.blocks[self._end() :]):
            opener = "comment" if "<!--" in self._unclosed.lines[0] else "code fence"
            return f"the {opener} on line {self._unclosed.line} is never closed, so no later bullet is read"
        if not self.named and _OUR_FOLDER.match(self.path) and self.bullets:
            return "the front matter that names the workspace is gone, so its notes reach no project"
        return None

    def to_bytes(self) -> bytes:
        blocks = self.blocks[:1]
        for above, block in pairwise(self.blocks):
            # A merge or a removal can bring prose up against a bullet, which would take it in.
            if above.is_note and not block.is_note and _runs_on(above.lines[-1], block.lines[0]):
                blocks.append(self._plain(""))
            blocks.append(block)
        pairs = [pair for block in blocks for pair in zip(block.lines, block.ends, strict=True)]
        text = "".join(line + (end or self._newline) for line, end in pairs[:-1])
        text += "".join(pairs[-1]) if pairs else ""  # Only the last line may lack an end.
        return decoding.encode_like(text, self._original)

    def _plain(self, line: str) -> Block:
        return Block([line], [self._newline])

    def _gap(self, position: int) -> list[Block]:
        return [self._plain("")] if position and self.blocks[position - 1].lines[-1].strip() else []

    def _end(self) -> int:
        """Past the last block, unless a fence that is never closed would swallow what is put there."""
        return self.blocks.index(self._unclosed) if self._unclosed else len(self.blocks)

    def _index_position(self) -> int:
        """That of the heading "Index", or else `_end`."""
        end = self._end()
        found = (n for n in range(end) if _INDEX.fullmatch(self.blocks[n].lines[0]))
        return next((n for n in found if self.blocks[n] not in self._enclosed), end)

    def _join_private(self) -> None:
        """Private text over several blocks becomes one, and no note, so that nothing can move a line out of it.

        A tag that is never closed ends with its block, unless it opens a line: it may only be mentioned.
        """
        start = self._front[1] + 1 if self._front else 0
        while start < len(self.blocks):
            text = self.blocks[start].text
            if leaves_private_open(text):
                if end := self._private_end(start):
                    self._join(start, end)
                elif text.lstrip().lower().startswith("<private"):
                    self._unclosed = self._join(start, len(self.blocks))
            start += 1

    def _join(self, start: int, end: int) -> Block:
        parts = self.blocks[start:end]
        lines = [line for part in parts for line in part.lines]
        joined = Block(lines, [each for part in parts for each in part.ends], parts[0].line)
        self.blocks[start:end] = [joined]
        if self._unclosed in parts:
            self._unclosed = joined
        return joined

    def _private_end(self, start: int) -> int:
        """Past the block that closes the tag which this one opens, or 0."""
        tagged = self.blocks[start].text
        for end, block in enumerate(self.blocks[start + 1 :], start + 2):
            if "<" in block.text and "private" in block.text.lower():
                tagged += block.text
                if "/" in block.text and not leaves_private_open(tagged):
                    return end
        return 0

    def _split(self, lines: list[str], ends: list[str]) -> Iterator[Block]:
        heading, closer, start, in_paragraph = "", "", 0, False
        body = self._front[1] + 1 if self._front else 0
        while start < len(lines):
            line, end = lines[start], start + 1
            block = Block([line], [ends[start]], start + 1, heading)
            if start < body:
                self._enclosed.add(block)
            elif closer:
                self._enclosed.add(block)
                if closer in line if closer == "-->" else fences.closes(line, closer):
                    closer, self._unclosed = "", None
            elif (found := bullet.ITEM.match(line)) and not (in_paragraph and found[2] not in (None, "1")):
                if len(found[1].expandtabs(4)) < 4 and _is_note(found, heading):
                    end = _bullet_end(lines, start, len(found[1]))
                    block = Block(lines[start:end], ends[start:end], start + 1, heading, is_note=True)
            elif found := _HEADING.match(line):
                heading = found[1].strip("# \t")
            elif closer := _closer(line):
                self._unclosed = block
            elif line.startswith("<<<<<<< "):
                raise ValueError(f"line {start + 1} is a git conflict marker")
            # In markdown, only a list that counts from 1 can interrupt a paragraph.
            in_paragraph = not block.is_note and line[:1].isalpha()
            yield block
            start = end


def parsed(path: str, data: bytes) -> Document | None:
    """None for a file that is not read as notes, by its name or because it is broken."""
    try:
        return Document(path, data) if holds_notes(path) else None
    except ValueError:
        return None


def _names(front: Sequence[str]) -> tuple[str | None, list[str]]:
    """The workspace and the aliases that front matter names. Raises ValueError."""
    stated = front_matter.values(front)
    values = {key: value for key, value in stated.items() if value not in ("", "~", "null")}
    workspace, aliases = values.get("workspace"), values.get("aliases") or []
    if workspace is None:
        return None, []
    if isinstance(workspace, dict | list):
        raise ValueError("its `workspace` must be one name")
    return _scope(workspace), [*map(_scope, aliases if isinstance(aliases, list) else [aliases])]


def _scope(value: object) -> str:
    name = str(value).strip()
    return name if name.startswith("/") or name[1:2] == ":" else normalise_remote(name).lower()


def _decode(data: bytes) -> str:
    try:
        text = decoding.decode_for_edit(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text") from None
    if "\0" in text:
        raise ValueError("it holds binary data")
    return text


def _closer(line: str) -> str:
    """What ends the fence or the comment that a line leaves open; empty if it leaves none."""
    if line.startswith(("    ", "\t")):
        return ""
    return "-->" if line.lstrip().startswith("<!--") and "-->" not in line else fences.opener(line)


def _project_name(path: str) -> str | None:
    folder, _, rest = path.lower().partition("/")
    return rest.partition("/")[0].removesuffix(".md") if folder == "projects" and rest else None


def _is_note(item: re.Match[str], heading: str) -> bool:
    """Links to other files, horizontal rules and a deleted note's checks are written like bullets but say nothing."""
    text = item.string[item.end() :].strip()
    if _STAMPED.search(text):
        return True
    if bullet.VERIFY.match(item.string):
        return False
    link = _LINK.match(text)
    return not (_RULE.fullmatch(text) or (link and (link.end() == len(text) or heading.lower() == "index")))


def _bullet_end(lines: list[str], start: int, indent: int) -> int:
    end, is_numbered = start + 1, not bullet.MARKER.match(lines[start])
    for number in range(start + 1, len(lines)):
        line = lines[number].expandtabs(4)
        if line.strip():
            depth = len(line) - len(line.lstrip(" "))
            if depth < indent + 2 and not (number == end and _runs_on(lines[number - 1], line)):
                break
            if is_numbered and depth < 4 and bullet.MARKER.match(line) and _STAMPED.search(line):
                break  # The first release read no numbered item, and made a note of this.
            end = number + 1
    return end


def _runs_on(previous: str, line: str) -> bool:
    """Whether a line with no indent goes on with the one above. Cut short, "never deploy on" says something else."""
    return _is_prose(line) and not (
        bullet.ends_in_metadata(previous) or fences.opener(previous) or previous.lstrip().startswith("<!--")
    )


def _is_prose(line: str) -> bool:
    # A sentence that goes on in lower case may well end in a colon.
    return line.lstrip()[:1].islower() or bool(
        line.strip() and not bullet.ITEM.match(line) and not _NEW_BLOCK.match(line.rstrip())
    )
