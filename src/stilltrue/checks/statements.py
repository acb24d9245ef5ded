"""Judges text that stilltrue did not write, such as an AGENTS.md. Git's history says when each line was written."""

from __future__ import annotations

import math
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stilltrue.checks import coverage, generated, spec
from stilltrue.checks.anchor import is_absolute
from stilltrue.checks.check import Check
from stilltrue.checks.checker import Checker
from stilltrue.checks.derive import claims, incidental, not_found, words
from stilltrue.checks.derive.dating import Dating, Word
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.derive.resolution import readings
from stilltrue.checks.kinds.file import FileCheck
from stilltrue.checks.mentions import Mention
from stilltrue.checks.result import FAILED, UNRUNNABLE, Reason, Result, verdict

SCOPE = "audited"
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh")
_PLAIN_TEXT = ("", "text", "txt", "plaintext", "tree", "env", "dotenv")
_CONTEXT = 600  # characters of what introduces a statement
_TOOL_FOLDERS = re.compile(r"(?:^|/)\.(?:cursor|claude|github|gemini|codex|agents|devin|windsurf)(?:/.*)?$")


class Statement(NamedTuple):
    """`form` is bullet, paragraph, row, heading, block (of code, whole) or note (a whole file).

    `heading` and `lead` are the headings and the bullets above it, one to a line, the nearest last.
    """

    file: str
    line: int
    text: str
    form: str
    heading: str = ""
    lead: str = ""
    language: str = ""
    specs: Sequence[str] = ()
    # Where in the text each further line of the file begins, if its lines were joined.
    breaks: Sequence[int] = ()


class Judgement(NamedTuple):
    """A Checker whose scopes hold SCOPE can run `checks` again."""

    file: str
    line: int
    text: str
    verdict: str
    results: tuple[Result, ...]
    unchecked: tuple[str, ...]
    checks: tuple[Check, ...]
    not_found: tuple[str, ...] = ()  # what it cites and the project never had, as it is written


@dataclass
class _Part:
    """A statement, or one line of a block."""

    statement: Statement
    line: int
    text: str
    declared: list[Check] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)


def judge(
    statements: Sequence[Statement], root: str, *, since: str | None = None, seconds: float = math.inf
) -> list[Judgement]:
    """With `since`, a ref, only what went stale after this branch left it is stale. No command is run.

    A caller with a limit of `seconds` is a hook, which does not wait for the search of what was never there.
    """
    checker = Checker(root, [SCOPE], seconds=seconds)
    dating = Dating(checker.tree)
    base = dating.merge_base(since) if since else ""
    files: dict[str, _File] = {}
    parts = []
    for statement in statements:
        if statement.file not in files:
            files[statement.file] = _File(statement.file, root, dating)
        parts += _parts(statement, files[statement.file], root)
    every = [word for part in parts for word in part.words]
    dating.resolve(every, base)
    never_had = not_found.among(every, dating.now) if seconds == math.inf else {}
    checks = [_checks(part) for part in parts]
    outcomes = checker.run_all([([check for check, _ in own], SCOPE, "") for own in checks])
    judgements = []
    for part, own, results in zip(parts, checks, outcomes, strict=True):
        reported = [
            at for at, (check, _) in enumerate(own) if not check.incidental or results[at].result == FAILED
        ]
        own, results = [own[at] for at in reported], [results[at] for at in reported]
        for (_, word), result in zip(own, results, strict=True):
            result.line = word.line if word else part.line
            if word and word.readings[0].kind == "entry":
                result.now = ""  # A new path would not fit under the entry's parent.
            if word and result.result == FAILED:
                never_had.pop(word, "")
            if result.reason == Reason.UNTRUSTED:
                result.detail = f"audit runs no {result.kind} check: import the note, and trust it"
            elif word and word.was_stale and result.result == FAILED:
                result.result, result.reason = UNRUNNABLE, Reason.ALREADY_STALE
                result.detail += f", as it was before {since}"
        ran = [check for (check, _), result in zip(own, results, strict=True) if result.result != UNRUNNABLE]
        results += [word.remark for word in part.words if word.remark]
        unfound = tuple(dict.fromkeys(never_had[word] for word in part.words if word in never_had))
        if results or unfound or part.statement.form not in ("block", "heading"):
            stated = [claim for word in part.words for claim in word.readings]
            is_prose = part.statement.form != "block"
            unchecked = coverage.uncovered(part.statement.text, stated, ran, is_prose=is_prose)
            unchecked = tuple(term for term in unchecked if term not in unfound)
            found = (verdict(results), tuple(results), unchecked, tuple(check for check, _ in own))
            judgements.append(Judgement(part.statement.file, part.line, part.text, *found, unfound))
    return judgements


