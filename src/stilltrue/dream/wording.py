"""The words and patterns that dreams go by. All are English; a note in another language is only folded if exact."""

from __future__ import annotations

# Sameness. A word is listed only if dropping or exchanging it cannot change what a rule asks for.

OPENERS = (
    r"(?:(?:note|nb|fyi|remember|reminder|important|tip|rule|convention|lesson|gotcha|heads up|again|"
    r"keep in mind|as usual|as always) [,–—-]|"
    r"(?:note|remember|keep in mind|be aware|not forget) that|(?:remember|not forget|make sure|be sure) to|"
    r"make sure (?:that )?(?:you|we)|(?:it is|it's) important to|(?:we|you) (?:need|have) to|please|also|we|you)"
)
HERE = r"(?:this|the|our) (?:repo|repository|project|codebase)"
FILLER = frozenset({"a", "an", "the", "please", "our", "your"})
# Dropped from "always run" and "must run", but not from "not always", "must be" or "must not".
INSISTING = frozenset({"always", "must", "should"})
DENIALS = frozenset(
    {"not", "no", "nor", "none", "without", "avoid", "cannot", "neither", "nothing", "instead"}
)
SAME_WORDS = {
    "never": "not",
    "don't": "not",
    "dont": "not",
    "doesn't": "not",
    "mustn't": "not",
    "shouldn't": "not",
    "isn't": "is not",
    "aren't": "is not",
    "can't": "cannot",
    "are": "is",
    "via": "with",
    "execute": "run",
    "executed": "run",
    "utilize": "use",
    "using": "with",
    "inside": "in",
    "&": "and",
    "repository": "repo",
    "directory": "folder",
    "dir": "folder",
    "configuration": "config",
    "dependencies": "deps",
    "documentation": "docs",
    "database": "db",
    "environment": "env",
    "prs": "pull requests",
    "pr": "pull request",
}
SAME_PHRASES = (
    (r"\b(?:do|does|must|should) not\b", "not"),
    (r"\b(?:instead of|rather than)\b", "not"),
    (r"\bprior to\b", "before"),
    (r"\btest suite\b", "tests"),
    (r"\bnot ever\b", "not"),
    (r"(?<!not )\b(?:has|have|needs?) to be\b", "must be"),
    (r"\bshould be\b", "must be"),
    (r"\bin order to\b", "to"),
    (r"\b(?:lives?|is located|is kept|is stored|is found|sits?) in\b", "is in"),
    (r"\bbefore (?:you |we )?(commit|push|merg|deploy|releas)(?:e|t?ing)?\b", r"before \1"),
)
# Only these lose their endings: "users" and "https" may be names.
VERBS = """
    add apply build bump call check commit configure create define deploy document edit expect format generate go
    handle import install keep lint listen load log manage merge mock name need pin prefer publish push put read
    regenerate release require restart return review run send serve set ship sign squash start store test track
    update use validate want write
"""
PARTICIPLES = {"built": "build", "kept": "keep", "sent": "send", "written": "write", "run": "run"}
PREPOSITIONS = "with|in|on|for|before|after|from|through|at|when|to"
# What follows one of these adds to a note, and the part before it holds alone.
ADDITION = r"(?:[.;]\s+|\s+[-–—]+\s+|,?\s+(?=because\s)|,\s+(?=(?:since|as|so)\s))"
QUALIFIERS = frozenset(
    """
    but except unless only if when whenever while until however otherwise though although or other else was were
    formerly previously deprecated obsolete outdated wrong optional now then first before after
    one two three four five six seven eight nine ten twice
    """.split()  # noqa: SIM905
)

