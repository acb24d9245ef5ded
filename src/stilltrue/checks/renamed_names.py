"""What became of a name that is gone: the commit that took it away, and the name that it gave in its place."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from stilltrue.checks import source
from stilltrue.checks.check import Absence
from stilltrue.checks.listing import LOG, Change, pathspecs
from stilltrue.checks.names import role_in
from stilltrue.checks.worktree import Worktree

_VERSIONS = 24
_ALIKE = 0.75
_WORD = r"[\w$]+(?:-\w+)*"
_STRING = r"[\w./:@-]+"


def explain(absences: list[Absence], tree: Worktree) -> None:
    """Adds what history shows to each one's detail. A rename also settles a doubt."""
    listing, versions = tree.listing, dict[str, list[Change]]()
    for change in listing.changes(*LOG, "HEAD", "--stdin", stdin=pathspecs({a.path for a in absences})):
        versions.setdefault(change.path, []).append(change)
    recent = [change for changes in versions.values() for change in changes[:_VERSIONS]]
    texts = listing.texts({blob for change in recent for blob in (change.old, change.new) if blob})
    for absence in absences:
        symbol, path = absence.check.owner or absence.check.subject, absence.path
        changes = versions.get(path, [])[:_VERSIONS]
        now = tree.own_text(path)
        steps = [("", texts.get(changes[0].new, ""), now)] if changes else []
        steps += [(c.commit, texts.get(c.old, ""), texts.get(c.new, "")) for c in changes]
        left = role_in(now, path, symbol)
        commit, before, after = next((s for s in steps if role_in(s[1], path, symbol) > left), ("", "", ""))
        when = f" in {commit[:7]}" if commit else ""
        if before and (new := _new_name(symbol, path, before, after)) and role_in(now, path, new):
            absence.detail, absence.doubt = f"`{symbol}` was renamed to `{new}`{when}", ""
            absence.now = new if symbol == absence.check.subject else ""
        elif commit and not absence.doubt:
            absence.detail += f", since {commit[:7]}"


def _new_name(symbol: str, path: str, before: str, after: str) -> str:
    """The one new word that stands where the name stood, over nearly the same lines."""
    old, new = source.read(before, path), source.read(after, path)
    name = source.parts(symbol)[-1].lstrip("-")
    role, at = old.best(symbol)
    whole_word = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", at.context)
    if not whole_word:
        return ""
    opening, block = at.context[: whole_word.start()].rpartition("\n")[2], " ".join(old.block(at))
    spelling = _STRING if source.is_literal(symbol) else _WORD
    known, scores = set(re.findall(spelling, old.code)), {}
    for found in re.finditer(rf"(?m)^{re.escape(opening)}({spelling})", new.code):
        word = found[1]
        if (
            spelling == _STRING and word in symbol
        ):  # the rest of it may now be a prefix that is added elsewhere
            continue
        renamed = word.join(symbol.rsplit(name, 1))
        if word in known or len(word) > 80:
            continue
        new_role, new_at = new.best(renamed)
        if new_role >= min(role, source.DECLARED):
            was, became = (
                re.findall(r"\w+|\S", text)[:400]
                for text in (block.replace(name, word), " ".join(new.block(new_at)))
            )
            # Little but the name is to be compared in a short line, so there the names must be alike too.
            is_akin = (
                len(was) > 7
                or SequenceMatcher(None, name, word).ratio() > 0.4
                or _is_only_change(old, new, name, word)
            )
            scores[renamed] = SequenceMatcher(None, was, became, autojunk=False).ratio() * is_akin
    best = [word for word, score in scores.items() if score >= _ALIKE and score == max(scores.values())]
    return best[0] if len(best) == 1 else ""


def _is_only_change(old: source.Source, new: source.Source, name: str, word: str) -> bool:
    return old.code.replace(name, word).split() == new.code.split()
