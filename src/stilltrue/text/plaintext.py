"""Text made safe to look at, in a terminal or on the page."""

import re

# Control codes, and the marks that reorder or hide text.
_ACTIVE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]"


def plain(text: str) -> str:
    """Text with its escape codes spelt out."""
    return re.sub(_ACTIVE, lambda found: ascii(found[0])[1:-1], text)
