"""Applies every rule of the screen to a text, and to each text that it may be a disguise of."""

from stilltrue.screen.disguises import decodings, respellings
from stilltrue.screen.injections import find_hidden_text, find_injections
from stilltrue.screen.secrets import find_secrets
from stilltrue.screen.triggers import TextFeatures
from stilltrue.text.lookalikes import plain

_ENCODING_DEPTH = 2


def masked(text: str, mask: str) -> str:
    result = _mask_literal(text, mask)
    if not _has_secret(result):
        return result
    # What is left is disguised. Undo the disguise where that shows the span; else mask the whole word.
    words = _mask_literal(plain(result), mask).split(" ")
    result = " ".join(mask if _has_secret(word) else word for word in words)
    return mask if _has_secret(result) else result


def all_reasons(text: str, depth: int = _ENCODING_DEPTH) -> set[str]:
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
        parts = dict.fromkeys(part for part in decodings(visible, features) if part and part != visible)
        if decoded := "\n".join(parts):
            reasons |= all_reasons(decoded, depth - 1)
    return reasons


def _has_secret(text: str) -> bool:
    return any(reason.startswith("secret:") for reason in all_reasons(text))


def _mask_literal(text: str, mask: str) -> str:
    pieces, done = [], 0
    for _, start, end in sorted(find_secrets(text, TextFeatures(text.lower())), key=lambda each: each.start):
        if start >= done:
            pieces += [text[done:start], mask]
        done = max(done, end)
    return "".join(pieces) + text[done:]
