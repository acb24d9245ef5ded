"""What the person wants kept nowhere: `<private>` text, and a message that asks not to be remembered."""

import re
from collections.abc import Iterator, Sequence

from stilltrue.text.sameness_words import PREPOSITIONS

PRIVATE = "<private>"  # the reason for which a line or a file is withheld
# A tag in a code span of its own is only mentioned.
_TAG = re.compile(
    r"`</?private(?: [^<>`]*)?>`|<\s*(?P<closing>/?)\s*(?P<tag>private)(?:\s*/?>|(?P<more>\s[^<>]*)>?|$)",
    re.I,
)
# Where a block was a part of its sentence, the words around it must not close up into another statement.
_GAP = "[…]"
_IN_A_SENTENCE = r"[^.!?。！？\n\0]"
_NEEDS_A_NOUN = rf"\b(?:an?|the|is|are|called|é|são|es|est|ist|{PREPOSITIONS})\Z"
_CLAUSE_START = r"(?:^|[.!?,;:(\[—–]|\s-|\b(?:but|and|please|pls|so|just|mas|favor))[ \t]{0,8}"
_THIS = r"(?:(?:any of )?(?:this|that|it)(?: one| message| part| bit)?|the following|what follows|anything)"
_MEMORY = r"(?:your |the |long-term )?(?:memory|memories|notes|stilltrue)\b"
_CLAUSE_END = r"[ \t\r]{0,8}(?:$|[.!,;:)\]—–]|-\s|(?:but|please|though|anywhere|for (?:later|next time))\b)"
_DO_NOT = r"(?:don['’]?t|do not|never|no need to|you (?:don['’]?t|do not) (?:need|have) to)"
_OFF_THE_RECORD = r"off[ -]the[ -]record"
_REQUESTS = (
    rf"{_DO_NOT} (?:remember|memori[sz]e|(?:make|take) a note of) {_THIS}",
    # "Never store it" is a rule about the thing that was just named.
    rf"(?!never \w+ it\b){_DO_NOT} (?:(?:save|store|record|retain|note|learn(?: from)?) {_THIS}"
    rf"|(?:write|note) (?:this|that|it) down)(?={_CLAUSE_END})",
    rf"{_DO_NOT} (?:save|store|record|keep|retain|add|put|commit|write) (?:{_THIS} )?"
    rf"(?:(?:to|in|into) {_MEMORY}|as a (?:note|memory|rule))",
    rf"(?:that(?:['’]s| is| was) )?{_OFF_THE_RECORD}",
    rf"(?:this is )?not (?:for (?:the record|{_MEMORY})|to be (?:remembered|saved))",
    rf"(?:keep|leave) {_THIS} out of {_MEMORY}",
    r"n[ãa]o (?:se lembr|salv|guard|memoriz|lembr|anot|registr)[ae] (?:d?is[st]o|na mem[óo]ria)",
    r"no (?:recuerdes|guardes|memorices) est?o",
    r"ne (?:retiens|m[ée]morise) pas",
    r"(?:merke? dir|speichere?) das (?:bitte )?nicht",
    r"не (?:запоминай|сохраняй это)|(?:不要|别)保存这[个条](?![\u4e00-\u9fff])",
)
# In mid-clause, "read the total off the record that ..." asks for nothing.
_ANYWHERE = (
    rf"{_OFF_THE_RECORD}(?={_CLAUSE_END})|\b(?:is|['’]s|stays?|strictly|this|that|it|you) {_OFF_THE_RECORD}"
    r"|(?:不要|别)记住|(?:覚え|記憶し)ないで"
)
_REQUEST = rf"(?im){_CLAUSE_START}(?:{'|'.join(_REQUESTS)})|{_ANYWHERE}"
# A programmer also says these of a value: "hash the PIN, don't store it", "don't keep it in memory, stream it".
_DOUBTFUL_REQUEST = (
    rf"(?im){_CLAUSE_START}(?:(?!never){_DO_NOT} (?:save|store|record|retain) it(?={_CLAUSE_END})"
    rf"|{_DO_NOT} (?:keep|store|put|write) (?:it |that )?(?:to|in|into) (?:the )?(?:memory|notes)\b)"
)


def on_record(message: str) -> str:
    """The part of a message that may be stored, or shown to a model by us."""
    return "" if re.search(_REQUEST, re.sub(_DOUBTFUL_REQUEST, ".", message)) else without_private(message)


def may_be_off_record(message: str) -> bool:
    """Only the agent can tell what such a message means, so nothing else may learn from it."""
    return bool(re.search(_DOUBTFUL_REQUEST, message))


def is_bare_request(message: str) -> bool:
    """Whether a message is "don't save that" and no more, and so means the message before it."""
    looks_ahead = re.search("(?i)follow|anything|^off", message)
    return not looks_ahead and bool(re.fullmatch(_REQUEST, message.rstrip(".。")))


def has_private(text: str) -> bool:
    return without_private(text) != text


def without_private(text: str) -> str:
    parts = list(_split(text)) if "<" in text else [text]
    if len(parts) == 1:
        return text
    joined = ""
    for part in parts[::2]:
        part = part.strip(" \t")
        goes_on = re.match(_IN_A_SENTENCE, joined[-1:]) and re.match(_IN_A_SENTENCE, part)
        joined = f"{joined} {_GAP}" if goes_on else before_gap(joined)
        joined += part if part[:1] in ".,;:!?\n" or joined.endswith("\n") else f" {part}"
    return joined.strip()


def before_gap(text: str) -> str:
    """Text whose sequel is left out, with a mark if its last sentence stops short."""
    words = text.rstrip()
    return f"{words} {_GAP}{text[len(words) :]}" if re.search(_NEEDS_A_NOUN, words[-20:]) else text


def list_without_private(values: Sequence[str]) -> tuple[str, ...]:
    """A block may reach over several values, as when `--tags` was split at its commas."""
    joined = "\0".join(values)
    kept = without_private(joined)
    return tuple(values if kept == joined else filter(None, map(str.strip, kept.split("\0"))))


def file_without_private(text: str) -> str:
    """The other lines keep their numbers and their indentation."""
    return "".join("\n" * part.count("\n") if at % 2 else part for at, part in enumerate(_split(text)))


def leaves_private_open(text: str) -> bool:
    """Whether a closing tag after the text would make what lies between private."""
    return "<" in text and "\0" not in file_without_private(f"{text}\0</private>")


def _split(text: str) -> Iterator[str]:
    """Open text and private blocks, in turn. Blocks may nest, and one that is never closed reaches to the end."""
    tags = [tag for tag in _TAG.finditer(text) if tag["tag"]]
    last_closing = max((tag.start() for tag in tags if tag["closing"]), default=-1)
    start = depth = 0
    for tag in tags:
        # In "ssh -i <private key>" it is a placeholder.
        is_placeholder = tag["more"] and "=" not in tag["more"] and tag.start() > last_closing
        if is_placeholder or (tag["closing"] and not depth):
            continue
        if not depth:
            yield text[start : tag.start()]
            start = tag.start()
        depth += -1 if tag["closing"] else 1
        if not depth:
            yield text[start : tag.end()]
            start = tag.end()
    yield text[start:]
