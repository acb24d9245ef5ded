"""The numbers that an audited text quotes, and how well each fits a quantity of the project."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from stilltrue.checks import manifests
from stilltrue.checks.derive import reliance
from stilltrue.checks.derive.dating import Word
from stilltrue.checks.derive.quantities import LIST, LITERAL, TALLY, Quantity, stems
from stilltrue.checks.mentions import Mention, is_file_name
from stilltrue.text.conflicts.words import FILLER

_MOST = 32  # in one text
_REACH = 120  # characters
FEW = 5  # So much comes in fives or fewer that such a count may match by chance.
_FILLER = frozenset(stem for word in FILLER for stem in stems(word))
# A bound or a range is left out: it stays true when the project changes.
_FIGURE = re.compile(
    r"(?:(?<![\w./#$≥≤<>,:–+-])(?<![<>≥≤] )(?<![<>]= )(?<![<>]=)v?|(?<=localhost:))"
    r"(?P<number>\d+(?:[._]\d+|,\d{3})*)(?:[A-Za-z]{1,2}|%)?(?![\w+%–]|[.:,/-]\d)"
    r"|(?<![\w./:#$-])(?P<word>[A-Za-z]{2}[A-Za-z./-]{0,40}\d(?:[\w./:-]{0,40}\w)?)(?![\w/(])"
)
_BLOCK_CODE = re.compile(r"(?m)^.*?(?:(?<!\S)(?:#|//) |$)")
_INLINE_CODE = re.compile(r"""`[\w."/-]+(?: ?[=:] ?[^\s`]+)?`|(`[^`\n]+`)""")  # but for a word or a setting
_SENTENCE_END = re.compile(r"\. |\n")
_COUNTED = re.compile(r"[*`]* ((?:[\w-]+ ){0,2}?[A-Za-z]{2,}s)\b")
# How code may write a number that has one of these units: 30s as 30000, and 15% as 0.15.
_SCALES = {
    "%": (1e-2,),
    r"[kK]\b|s\b| sec": (1e3,),
    r"M\b": (1e6,),
    r"m\b| min": (60, 6e4),
    r"h\b| hour": (3600, 3.6e6),
}
_LARGE = 20
_CLOSE, _FAR = 0.1, 0.3  # how far a rough count was from the truth, and how far it must be to be wrong


def stated(text: str, *, is_block: bool) -> Iterator[Mention]:
    """Each figure that a text relies on, as a value without a key. In code, one is most often an example."""
    if is_block:
        prose = _BLOCK_CODE.sub(lambda code: " " * len(code[0]), text)
    else:
        prose = _INLINE_CODE.sub(lambda code: " " * len(code[0]) if code[1] else code[0], text)
    for found in islice(_FIGURE.finditer(prose), _MOST):
        given, at = found[found.lastgroup or 0], found.start(found.lastgroup or 0)
        claim = Mention("", at, found.end(), kind="value", given=given, given_at=at)
        # These two are everywhere, so they count only where they are assigned.
        is_telling = given not in ("0", "1") or text.endswith(("=", "= ", ": "), 0, at)
        if is_telling and not is_file_name(given) and reliance.relied_on(text, claim, []):
            yield claim


def unchecked(figures: Sequence[Word], others: Sequence[Word]) -> list[Figure]:
    """Those of a text's figures that no check of its other words is about."""
    checked = {
        claim.given_at
        for word in others
        for claim in word.readings
        if claim.given and word.check and word.check.covers(claim) and word.check.subject == claim.given
    }
    return [Figure(word, others) for word in figures if word.claim.given_at not in checked]


