"""What a message asks to have remembered, and whether each thing is meant to last."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from stilltrue.learn import prose, rewrite
from stilltrue.learn.wording import explicit, lifetime, rewriting
from stilltrue.note import digest, text_hash
from stilltrue.text import preferences

# "lasting" is active at once, "doubtful" waits for the person, and "passing" is not stored.
Lifetime = Literal["lasting", "doubtful", "passing"]
# How it was asked for: "for next time", "remember that", "remember, ..." or in mid-sentence, and "remember to".
_Form = Literal["emphatic", "plain", "reminder", "errand"]

# The kind of private state that says what the prompt hook has stored, so that no transcript stores it again.
SAVED = "remembered"

_ONE_LINE_BLOCK = re.compile(r"\s*```[\w-]*\n([^\n`]+)\n```")
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?。])[ \t]*\n[ \t]*(?=[a-z`/~])|(?<=:)[ \t]*\n(?=[^\n]+\Z)(?![-*•\d])")
# A capital inside a sentence, or a value after "is".
_NAME = r" (?!I\b)[a-z]*[A-Z]|\b(?:is|are) (?:now )?\d\S*(?: \w+)?\W*$"
_INFINITIVE = re.compile(r"^(?:(always |never )|not )to ", re.I)
_SHORTEST = 4
_MOST_SENTENCES = 3
_LONGEST_LINE = 500


class Statement(NamedTuple):
    """`corrects`: the person says that something has changed."""

    text: str
    lifetime: Lifetime
    corrects: bool = False


class RememberRequest(NamedTuple):
    """`rest` is the message without the statements. `unclear`: it says "remember", but not what."""

    statements: list[Statement]
    rest: str
    unclear: bool = False


def read(message: str, *, opening_only: bool = False) -> RememberRequest:
    """`opening_only` is for a script's prompt, whose later words may be anybody's."""
    text = prose.tidy(message[: prose.LONGEST_MESSAGE])
    opened = _at_opening(text) or _verb_last(text) or RememberRequest([], text)
    if opening_only or not re.search(explicit.REMEMBER_HINT, opened.rest, re.I):
        return opened
    later = _further_on(opened.rest, after_opening=bool(opened.statements))
    statements = opened.statements + later.statements
    return RememberRequest(statements, later.rest, not statements and (opened.unclear or later.unclear))


def saved_key(source: str, text: str) -> str:
    """The key under `SAVED` of a statement in a session."""
    return digest(source.partition("#")[0], text_hash(text))


def _at_opening(text: str, weakest: _Form = "emphatic") -> RememberRequest | None:
    if _has(rewriting.KEEP_THE_LAST, first := prose.split(text.partition("\n")[0][:_LONGEST_LINE] or ".")[0]):
        return RememberRequest([], text[len(first) :], unclear=True)
    opening = re.match(explicit.REMEMBER, text, re.I) or re.match(explicit.REMEMBER_LOOSELY, text, re.I)
    if not opening:
        return None
    form = _form(opening, weakest)
    # German moves the verb after "dass", so that clause cannot stand without its opening.
    body = text if opening[0].lower().endswith("dass ") else text[opening.end() :]
    lines = _WRAPPED_LINE.sub(" ", _ONE_LINE_BLOCK.sub(r" `\1`", body).strip()).split("\n")
    start = int(lines[0].endswith(":"))
    items = list(takewhile(prose.BULLET.match, lines[start:]))
    if items:
        # Nobody writes a list of passing remarks under "remember".
        found = [_statement([*lines[:start], prose.BULLET.sub("", item)], "emphatic") for item in items]
        return RememberRequest(
            list(filter(None, found)), "\n".join(lines[start + len(items) :]), not any(found)
        )
    if not lines[0] or lines[0].startswith(("```", ">", "<")) or start:
        return RememberRequest([], "", unclear=True)
    parts = prose.split(lines[0])
    if re.search(explicit.POLITELY, opening[0], re.I):
        parts[0] = parts[0].rstrip("? ")
    parts[:1] = clauses = _apart_from_errand(parts[0], form)
    if _only_recalls(rewrite.without_errands(parts[0])):
        return RememberRequest([], "\n".join([" ".join(parts[1:]), *lines[1:]]))
    if form == "reminder" and opening.re.pattern == explicit.REMEMBER_LOOSELY and not _states(parts[0]):
        # "Remember the tab on reload" is a feature, and "remember the number 42" is not for the store.
        statement = _statement(parts[:1], form) if weakest != "reminder" else None
        return RememberRequest([statement._replace(lifetime="passing")] if statement else [], text)
    taken = 1 if clauses[1:] else 1 + len(list(takewhile(_continues, parts[1:_MOST_SENTENCES])))
    statement = _statement(parts[:taken], form, opening[0])
    rest = "\n".join([" ".join(parts[taken:]), *lines[1:]])
    return RememberRequest([statement] if statement else [], rest, not statement)


def _further_on(text: str, *, after_opening: bool) -> RememberRequest:
    """The requests after a message's first words. Beyond its first line they may be part of a paste."""
    statements: list[Statement] = []
    unclear = False
    sentences = prose.sentences(text)
    for index, sentence in enumerate(sentences):
        before = [each.text for each in sentences[:index] if each.line == sentence.line]
        is_own = not sentence.line and not after_opening and not any(": " in each for each in before)
        for used, request in _in_sentence(sentence.text, before):
            unclear |= request.unclear
            for each in request.statements:
                sure = is_own or each.lifetime != "lasting"
                statements.append(each if sure else each._replace(lifetime="doubtful"))
            for words in used if request.statements else ():
                text = text.replace(words, "", 1)
    return RememberRequest(statements, text, unclear)


