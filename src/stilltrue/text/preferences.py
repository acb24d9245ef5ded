"""Notes on how the person wants to be answered or worked with. No prompt has their words, so none would bring them."""

import re

_LANGUAGES = r"(?:\w+ )?(?:english|portuguese|spanish|french|german|russian|chinese|japanese|italian|korean)"
_ORDER = r"(?:^|[,;:.] |\byou (?:should |to |must )?)(?:always |never |do not |don['’]t )?"
_WISH = (
    r"(?:\bi(?:['’]d)? (?:\w+ |don['’]t |do not )?(?:prefer|like|want|hate|dislike|need)\b"
    rf"|{_ORDER}(?:keep|give|no|skip|avoid|use|start|end|add|include|write|make|short|brief|your)\b)"
)
# The same nouns name what a program sends.
_OF_A_PROGRAM = (
    r"\b(?:api|http|json|rest|server|endpoints?|handlers?|commits?|bot|dns|cache\w*|logs?|ui|docs|readme)\b"
    r"|\berror re|`"
)
_ANSWERING = (
    rf"{_WISH}[^.]{{0,40}}?\b(?:answers|replies|responses|explanations|preambles?|emojis?|jargon|flattery|small talk)\b"
    r"(?! (?:are|is|come|live|go)\b)",
    r"\b(?:answer|reply|respond|talk|speak|write|explain(?: things)?) (?:to )?me\b",
    rf"\b(?:answer|reply|respond|talk|speak|explain)\w* (?:only )?(?:in {_LANGUAGES}|briefly|concisely|plainly)",
    rf"{_ORDER}(?:answer|reply|talk|speak) in (?-i:[A-Z][a-z])",
    rf"{_ORDER}(?:be|keep (?:it|things)) (?:more |very )?(?:concise|brief|terse|blunt|succinct|direct)\b",
    r"\b(?:don['’]t|do not|never|stop) (?:apologi[sz]|flatter|prais|sugar-?coat|summari[sz])",
    r"\b(?:call|address) me\b|\bmy (?:name|pronouns) (?:is|are)\b",
    r"\bi(?:['’]m| am) (?:an? )?(?:new to|beginner|colou?r-?blind|dyslexic|not a native)",
    r"\b(?:me respond[ae]|fale comigo|respond[ae] (?:sempre )?em|me chame de|respostas (?:curtas|diretas))\b",
    r"\b(?:respuestas (?:cortas|breves)|r[ée]ponses courtes|kurze antworten|отвечай)\b",
)
_WORKING = (
    r"\b(?:ask|tell|show|warn|consult|check with|confirm with|give) me\b|\blet me (?:know|review|decide)\b",
    # A rule in which the person has a part, or one on what the agent says.
    r"^(?:you (?:should|must) )?(?:always|never|do not|don['’]t) [^.]* (?<!remember )me\b",
    rf"{_ORDER}(?:say|explain)\b",
    r"\b(?:ask|check in|confirm|explain|plan) (?:first|before)\b|\bwithout (?:asking|checking with me)\b",
    r"\bmy (?:approval|permission|go-ahead|ok)\b|\bunless i (?:ask|say|tell)\b",
    r"\bi(?:['’]d)? (?:\w+ |don['’]t )?(?:prefer|like|want|rather|hate) "
    r"(?:it )?(?:that |when |if |for )?(?:you|to be \w+ed)\b",
    r"\bi (?:prefer|like|want) to (?:see|review|approve|work)\b|\bme pergunte\b",
)
# "In all my projects for Acme" and "not in all my projects" mean fewer than all.
_ALL_PROJECTS = (
    r"(?<!not )\bin all my projects\b(?!,? (?:for|at|with|under|in|on|of|from|that|which|except|but)\b)"
)


def says_all_projects(text: str) -> bool:
    """Whether the person's text has the only words that make a note global."""
    return bool(re.search(_ALL_PROJECTS, " ".join(text.split()), re.I))


def is_standing(text: str) -> bool:
    is_about_answers = re.search("|".join(_ANSWERING), text, re.I) and not re.search(
        _OF_A_PROGRAM, text, re.I
    )
    return bool(is_about_answers or re.search("|".join(_WORKING), text, re.I))
