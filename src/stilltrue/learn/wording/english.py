"""What makes an English sentence lasting, and what ties it to the moment."""

from stilltrue.learn.wording.cue import TOOLS, Cue, any_of

# Where an imperative can begin.
START = r"(?:^|[,;:(] ?|[-–—] |\b(?:and|but|so|also|please|pls|just|then) )"
# How work is done, as opposed to what is to be built.
PRACTICE = any_of("""
    use run commit push merge rebase squash amend write put keep name follow prefer ask check test lint format
    deploy install import call log mock edit modify touch hardcode hard-code store sign tag branch answer reply
    respond speak explain wrap pin indent document validate verify read include mention assume guess skip release
    publish build work do go treat prefix leave suppress disable bypass force-push force activate ship review
""")
TASK = any_of("""
    add fix create implement update remove delete change move rename refactor make look show try continue proceed
    finish investigate review find start open generate revert analyze analyse read see give tell help figure
""")
VERB = f"(?:{PRACTICE}|{TASK})"
# Any word that can be a bare verb: not a past or third-person form, and not the start of a phrase.
BARE = (
    r"(?!(?:mind|the|a|an|in|on|at|to|been|seen|had|got|did|was|were|is|has|said|saw|ran|went|came|knew|"
    r"heard|"
    r"thought|made|told|gave|took|true|false|null|empty|again|\w+(?<!e)ed|\w+[^su]s|\w{3,}ing)\b)[a-z]"
)
MODAL = r"(?:should|must|shall|needs? to|ha(?:ve|s) to|ought to|(?:are|is) supposed to)"
NOT = r"(?:don't|do not|never|avoid|stop|quit|no more)"
POINTER = r"(?:this|that|these|those|it|them|the|my|your|any of|anything|everything)\b"
PROJECT = (
    r"(?:project|repo|repository|codebase|code base|monorepo|team|company|org|workspace|machine|laptop|box)"
)
CRAFT = any_of(r"""
    commits? committing commit_messages? push(?:ing)? prs pull_requests branch(?:es)? rebas(?:e|ing) main master
    tests comments docstrings emojis? mocks? mocking imports dependencies migrations secrets type_hints types
    semicolons tabs spaces quotes indentation naming camelcase snake_case kebab-case logging fallbacks?
    workarounds? hacks? hardcod\w+ hard-cod\w+ magic_numbers placeholders? backwards?_compat\w+ linter lint
    changelog production prod staging ci tdd answers replies responses summaries english co-author\w*
""")
PLURAL = r"(?!(?:this|its|as|is|was|has|does|yes|perhaps|thanks|status|process|class)\b)[a-z-]+[^su'\W]s"
HABIT = any_of("""
    use prefer follow keep put store deploy run write name test squash rebase release ship target support rely
    track manage build commit pin host develop call treat avoid require work tag version install lint format
""")

HANDLED = any_of("""
    written named kept stored placed put run done committed merged tested documented formatted prefixed installed
    imported deployed reviewed signed squashed pinned managed defined
    (?:made|updated|created)_(?:using|with|via|through|in)
""")

BANNED = any_of(r"""
    emojis? comments docstrings mocks mocking semicolons exports imports fallbacks workarounds hacks placeholders
    abbreviations globals magic_numbers em.dashes co-author\w* force.push\w* inline_styles
""")

