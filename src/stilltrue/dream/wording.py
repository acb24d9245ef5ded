"""The wording of temporary notes, nearly all English. Each cue comes with the days after which its note is retired."""

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_STARTS = r"(?:^|^\w+: |\()"
_PASSING_THING = (
    r"(?:port|url|address|ip|host|tunnel|link|branch|build|deploy|demo|preview|session|task|goal|focus|plan|"
    r"outage|incident|workaround|sandbox|server|test|run|meeting|standup|release|scratch|debug|dev|staging)"
)
_PASSING_STATE = (
    r"(?:down|broken|failing|flaky|red|offline|unavailable|unreachable|blocked|stuck|frozen|paused|out sick|"
    r"on (?:vacation|holiday|leave|call)|out of (?:the )?office|under maintenance|"
    r"working on|debugging|investigating|refactoring|waiting (?:on|for)|being \w+ed|in progress|"
    r"(?:running|listening|up) (?:on|at)|on (?:port|branch)|checked out)\b"
)
_PART_OF_DAY = r"(?:today|tonight|this (?:morning|afternoon|evening))"
_WEEK = r"this week(?:end)?"
_BE = r"(?:\b(?:am|is|are)|'m|'re|'s)"
_AFTER_BE = r"(?<=\bis )|(?<=\bare )|(?<=\bam )|(?<='re )|(?<='m )|(?<='s )"
_ENDS_A_CLAUSE = r"\b(?! (?!(?:while|because|until|so|since|due)\b)\w)"
_NOW = r"(?:currently|right now|at the moment|at present)"
# After one of these a day is a value ("dates before today"), or the start of something that lasts.
_TAKE_A_DAY = "of since from starting than to before after on not including and or by with as between due"
_AS_A_TIME = "".join(rf"(?<!\b{word} )" for word in _TAKE_A_DAY.split()) + r"(?<![\w./-])"
_NOT_A_NAME = r"\b(?!['(/-]|\.\w| (?:is|in|out|and on|button|tab|view|page)\b)"
_THIS_SESSION = r"(?:for|during) (?:the rest of )?this (?:\w+ing )?(?:session|conversation|chat)"
_SHORT_WHILE = r"(?:for now|for the moment|for the time being|por enquanto|por ahora)"
# These say by themselves that the note will pass.
TEMPORARY = (
    (3, rf"\b(?:just|only) for {_PART_OF_DAY}\b(?!')|\b{_PART_OF_DAY} only\b|\bjust this once\b"),
    (3, rf"\b{_PART_OF_DAY}'s (?:[\w-]+ ){{0,2}}{_PASSING_THING}\b"),
    (3, rf"{_STARTS}(?:just |only )?for (?:{_PART_OF_DAY}|this (?:session|conversation|chat))\b(?!')"),
    (14, rf"(?<!say )(?<!says )\b{_SHORT_WHILE}\b(?![(-])"),
    (14, rf"{_STARTS}(?:temp(?:orary)?(?:\s*[:)]| [-–—] )|temporarily (?:\w+ing|\w+ (?:the|our|a|an|to))\b)"),
    (14, r"^(?:we|i) temporarily\b"),
    (14, r"(?:^|\b(?:as|is) )(?:a )?(?:temporary (?:workaround|fix|hack|measure)|stopgap)\b"),
)
# These are as common in a description of how something works, so they count only in a report: see REPORT.
TIMES = (
    (3, rf"{_AS_A_TIME}{_PART_OF_DAY}{_NOT_A_NAME}"),
    (3, rf"\b{_THIS_SESSION}{_ENDS_A_CLAUSE}|{_STARTS}{_THIS_SESSION}\b"),
    (3, r"\b(?:for the rest of the day|for the next (?:few |couple of |\d+ )?(?:hours?|minutes))\b"),
    (3, r"\b(?:until|till) (?:tomorrow|(?:the )?end of (?:the )?day|eod)\b"),
    (7, rf"(?:{_STARTS}|{_AFTER_BE}){_NOW}\b(?=.*\b{_PASSING_STATE})"),
    (7, rf"\b(?P<state>(?:{_PASSING_STATE}|is running).*)\b{_NOW}{_ENDS_A_CLAUSE}"),
    (10, rf"\b(?:until|till) (?:(?:this |next )?{_WEEKDAY}|(?:the )?end of (?:the|this) week)\b"),
    (10, rf"{_AS_A_TIME}(?:{_WEEK}|(?<!until )(?<!till )tomorrow){_NOT_A_NAME}"),
    (10, r"\bfor the next (?:few|couple of) days\b"),
    (14, rf"(?:{_STARTS}|{_AFTER_BE})temporarily\b|(?<!even )\btemporarily{_ENDS_A_CLAUSE}"),
    (14, rf"{_STARTS}wip\s*[:)]|\b(?:until|till) next week\b"),
    (35, rf"{_AS_A_TIME}this sprint{_NOT_A_NAME}|\buntil the end of (?:the|this) (?:sprint|month)\b"),
)
UNTIL_DATE = r"\b(?:until|till|through) (\d{4}-\d\d-\d\d)\b"
# What shows, in a sentence less its word of time, that it tells how things stand or what to do meanwhile.
REPORT = (
    rf"{_BE} (?:still |not )?(?:\w{{2,}}ing|out|off|away|slow|busy|"
    r"disabled|skipped|pinned|bypassed|turned o\w+|hosted|set to)\b",
    r"\b(?:i am|i'm|we are|we're|is) on\b|\b(?:points? (?:at|to)|bumped|stays up|goes out)\b",
    rf"(?<!are )\b{_PASSING_STATE}|\b(?:tests|builds|deploys|merges|releases|we|they) are {_PASSING_STATE}",
    r"\bare (?:down|broken|failing|flaky|red|offline|on )",
    r"^(?:\w+: )?\W*(?:please |just |let's )?"
    r"(?:use|skip|avoid|don't|do not|no|hold|leave|keep|point|run|work|ignore|send|ask|"
    r"stay|stick|pause|stop|wait|disable|pin|deploy|push|merge|set|focus|using|working|running|testing|trying|"
    r"(?:disabled|skipped|pinned|moved|switched) (?:\S+ )?(?:the|to|in|on|at|because|while|until|\d+))\b",
    r"\b(?:port|localhost|tunnel|demo|preview|staging|sandbox|dev server|scratch|"
    r"outage|freeze|focus|ticket|maintenance)\b",
    r"\b(?!19|20)\d{4,5}\b|https?://",
)
# What shows that it explains something after all.
EXPLANATION = r"\b(?:which|what|whether|who|how|that (?:is|are)|after|during|may)\b"
# A note that matches one of these is kept, whatever word of time it has.
LASTING = (
    # A standing rule.
    r"\b(?:always|never|every|each|whenever|when|(?<!this )once|if|unless|must|by default|defaults? to|usually|"
    r"normally|shows?|returns?|displays?|lists?|includes?|filters?|comments?|words?|phrases?)\b",
    r"^(?:do not|don't)\b.*temporarily",
    # The date of a lasting fact, or of a lasting change.
    r"\b(?:but|otherwise|e\.g|such as|for example|from now on|going forward|no longer|permanent(?:ly)?|for good|"
    r"decided|agreed|settled|learn(?:ed|t)|found|discovered|reali[sz]ed|chose|adopted|(?<!being )(?<!is )migrated|"
    r"upgraded|renamed|replaced|dropped|removed|introduced|added|fixed|released|shipped|turns out|means|policy|"
    rf"convention|from {_WEEKDAY}|(?:was|were) \w+ (?:until|through)|"
    r"use \S+(?: \S+){0,2} to (?!the\b).* temporarily)\b",
    r"\b(?:switched|moved|changed|became|started|starts?|now)\b(?<!right now)(?<!for now)",
)
# A second sentence that only says what follows from the first.
CONSEQUENCE = (
    r"(?:so|it|it's|its|they|this|that|use|skip|ignore|retry|wait|ask|try|expect|will|we'll|i'll|"
    r"revert|re-?enable|remove (?:it|this)|switch back|don't (?:touch|worry|bother|restart|merge|deploy))\b"
)
