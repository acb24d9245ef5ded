"""Another tool's markdown, block by block, with line numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from stilltrue.text import front_matter
from stilltrue.transfer.formats.entry import Entry, read_text

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh")
# A list that was pasted from a page or a word processor.
_PASTED_MARKER = re.compile(r"^([ \t]*)(?:•[ \t\xa0]+|[-*+]\xa0+)", re.M)
_TICK_BOX = re.compile(r"\A\[[ xX]\]\s+")
# Quoted as code, a comment is only talked about.
_COMMENT = re.compile(r"(`[^`]*`)|<!--((?:(?!<!--).)*?)-->", re.S)


def read(path: str) -> list[Entry]:
    return parse(read_text(path), path)


def parse(text: str, path: str) -> list[Entry]:
    """Every bullet, paragraph, table row and line of shell. Wrapped lines are joined."""
    _, lines, first = front_matter.split(text)
    reader = _Reader(path, lines, first)
    tokens = _parser().parse(_PASTED_MARKER.sub(r"\1- ", "\n".join(lines)))
    for position, token in enumerate(tokens):
        reader.feed(token, tokens[position - 1])
    return [entry for entry in reader.entries if entry.text]


@cache
def _parser() -> MarkdownIt:
    """Blocks only: the text of each is wanted as it was written."""
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
    parser.block.ruler.at("html_block", _comment_block, {"alt": ["paragraph", "blockquote"]})
    return parser


def _comment_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag such as `<important>` is for the model, and must not hide the list that it wraps."""
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


class _Reader:
    def __init__(self, path: str, lines: Sequence[str], first: int) -> None:
        self.entries: list[Entry] = []
        self._path = path
        self._lines = lines
        self._first = first
        self._heading = ""
        self._lead = ""
        self._items: list[Entry] = []  # the open bullets, outermost first

    def feed(self, token: Token, previous: Token) -> None:
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            self._items.append(self._add(start, "", "bullet"))
        elif token.type == "list_item_close":
            self._items.pop()
        elif token.type == "tr_open":
            self._add(start, _prose(self._lines[start]).lstrip("> ").strip("| "), "row")
        elif token.type in ("fence", "code_block"):
            self._code(token, start, end)
        elif token.type == "html_block" and "-->" in token.content:
            self._paragraph(end - 1, _prose(token.content))
        elif token.type == "inline" and previous.type == "heading_open":
            self._heading, self._lead = _prose(token.content), ""
        elif token.type == "inline" and previous.type == "paragraph_open":
            self._paragraph(start, _prose(token.content))

    def _paragraph(self, start: int, text: str) -> None:
        if self._items and not self._items[-1].text:
            self._items[-1].text = _TICK_BOX.sub("", text)
        elif text:
            self._add(start, text, "paragraph").lead = ""
            self._lead = text

    def _code(self, token: Token, start: int, end: int) -> None:
        if self._items:
            self._items[-1].fenced += [line.expandtabs(4) for line in self._lines[start:end]]
        if (token.info.lower().split() or [""])[0] in _SHELLS:
            for number, line in enumerate(token.content.split("\n"), start + (token.type == "fence")):
                if not line.lstrip().startswith("#"):
                    self._add(number, line.strip().removeprefix("$ "), "code")

    def _add(self, start: int, text: str, form: str) -> Entry:
        lead = self._items[-1].text if self._items else self._lead
        self.entries.append(Entry(self._path, self._first + start, text, form, self._heading, lead))
        return self.entries[-1]


def _prose(source: str) -> str:
    """A block on one line, without its comments."""
    text = _COMMENT.sub(lambda found: found[1] or "", source) if "<!--" in source else source
    return " ".join(filter(None, map(str.strip, text.expandtabs(4).split("\n"))))
