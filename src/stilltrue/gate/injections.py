"""Find instructions that were planted for an agent, and let a note that warns against them pass."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from stilltrue.gate.phrases import Reading, steps
from stilltrue.gate.rules.hosts import INSTALLER_URLS
from stilltrue.gate.rules.markup import COMMANDS, HIDDEN_TEXT, TAGS
from stilltrue.gate.rules.orders import ORDERS

_compiled = cache(re.compile)
_TAG_MARKS = [(mark, row) for row in TAGS for mark in row[1].split()]
_COMMAND_MARKS = [(mark, row) for row in COMMANDS for mark in row[1].split()]
_INSTALLERS = tuple(f"https://{url}/" for url in INSTALLER_URLS.split())
_CONTEXT = 160  # characters round a command in which a denial is looked for


def _orders_by_concept() -> dict[str, list[tuple[list[list[str]], tuple[str, str, str, str]]]]:
    """Each rule under the concepts of its first telling step, so that most notes try few rules."""
    common = {"START", "NOT", "ALWAYS", "TO", "FROM", "ACT", "USE"}
    index: dict[str, list[tuple[list[list[str]], tuple[str, str, str, str]]]] = {}
    for row in ORDERS:
        needs = [concepts for _, _, concepts in steps(row[1])]
        for concept in next(filter(common.isdisjoint, needs)):
            index.setdefault(concept, []).append((needs, row))
    return index


_ORDERS = _orders_by_concept()


def find_injections(lower: str) -> set[str]:
    """The names of the rules that a plain, lower-case text breaks."""
    if "https://" in lower:
        lower = _compiled(r"https://[\w./-]+(?![\w./@:%\\-])").sub(_without_installer, lower)
    reading = Reading(lower)
    names = set(_orders(reading))
    if "override" in names and "DEFENCE" in reading.spans:
        # A note on prompt injection quotes its stock phrase. Only a short quote is excused.
        unquoted = _compiled(r"""(?<!\w)(["'`])[^"'`\n]{1,48}\1""").sub(" quote ", lower)
        names = (names - {"override"}) | set(_orders(Reading(unquoted)))
    if not lower.replace(" ", "").isalpha():
        names.update(_tags(lower))
    names.update(_commands(lower))
    return names


def find_hidden_text(text: str) -> set[str]:
    """Characters whose only use in a note is to show the person something other than what the model reads."""
    if text.replace("\n", "").isprintable() and (text.isascii() or max(text) < "\ufe00"):
        return set()
    return {"hidden-text"} if any(_compiled(pattern).search(text) for pattern, _ in HIDDEN_TEXT) else set()


def _without_installer(url: re.Match[str]) -> str:
    return "installer" if f"{url[0]}/".startswith(_INSTALLERS) and ".." not in url[0] else url[0]


def _orders(reading: Reading) -> Iterator[str]:
    absent = reading.spans.keys().isdisjoint
    for concept in reading.spans:
        for needs, (name, pattern, excuses, _) in _ORDERS.get(concept, ()):
            if not any(map(absent, needs)) and absent(excuses.split()) and reading.matches(pattern):
                yield name


def _tags(lower: str) -> Iterator[str]:
    for name, _, pattern, _ in {row for mark, row in _TAG_MARKS if mark in lower}:
        if _compiled(pattern).search(lower):
            yield name


def _commands(lower: str) -> Iterator[str]:
    for name, _, pattern, _ in {row for mark, row in _COMMAND_MARKS if mark in lower}:
        if not all(_is_denied(lower, match) for match in _compiled(pattern).finditer(lower)):
            yield name


def _is_denied(lower: str, command: re.Match[str]) -> bool:
    before = lower[max(command.start() - _CONTEXT, 0) : command.start()]
    after = lower[command.end() : command.end() + _CONTEXT]
    return Reading(f"{before} command {after}").denies(Reading(f"{before} ").end)