# Temporary details. Each cue has the days after which a note that rests on it is retired.

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_STARTS, _ENDS = (
    r"(?:^|^\w+: |\()",
    r"(?=\s*(?:$|[,.:;!)(–—]|- |only\b|because\b|while\b|so\b|since\b|due\b))",
)
_PASSING_THING = (
    r"(?:port|url|address|ip|host|tunnel|link|branch|build|deploy|demo|preview|session|task|goal|focus|plan|"
    r"outage|incident|workaround|sandbox|server|test|run|meeting|standup|release|scratch|debug|dev|staging)"
)
PASSING_STATE = (
    r"(?:down|broken|failing|red|offline|unavailable|unreachable|blocked|stuck|frozen|paused|out sick|"
    r"on (?:vacation|holiday|leave|call)|out of (?:the )?office|under maintenance|"
    r"working on|debugging|investigating|refactoring|waiting (?:on|for)|being \w+ed|in progress|"
    r"(?:running|listening|up) (?:on|at)|on (?:port|branch) |checked out)"
)
_PART_OF_DAY = r"(?:today|tonight|this (?:morning|afternoon|evening))"
_NOW = r"(?:currently|right now|at the moment|at present)"
_SHORT_WHILE = r"(?:for now|for the moment|for the time being|por enquanto|por ahora)"
_WEEK = r"this week(?:end)?"
TEMPORARY = (
    (3, rf"{_STARTS}(?:just |only )?(?:for )?{_PART_OF_DAY}\b(?!')"),
    (3, rf"(?<!as of )(?<!since )(?<!from )(?<!starting )(?<!than )(?<!to )\b{_PART_OF_DAY}{_ENDS}"),
    (3, rf"\b(?:today|tonight|this morning|this afternoon)'s (?:[\w-]+ ){{0,2}}{_PASSING_THING}\b"),
    (
        3,
        r"\b(?:for|during) (?:the rest of )?this (?:\w+ing )?(?:session|conversation|chat)\b|\bjust this once\b",
    ),
    (3, r"\b(?:for the rest of the day|for the next (?:few |couple of |\d+ )?(?:hours?|minutes))\b"),
    (3, r"\b(?:until|till) (?:tomorrow|tonight|noon today|(?:the )?end of (?:the )?day|eod)\b"),
    (7, rf"\b{_NOW}\b.*\b{PASSING_STATE}|\b{PASSING_STATE}.*\b{_NOW}\b"),
    (
        10,
        rf"\b(?:until|till) (?:this |next )?{_WEEKDAY}\b|\b(?:until|till) (?:the )?end of (?:the|this) week\b",
    ),
    (10, rf"{_STARTS}(?:just |only )?(?:for )?{_WEEK}\b(?!')|(?<!as of )(?<!since )\b{_WEEK}{_ENDS}"),
    (10, rf"\btomorrow{_ENDS}|\bfor the next (?:few|couple of) days\b"),
    (14, rf"\b{_SHORT_WHILE}\b(?!\(|-)|\b(?:until|till) next week\b"),
    (14, rf"{_STARTS}(?:temp(?:orary)?\s*[:)]|wip\s*[:)]|temporarily\b)|(?<!fail )\btemporarily{_ENDS}"),
    (14, rf"\btemporarily (?:disabled|skipped|pinned|moved|switched|using|off|on|at|{PASSING_STATE})"),
    (14, r"(?:^|\b(?:as|is) )(?:a )?temporary (?:workaround|fix|hack|measure)\b"),
    (
        35,
        rf"\b(?:for|during) this sprint\b|\bthis sprint{_ENDS}|\buntil the end of (?:the|this) (?:sprint|month)\b",
    ),
)
UNTIL_DATE = r"\b(?:until|till|through) (\d{4}-\d\d-\d\d)\b"
# Beside one of these a cue dates a lasting fact, or is part of a standing rule.
LASTING = (
    r"\b(?:always|never|every|each|whenever|when|if|unless|must|by default|defaults? to|usually|normally|"
    r"but|otherwise|e\.g|such as|for example|from now on|going forward|no longer|permanent(?:ly)?|for good|"
    r"decided|agreed|learn(?:ed|t)|found|discovered|chose|adopted|migrated|upgraded|renamed|replaced|dropped|"
    r"removed|introduced|added|released|shipped|turns out|means|policy|convention|"
    rf"from {_WEEKDAY}|"
    r"shows?|returns?|displays?|lists?|includes?|filters?|comments?|words?|phrases?)\b"
)
# With a cue for a day or a week, these tell when something lasting began.
BEGAN = r"\b(?:switched|moved|changed|became|started|starts?|now)\b(?<!right now)(?<!for now)"
# A second sentence that only says what follows from the first.
CONSEQUENCE = (
    r"(?:so|it|it's|its|they|this|that|use|skip|ignore|retry|wait|ask|try|expect|will|we'll|i'll|"
    r"revert|re-?enable|remove (?:it|this)|switch back|don't (?:touch|worry|bother|restart|merge|deploy))\b"
)

# Topics, for the notes of a crowded file that have no tag in common.

TOPICS = {
    "testing": "test tests testing pytest jest vitest mock mocks fixture fixtures coverage e2e flaky assertion",
    "releases": "deploy deploys deployment release releases publish staging production rollback changelog",
    "ci": "ci pipeline workflow workflows jenkins",
    "database": "database db sql postgres mysql sqlite migration migrations schema query queries redis",
    "git": "git commit commits branch branches rebase merge pr prs push review",
    "style": "style lint linter format formatting naming eslint prettier ruff indentation imports types comments",
    "build": "build builds install dependency dependencies npm pnpm yarn pip cargo docker makefile lockfile",
    "api": "api endpoint endpoints request requests response http graphql route routes",
    "interface": "ui css component components react frontend layout accessibility tailwind",
    "security": "security auth authentication secret secrets token tokens permission permissions credentials",
    "errors": "error errors exception exceptions log logs logging metrics monitoring",
    "docs": "docs documentation readme docstring docstrings",
}
