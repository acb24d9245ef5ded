"""CLAUDE.md, AGENTS.md, Cursor rules and their like: markdown, read block by block with line numbers."""

from __future__ import annotations

import re

from stilltrue.config import harnesses
from stilltrue.transfer.formats.entry import Entry, read_text, split_front_matter

NAMES = frozenset(
    {
        "copilot-instructions.md",
        *(path.rpartition("/")[2].lower() for path in harnesses.every("instruction_files")),
    }
)
_RULE_FOLDERS = tuple(f"/{folder}/" for folder in harnesses.every("rule_folders"))
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh")

_FENCE = re.compile(r"(`{3,}|~{3,})\s*([^\s`]*)[^`]*$")
_HEADING = re.compile(r"#{1,6}(?:\s+(.*)|$)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,9}[.)])(?:\s+(?:\[[ xX]\]\s+)?(.*)|$)")
_RULE = re.compile(r"(?:[-*_=]\s*){3,}$|\|[\s:|-]+$")


def is_agent_file(path: str) -> bool:
    path = "/" + path.replace("\\", "/").lower()
    in_rules = any(folder in path for folder in _RULE_FOLDERS) and path.endswith((".mdc", ".md"))
    return in_rules or path.rpartition("/")[2] in NAMES


def read(path: str) -> list[Entry]:
    """Every bullet, paragraph, table row and line of shell in a file. Wrapped lines are joined."""
    _, lines, first = split_front_matter(read_text(path))
    blocks = _Blocks(path)
    for number, line in enumerate(lines, first):
        blocks.feed(number, line.expandtabs(4))
    return [entry for entry in blocks.entries if entry.text]


class _Blocks:
    def __init__(self, path: str) -> None:
        self.entries: list[Entry] = []
        self._path = path
        self._heading = ""
        self._lead = ""
        self._open: Entry | None = None  # the block that a following line would continue
        self._parents: list[tuple[int, Entry]] = []
        self._fence = ""
        self._in_shell = False
        self._in_comment = False

    def feed(self, number: int, line: str) -> None:
        if self._parents and (self._fence or _FENCE.match(line.strip())) and not self._in_comment:
            self._parents[-1][1].fenced.append(line)
        if self._fence:
            self._code(number, line.strip())
            return
        line = self._without_comments(line)
        text = line.strip().lstrip("> ")
        if fence := _FENCE.match(text):
            self._fence, self._in_shell, self._open = fence[1], fence[2].lower() in _SHELLS, None
        elif heading := _HEADING.match(text):
            self._start_section((heading[1] or "").rstrip("# "))
        elif not text or _RULE.match(text):
            if text[:1] in ("=", "-") and self._open and self._open.form == "paragraph":
                self._start_section(self.entries.pop().text)  # the line above was an underlined heading
            self._open = None
        elif bullet := _BULLET.match(text):
            indent = len(line) - len(line.lstrip())
            self._parents = [(depth, parent) for depth, parent in self._parents if depth < indent]
            self._open = self._add(number, bullet[1] or "", "bullet")
            self._parents.append((indent, self._open))
        elif text.startswith("|"):
            self._add(number, text.strip("| "), "row")
            self._open = None
        elif self._open:
            self._open.text = f"{self._open.text} {text}".lstrip()
            if self._open.form == "paragraph":
                self._lead = self._open.text
        else:
            self._parents, self._lead = [], ""
            self._open = self._add(number, text, "paragraph")
            self._lead = text

    def _start_section(self, heading: str) -> None:
        self._heading, self._lead, self._open, self._parents = heading, "", None, []

    def _code(self, number: int, text: str) -> None:
        if text.startswith(self._fence) and not text.strip("`~"):
            self._fence = ""
        elif self._in_shell and not text.startswith("#"):
            self._add(number, text.removeprefix("$ "), "code")

    def _add(self, number: int, text: str, form: str) -> Entry:
        lead = self._parents[-1][1].text if self._parents else self._lead
        self.entries.append(Entry(self._path, number, text, form, self._heading, lead))
        return self.entries[-1]

    def _without_comments(self, line: str) -> str:
        kept = ""
        while line:
            if self._in_comment:
                _, closed, line = line.partition("-->")
                self._in_comment = not closed
            else:
                before, opened, line = line.partition("<!--")
                kept += before
                if kept.count("`") % 2:  # quoted as code, it is only talked about
                    kept += opened
                else:
                    self._in_comment = bool(opened)
        return kept