def _in_sentence(sentence: str, before: list[str]) -> Iterator[tuple[list[str], RememberRequest]]:
    """The request in a sentence, with the words that it takes up."""
    hidden = prose.without_spans(sentence)
    if _has(rewriting.KEEP_THE_LAST, sentence):
        # "Never do that. Remember that." needs the sentence before it too.
        meant = before[-2:] if before and rewrite.refers_back(before[-1]) else before[-1:]
        yield [*meant, sentence], _kept(meant, sentence)
    elif closing := re.search(explicit.AND_REMEMBER_THAT, hidden, re.I):
        yield [sentence], _kept([sentence[: closing.start()]], closing[0])
    else:
        starts = [0, *(found.end() for found in re.finditer(explicit.BEFORE_REMEMBER, hidden, re.I))]
        for start in starts:
            if ": " not in hidden[:start] and (request := _at_opening(sentence[start:], "reminder")):
                yield [sentence[start:]], request
                return


def _kept(sentences: list[str], asking: str) -> RememberRequest:
    """For "remember that" after the thing to remember."""
    is_fact = sentences and not re.search(explicit.QUESTION_END, sentences[-1])
    form: _Form = "emphatic" if re.search(explicit.EMPHATIC, asking, re.I) else "plain"
    # "That worked, remember that" is about what the agent did.
    statement = _statement(sentences, form) if is_fact and not rewrite.refers_back(sentences[0]) else None
    if statement and len(statement.text.split()) < _SHORTEST - 1:
        statement = None
    return RememberRequest([statement] if statement else [], "", not statement)


def _verb_last(text: str) -> RememberRequest | None:
    line, _, rest = text.partition("\n")
    closing = "覚えて" in line and len(line) < _LONGEST_LINE and re.search(explicit.REMEMBER_LAST, line)
    statement = _statement([line[: closing.start()]], "plain") if closing else None
    return RememberRequest([statement], rest) if statement else None


def _form(opening: re.Match[str], weakest: _Form) -> _Form:
    words = opening[0].lower()
    if re.search(explicit.EMPHATIC, words):
        return "emphatic"
    if words.endswith(" to "):
        return "errand"
    return "reminder" if weakest == "reminder" or opening.re.pattern == explicit.REMEMBER_LOOSELY else "plain"


def _only_recalls(sentence: str) -> bool:
    """A question, or "remember that bug we had": it calls something to mind, and states nothing."""
    if re.search(explicit.QUESTION_END, sentence):
        return True
    return bool(re.match(explicit.RECOLLECTION, sentence, re.I)) and not _states(sentence)


def _states(sentence: str) -> bool:
    plain = prose.plain(sentence)
    return _has(lifetime.FINITE_VERB, plain) or _has(lifetime.HABIT, plain)