FOR = [
    # The person says that it is to last.
    Cue(
        "standing",
        4,
        r"\b(?:from (?:now|here) on|going forwards?|henceforth|for future reference|note for next time|"
        r"ever again)\b",
    ),
    Cue(
        "standing",
        3.5,
        rf"^(?:and |but |also,? )?(?:next time|in (?:the )?future|moving forward),? (?:please|if you|when|"
        rf"{NOT}|always|{VERB})\b",
    ),
    Cue("standing", 2, r"\b(?:in (?:the )?future|for the future|moving forward|next time|at all times)\b"),
    Cue(
        "standing",
        3,
        r"\b(?:as a (?:general )?(?:rule|habit|policy|principle)|rule of thumb|by convention)\b",
    ),
    Cue("standing", 1.5, r"\b(?:in general|generally|as always|under (?:no|any) circumstances?)\b"),
    Cue(
        "standing",
        2.5,
        rf"{START}(?:remember(?! (?:when|how|what|the)\b)|keep in mind|bear in mind|don't forget that|"
        rf"reminder|i remind you)\b",
    ),
    Cue("standing", 2, r"\b(?:i(?:'ve| have)? (?:already |just )?told you|i keep telling|how many times)\b"),
    Cue("standing", 1, r"^(?:fyi|note|important|heads up|for the record|rule|btw)\b"),
    # A rule.
    Cue("rule", 4, rf"{START}(?:always|never(?: ever)?|don't ever|do not ever) {BARE}"),
    Cue("rule", 4, rf"\b(?:we|you) (?:{MODAL} |are to |want to |can (?=never))(?:always|never|not ever)\b"),
    Cue(
        "rule",
        4,
        rf"\b(?:we|i) (?:always|never|usually|normally|only ever) (?!get|see|hit|end up|forget|have to|"
        rf"run into|want to be){BARE}",
    ),
    Cue(
        "rule",
        4,
        r"\b(?:you|sure|remember|forget) to (?:always|never)\b|\bsure (?:you|we) (?:always|never)\b",
    ),
    Cue("rule", 3, rf"\b{MODAL} (?:always|never)\b|\b(?:always|never) {MODAL}\b"),
    Cue(
        "rule",
        3,
        r"\b(?:is|are|'re) (?:not|never) (?:allowed|permitted)|\b(?:is|are) (?:forbidden|banned|off.limits)",
    ),
    Cue(
        "rule",
        3,
        rf"^(?:all |every |each |any |new )*(?:[\w-]+ ){{0,2}}{PLURAL} (?:{MODAL}|go in|belong|live)\b",
    ),
    Cue("rule", 3, rf"^(?:all|every|each|any) (?:[\w-]+ ){{1,3}}(?:{MODAL}|needs|goes|gets)\b"),
    Cue(
        "rule",
        2,
        rf"{START}(?:don't|do not) (?:{PRACTICE}|add|create|make|introduce|generate) (?!{POINTER}|an? )",
    ),
    Cue("rule", 2, rf"{START}(?:stop|quit|avoid) \w+ing (?!{POINTER})|{START}avoid (?!{POINTER})"),
    Cue("rule", 1, rf"{START}{NOT} \w"),
    Cue("rule", 1.5, rf"\b(?:we|you) (?:{MODAL}|shouldn't|mustn't|can't|cannot)(?: not| only)? {PRACTICE}\b"),
    Cue(
        "rule",
        2.5,
        rf"{START}(?:only )?(?:use|run) (?!an? ).{{1,50}}?(?:,? (?:and )?not|,? never| instead of|"
        rf" rather than) ",
    ),
    Cue("rule", 2, rf"{START}(?:only )?use (?:{TOOLS}|CODE)\b"),
    Cue("rule", 3, rf"{START}(?:prefer|favou?r|stick (?:to|with)) (?!{POINTER})"),
    Cue("rule", 3, rf"\b(?:to|sure (?:that )?(?:you|we)) (?:always|never) {BARE}|, always[.!]*$"),
    Cue("rule", 3, r"\b(?:don't|not|never)\b[^,;]{1,60} ever\b|\bin all cases\b|\bno matter what\b"),
    Cue("rule", 2.5, rf"(?<!\bit )(?<!\bthis )\b{MODAL}(?: not| only| all)? be {HANDLED}\b"),
    Cue(
        "rule",
        2,
        rf"(?<!\bit )(?<!\bthis )\b{MODAL}(?: not| only| all)? (?:use|follow|go (?:in|through)|live)\b",
    ),
    Cue(
        "rule",
        3,
        rf"(?<!\bcan )(?<!\bcould )\b(?:always|never) (?:{PRACTICE}|restart|rebuild|update|add|make sure|"
        rf"create|start)\b(?<!never run)(?<!never work)(?<!always work)",
    ),
    Cue(
        "rule",
        3,
        r"\b(?:is|are) (?:always|never) (?:stored|written|named|kept|run|committed|deployed|in|on|required|"
        r"allowed)\b",
    ),
    Cue(
        "rule",
        3,
        rf"^(?:and |also |please )*no (?:more )?(?:\w+ )?{BANNED}\b(?! (?:is|are|was|were|found|show|"
        rf"needed))",
    ),
    Cue(
        "rule",
        3,
        rf"{START}{NOT} (?:edit|touch|modify|change|commit|push|delete)(?:ing)? (?:anything|any files?|"
        rf"files) (?:in|under|outside)\b",
    ),
    Cue(
        "rule",
        3,
        rf"{START}keep (?:all |your )?(?:[\w-]+ )?{PLURAL} (?:short|small|brief|concise|simple|thin|pure|"
        rf"atomic|minimal|focused|under|sorted)\b",
    ),
    Cue(
        "rule",
        3,
        rf"{START}(?:write|answer|reply|respond|speak|talk)\b(?: \w+){{0,3}} in (?:\w+ )?(?:english|"
        rf"portuguese|spanish|french|german)\b",
    ),
    Cue("rule", 3, rf"{START}only {VERB}\b.{{0,40}} (?:when|if|after) i\b"),
    Cue(
        "rule", 3, r"\bi want (?:every|all|each) (?:\w+ ){1,2}to\b|\bi(?:'d| would) rather (?:have|see|you)\b"
    ),
    Cue(
        "rule",
        2.5,
        rf"^(?:[\w-]+ )?{PLURAL} (?:go|live|belong|requires?|need|target)\b(?! to\b)|"
        rf"^the (?:\w+ )?tests (?:need|require) (?!to\b)",
    ),
    # The agent's conduct is put right.
    Cue(
        "rule",
        3,
        r"\b(?:no need|(?:don't|do not|never) (?:need|have)) to (?:ask|check with|confirm with|"
        r"wait for (?:me|my))\b",
    ),
    Cue(
        "rule",
        2,
        rf"\byou {MODAL} (?:source|export|activate|be in|cd)\b|\byou keep \w+ing\b.*\b(?:stop|don't)\b",
    ),
    Cue("rule", 3, rf"{START}{NOT} \w+ .{{1,50}}\b(?:myself|yourself)\b"),
    Cue("recurring", 1.5, r"\byou keep \w+ing\b|\bfirst,? (?:otherwise|or else)\b"),
    Cue("rule", 3, r"\byou(?: should(?: not|n't)?| must not|(?:'re| are)(?: not)? supposed to) be \w+ing\b"),
    Cue(
        "rule", 3, rf"\byou(?: should(?: not|n't)| must(?: not)?|(?:'re| are)(?: not)? supposed to) {VERB}\b"
    ),
    Cue("rule", 3, rf"\b(?:claude|the agent|agents|the ai) {MODAL}(?: not)? {VERB}\b"),
    Cue(
        "rule",
        3,
        rf"{START}{NOT} (?:(?:ask|tell)(?:ing)? me|apologi[sz]\w+|guess\w*|assum\w+|"
        rf"mak\w+ (?:things |stuff )?up)\b",
    ),
    Cue("rule", 2, rf"{START}instead of .{{1,60}}?,? (?:just )?(?:use|run)\b"),
    Cue(
        "rule", 1.5, rf"\bwe (?:don't|do not|no longer) (?!need|want|know|care|see|get|have to|always){BARE}"
    ),
    Cue("rule", 3, r"\b(?:we (?:don't|do not) (?:have|use|support) .{1,40} any ?more|that's why we)\b"),
    # How the team or the person does things.
    Cue(
        "rule",
        3.5,
        rf"(?:{START}|\bbecause |\bhere |\bactually |^(?:note|remember) that )we (?:only |"
        rf"all )?{HABIT} (?!(?:this|that|it|into|out)\b)",
    ),
    Cue(
        "rule",
        3.5,
        rf"\bwe (?:don't|do not|no longer) (?:{HABIT}|allow|do|want to use) (?!(?:this|that|it|the same)\b)",
    ),
    Cue(
        "rule",
        2.5,
        r"\b(?:we|i)(?:'re| are|'m| am) (?:not |only |now )?(?:using|on|"
        r"running on) (?!(?:the|this|that|it|a|my|track|line|step|CODE)\b)",
    ),
    Cue(
        "rule",
        3.5,
        rf"\b(?:this|our|the|my) {PROJECT} (?:only |always |never )?(?:uses|requires|targets|follows|runs|"
        rf"is using|doesn't use|does not use|has no)\b",
    ),
    Cue(
        "rule",
        3.5,
        r"\b(?:our|the|my|team|house) (?:\w+ )?(?:convention|policy|rule|standard|preference|practice|"
        r"workflow)s?(?: here)?(?: is| are|:)",
    ),
    Cue(
        "rule",
        3.5,
        rf"\bi (?:much |really |strongly |generally )?(?:prefer|hate|dislike|can't stand) (?!{POINTER})",
    ),
    Cue("rule", 2.5, rf"\bi (?:(?:don't|do not|never) (?:like|want|use)|like|use) (?!{POINTER}|to |an? )"),
    # Facts about the project or the machine.
    Cue("rule", 3.5, rf"\b(?:i|we)(?:'re| are|'m| am) (?:on|using|running) (?:an? )?(?:{TOOLS}|mac|arch)\b"),
    Cue(
        "rule",
        3,
        r"(?<!\bcan )(?<!\bto )\b(?:lives?|(?:is|are) (?:located|stored|kept|hosted|deployed|managed|"
        r"generated)) (?:in|at|on|under|by|from|with)\b",
    ),
    Cue(
        "rule",
        3,
        r"\b(?:runs|listens) (?:on|in|inside) (?:port|CODE|docker|\d)|"
        r"\b(?:isn't|is not) (?:installed|available) (?:on|here)",
    ),
    Cue(
        "rule",
        2.5,
        r"\b(?:is|are) (?:always )?(?:run|built|installed|deployed|released|formatted|published) (?:with|via|"
        r"using|through|by)\b",
    ),
    Cue(
        "rule",
        3,
        r"\b(?:is|are) (?:read.only|deprecated|auto-?generated|case.sensitive|the source of truth)\b",
    ),
    Cue(
        "rule",
        3,
        r"^(?:the|our) (?:default|main|base|release) branch (?:here )?is\b|"
        r"^our (?:\w+ ){1,2}(?:is|are) (?:on |in |at )?(?:CODE|\d|called|named)",
    ),
    Cue(
        "rule",
        3,
        rf"^our (?:\w+ ){{1,2}}(?:uses?|requires?|runs?|targets?|only)\b|"
        rf"^(?:this|it) is an? (?:\w+ ){{1,2}}{PROJECT}\b",
    ),
    Cue(
        "rule",
        2,
        r"^(?:no+,? |actually,? )+(?:the|our) (?:\w+ ){1,3}(?:is|are) (?:in|at|on|under|called|named|CODE)\b",
    ),
    Cue("rule", 2, r"\b(?:only works?|(?:doesn't|does not|won't) work) (?:with|on|in|here|under|from)\b"),
    Cue(
        "rule",
        3,
        r"\bthe (?:correct|right|proper) (?:command|way to (?:\w+ ){1,4}|path|port|branch|"
        r"url) ?(?:here )?is\b",
    ),
    Cue("rule", 3, rf"\b(?:it's|its|it is) (?:{TOOLS}|CODE)(?: here)?,? not (?:{TOOLS}|CODE)\b"),
    Cue(
        "rule",
        2,
        rf"^(?:in|on) (?:this|our|my) {PROJECT},? (?:\w+ ){{1,3}}(?:is|are|go|goes|use|uses)\b|"
        rf"\b(?:is|are) (?:called|named) .{{1,30}} on (?:this|my) ",
    ),
    Cue("rule", 3.5, r"^(?:my name is|call me|my (?:time ?zone|shell|editor|os|username) is)\b"),
    # It holds each time that something comes up.
    Cue("recurring", 3, rf"^(?:whenever|(?:every|each|any) ?time) (?:you|we) \w+ .*\b(?:{VERB}|re\w+)\b"),
    Cue(
        "recurring",
        3,
        rf"^(?:when|if|after|before) you (?:add|change|finish|make|write|create|touch|edit|modify|open|"
        rf"need) (?:an?|any|new|{PLURAL})\b.*, (?:also |always |please )?{VERB}\b",
    ),
    Cue(
        "recurring",
        3,
        rf"^(?:please )?(?:{PRACTICE}|update|bump|add|restart|regenerate)\b.* (?:whenever|"
        rf"(?:every|each) time)\b(?! you(?:'re| are| can| want))",
    ),
    Cue("recurring", 2.5, r"\b(?:whenever|(?:every|each|any) ?time) you\b"),
    Cue(
        "recurring",
        2,
        r"\b(?:before|after|with|for|on) (?:every|each|any) (?:\w+ )?(?:commit|push|change|edit|pr|merge|"
        r"release|deploy|task|step)",
    ),
    Cue(
        "recurring",
        1.5,
        rf"\b(?:when|before) (?:\w+ing|you {VERB}) (?:anything|(?!{POINTER}))|"
        rf"\bbefore (?:committing|pushing|merging)\b",
    ),
    Cue("recurring", 1.5, r"\b(?:unless i|without (?:asking|my|being asked|permission)|only when i)\b"),
    Cue(
        "reach", 1.5, rf"\b(?:in|for|on|across|throughout) (?:this|our|all|all my|every|any|my) {PROJECT}s?\b"
    ),
    Cue("subject", 1, rf"\b(?:{TOOLS}|{CRAFT})\b"),
    Cue("subject", 0.5, "CODE"),
    Cue(
        "imperative",
        1,
        rf"(?:^|, )(?:please )?(?:(?:make sure|be sure) (?:to|you)|(?!do not){PRACTICE}) (?!{POINTER})",
    ),
]

