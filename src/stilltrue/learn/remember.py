"""What a message plainly asks to have remembered. Whatever is in doubt is left to the agent, to restate or let go."""

import re
from itertools import takewhile
from typing import NamedTuple

from stilltrue.learn import prose
from stilltrue.learn.prose import has
from stilltrue.learn.wording import doubts, explicit, rewriting
from stilltrue.screen import screen
from stilltrue.text import preferences
from stilltrue.text.off_record import before_gap, may_be_off_record

_ONE_LINE_BLOCK = re.compile(r"\s*```[\w-]*\n([^\n`]+)\n```")
_WRAPPED_LINE = re.compile(
    r"(?<=[^\s.!?。])[ \t]*\n[ \t]*(?=[a-z`/~])|(?<=:)[ \t]*\n(?=[^\n]+\Z)(?![-*•\d])"
    rf"|\n(?=(?i:{explicit.NEXT_STEP}|{explicit.CONDITION}))|\n+(?=(?i:{explicit.EXCEPTION}))"
)
# A list may have blank lines between its items.
_LINE_BREAK = re.compile(r"\n+(?=[-*•\d])|\n")
_INFINITIVE = re.compile(r"^(?:(always |never )|not )to ", re.I)
# A capital inside a sentence, or a value after "is".
_NAME = r" (?!I\b)[a-z]*[A-Z]|\b(?:is|are) (?:now )?\d\S*(?: \w+)?\W*$"
_SHORTEST = 4
_LONGEST_LINE = 500


class Statement(NamedTuple):
    """`corrects`: the person says that something has changed."""

    text: str
    corrects: bool = False


class RememberRequest(NamedTuple):
    """`rest` is the message without the statements."""

    statements: list[Statement]
    rest: str

    @property
    def unclear(self) -> bool:
        """Whether the message says "remember", and no statement is plain."""
        return not self.statements and any(_asks(each.text) for each in prose.sentences(self.rest))


def read(message: str) -> RememberRequest:
    text = prose.normalised(message[: prose.LONGEST_MESSAGE])
    statements: list[Statement] = []
    rest = text
    while (request := _asked_first(rest.lstrip()) or _asked_last(rest.lstrip())) and request.statements:
        statements, rest = statements + request.statements, request.rest
    # A note that may have been cut short is left to the agent. A flagged one goes to quarantine as it is.
    is_whole = statements and (_leaves_the_subject(rest) or any(screen(each.text) for each in statements))
    if is_whole and not may_be_off_record(text):
        return RememberRequest(statements, rest)
    return RememberRequest([], text)


def _asked_first(text: str) -> RememberRequest | None:
    """For "Remember that ...", with the sentences or the list that belong to it."""
    opening = re.match(explicit.REMEMBER, text, re.I)
    if not opening:
        return None
    if has(explicit.REMINDER, text[: opening.end() + 4]) and not preferences.says_all_projects(text):
        return None
    if has(f"^{explicit.KEEP_THE_LAST}", prose.split(text.partition("\n")[0][:_LONGEST_LINE])[0]):
        return None
    # German moves the verb after "dass", so that clause cannot stand without its opening.
    body = text if opening[0].lower().endswith("dass ") else text[opening.end() :]
    lines = _LINE_BREAK.split(_WRAPPED_LINE.sub(" ", _ONE_LINE_BLOCK.sub(r" `\1`", body).strip()))
    heading = lines[: lines[0].endswith(":")]
    if items := list(takewhile(prose.BULLET.match, lines[len(heading) :])):
        are_steps = heading and items[0].lstrip()[0].isdigit()
        notes = [" ".join(items)] if are_steps else [prose.BULLET.sub("", item) for item in items]
        if any(prose.refers_back(note) or is_for_now(note) for note in notes):
            return None
        found = [_statement(" ".join([*heading, note]), opening[0]) for note in notes]
        rest = "\n".join(["", *lines[len(heading) + len(items) :]])
        return RememberRequest(list(filter(None, found)), rest)
    if heading or not lines[0] or lines[0].startswith(("```", ">", "<")):
        return None
    first, *later = prose.split(before_gap(lines[0]) if lines[1:] else lines[0])
    first = first.rstrip("? ") if has(explicit.POLITELY, opening[0]) else first
    taken = list(takewhile(_continues, later))
    if (joint := _errand_joint(first)) and not has(r"^ |\bthen\b", joint[0]):
        first, taken, later = first[: joint.start()], [], [first[joint.end() :], *later]
    # A flagged text goes to quarantine as it is, and not to the agent to be reworded.
    is_taken = _is_plain(first, opening[0]) or screen(first)
    statement = _statement(" ".join([first, *taken]), opening[0]) if is_taken else None
    return statement and RememberRequest([statement], "\n".join([" ".join(later[len(taken) :]), *lines[1:]]))


