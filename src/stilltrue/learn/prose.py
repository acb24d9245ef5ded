"""The sentences of a message that are the person's own, and their wording as a note, which only leaves words out."""

import re
from itertools import pairwise
from typing import NamedTuple

from stilltrue.learn.wording import rewriting
from stilltrue.learn.wording.words import TOOLS
from stilltrue.text.fold import fold
from stilltrue.text.off_record import before_gap

_LINE_END = re.compile(r"\r\n?")
# Wider than markdown's fences: in a chat, people open and close one in the middle of a line.
_TRIPLE_QUOTED = re.compile(r"^[ \t]*(```|~~~|\"\"\").*?(?:\1[`~]*[ \t]*$|\Z)|```.*?(?:```|\Z)", re.S | re.M)
_ELEMENT = re.compile(r"^[ \t]*<([A-Za-z][\w-]*)[^<>\n]*>.*?(?:</\1>|\Z)", re.S | re.M)
_LONG_QUOTATION = re.compile(r"(?:^|(?<=[\s:]))[\"“][^\"“”]{0,3000}\n[^\"“”]{0,3000}[\"”]")
# From a line like one of these on, the message is somebody else's text.
_PASTED_LINE = re.compile(r"#{1,6} \S|[-=_*]{3,}\s*$|[⏺●⎿]")
_MACHINE_LINE = re.compile(
    r"\s{4,}(?![-*\d\s])|\t|\s*(?:[>$#|│┃+{}\[\]<❯✓✗×]|//|/\*|--|at \S+[(:]|File \"|Traceback|"
    r"npm (?:ERR|WARN)|"
    r"\d\d:\d\d|\d{4}-\d\d|\S{1,200}:\d+[:)]|(?:\w*(?:error|exception|warning)|warn|info|debug|fatal|hint|"
    r"remote)\s*[:\[])",
    re.I,
)
# A review bot's comment, pasted whole.
_REVIEW = re.compile(r"^\W*(?:Low|Medium|High|Critical) Severity\W*$", re.M)
BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_SPAN = re.compile(
    r"(?P<code>`[^`]*`)|\"[^\"]*\"|“[^”]*”|«[^»]*»|「[^」]*」|"
    r"(?<!\w)['‘](?:[^'’]|(?<=\w)['’](?=\w)){2,300}['’](?!\w)"
)
_ABBREVIATIONS = r"e\.g i\.e etc(?!\.\s[A-Z]) vs ex approx incl excl Dr Mr Mrs Ms"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split())
_END = re.compile(
    rf"(?=[.!?。！？])(?:{_NOT_ABBREVIATED}(?<!\.)(?<![:,] \d)(?:(?<!\s)[.!?]+|"
    r"(?<=\w\s)[.?](?=\s[a-zA-Z]))[)]?(?=\s)|[。！？]+)"
)
_IDENTIFIER = re.compile(r"(?<!\S)(?:--?[a-z]\S*|[@~./]\S*\w|\S*?\w[/\\_.]\w\S*?)(?=[,.;:!?)]*(?:\s|$))")
_TOOL = re.compile(rf"\b(?:{TOOLS}|CODE)\b")
_CONTRACTIONS = "i'm i've you're that's don't doesn't didn't can't shouldn't isn't aren't won't mustn't"
_SPELT_OUT = {"u": "you", "ur": "your"} | {word.replace("'", ""): word for word in _CONTRACTIONS.split()}
_ORDINARY_WORD = re.compile(rf"(?!{TOOLS}\b)[a-zß-ÿа-яё]+(?:['’][a-z]+)?,?(?: |$)")
_LAST_WORD = re.compile(r"[A-Za-z0-9À-ӿ'’-]{1,15}")
LONGEST_MESSAGE = 20_000


class Sentence(NamedTuple):
    text: str
    # Sentences of one line can belong together; those of different lines do not.
    line: int
    # The person asked for these very words to be written down as a rule.
    dictated: bool = False


def has(pattern: str, text: str) -> bool:
    """Patterns are compiled when first used: the prompt hook needs few of them."""
    return bool(re.search(pattern, text, re.I))


def normalised(message: str) -> str:
    """With one kind of line end, and nothing before the first word."""
    return _LINE_END.sub("\n", message).lstrip("\ufeff \n\t")


def sentences(message: str) -> list[Sentence]:
    if _REVIEW.search(message):
        return []
    text = _LINE_END.sub("\n", message[:LONGEST_MESSAGE])
    for block in (_TRIPLE_QUOTED, _ELEMENT, _LONG_QUOTATION):
        text = block.sub("\n", text)
    found: list[Sentence] = []
    *lines, last = text.split("\n")
    for number, line in enumerate([*map(before_gap, lines), last]):
        line = line.rstrip()
        if _PASTED_LINE.match(line):
            break
        if not line.endswith((";", "{", "}")) and not _MACHINE_LINE.match(line):
            found += [Sentence(part, number) for part in split(BULLET.sub("", line))]
        if line.endswith(":"):
            break  # What follows may be pasted, and only the agent can tell.
    return found


def split(line: str) -> list[str]:
    """A line's sentences. A full stop inside code or quotes ends none."""
    hidden = without_spans(line)
    cuts = [0, *(end.end() for end in _END.finditer(hidden)), len(line)]
    return [part for start, end in pairwise(cuts) if (part := line[start:end].strip())]


def without_spans(line: str) -> str:
    """The line at its own length, with code and quoted words blanked out."""
    return _SPAN.sub(lambda span: "x" * len(span[0]), line)


def plain(sentence: str) -> str:
    """A sentence as cues see it. Code and quoted words become CODE and QUOTE, so that they cannot match."""
    text = _SPAN.sub(lambda span: "CODE" if span["code"] else "QUOTE", fold(sentence))
    words = text.replace("’", "'").replace("*", "").split()
    return " ".join(
        _SPELT_OUT.get(word, word) if word.isalpha() else _IDENTIFIER.sub("CODE", word) for word in words
    )


def names_a_tool(sentence: str) -> bool:
    return bool(_TOOL.search(plain(sentence)))


def without_errands(sentence: str) -> str:
    sentence = re.sub(rewriting.ERRAND_AFTER, "", re.sub(rewriting.ERRAND_BEFORE, "", sentence))
    # "…, ok?" does not make a rule a question.
    tagged = re.search(rewriting.TRAILER, sentence)
    return sentence[: tagged.start()] if tagged and tagged[0].startswith(",") else sentence


def as_note(sentence: str) -> str:
    """The sentence without "no, actually" and the like, with a capital and a full stop."""
    text = sentence.strip()
    if text.startswith("(") and text.endswith(")") and text.count("(") == 1:
        text = text[1:-1]
    while filler := re.match(rewriting.FILLER, text):
        text = text[filler.end() :]
    text = re.sub(rewriting.TRAILER, "", text).rstrip(" ,;:").removesuffix(" .")
    word = _ORDINARY_WORD.match(text)
    if word and word[0].islower():
        text = text[0].upper() + text[1:]
    if text.endswith("!"):
        return text.rstrip("!") + "."
    last = text.rpartition(" ")[2]
    # A full stop after a bare path, link or key would read as part of it.
    return text + "." if last.endswith(("`", ")")) or _LAST_WORD.fullmatch(last) else text


def refers_back(sentence: str) -> bool:
    return bool(re.search(rewriting.DANGLING, as_note(sentence)))
