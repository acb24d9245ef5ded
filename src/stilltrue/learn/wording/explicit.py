"""The forms in which a person asks outright for something to be kept, in eight languages."""

POLITELY = r"(?:can|could|would|will) (?:you|u) "
_LEAD = (
    r"(?:(?:ok(?:ay)?|hey|oh|also|and|but|so|now|btw|please|pls|just|no|nope|actually|wait|sorry|thanks|great|"
    r"good|nice|yes|perfect|"
    rf"por favor|ah|e|bitte|пожалуйста)[\s,!.]+|(?:correction|update): |{POLITELY}){{0,3}}"
)
_PAUSE = r"\s*(?:[:,：，、…]|\.{2,}|\s[-–—]\s)\s*"
_LATER = r"(?: for (?:later|next time|the future|future sessions)| from now on| going forward)?"
# An order with its subject spelt out.
_TO_YOU = r"(?:i(?:['’]d)? \w+ you to |(?:make|be) sure (?:you|to) |you (?:should|must|\w+ to) )?(?:always )?"

# A prompt that opens like this is the person's own note. What follows the match is its text.
REMEMBER = (
    _LEAD
    + "(?:"
    + "|".join(
        [
            rf"{_TO_YOU}(?:remember|memori[sz]e){_LATER}"
            rf"(?:(?: this| that| the following)?{_LATER}{_PAUSE}(?:that )?|,? that\s+| to (?=always|never)"
            r"| (?=(?:we|i|our|my|always|never|not to|this (?:project|repo))\b|"
            r"the (?:[\w-]+ ){1,3}(?:is|are|uses|runs|lives|needs) ))",
            r"(?:don['’]?t|do not|never) forget(?: that |[:,] | to (?=always|never)| (?=(?:we|our)\b))",
            r"n[ãa]o (?:se )?esque[çc][ae](?: de)? que |no (?:te )?olvides(?: de)? que |"
            r"vergiss nicht, (?:dass )?",
            r"не забывай(?:те)?,? что ",
            rf"(?:save|add|commit)(?: this)? to (?:your )?memory(?:{_PAUSE}| that )",
            r"(?:lembre|lembra|memorize|memoriza)(?:[- ]se)?"
            rf"(?:(?: disso| disto| isso| isto)?{_PAUSE}|(?: sempre)?(?: de)? que\s+| de (?=sempre|nunca))",
            rf"(?:guarde|guarda|salve|salva|anote|anota) (?:isso |isto )?na mem[óo]ria(?:{_PAUSE}| que )",
            rf"(?:recuerda|recuerde|record[áa]|acu[ée]rdate)(?:(?: esto)?{_PAUSE}|(?: de)? que\s+)",
            r"(?:(?:souviens|rappelle)[- ]toi|(?:souvenez|rappelez)[- ]vous|retiens|retenez|"
            r"n['’]oublie pas)(?: bien)?"
            rf"(?:(?: ceci)?{_PAUSE}| que\s+| qu['’])",
            rf"(?:merke? dir|erinnere dich(?: daran)?|merken sie sich|"
            rf"denke? (?:bitte )?dara?n)(?: bitte)?(?:{_PAUSE}(?:dass )?|"
            rf" dass )",
            rf"(?:запомни|помни)(?:те)?(?:{_PAUSE}(?:что )?| что )",
            r"(?:请|請)?(?:记住|記住|牢记)(?![了吗嗎]|密[码碼]|我(?:这|功能|选项))[\s:：,，]*",
            r"(?:覚えて(?:おいて)?|記憶して)(?:ください|下さい|ね)?[\s:：,、。]+",
        ]
    )
    + ")"
)
_KEEP_THAT = (
    r"(?:(?:remember|memori[sz]e|don['’]t forget) (?:that|this|it)(?![\w'’])|keep (?:that|this) in mind|"
    r"(?:save|add|commit) (?:that|this|it) to (?:your )?memory|lembr[ae](?:-se)? disso)"
)
# Without "that", what follows may be a fact, an errand, or a feature: "remember the tab on reload".
REMEMBER_LOOSELY = (
    rf"{_LEAD}{_TO_YOU}(?:remember\b(?! (?:me|when|how|what|why|where|which|if)\b)|{_KEEP_THAT})"
)
# "Remember that." after the thing to remember.
KEEP_THE_LAST = rf"{_LEAD}{_KEEP_THAT},?{_LATER}(?:,? please)?\)?[.!?]*$"
# This mostly reminds the agent of what the task needs.
REMINDER = r"(?<!please )remember,(?! that| we | i | our)"
NEXT_STEP = r"(?:then|next|after that|afterwards|finally|depois|luego|ensuite|dann|danach|потом|затем)\b"
# A sentence that opens like this narrows the one before it, which is untrue alone.
EXCEPTION = r"(?:except|unless|however|although|but (?:not|never|only|don['’]t|do not)|exceto|a menos que)\b"
# So does a condition, unless it begins a paragraph.
CONDITION = r"(?:if|only|otherwise|se|si|wenn|falls)\b"
# The person says that an earlier fact has changed.
CHANGE = (
    r"\b(?:(?<!for )(?<!right )now|no longer|any ?more|instead|moved|switched|changed|migrated|renamed|agora|ahora|"
    r"maintenant|desormais|jetzt|теперь)\b|现在|^(?:no|nope|actually|correction|sorry|wait|update)\b"
)
# These leave no doubt that the person is writing a note.
EMPHATIC = r"memor|memór|later|next time|future|from now on|going forward"
# What comes before a request in the middle of a sentence.
BEFORE_REMEMBER = (
    r"(?:[,;]|\s[-–—]|\s(?:and|but))\s(?=(?:(?:and|but|also|please) ){0,2}(?:remember|don['’]?t forget))"
)

