"""The two forms that a list of words takes."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> str:
    """A pattern for any of these words. An underscore stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"
