"""A number with its noun."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 note" or "1,200 notes". `plural` is for words that do not just take an s: "notes were"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
