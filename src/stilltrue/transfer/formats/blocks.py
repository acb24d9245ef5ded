"""Another tool's markdown, block by block, with line numbers and the comments that are addressed to us."""

import html
import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from stilltrue.base import front_matter
from stilltrue.transfer.formats.entry import MarkdownEntry

# A list that was pasted from a page or a word processor.
_PASTED_MARKER = re.compile(r"^([ \t]*)(?:•[ \t\xa0]+|[-*+]\xa0+)", re.M)
_TICK_BOX = re.compile(r"\A\[[ xX]\]\s+")
# Quoted as code, a comment is only talked about.
_COMMENT = re.compile(r"(`[^`]*`)|<!--((?:(?!<!--).)*?)-->", re.S)
_DIRECTIVE = re.compile(r"\s*stilltrue\s*:\s*(ignore|check)\b(.*)", re.I | re.S)


def parse(text: str, path: str) -> list[MarkdownEntry]:
    """Every heading, bullet, paragraph, table row and block of code. Wrapped prose is joined."""
    _, lines, first = front_matter.split(text)
    reader = _Reader(path, lines, first)
    tokens = _parser().parse(_PASTED_MARKER.sub(r"\1- ", "\n".join(lines)))
    for position, token in enumerate(tokens):
        reader.feed(token, tokens[position - 1])
    return [entry for entry in reader.entries if entry.text.strip()]


def check_comment(spec: str) -> str:
    """A declared check, as an agent file carries it."""
    return f"<!-- stilltrue: check {html.escape(spec, quote=False)} -->"


@cache
def _parser() -> MarkdownIt:
    """Blocks only: the text of each is wanted as it was written."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    parser.disable(["inline", "text_join", "reference"])
    parser.block.ruler.at("html_block", _comment_block, {"alt": ["paragraph", "blockquote"]})
    return parser


def _comment_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag such as `<important>` is for the model, and must not hide the list that it wraps."""
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


class _Reader:
    def __init__(self, path: str, lines: Sequence[str], first: int) -> None:
        self.entries: list[MarkdownEntry] = []
        self._path = path
        self._lines = lines
        self._first = first
        self._headings: tuple[MarkdownEntry, ...] = ()
        # The open bullets, outermost first, and the latest paragraph of the page and of each of them.
        self._bullets: list[MarkdownEntry] = []
        self._leads = [""]
        self._ignore_next = False

    def feed(self, token: Token, previous: Token) -> None:
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            self._bullets.append(self._add("bullet", start, end))
            self._bullets[-1].markup = token.info + token.markup
            self._leads.append("")
        elif token.type == "list_item_close":
            del self._bullets[-1], self._leads[-1]
        elif token.type == "hr":
            self._leads[-1] = ""
        elif token.type == "tr_open":
            row = self._write(self._add("row", start, end), self._lines[start])
            row.text = row.text.lstrip("> ").strip("| ")
        elif token.type in ("fence", "code_block"):
            block = self._add("block", start + (token.type == "fence"), end)
            block.text, block.markup = token.content.rstrip("\n"), "".join(token.info.lower().split()[:1])
            block.ignored |= {block.line + number for number in _ignoring(token.content)}
        elif token.type == "html_block" and "-->" in token.content:
            self._comment(token.content, start, end)
        elif token.type == "inline" and previous.type == "heading_open":
            self._heading(token.content, int(previous.tag[1]), *(previous.map or (start, end)))
        elif token.type == "inline" and previous.type == "paragraph_open":
            self._paragraph(token.content, start, end)

    def _heading(self, source: str, level: int, start: int, end: int) -> None:
        self._headings = tuple(over for over in self._headings if len(over.markup) < level)
        heading = self._write(self._add("heading", start, end), source)
        heading.markup = "#" * level
        self._headings += (heading,)
        self._leads[-1] = ""

    def _paragraph(self, source: str, start: int, end: int) -> None:
        if self._bullets and not self._bullets[-1].text:
            bullet = self._bullets[-1]
            bullet.last, bullet.breaks = self._first + end - 1, [0] * (self._first + start - bullet.line)
            if self._write(bullet, _TICK_BOX.sub("", source)).ignored:
                bullet.ignored = set(range(bullet.line, bullet.last + 1))
        else:
            self._leads[-1] = ""
            self._leads[-1] = self._write(self._add("paragraph", start, end), source).text

    def _comment(self, source: str, start: int, end: int) -> None:
        """On a line of its own, `ignore` is for the next block, and a check for the one before."""
        if any(_prose_lines(source)):
            self._paragraph(source.rstrip(), start, end)
            return
        for word, rest in _directives(source):
            if word == "ignore":
                self._ignore_next = True
            elif self.entries:
                self.entries[-1].checks.append(rest)

    def _add(self, form: str, start: int, end: int) -> MarkdownEntry:
        while end > start + 1 and not self._lines[min(end, len(self._lines)) - 1].strip():
            end -= 1
        entry = MarkdownEntry(
            self._path, self._first + start, "", form, self._first + end - 1, self._first + end - 1
        )
        entry.headings, entry.lead = self._headings, self._leads[-1]
        entry.parent = self._bullets[-1] if self._bullets else None
        if self._ignore_next:
            entry.ignored, self._ignore_next = set(range(entry.line, entry.end + 1)), False
        self.entries.append(entry)
        return entry

    def _write(self, entry: MarkdownEntry, source: str) -> MarkdownEntry:
        parts = _prose_lines(source)
        entry.text = " ".join(filter(None, parts))
        entry.breaks += accumulate(len(part) + bool(part) for part in parts[:-1])
        entry.checks += [rest for word, rest in _directives(source) if word == "check"]
        lines = source.split("\n")
        for number in _ignoring(source):
            entry.ignored.add(entry.line + number)
            # A wrapped sentence is silenced from its start.
            while number and not lines[number - 1].rstrip().endswith((".", "!", "?", "-->")):
                number -= 1
                entry.ignored.add(entry.line + number)
        return entry


def _prose_lines(source: str) -> list[str]:
    """A block's lines, without its comments."""
    if "<!--" in source:
        source = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), source)
    return [line.strip() for line in source.expandtabs(4).split("\n")]


def _ignoring(source: str) -> list[int]:
    """Which lines of a block have the ignore comment, counted from 0."""
    lines = enumerate(source.split("\n")) if "<!--" in source else ()
    return [number for number, line in lines if any(word == "ignore" for word, _ in _directives(line))]


def _directives(source: str) -> list[tuple[str, str]]:
    comments = _COMMENT.finditer(source) if "<!--" in source else ()
    found = (_DIRECTIVE.match(comment[2] or "") for comment in comments)
    return [(each[1].lower(), html.unescape(each[2].strip())) for each in found if each]