_I_SAID = r"(?:what|whatever|everything|anything|all|the (?:thing|stuff))(?: that)? i(?:['’]ve)? (?:just )?"
_SAID = rf"{_I_SAID}(?:said|told (?:you|u)|mentioned|wrote|asked you to remember)(?: (?:earlier|before|yesterday))?"
_A_NOTE = r"(?:the|that|this|my|your) (?:(?:last|old|saved) )?"
# What follows the match is the subject of a note.
FORGET_ABOUT = (
    rf"{_LEAD}(?:you can )?(?:forget (?:about )?(?:{_SAID}|{_A_NOTE}(?:note|memory|rule|preference)"
    r"|what you (?:know|remember))"
    rf"|(?:delete|remove|erase|drop) {_A_NOTE}memory) (?:about|on|regarding|that|saying) "
    rf"|{_LEAD}forget {_A_NOTE}(?=[^,;]+ (?:note|memory)$)"
    rf"|{_LEAD}esque[çc][ae] o que eu (?:te )?(?:disse|falei) sobre "
)
FORGET_THAT = (
    rf"{_LEAD}(?:(?:you can )?forget (?:that|{_SAID}|{_A_NOTE}(?:note|memory|rule)|(?:that|the) last (?:one|thing))"
    r"|esque[çc][ae] isso|olvida eso|oublie ça|vergiss das|забудь это|忘掉(?:这个|那个|它)?|(?:それは|今のは)忘れて)"
    r"(?: please| pls| again)?(?=$|[,;:，、]|\s[-–—]\s| and )"
)
# What follows the match says a note over again.
FORGET_FACT = rf"{_LEAD}forget that "
# The reason that a note is to go.
UNTRUE = r"\b(?:wrong|mistake|outdated|obsolete|stale|gone|retired|not true|no longer|any ?more|changed)\b"
# Japanese puts the verb last.
REMEMBER_LAST = r"(?:ということ|こと|って|と)?[をは、]?\s*覚えて(?:おいて)?(?:ください|下さい|ね)?[。！!.]?$"
# What comes before the match is the thing to remember.
ASKED_LAST = (
    rf"(?:(?<=[.!])\s|[,;]|\s[-–—]|\s(?=\())\s?\(?(?:{POLITELY}|(?!.*\?$)){KEEP_THE_LAST}|{REMEMBER_LAST}"
)
# "Remember that bug we had": a call to recall, not to keep.
RECOLLECTION = (
    r"(?!(?:every|each|any|all|no|the|an?|our|my)\b)"
    r"(?:(?:\w+ ){0,2}(?:time|bug|issue|thing|error|problem|day|one|file|function|test) "
    r"(?:we|i|you|from|where|when|that)\b|when (?:we|i|you) (?:\w+ed|had|did|were|was|said)\b)"
)
JUST_FOR_NOW = (
    r"\b(?:for now|for the moment|just this once|for this (?:session|conversation|chat|task)|por enquanto|"
    r"por ora|s[óo] des[st]a vez|por ahora|pour l['’]instant|vorerst|пока что)\b|暂时|とりあえず"
)
QUESTION_END = r"(?:[?？][\s!?.)\"']*|[吗嗎][。]?|(?:ますか|ですか)[。]?)$"

