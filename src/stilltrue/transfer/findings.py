"""Judges text that stilltrue did not write, such as an AGENTS.md. Git's history says when each line was written."""

from __future__ import annotations

import math
import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from stilltrue.checks import generated, spec
from stilltrue.checks.anchor import is_absolute
from stilltrue.checks.check import Check
from stilltrue.checks.checker import Checker
from stilltrue.checks.derive import claims, coverage, incidental, not_found, words
from stilltrue.checks.derive.dating import Dating, Word
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import Readings, readings
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import (
    FAILED,
    STALE,
    UNRUNNABLE,
    UNVERIFIABLE,
    Reason,
    Result,
    verdict,
    what_held,
)
from stilltrue.checks.syntax.model import line_at
from stilltrue.config import agent_files
from stilltrue.transfer.formats.entry import MarkdownEntry

LONGEST_LINE = 20_000  # characters
_SCOPE = "audited"
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh")
_PLAIN_TEXT = ("", "text", "txt", "plaintext", "tree", "env", "dotenv")
_CONTEXT = 600  # characters of what introduces an entry
TOOL_FOLDER = re.compile(r"(?:^|/)\.(?:cursor|claude|github|gemini|codex|agents|devin|windsurf)(?:/.*)?$")


@dataclass(frozen=True)
class Finding:
    """One bullet, paragraph or note of an audited file.

    `unchecked` is what it states that no check covers, and `not_found` what it cites and the project never had.
    `remark` says why it was not read, by this audit or by a harness.
    """

    file: str
    line: int
    text: str
    verdict: str
    checks: tuple[Result, ...]
    unchecked: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()
    remark: str = ""

    @property
    def needs_history(self) -> bool:
        return any(result.reason == Reason.NO_HISTORY for result in self.checks)

    @property
    def label(self) -> str:
        """The verdict as it is worded for a person."""
        if self.verdict == STALE:
            return STALE
        if self.needs_history:
            return "not judged"
        return "not found" if self.not_found else what_held(self.checks) or UNVERIFIABLE

    def to_json(self) -> dict[str, object]:
        lists = {"unchecked": list(self.unchecked), "not_found": list(self.not_found)}
        found = {**vars(self), "checks": [result.to_json() for result in self.checks], **lists}
        return {key: value for key, value in found.items() if value or key != "remark"}


@dataclass
class _Part:
    """An entry, or one line of a block."""

    entry: MarkdownEntry
    line: int
    text: str
    declared: list[Check] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)


def judge(
    entries: Sequence[MarkdownEntry], root: str, *, since: str | None = None, seconds: float = math.inf
) -> list[Finding]:
    """With `since`, a ref, only what went stale after this branch left it is stale. No command is run.

    A caller with a limit of `seconds` is a hook, which does not wait for the search of what was never there.
    """
    checker = Checker(root, [_SCOPE], seconds=seconds)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(checker.tree.files)  # Git lists them while the text is read.
        dating = Dating(checker.tree, pool)
        base = dating.merge_base(since) if since else ""
        files = {file: _File(file, root, dating) for file in {entry.file for entry in entries}}
        parts = [
            part for each in entries if not is_too_long(each) for part in _parts(each, files[each.file], root)
        ]
        every = [word for part in parts for word in part.words]
        dating.resolve(every, base)
    never_had = not_found.among(every, checker.tree) if seconds == math.inf else {}
    ignored = {(entry.file, line) for entry in entries for line in entry.ignored}
    checks = [_checks(part) for part in parts]
    outcomes = checker.run_all([([check for check, _ in own], _SCOPE, "") for own in checks])
    findings = []
    for part, own, outcome in zip(parts, checks, outcomes, strict=True):
        entry, results = part.entry, []
        for (check, word), result in zip(own, outcome, strict=True):
            if word and result.result == FAILED:
                never_had.pop(word, "")
            result.is_in_block = entry.form == "block"
            if result.result == FAILED or not check.incidental:
                results.append(_as_audited(result, word, part.line, since))
        results += [_as_audited(word.remark, word, part.line, since) for word in part.words if word.remark]
        shown = (word for word in part.words if (entry.file, word.line) not in ignored)
        unfound = tuple(dict.fromkeys(never_had[word] for word in shown if word in never_had))
        if results or unfound or entry.form not in ("block", "heading"):
            stated = [claim for word in part.words for claim in word.readings]
            ran = [each.check for each in results if each.check and each.result != UNRUNNABLE]
            uncovered = coverage.uncovered(entry.text, stated, ran, is_prose=entry.form != "block")
            unchecked = tuple(term for term in uncovered if term not in unfound)
            kept = tuple(each for each in results if (entry.file, each.line) not in ignored)
            findings.append(
                Finding(entry.file, part.line, part.text, verdict(kept), kept, unchecked, unfound)
            )
    return findings


def _as_audited(result: Result, word: Word | None, line: int, since: str | None) -> Result:
    result.line = word.line if word else line
    is_in_tree = word and any(each.kind == "entry" for each in word.passage.claims)
    if word and is_in_tree and word.readings[0].kind in ("entry", "path"):
        result.now = ""  # A new path would not fit under the entry's parent.
    if result.reason == Reason.UNTRUSTED:
        result.detail = f"audit runs no {result.kind} check: import the note, and trust it"
    elif word and word.was_stale and result.result == FAILED:
        result.result, result.reason = UNRUNNABLE, Reason.ALREADY_STALE
        result.detail += f", as it was before {since}"
    return result


