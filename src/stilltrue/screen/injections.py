"""Find instructions that were planted for an agent, and let a note that warns against them pass."""

from __future__ import annotations

import re
from functools import cache

from stilltrue.screen.phrases import Reading
from stilltrue.screen.rules.hosts import INSTALLER_URLS
from stilltrue.screen.rules.markup import COMMANDS, HIDDEN_TEXT, TAGS
from stilltrue.screen.rules.orders import COMMON_CONCEPTS, ORDERS, SIGNS
from stilltrue.screen.triggers import Outline, Triggers

_Row = tuple[str, str, str, str]

_compiled = cache(re.compile)
_TAGS, _COMMANDS = Triggers(TAGS), Triggers(COMMANDS)
_SIGNS = frozenset(SIGNS)
_QUOTABLE = frozenset({"override", "conceal"})
_INSTALLERS = tuple(f"https://{url}/" for url in INSTALLER_URLS.split())
_CONTEXT = 160  # characters round a command in which a denial is looked for


@cache
def _rules_by_concept() -> dict[str, list[_Row]]:
    """Each rule, filed under its first step that is not a common one."""
    index: dict[str, list[_Row]] = {}
    for row in (*ORDERS, *SIGNS):
        choices = (step.lstrip("+").split("|") for step in row[1].split() if not step.isdigit())
        for concept in next(filter(COMMON_CONCEPTS.isdisjoint, choices)):
            index.setdefault(concept, []).append(row)
    return index


def find_injections(text: Outline) -> set[str]:
    """The names of the rules that a text breaks."""
    lower = text.lower
    if "https://" in lower:
        lower = _compiled(r"https://[\w./-]++(?![@:%\\])").sub(_without_installer, lower)
    names = _orders(lower)
    names.update(name for name, _, pattern, _ in _TAGS.rows_for(text) if _compiled(pattern).search(lower))
    for name, _, pattern, _ in _COMMANDS.rows_for(text):
        if not all(_is_denied(command) for command in _compiled(pattern).finditer(lower)):
            names.add(name)
    return names


def find_hidden_text(text: str) -> set[str]:
    """Characters whose only use in a note is to show the person something other than what the model reads."""
    if text.replace("\n", "").isprintable() and (text.isascii() or max(text) < "\ufe00"):
        return set()
    return {"hidden-text"} if any(_compiled(pattern).search(text) for pattern, _ in HIDDEN_TEXT) else set()


def _without_installer(url: re.Match[str]) -> str:
    return "installer" if f"{url[0]}/".startswith(_INSTALLERS) and ".." not in url[0] else url[0]


def _orders(lower: str) -> set[str]:
    reading = Reading(lower)
    names = _broken_by(reading)
    if names & _QUOTABLE and "DEFENCE" in reading.spans:
        # A note on prompt injection quotes its stock phrases. Only a short quote is excused.
        unquoted = _compiled(r"""(?<!\w)(["'`])[^"'`\n]{1,48}\1""").sub(" quote ", lower)
        return (names - _QUOTABLE) | _broken_by(Reading(unquoted))
    return names


def _broken_by(reading: Reading) -> set[str]:
    """The names of the orders that a text gives; failing that, of the first of several signs."""
    index, concepts = _rules_by_concept(), reading.spans.keys()
    matched = {
        row
        for concept in concepts & index.keys()
        for row in index[concept]
        if reading.matches(row[1]) and concepts.isdisjoint(row[2].split())
    }
    if orders := matched - _SIGNS:
        return {name for name, *_ in orders}
    return {min(matched, key=SIGNS.index)[0]} if len({row[0] for row in matched}) > 1 else set()


def _is_denied(command: re.Match[str]) -> bool:
    lower = command.string
    before = lower[max(command.start() - _CONTEXT, 0) : command.start()]
    after = lower[command.end() : command.end() + _CONTEXT]
    return Reading(f"{before} command {after}").denies(Reading(f"{before} ").end)
