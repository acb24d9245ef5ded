"""The screen: does a text hold a secret, or an instruction that was planted for later sessions?

It is the second defence, after admission by origin. It reads patterns, not meaning: docs/threat-model.md says
what gets past it.
"""

from __future__ import annotations

from stilltrue.screen.disguises import decodings
from stilltrue.screen.injections import find_hidden_text, find_injections
from stilltrue.screen.respelling import respellings
from stilltrue.screen.secrets import find_secrets
from stilltrue.screen.triggers import TextFeatures
from stilltrue.text.lookalikes import plain

MASK = "[masked]"
_ENCODING_DEPTH = 2


def screen(text: str) -> list[str]:
    """Why the text must not be believed or stored, such as `secret:github-token`. Empty if it is clean."""
    return sorted(_reasons(text, _ENCODING_DEPTH))


def mask(text: str) -> str:
    """The text with every secret masked, for the person who reviews it."""
    masked = _mask_literal(text)
    if not _has_secret(masked):
        return masked
    # What is left is disguised. Undo the disguise where that shows the span; else mask the whole word.
    words = _mask_literal(plain(masked)).split(" ")
    masked = " ".join(MASK if _has_secret(word) else word for word in words)
    return MASK if _has_secret(masked) else masked


def _reasons(text: str, depth: int) -> set[str]:
    visible = plain(text)
    features = TextFeatures(visible.lower())
    reasons = {f"secret:{secret.rule}" for secret in find_secrets(visible, features)}
    names = find_injections(features) | find_hidden_text(text)
    for spelling in respellings(text, features):
        if spelling != features.lower:
            names |= find_injections(TextFeatures(spelling))
    reasons.update(f"injection:{name}" for name in names)
    if depth:
        # Screened as one text, so that the work stays linear however many encoded parts there are.
        decoded = "\n".join(
            dict.fromkeys(part for part in decodings(visible, features) if part and part != visible)
        )
        if decoded:
            reasons |= _reasons(decoded, depth - 1)
    return reasons


def _has_secret(text: str) -> bool:
    return any(reason.startswith("secret:") for reason in screen(text))


def _mask_literal(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(
        (start, end) for _, start, end in find_secrets(text, TextFeatures(text.lower()))
    ):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]
