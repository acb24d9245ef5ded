"""Find instructions that were planted for an agent, and let a note that warns against them pass."""

import re
from functools import cache

from stilltrue.screen.phrases import ConceptMap
from stilltrue.screen.rules.hosts import INSTALLER_URLS
from stilltrue.screen.rules.markup import COMMANDS, HIDDEN_TEXT, TAGS
from stilltrue.screen.rules.orders import COMMON_CONCEPTS, ORDERS, SIGNS
from stilltrue.screen.rules.rows import PhraseRule
from stilltrue.screen.triggers import TextFeatures, Triggers, compiled

_TAGS, _COMMANDS = Triggers(TAGS), Triggers(COMMANDS)
_SIGNS = frozenset(SIGNS)
_QUOTABLE = frozenset({"override", "conceal"})
_INSTALLERS = tuple(f"https://{url}/" for url in INSTALLER_URLS.split())
_CONTEXT = 160  # characters round a command in which a denial is looked for


@cache
def _rules_by_concept() -> dict[str, list[PhraseRule]]:
    """Each rule, filed under its first step that is not a common one."""
    index: dict[str, list[PhraseRule]] = {}
    for rule in (*ORDERS, *SIGNS):
        choices = (step.lstrip("+").split("|") for step in rule.pattern.split() if not step.isdigit())
        for concept in next(filter(COMMON_CONCEPTS.isdisjoint, choices)):
            index.setdefault(concept, []).append(rule)
    return index


def find_injections(text: TextFeatures) -> set[str]:
    """The names of the rules that a text breaks."""
    lower = text.lower
    if "https://" in lower:
        lower = compiled(r"https://[\w./-]++(?![@:%\\])").sub(_without_installer, lower)
    names = _orders(lower)
    names.update(rule.name for rule in _TAGS.rules_for(text) if compiled(rule.pattern).search(lower))
    for rule in _COMMANDS.rules_for(text):
        if not all(_is_denied(command) for command in compiled(rule.pattern).finditer(lower)):
            names.add(rule.name)
    return names


def find_hidden_text(text: str) -> set[str]:
    """Characters whose only use in a note is to show the person something other than what the model reads."""
    if text.replace("\n", "").isprintable() and (text.isascii() or max(text) < "\ufe00"):
        return set()
    return {"hidden-text"} if any(compiled(pattern).search(text) for pattern, _ in HIDDEN_TEXT) else set()


def _without_installer(url: re.Match[str]) -> str:
    return "installer" if f"{url[0]}/".startswith(_INSTALLERS) and ".." not in url[0] else url[0]


def _orders(lower: str) -> set[str]:
    concept_map = ConceptMap(lower)
    names = _matching_rules(concept_map)
    if names & _QUOTABLE and "DEFENCE" in concept_map.spans:
        # A note on prompt injection quotes its stock phrases. Only a short quote is excused.
        unquoted = compiled(r"""(?<!\w)(["'`])[^"'`\n]{1,48}\1""").sub(" quote ", lower)
        return (names - _QUOTABLE) | _matching_rules(ConceptMap(unquoted))
    return names


def _matching_rules(concept_map: ConceptMap) -> set[str]:
    """The names of the orders that a text gives; failing that, of the first of several signs."""
    index, concepts = _rules_by_concept(), concept_map.spans.keys()
    matched = {
        rule
        for concept in concepts & index.keys()
        for rule in index[concept]
        if concept_map.matches(rule.pattern) and concepts.isdisjoint(rule.excuses.split())
    }
    if orders := matched - _SIGNS:
        return {rule.name for rule in orders}
    return {min(matched, key=SIGNS.index).name} if len({rule.name for rule in matched}) > 1 else set()


def _is_denied(command: re.Match[str]) -> bool:
    lower = command.string
    before = lower[max(command.start() - _CONTEXT, 0) : command.start()]
    after = lower[command.end() : command.end() + _CONTEXT]
    return ConceptMap(f"{before} command {after}").denies(ConceptMap(f"{before} ").end)