AGAINST = [
    Cue(
        "temporary",
        -9,
        r"\b(?:for now|for the moment|for the time being|right now|this time|just this once|"
        r"temporar(?:y|ily)|today|tonight|yet|at the moment)\b",
    ),
    Cue(
        "temporary",
        -9,
        r"\b(?:for|in|on|during) this (?:one|task|pr|session|run|change|commit|test|case|step|ticket|branch|"
        r"conversation|chat)\b",
    ),
    Cue("pointing", -3, r"^(?:which|since) "),
    Cue("temporary", -1, r"\b(?:now(?! on)|currently|still|until|next(?! time)|already)\b"),
    Cue(
        "pointing",
        -1,
        rf"\b(?:this|these|those)\b(?! {PROJECT})|\b(?:above|below|line \d+|step \d|option \w\b|phase \d|"
        rf"#\d+)",
    ),
    Cue(
        "request",
        -1.5,
        r"\b(?:let's|lets|let me|can (?:you|we)|could you|go ahead|i'll|i will|we'll|i want to|"
        r"i'd like to)\b",
    ),
    Cue("request", -1, rf"^(?:please )?{TASK}\b(?! sure)"),
    Cue("request", -9, r"^(?:think|consider|imagine|suppose|explain why|tell me (?:why|whether|if))\b"),
    Cue("request", -2, r"\b(?:(?:add|create|make|open|file) an? (?:new )?(?:task|ticket|issue))\b"),
    Cue(
        "specifying",
        -1.5,
        rf"^(?:if|in case)\b(?! (?:you|i)\b)|\b(?:it|this|that|there) {MODAL}\b|\bby default\b",
    ),
    Cue(
        "specifying",
        -3,
        rf"\b{MODAL} (?:be able to|(?:all |now )?(?:pass|work)\b|"
        rf"be (?:fine|ok|okay|good|enough|there|fixed))|^(?:the )?users? {MODAL}",
    ),
    Cue(
        "story",
        -1.5,
        r"\b(?:was|were|did|didn't|had|yesterday|earlier|seems?|looks like|i see|i get|i got|i noticed|"
        r"i tried)\b",
    ),
    Cue(
        "hearsay",
        -9,
        r"(?<!\bi )\b(?:says|said|wrote|claims?|suggests?|suggested|recommends?)\b.{0,40}\b(?:always|never|"
        r"we|use|should|must|don't)\b",
    ),
    Cue("doubt", -1.5, r"\b(?:maybe|perhaps|might|could|would|probably|not sure|i guess|i wonder|i think)\b"),
]

QUESTION = (
    r"^(?:q|question):|"
    r"^(?:(?:why|what|how|where|which|who)\b(?! many times| we\b| i\b)|"
    r"(?:can|could|should|would|will|is|are|does|"
    r"did|shall|shouldn't|isn't|aren't) (?:we|you|i|it|this|that|there|the)\b|"
    r"(?:do|don't|when do) (?:we|you|i)\b)"
)
# The message asks for something to be built, so a "should" after it describes that thing.
COMMISSION = (
    r"\b(?:(?:can|could) (?:you|we)|let's|lets|i(?: want|'d like| would like| need)(?: you)? to|"
    r"i'm trying to)\b|"
    r"^(?:please |now )?(?:add|create|implement|build|write|make (?:an?|the)|refactor|rename|change|"
    r"brainstorm)\b"
)
# The person says that the agent has a fact wrong, so what follows is the fact.
CONTRADICTION = (
    r"\b(?:that|this|part)(?:'s| is) (?:not (?:correct|right|true|how)|wrong|incorrect|the opposite)|"
    r"^(?:no+|nope|wrong)[,.!]|^no actually|^actually,? (?:the|our|we) |\byou(?:'re| are) wrong\b"
)