def _apart_from_errand(sentence: str, form: _Form) -> list[str]:
    """ "We use pnpm, and add lodash" is a fact and a request. "We bump, tag, and update the log" is one fact."""
    joint = re.search(rewriting.ERRAND_JOINED, prose.without_spans(sentence), re.I | re.X)
    if not joint or form == "errand":
        return [sentence]
    fact, errand = sentence[: joint.start()], sentence[joint.end() :]
    is_rule = _has(lifetime.HABIT, prose.plain(errand)) or re.search(lifetime.OCCASION, prose.plain(errand))
    is_steps = "," in fact or _has(rf"{lifetime.ORDER}|^(?:always|never)\b", prose.plain(fact))
    # "We build and then run the tests" has one subject for both verbs.
    shares_subject = joint[0][0] == " " and re.match(r"(?:we|i|you)\b", fact, re.I)
    return [sentence] if is_rule or is_steps or shares_subject else [fact, errand]


def _continues(sentence: str) -> bool:
    ends = f"{explicit.JUST_FOR_NOW}|{explicit.QUESTION_END}|{explicit.REMEMBER_HINT}"
    if re.search(ends, sentence, re.I) or _has(rewriting.ERRAND, sentence):
        return False
    return bool(
        _has(rewriting.STATEMENT, sentence)
        or re.search(rewriting.COUNTERPART, sentence, re.I)
        or rewrite.gives_a_reason(sentence)
    )


def _statement(parts: list[str], form: _Form, opening: str = "") -> Statement | None:
    said = rewrite.without_errands(" ".join(parts).replace("。 ", "。"))
    text = rewrite.tidy(_INFINITIVE.sub(lambda found: found[1] or "do not ", said))
    if sum(map(str.isalnum, text)) < _SHORTEST or re.search(explicit.QUESTION_END, said):
        return None
    corrects = any(_has(lifetime.CHANGE, prose.plain(each)) for each in (said, opening))
    return Statement(text, _lifetime(text, prose.plain(f"{opening} {said}"), form), corrects)


def _lifetime(text: str, said: str, form: _Form) -> Lifetime:
    """`said` still has the words that the note does without, such as "from now on"."""
    plain, first = prose.plain(text), prose.split(text)[0]
    habit = _has(lifetime.HABIT, said) or bool(re.search(lifetime.HERE_ALWAYS, plain))
    is_order = form == "errand" or _has(lifetime.ORDER, plain)
    if re.search(explicit.JUST_FOR_NOW, text, re.I) or re.search(lifetime.THIS_TASK, plain):
        return "passing"
    if _has(lifetime.DATED, plain) and form != "emphatic":
        return "passing" if is_order and not habit else "doubtful"
    is_rule = re.search(lifetime.OCCASION, plain) or (
        re.search(lifetime.CHOICE, plain) and prose.names_a_tool(text)
    )
    is_wish = preferences.is_standing(text)
    is_standing = preferences.is_about_answers(text) or (is_wish and re.search(lifetime.EVERY_TIME, plain))
    if form == "errand" and not (habit or is_standing):
        return "doubtful" if is_wish or re.search(rf"{lifetime.OCCASION}|^use ", plain) else "passing"
    if rewrite.refers_back(first) or _has(lifetime.POINTS_BACK, prose.plain(first)):
        return "doubtful"
    if form == "emphatic":
        return "lasting"
    if not is_order and _has(lifetime.EVENT, re.split(lifetime.SUBORDINATE, prose.plain(first))[0]):
        return "doubtful"
    if habit or is_standing:
        return "lasting"
    # "Remember, ..." mostly reminds the agent of what the task needs.
    reminds = bool(re.search(r"remember,(?! that| we | i | i'm | our )", said))
    if form == "reminder" or (is_order and (reminds or not is_rule)):
        return "doubtful"
    return "lasting" if _is_general(first, needs_a_name=reminds) else "doubtful"


def _is_general(sentence: str, *, needs_a_name: bool) -> bool:
    """Whether a reader with no part in the conversation would know what it is about, and take it to hold."""
    plain = prose.plain(sentence)
    if any(_has(each, plain) for each in (lifetime.EVENT, lifetime.EPISODE, lifetime.SPECIFICATION)):
        return False
    has_name = prose.names_a_tool(sentence) or "QUOTE" in plain or re.search(_NAME, sentence)
    return bool(has_name) or not (needs_a_name or _has(lifetime.UNNAMED, plain))


def _has(pattern: str, text: str) -> bool:
    """Patterns are compiled when first used: the prompt hook needs few of them."""
    return bool(re.search(pattern, text, re.I | re.X))