def _asked_last(text: str) -> RememberRequest | None:
    """For one sentence with "remember that" after it, and for Japanese, which puts the verb last."""
    line, _, rest = text.partition("\n")
    found = len(line) < _LONGEST_LINE and re.search(explicit.ASKED_LAST, line, re.I)
    if not found:
        return None
    said, asking = line[: found.start()], found[0]
    is_whole = len(prose.split(said)) == 1 and (said.count(" ") > 1 or not said.isascii())
    statement = _statement(said, asking) if is_whole and _is_plain(said, asking) else None
    return statement and RememberRequest([statement], f"\n{rest}")


def _asks(sentence: str) -> bool:
    """Whether a clause opens with the request. "Do you remember ...?" and "the app should remember" do not."""
    text = prose.without_spans(sentence)
    if has(explicit.QUESTION_END, text) and not has(explicit.POLITELY, text):
        return False
    clauses = re.split(explicit.BEFORE_REMEMBER, text.partition(": ")[0] + ": ", flags=re.I)
    openings = f"{explicit.REMEMBER}|{explicit.REMEMBER_LOOSELY}"
    return any(re.match(openings, clause, re.I) for clause in clauses) or has(explicit.REMEMBER_LAST, text)


def _errand_joint(sentence: str) -> re.Match[str] | None:
    """ "We use pnpm, and add lodash" is a fact and a request. "We bump, tag, and update the log" is one fact."""
    joint = re.search(rewriting.ERRAND_JOINED, prose.without_spans(sentence))
    is_one_fact = joint and has(r",|^(?:to|always|never|when|before)\b", sentence[: joint.start()])
    return None if is_one_fact else joint


def _is_plain(sentence: str, asking: str) -> bool:
    """Whether a reader with no part in the conversation would take it as a whole fact that holds on other days."""
    said = prose.without_errands(sentence)
    if "```" in said or _errand_joint(said) or prose.refers_back(said):
        return False
    plain = prose.plain(said)
    if has(f"{explicit.QUESTION_END}|{explicit.JUST_FOR_NOW}|{doubts.THIS_TASK}", plain):
        return False
    return not has(doubts.POINTS_BACK, plain) and (has(explicit.EMPHATIC, asking) or _lasts(said, asking))


def _lasts(said: str, asking: str) -> bool:
    plain = prose.plain(said)
    if has(doubts.DATED, plain) or has(doubts.EVENT, re.split(doubts.SUBORDINATE, plain)[0]):
        return False
    is_habit = has(doubts.HABIT, prose.plain(f"{asking} {said}"))
    if is_habit or preferences.is_standing(said) or preferences.says_all_projects(said):
        return True
    has_name = prose.names_a_tool(said) or "QUOTE" in plain or re.search(_NAME, said)
    signs = [doubts.EVENT, doubts.EPISODE, doubts.SPECIFICATION, doubts.ORDER, f"^{explicit.RECOLLECTION}"]
    is_vague = not has_name and has(doubts.UNNAMED, plain)
    return not (is_vague or any(has(sign, plain) for sign in signs))


def is_for_now(sentence: str) -> bool:
    signs = (explicit.JUST_FOR_NOW, doubts.THIS_TASK, doubts.DATED)
    return any(has(sign, prose.plain(sentence)) for sign in signs)


def _continues(following: str) -> bool:
    """Whether a sentence is plainly more of the note before it."""
    sentence = prose.as_note(following)
    if is_for_now(sentence) or has(explicit.QUESTION_END, sentence) or _asks(following):
        return False
    if has(f"^(?:{explicit.EXCEPTION}|{explicit.CONDITION})", sentence):
        # "If the tests pass, commit" may be a part of the rule or today's task, which the agent can tell.
        return not _is_errand(sentence.partition(", ")[2])
    if any(re.match(each, sentence, re.I) for each in (explicit.NEXT_STEP, rewriting.REASON)):
        return True
    is_part = any(
        has(each, sentence) for each in (rewriting.STATEMENT, rewriting.REASON, rewriting.COUNTERPART)
    )
    return is_part and not (has(rewriting.ERRAND, sentence) or has(doubts.EPISODE, prose.plain(sentence)))


def _leaves_the_subject(rest: str) -> bool:
    """Whether a note is followed by nothing, a question, an errand or a new paragraph."""
    following = next(iter(prose.sentences(rest)), None)
    if not following or has(explicit.QUESTION_END, following.text):
        return True
    sentence = prose.as_note(following.text)
    return not has(f"^{explicit.CONDITION}", sentence) if following.line > 1 else _is_errand(sentence)


def _is_errand(sentence: str) -> bool:
    plain = prose.plain(sentence)
    is_order = has(doubts.ORDER, plain) and not has(r"\b(?:it|them)\b", plain)
    return (is_order or has(rewriting.ERRAND, sentence)) and not has(doubts.HABIT, plain)


def _statement(said: str, asking: str) -> Statement | None:
    said = prose.without_errands(said.replace("。 ", "。"))
    text = prose.as_note(_INFINITIVE.sub(lambda found: found[1] or "do not ", said))
    if sum(map(str.isalnum, text)) < _SHORTEST:
        return None
    return Statement(text, any(has(explicit.CHANGE, prose.plain(each)) for each in (said, asking)))