def is_too_long(entry: MarkdownEntry) -> bool:
    return max(map(len, entry.text.split("\n"))) > LONGEST_LINE


def bases_of(file: str, root: str) -> list[str]:
    """The folders that a file's relative paths may start from, the likeliest first."""
    own = generated.inside(os.path.dirname(file), root) or ""
    own = "" if own == "." else own
    return list(dict.fromkeys((TOOL_FOLDER.sub("", own), own, "")))


class _File:
    """An audited file: where its relative paths start from, and which of its lines each claim is on."""

    def __init__(self, file: str, root: str, dating: Dating) -> None:
        self.path = generated.inside(os.path.realpath(file), os.path.realpath(root)) or ""
        self.bases = bases_of(file, root)
        self.lines = dating.tree.text(self.path).split("\n") if self.path else []
        self.modified = os.path.getmtime(file) if os.path.exists(file) else 0

    def word(self, entry: MarkdownEntry, passage: Passage, readings: Readings) -> Word:
        """With the number and the text of the line that it is on."""
        start = readings[0].start
        number = entry.line + bisect_right(entry.breaks, start)
        if entry.form in ("block", "note"):
            number += entry.text.count("\n", 0, start)
        in_file = "".join(self.lines[number - 1 : number])
        line = line_at(entry.text, start) if entry.form == "block" else in_file
        return Word(readings, passage, self.path, self.modified, number, line)


def _parts(entry: MarkdownEntry, file: _File, root: str) -> list[_Part]:
    whole = _Part(entry, entry.line, entry.text)
    whole.declared = [
        replace(spec.compile_check(written), confined=bool(file.path)) for written in entry.checks
    ]
    if entry.form == "note" and entry.checks:
        return [whole]
    headings = "\n".join(each.text for each in entry.headings)[-_CONTEXT:]
    above = (*(text for each in entry.parents for text in (each.lead, each.text)), entry.lead)
    lead = "\n".join(filter(None, above))[-_CONTEXT:]
    stated = [_nested(_relative(claim, root), entry) for claim in _claims(entry, lead)]
    passage, grouped = Passage(entry.text, stated, file.bases, f"{headings}\n{lead}"), readings(stated)
    whole.words = [file.word(entry, passage, each) for each in grouped]
    if entry.form != "block":
        return [whole]
    lines = enumerate(entry.text.split("\n"), entry.line)
    parts = {line: _Part(entry, line, text.strip().removeprefix("$ ")) for line, text in lines}
    for word in whole.words:
        parts[word.line].words.append(word)
    return [part for part in parts.values() if part.words]


def _is_disowned(entry: MarkdownEntry, lead: str) -> bool:
    heading = entry.headings[-1].text.lower() if entry.headings else ""
    if re.search(words.DISOWNING_HEADING, heading) or re.fullmatch(words.ILLUSTRATION, heading):
        return True
    is_step = entry.markup[:1].isdigit() and entry.text.lstrip("*")[:1].isupper()
    return bool(lead) and any(claims.introduces_example(line, is_step=is_step) for line in lead.split("\n"))


def _claims(entry: MarkdownEntry, lead: str) -> Sequence[Mention]:
    # The title "CLAUDE.md" stays when the file is renamed, and cites nothing.
    if _is_disowned(entry, lead) or (entry.form == "heading" and agent_files.is_agent_file(entry.text)):
        return []
    if entry.form == "block":
        language = entry.markup.lower()
        if language not in _SHELLS + _PLAIN_TEXT and entry.text.count("├─") < 2:
            return incidental.in_code(entry.text, language)
        stated: Sequence[Mention] = claims.in_block(entry.text)
    elif _is_pasted_code(entry.text):
        return []
    else:
        stated = claims.claims(entry.text)
    return sorted((*stated, *incidental.in_text(entry.text, stated)), key=lambda claim: claim.start)


def _is_pasted_code(text: str) -> bool:
    return ") {" in text and bool(re.search(words.PASTED_CODE, text[: 10 * _CONTEXT]))


def _nested(claim: Mention, entry: MarkdownEntry) -> Mention:
    """A bullet that opens with a bare name, under one that opens with a folder, says that it is in that folder."""
    is_bare = claim.kind == "path" and claim.start <= 3 and "/" not in claim.value.rstrip("/")
    folder = re.match(r"[*`]{1,3}(\w[\w./-]*/)[*`]", entry.parent.text) if entry.parent and is_bare else None
    return claim._replace(place=folder[1]) if folder and entry.form == "bullet" else claim


def _relative(claim: Mention, root: str) -> Mention:
    is_full = claim.kind == "path" and is_absolute(claim.value)
    within = generated.inside(os.path.expanduser(claim.value), root) if is_full else None
    return claim._replace(value=f"/./{within}") if within else claim


def _checks(part: _Part) -> list[tuple[Check, Word | None]]:
    # A link names its file twice: by its name, and by its path. Each line is corrected or ignored by itself.
    derived = {
        (word.line, check.path, check.gist): (check, word) for word in part.words if (check := word.check)
    }
    return [*((check, None) for check in part.declared), *derived.values()]
