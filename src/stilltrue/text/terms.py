"""Text as search terms. Notes and queries go through the same functions, so that they always agree. Light.

There is no regular expression here: compiling one would cost the prompt hook more than the search.
"""

from __future__ import annotations

from Stemmer import Stemmer

_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7f" + bytes(range(32))
_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LONGEST_WORD = 64

# The Snowball stemmer for each script, by its code points. A word alone does not tell its language.
_LANGUAGES = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u052f", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)
_ENGLISH = Stemmer("english", 0)
# To a developer these have nothing to do with the word that shares their stem, as staging and stage.
_WHOLE = frozenset(
    (
        "accessibility", "alias", "authorization", "container", "continuous", "controller", "going", "important",
        "localization", "production", "provider", "responsive", "restful", "setting", "staging", "windows",
    )
)  # fmt: skip
_BRITISH = ("ise", "ises", "ised", "iser", "ising", "isation")


def words(text: str) -> list[str]:
    """The runs of text between spaces and punctuation."""
    runs = text.encode("utf-8", "replace").translate(_SPACES).decode().split()
    if text.isascii():
        return runs
    from stilltrue.text.fold import split

    return [word for run in runs for word in ((run,) if run.isascii() else split(run))]


def terms(word: str) -> list[str]:
    """One word's terms: its stem, then those of its parts if it is an identifier."""
    word = word[:_LONGEST_WORD]
    if word[1:].islower() or not word.isascii():
        return [stem(word.lower())]
    return list(dict.fromkeys([stem(part.lower()) for part in (word, *_humps(word))]))


def stem(word: str) -> str:
    """What deploy, deploys, deployed and deployment have in common. `word` is folded."""
    if not word.isascii():
        language = next((name for low, high, name in _LANGUAGES if low <= word[0] <= high), None)
        # Arabic's stemmer leaves nothing of a word that is all affixes.
        return (Stemmer(language, 0).stemWord(word) or word) if language else word
    if len(word) > 6 and word.endswith(_BRITISH):
        word = "iz".join(word.rsplit("is", 1))
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in _WHOLE:
            return form
    if len(word) > 3 and word[-1] == "s" and set(word).isdisjoint("aeiouy"):
        return word[:-1]  # Snowball sees no plural in SDKs.
    return str(_ENGLISH.stemWord(word))


def _humps(word: str) -> list[str]:
    """parseHTTPHeader as parse, HTTP, Header. The plural of an acronym (APIs) stays whole."""
    starts = [0]
    for at in range(1, len(word)):
        after = word[at + 1 : at + 3]
        if word[at].isupper() and (word[at - 1].islower() or (len(after) == 2 and after.islower())):
            starts.append(at)
    return [word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True)]