def bases_of(file: str, root: str) -> list[str]:
    """The folders that a file's relative paths may start from, the likeliest first."""
    own = generated.inside(os.path.dirname(file), root) or ""
    own = "" if own == "." else own
    return list(dict.fromkeys((_TOOL_FOLDERS.sub("", own), own, "")))


class _File:
    """An audited file: where its relative paths start from, and which of its lines each claim is on."""

    def __init__(self, file: str, root: str, dating: Dating) -> None:
        self.path = generated.inside(os.path.realpath(file), os.path.realpath(root)) or ""
        self.bases = bases_of(file, root)
        self.lines = dating.tree.own_text(self.path).split("\n") if self.path else []
        self.modified = os.path.getmtime(file) if os.path.exists(file) else 0

    def places(self, statement: Statement, starts: list[int]) -> Iterator[tuple[int, str]]:
        """The number and the text of the line at each offset."""
        for start in starts:
            number = statement.line + bisect_right(statement.breaks, start)
            if statement.form == "note":
                number += statement.text.count("\n", 0, start)
            yield number, "".join(self.lines[number - 1 : number])


def _parts(statement: Statement, file: _File, root: str) -> list[_Part]:
    whole = _Part(statement, statement.line, statement.text)
    whole.declared = [
        replace(spec.compile_check(written), confined=bool(file.path)) for written in statement.specs
    ]
    if statement.form == "note" and statement.specs:
        return [whole]
    stated = [_relative(claim, root) for claim in _claims(statement)]
    context = f"{statement.heading[-_CONTEXT:]}\n{statement.lead[-_CONTEXT:]}"
    passage, grouped = Passage(statement.text, stated, file.bases, context), readings(stated)
    starts = [word[0].start for word in grouped]
    if statement.form != "block":
        places = zip(grouped, file.places(statement, starts), strict=True)
        whole.words = [Word(word, passage, file.path, file.modified, *place) for word, place in places]
        return [whole]
    parts: dict[int, _Part] = {}
    lines, number, position = statement.text.split("\n"), 0, 0
    for word, start in zip(grouped, starts, strict=True):
        number, position = number + statement.text.count("\n", position, start), start
        line = statement.line + number
        part = parts.setdefault(line, _Part(statement, line, lines[number].strip().removeprefix("$ ")))
        part.words.append(Word(word, passage, file.path, file.modified, line, lines[number]))
    return list(parts.values())


def _claims(statement: Statement) -> Sequence[Mention]:
    heading = statement.heading.rpartition("\n")[2].lower()
    if re.search(words.DISOWNING_HEADING, heading) or re.fullmatch(words.ILLUSTRATION, heading):
        return []
    if statement.lead and any(map(claims.introduces_example, statement.lead[-_CONTEXT:].split("\n"))):
        return []
    if statement.form == "block":
        is_plain = statement.language.lower() in _SHELLS + _PLAIN_TEXT or statement.text.count("├─") > 1
        return claims.in_block(statement.text) if is_plain else incidental.in_code(statement.text)
    if _is_pasted_code(statement.text):
        return []
    stated = (*claims.claims(statement.text), *incidental.in_prose(statement.text))
    return sorted(stated, key=lambda claim: claim.start)


def _is_pasted_code(text: str) -> bool:
    return ") {" in text and bool(re.search(words.PASTED_CODE, text[: 10 * _CONTEXT]))


def _relative(claim: Mention, root: str) -> Mention:
    is_full = claim.kind == "path" and is_absolute(claim.value)
    within = generated.inside(os.path.expanduser(claim.value), root) if is_full else None
    return claim._replace(value=f"/./{within}") if within else claim


def _checks(part: _Part) -> list[tuple[Check, Word | None]]:
    # A link names its file twice: by its name, and by its path. Each line is corrected or ignored by itself.
    derived = {(word.line, *_identity(check)): (check, word) for word in part.words if (check := word.check)}
    return [*((check, None) for check in part.declared), *derived.values()]


def _identity(check: Check) -> tuple[object, ...]:
    return check.path, check.line if isinstance(check, FileCheck) else 0, check.terms
