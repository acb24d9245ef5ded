"""Whether two notes say the same. Each is brought to a plain form, and only equal forms count.

The form keeps the order of the words, and every number, name and negation. A missed duplicate costs a line,
and a wrong merge costs a fact.
"""

import re
from collections.abc import Iterator

from stilltrue.text import sameness_words as lists

# Every write loads this module and few compare notes, so the patterns are compiled when they are used.
_SPAN = r'`([^`\n]+)`|(?<!\S)["“]([^\s"”`]+)["”]'
_BOLD = r"(?<!\S)\*\*(\w[^*]*)\*\*"
_OPENER = rf"(?:{lists.OPENERS} (?:, )?|in {lists.HERE} (?:, )?|{lists.HERE} (?=use ))+"
_HERE = rf" (?:, )?(?:(?:in|for) {lists.HERE}|please)$|(?<!not)(?<!is) here$"
_PRESENT = {verb + ending: verb for verb in lists.VERBS for ending in ("s", "es")}
_PARTICIPLES = {
    **{form: verb for verb in lists.VERBS for form in (f"{verb}d", f"{verb}ed", f"{verb}{verb[-1]}ed")},
    **lists.PARTICIPLES,
}
# After one of these, "tests" and "logs" are things, and their number may matter.
_BEFORE_A_THING = lists.VERBS | lists.FILLER | {"all", *lists.PREPOSITIONS.split("|")}
_DROPPED = lists.FILLER | lists.INSISTING | {",", ""}
_PHRASE = r"[^ ,]+(?: [^ ,]+){0,4}?"
_FRONTED = rf"((?:{lists.PREPOSITIONS}) [^,]+) , ([^,]+)"
_PASSIVE = rf"({_PHRASE}) (?:is|must be) (\w+) ((?:{lists.PREPOSITIONS}) [^,]+)"
_MEANS = rf"use ({_PHRASE}) to (\w+)( [^,]+)?"
_EQUATION = rf"the ({_PHRASE}) is ([^ ,]+)"
_MOST_CLAUSES = 3
_FEWEST_WORDS = 3


def plain_form(text: str) -> str:
    """Equal for two texts that differ only in filler, punctuation or a turn of phrase."""
    line = " ".join(_words(text))
    line = re.sub(_HERE, "", line[opener.end() :] if (opener := re.match(_OPENER, line)) else line)
    for pattern, plain in lists.SAME_PHRASES:
        line = re.sub(pattern, plain, line)
    words = _reordered(line).split()
    denied = not lists.DENIALS.isdisjoint(words)
    kept = [
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if word not in lists.FILLER and (denied or following == "be" or word not in lists.INSISTING)
    ]
    return " ".join(word for word in kept if word != ",") or text


def openings(text: str) -> Iterator[str]:
    """The plain forms of the shorter notes that this one repeats, and only explains or adds to."""
    for count, found in enumerate(re.finditer(lists.ADDITION, text)):
        start, rest = text[: found.start()], text[found.end() :]
        if count >= _MOST_CLAUSES:
            return
        if len(start.split()) >= _FEWEST_WORDS and not start.count("`") % 2 and _only_adds(rest):
            yield plain_form(start)


def marks(text: str) -> frozenset[str]:
    """A text's numbers, names and negations, as far as its spelling shows them."""
    words = [word.strip(".,;:!?()\"'*") for word in text.replace("’", "'").split()]
    names = {
        word.strip("`")
        for position, word in enumerate(words)
        if word and not (word.replace("'", "").replace("-", "").isalpha() and word[position == 0 :].islower())
    }
    return frozenset(names | (lists.DENIALS & set(_words(text))))


def _only_adds(rest: str) -> bool:
    return not marks(rest) and lists.QUALIFIERS.isdisjoint(_words(rest))


def _words(text: str) -> list[str]:
    """In lower case unless they are spelt like code. The end of a clause is a comma."""
    text = re.sub(_SPAN, _word_by_word, text.replace("’", "'"))
    words: list[str] = []
    raws = re.sub(_BOLD, r"\1", text).split()
    for position, raw in enumerate(raws):
        bare = raw.rstrip(".,;:!").strip('()"“”').rstrip(".,;:!") or raw
        lower = bare.lower()
        if bare.startswith("`"):
            # Code keeps its every sign, and its quotes too where it could be taken for filler.
            words.append(bare if bare.strip("`") in _DROPPED else bare.strip("`"))
        elif raw.endswith("/..."):
            words.append(raw)
        elif lower in lists.SAME_WORDS:
            words += lists.SAME_WORDS[lower].split()
        elif bare.isalpha() and (bare.istitle() or bare.isupper()) and not (position and bare == "A"):
            words.append(lower)
        else:
            words.append(bare)
        if raw[-1] in ",:;." and len(raw) > 1:
            words.append(",")
    if words[-1:] == [","]:
        words.pop()
    for position in range(1, len(words) - 1):
        if words[position] in _PRESENT and words[position - 1] not in _BEFORE_A_THING:
            words[position] = _PRESENT[words[position]]
    return words


def _word_by_word(span: re.Match[str]) -> str:
    return " ".join(f"`{word}`" for word in (span[1] or span[2]).split())


def _reordered(line: str) -> str:
    """The few other ways to put one sentence, each turned into the same one."""
    if found := re.fullmatch(_FRONTED, line):
        line = f"{re.sub(_OPENER, '', found[2], count=1) if re.match(_OPENER, found[2]) else found[2]} {found[1]}"
    line = line.removeprefix("always ")
    if (found := re.fullmatch(_PASSIVE, line)) and found[2] in _PARTICIPLES:
        return f"{_PARTICIPLES[found[2]]} {found[1]} {found[3]}"
    if (found := re.fullmatch(_MEANS, line)) and found[2] in lists.VERBS:
        return f"{found[2]}{found[3] or ''} with {found[1]}"
    if (found := re.fullmatch(_EQUATION, line)) and found[2] not in lists.DENIALS:
        return f"{found[2]} is {found[1]}"
    return line
