"""Whether a note is a passing detail, and for how long it holds."""

import re
from functools import lru_cache
from typing import NamedTuple

from stilltrue.dream import wording

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
_SENTENCE_END = re.compile(r"[.;!?]\s+|\n")
_CUES = [(days, re.compile(pattern)) for days, pattern in wording.TEMPORARY]
_TIMES = [(days, re.compile(pattern)) for days, pattern in wording.TIMES]
_REPORT = re.compile("|".join(wording.REPORT))
_EXPLANATION = re.compile(wording.EXPLANATION)
_UNTIL_DATE = re.compile(wording.UNTIL_DATE)
# One cheap test that nearly every note fails.
_HINT = re.compile(
    r"to(?:day|night|morrow)|this |now|moment|until|till|through 2|temp|wip|current|present|time being"
    r"|the (?:next|rest)|enquanto|ahora|stopgap"
)
_LASTING = re.compile("|".join(wording.LASTING))
_CONSEQUENCE = re.compile(wording.CONSEQUENCE)
# A longer note, or one that lists several names, is for reference.
_MOST_WORDS, _MOST_NAMES = 35, 2


class Lifetime(NamedTuple):
    """A note holds for `days` after it was written, and also after the day `until`, if it names one."""

    days: int
    until: str = ""


def has_cue(text: str) -> bool:
    """Whether any part of a text is worded as temporary."""
    return any(map(_cue, _sentences(text)))


def lifetime(text: str) -> Lifetime | None:
    """None unless the whole note is temporary: one that also holds something lasting is kept."""
    sentences = _sentences(text)
    found = _cue(sentences[0]) if sentences else None
    whole = " ".join(sentences)
    is_brief = len(whole.split()) <= _MOST_WORDS and text.count("`") <= 2 * _MOST_NAMES
    if not (found and is_brief) or _LASTING.search(whole):
        return None
    later = [
        _cue(sentence) or (found if _CONSEQUENCE.match(sentence) else None) for sentence in sentences[1:]
    ]
    return max(filter(None, (found, *later))) if all(later) else None


@lru_cache(maxsize=64)
def _sentences(text: str) -> tuple[str, ...]:
    """In lower case, and without what is quoted: that is only talked about."""
    text = text.lower().replace("’", "'").replace("**", "")
    if not _HINT.search(text):
        return ()
    return tuple(filter(None, map(str.strip, _SENTENCE_END.split(_QUOTED.sub("x", text)))))


def _cue(sentence: str) -> Lifetime | None:
    if len(sentence) > 1000:
        return None
    days = [days for days, pattern in _CUES if pattern.search(sentence)]
    if (dated := _UNTIL_DATE.search(sentence)) and (days or _is_report(dated)):
        return Lifetime(3, dated[1])
    days += [days for days, pattern in _TIMES if (found := pattern.search(sentence)) and _is_report(found)]
    return Lifetime(max(days)) if days else None


def _is_report(time: re.Match[str]) -> bool:
    """Tells "The VPN is down today" from "The calendar highlights today"."""
    sentence = time.string
    rest = f"{sentence[: time.start()]} {time.groupdict().get('state', '')} {sentence[time.end() :]}"
    rest = " ".join(rest.split())
    return bool(_REPORT.search(rest)) and not _EXPLANATION.search(rest)
