"""Cut a note into the clauses that state something, without their reasons, examples and filler."""

from stilltrue.text.conflicts import words as lists
from stilltrue.text.conflicts.vocabulary import UNIT_OF, NoteWord, WordKind, word_for, words_of
from stilltrue.text.lookalikes import plain

# What a long note says further down is detail.
_MOST_TEXT = 400
_MOST_CLAUSES = 3
_LONGEST_LABEL = 5  # words
_COUNTED = frozenset({*UNIT_OF, "times", "spaces"})
_CONTENT = (WordKind.TERM, WordKind.RIVAL, WordKind.NAME, WordKind.NUMBER)


class Clause:
    def __init__(self) -> None:
        self.label: list[str] = []  # what comes before a colon, as in "Class names: PascalCase"
        self.words: list[NoteWord] = []
        self.remarks: set[str] = set()  # what is in brackets


def clauses_of(text: str) -> list[Clause]:
    text = text[:_MOST_TEXT]
    if not text.isascii():
        if any(mark in text for mark in lists.BAD_EXAMPLE_MARKS):
            return []
        text = _spell_chinese(plain(text))
    clauses, sentence = [], list[NoteWord]()
    for word in words_of(f"{text} ."):
        if word.kind != WordKind.STOP:
            sentence.append(word)
        elif sentence:
            if word.raw != "?" and not _is_list_item(sentence) and (clause := _clause(sentence)).words:
                clauses.append(clause)
                if len(clauses) == _MOST_CLAUSES:
                    break
            sentence = []
    return clauses


def _is_list_item(sentence: list[NoteWord]) -> bool:
    """An item such as "mixing tabs and spaces" has no verb, and most likely stood under "Avoid"."""
    if not sentence[0].raw.endswith("ing") or sentence[0].narrows:
        return False
    return not any(word.raw in lists.FINITE for word in sentence)


def _clause(sentence: list[NoteWord]) -> Clause:
    clause = Clause()
    words, bracket = clause.words, False
    for at, word in enumerate(sentence):
        kind = word.kind
        if kind == WordKind.FILLER:
            opens_a_reason = word.raw in lists.PRONOUNS and words and words[-1].raw == ","
            if opens_a_reason and words[0].kind != WordKind.CONDITION:
                break  # "Don't run it, it is slow."
            continue
        if kind == WordKind.NUMBER and at and not bracket and _numbers_a_thing(sentence, at):
            word = word_for(f"#{word.raw}")
        elif kind == WordKind.NUMBER and words and not bracket and sentence[at - 1].raw == "go":
            words[-1] = word_for("go_language")
        if kind == WordKind.BRACKET:
            contrast = word.raw == "(" and at + 1 < len(sentence) and sentence[at + 1].raw == "not"
            bracket = word.raw == "(" and not contrast
            words += [word_for(",")] * contrast
        elif bracket and not word.narrows:
            if kind in _CONTENT:
                clause.remarks.add(word.text)
        elif kind == WordKind.REASON:
            break
        elif kind == WordKind.NOT and lists.RELATIVES & {each.raw for each in sentence[max(at - 2, 0) : at]}:
            words.append(word_for("lacking"))  # "tests that do not assert" denies nothing
        elif word.raw == ":" and at <= _LONGEST_LABEL and not clause.label and _is_label(words):
            label = (
                each for each in sentence[:at] if each.kind in (*_CONTENT, WordKind.FILLER, WordKind.NOT)
            )
            clause.label = [each.text for each in label if each.raw not in lists.EMPTY_LABELS]
            words.clear()
        else:
            words.append(word)
    return clause


def _numbers_a_thing(sentence: list[NoteWord], at: int) -> bool:
    """As in "step 2" and "worker 3 sends mail", which measure nothing, unlike "port 80" and "retry 3 times"."""
    before = sentence[at - 1]
    following = sentence[at + 1].raw if at + 1 < len(sentence) else ""
    if before.raw in lists.NUMBERED:
        return True
    is_measure = before.measures or following in _COUNTED
    if is_measure or before.kind != WordKind.TERM or not sentence[at].raw.isdigit():
        return False
    return at == 1 or not (before.proper or following.endswith("s"))


def _is_label(words: list[NoteWord]) -> bool:
    is_denial = words and words[0].raw in ("never", "not", "avoid", "no")
    return not words or not (is_denial or words[-1].kind == WordKind.CHOOSING)


def split_contrast(words: list[NoteWord]) -> tuple[list[NoteWord], list[NoteWord]]:
    """What is kept and what is turned down, as in "use pnpm, not npm"."""
    said = prefers = False
    for at, word in enumerate(words):
        kind = word.kind
        if kind in _CONTENT:
            said = True
        elif kind == WordKind.CHOOSING:
            prefers = True
        elif said and _turns_down(words, at, prefers):
            return words[:at], words[at + 1 :]
    return words, []


def _turns_down(words: list[NoteWord], at: int, prefers: bool) -> bool:
    word = words[at]
    if word.kind == WordKind.INSTEAD:
        return word.text != "over" or prefers
    if word.kind == WordKind.NOT:
        return words[at - 1].kind == WordKind.COMMA and words[0].kind != WordKind.CONDITION
    return word.text == "to" and (at, len(words), words[0].text) == (2, 4, "prefer")


def _spell_chinese(text: str) -> str:
    """Each Chinese character as a term of its own, after the few words that carry a rule."""
    if max(text, default="") < "\u2e80":  # below the CJK blocks
        return text
    for word, meaning in lists.CHINESE.items():
        text = text.replace(word, f" {meaning} ")
    return "".join(f" u{ord(char):x}z " if char.isalpha() and not char.isascii() else char for char in text)
