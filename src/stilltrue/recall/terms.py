"""Text as search terms. Notes and queries go through the same functions, so that they always agree.

There is no regular expression here: compiling one would cost the prompt hook more than the search.
"""

from __future__ import annotations

from stilltrue.recall.stemming import stem

_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\x7f" + bytes(range(32))
_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LONGEST_WORD = 64


def words(text: str) -> list[str]:
    """The runs of text between spaces and punctuation."""
    runs = text.encode("utf-8", "replace").translate(_SPACES).decode().split()
    if text.isascii():
        return runs
    from stilltrue.recall.scripts import fold

    return [word for run in runs for word in ((run,) if run.isascii() else fold(run))]


def terms(word: str) -> list[str]:
    """One word's terms: its stem, then those of its parts if it is an identifier."""
    word = word[:_LONGEST_WORD]
    if word[1:].islower() or not word.isascii():
        return [stem(word.lower())]
    return list(dict.fromkeys([stem(part.lower()) for part in (word, *_humps(word))]))


def _humps(word: str) -> list[str]:
    """parseHTTPHeader as parse, HTTP, Header. The plural of an acronym (APIs) stays whole."""
    starts = [0]
    for at in range(1, len(word)):
        after = word[at + 1 : at + 3]
        if word[at].isupper() and (word[at - 1].islower() or (len(after) == 2 and after.islower())):
            starts.append(at)
    return [word[start:end] for start, end in zip(starts, [*starts[1:], len(word)], strict=True)]