# Where agents keep standing instructions. A request to write something there is a lesson too.
_RULEBOOK = (
    r"(?:(?:an?|the|that|this|your|our|my|uma|sua|na) (?:(?:new|cursor|global|project|general|nova) )*"
    r"(?:@?[\w.-]+\.mdc )?(?:rules?|memory|regra|mem[óo]ria)\b(?! (?:engine|leak|usage|limit))|"
    r"memory\b(?=[).]|$)|(?:the |o |no |ao )?[`@]?"
    r"(?:(?:[\w-]+/)?(?:claude|agents|gemini|conventions)[. ]md|\.cursorrules|[\w.-]+\.mdc(?: rule)?)`?)"
)
_WRITE = (
    r"(?:add|create|make|write|update|improve|amend|record|document|put|save|remember|note(?= in| this| that in)|"
    r"adicion[ae]|cri[ae]|atualiz[ae]|anot[ae]|coloque|coloca|salv[ae])"
)
_ENTRY = (
    r"(?:(?:this|that|it|isso) )?(?:as )?(?:(?:an? |the )?(?:note|line|learning|lesson|instruction|rule) )?"
)
WRITE_A_RULE = rf"\b{_WRITE}\b[^.;?]{{0,60}}?(?<!\w){_RULEBOOK}"
# "Record this as a rule": the sentence before is the rule.
RULE_FOR_THAT = (
    rf"\b{_WRITE} (?=this|that|it|isso){_ENTRY}(?:as|in|to|into|como|n[oa]) {_RULEBOOK}|"
    rf"^{_WRITE} {_ENTRY}(?:in|to|into|n[oa]) {_RULEBOOK}[.!]*$|"
    rf"{WRITE_A_RULE}[^?]{{0,80}}? (?:for|about|recording|documenting) (?:this|that|it)\b"
)
# What follows the match is the rule.
RULE_THAT_SAYS = (
    rf"\b(?:make sure|ensure)(?: that)? {_RULEBOOK} (?:says|mentions|states|specifies|makes it clear)"
    r"(?: that| to) |"
    rf"\b{_WRITE} (?:me )?{_ENTRY}(?:(?:to|in|into) )?{_RULEBOOK},?"
    r"(?: (?:in|to|under) [^\s,]+(?: [^\s,]+){1,2}?(?= that))?"
    r"(?: (?:that|to) (?:makes?|ha(?:s|ve)|tells?|forces?|requires?|reminds?) (?:you|(?:the )?agent|claude)(?: to)?|"
    r" (?:that|to) (?:makes? sure|ensures?)(?: that)?(?= (?:you|we|the agent|claude) (?:always|never|don|do not))|"
    r"(?: (?:that|which|to|so it|and))? (?:says?|saying|states?|stating|specif(?:y|ies|ying)|mentions?|"
    r"notes?|instructs?|(?:is|makes? it) clear|add an? (?:instruction|rule|note|line)|dizendo)"
    r"(?: that| to| que|:)|(?<=md) that|(?<=memory) that|"
    r" that(?! \w+s (?!are|must|should|go|never|always)| you can\b)| so(?: that)?(?= you| we (?:don|never|always))|"
    r" to(?= always| never| not)|"
    r" para(?= sempre| nunca)| que|:| [-–—]) "
)