class Figure:
    """A figure with the stems of its sentence. `others` are the other words of its text, with their checks."""

    def __init__(self, word: Word, others: Sequence[Word]) -> None:
        claim, text = word.readings[0], word.passage.text
        self.word = word
        self.value = claim.given
        self.unit = text[claim.start + len(claim.given) : claim.end]
        before = _SENTENCE_END.split(text[max(0, claim.start - _REACH) : claim.start])[-1]
        after = _SENTENCE_END.split(text[claim.end : claim.end + _REACH])[0]
        self._scales = next((own for unit, own in _SCALES.items() if re.match(unit, self.unit + after)), ())
        before = before.replace("localhost:", "localhost port ")
        self._words = frozenset(stems(f"{before} {after}"))
        # Beside a long figure, even a word such as "target" says enough.
        is_long = len(self.value) > 3
        left, right = (
            [stem for stem in stems(side) if is_long or stem not in _FILLER] for side in (before, after)
        )
        self.near = {*left[-4:], *right[:3]}
        self._before, self._beside = set(left[-1:]), {*left[-1:], *right[:1]}
        counted = _COUNTED.match(after)
        self.phrase = f"{self.value} {counted[1]}" if counted else self.value
        self.nouns = frozenset(stems(counted[1])[-2:] if counted else ())
        # In "composes 8." or "(currently 14)", the sentence has said what is counted.
        is_alone = re.search(r"(?:\b[a-z]+ |\()$", before) and not re.match(r"[-:]|[*`]* ?\w", after)
        is_whole = re.fullmatch(r"\d{1,9}(?:,\d{3})*", self.value) and not self.unit
        self.count = int(self.value.replace(",", "")) if is_whole and (counted or is_alone) else 0
        self._is_estimate = before.endswith(("~", "≈"))
        self._is_rough = self._is_estimate or "line" in self.nouns
        # A round number is more often a limit than a count.
        self._is_counted_out = self._is_estimate or self.count % 5 > 0
        cited = [(each.claim, each.check) for each in others if abs(each.claim.start - claim.start) < _REACH]
        self.paths = {check.path for _, check in cited if check and check.kind == "file"}
        self.names = {each.value for each, _ in cited if each.kind == "name"}

    def equals(self, quantity: Quantity) -> bool:
        """Version 1.21.3 is 1.21, and 105_000 is 105,000."""
        if quantity.kind != LITERAL:
            return self._is_within(_FAR if self._is_rough else 0, quantity.value)
        own, value = (re.sub(r"[_,](?=\d)", "", each).lower() for each in (self.value, quantity.value))
        are_numbers = all(re.fullmatch(r"\d+(?:\.\d+)?", each) for each in (own, value))
        if are_numbers and any(math.isclose(float(value), float(own) * scale) for scale in self._scales):
            return True
        return own == value or (own != "0" and f"{value}.".startswith(f"{own}."))

    def meant(self, then: Quantity, now: Quantity) -> bool:
        """Whether it gave a quantity's earlier value. A runner counts tests a little otherwise than their lines do."""
        if then.kind == LITERAL:
            return self.equals(then)
        if not self._is_rough and self.equals(then):
            return True
        is_loose = self._is_estimate or (then.kind == TALLY and self._is_counted_out)
        has_left = self._is_within(_CLOSE, then.value) and not self._is_within(_FAR, now.value)
        return is_loose and self.count >= _LARGE and has_left

    def _is_within(self, share: float, size: str) -> bool:
        return abs(int(size) - self.count) <= share * self.count

    def fit(self, quantity: Quantity) -> int:
        """How strongly the words tie it to a quantity, whatever that one's value. 0 if it may be chance."""
        return self._fit_literal(quantity) if quantity.kind == LITERAL else self._fit_size(quantity)

    def _fit_literal(self, literal: Quantity) -> int:
        """The sentence must have half of a name's words. The shorter the number, the more it takes besides."""
        if literal.value[0].isdigit() != self.value[0].isdigit():
            return 0
        # A range is judged by its ecosystem's rules. The project's own version is quoted for good: "since 1.2".
        is_range = manifests.is_manifest(literal.path) and re.search("[<>=~]=$|[<>]$", literal.key[0])
        is_version = "." in literal.value
        if is_version and (is_range or literal.words <= {"version"}):
            return 0
        shared = literal.words & self._words
        for name in (set(stems(name)) for name in literal.names):
            said = name & self._words
            if 2 * len(said) < len(name) or said.isdisjoint(self.near):
                continue
            if len(self.value) == 1:
                is_enough = len(said) > 1 or bool(said & (self._before if is_version else self.nouns))
            else:
                is_enough = len(self.value) > 2 or len(shared) > 1 or bool(said & self._beside)
            if is_enough:
                return len(shared) + 2 * bool(said & self.nouns)
        return len(shared) if len(shared - _FILLER) > 2 and shared & self.near else 0

    def _fit_size(self, size: Quantity) -> int:
        """It takes two signs of three: the text names the thing, it counts what that holds, the number is large."""
        is_counted, is_large = not size.words.isdisjoint(self.nouns), self.count > FEW
        is_named = size.path.rstrip("/") in self.paths
        if size.kind == LIST:
            is_named = size.names[0] in self.names or (is_named and is_counted)
            # "6 commands" may be `ALL_COMMANDS`, but is `GitCommands` only if the sentence speaks of git.
            name = set(stems(size.names[0]))
            if not is_named and self._words.isdisjoint(name - self.nouns - _FILLER or name):
                return 0
        if size.kind == TALLY:
            # A project has many tallies of any noun, and a small or round number matches one of them.
            is_of_files = size.key[1] == "last" or (size.key[1] == "first" and "file" in self.nouns)
            return 6 * (is_named or is_of_files or (self.count > 2 * FEW and self._is_counted_out))
        signs = is_named + is_counted + is_large
        return 2 * signs if signs > 1 else 0
