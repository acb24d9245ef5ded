"""Signs that what follows "remember" may be a remark about the work in hand, which the agent is then left to judge.

The patterns apply to `prose.plain` text: lower case, no accents, and CODE or QUOTE in place of a span.
"""

_TASKS = (
    r"(?:task|ticket|pr|pull request|branch|change|commit|session|conversation|chat|run|round|one|time|fix)"
)
_PROJECT = (
    r"(?:project|repo\w*|code[ ]?base|monorepo|app|service|library|package|team|company|org|machine|laptop)"
)
_PERSON = r"(?:we|i|you)"
_ADVERBS = r"(?:[ ](?:only|just|also|still|already|not|never|always|really|currently|now|all|both))*"
# What is done once, and holds from then on.
_FOR_GOOD = r"(?:decid|agree|mov|switch|migrat|renam|dropp|adopt|deprecat|standardi[sz]|replac)e?d"
_PAST = rf"(?!{_FOR_GOOD})\w+[^e\s]ed"

THIS_TASK = rf"\b(?:for|in|on|during|with) (?:this|the current) {_TASKS}\b|\bthis time\b"
# It holds whenever the case comes up.
HABIT = r"""(?ix)
    \b(?:always|never|every\w*|each|whenever|by[ ]default|any[ ]?time|from[ ]now[ ]on|going[ ]forward|
         sempre|nunca|siempre|toujours|jamais|immer|nie(?:mals)?|всегда|никогда)\b
"""
# It is true at one time.
DATED = r"""(?ix)
    \b(?:yet|still|already|today|tonight|tomorrow|yesterday|currently|temporar\w+|so[ ]far|until|till|
         right[ ]now|at[ ]the[ ]moment|(?:this|next|last)[ ](?:morning|afternoon|evening|week\w*|sprint|month)|
         (?:if|when|once|after|before)[ ](?:you|we)(?:'re|[ ]are)?[ ](?:done|finish\w*)|at[ ]the[ ]end|afterwards|
         (?:is|due|by)(?:[ ]on)?[ ](?:mon|tues|wednes|thurs|fri|satur|sun)day|
         hoje|amanha|ainda|hoy|manana|todavia|aujourd'hui|demain|encore|heute|morgen|noch|сегодня|завтра|пока)\b
    | 今天|明天|先别|先不|今日|明日|まだ
"""
# It points at something that only the conversation holds.
POINTS_BACK = rf"""(?ix)
    ^(?:he|she|him|her|both|there(?![ ](?:is|are)|'s))\b
    | ^{_PERSON}(?:'\w+)?{_ADVERBS}(?:[ ](?:can|should|must|do|\w+n't))?[ ]\w+[ ](?:it|them|that|this|those|these)\b
      (?![ ]{_PROJECT})
    | \b(?:this|these|those)\b(?![ ](?:\w+[ ])?{_PROJECT}|[ ]is[ ]an?[ ])
    | \b(?:after|before|like|about|with|for|on|in|to|of|do|does|did|than)[ ]that\b
    | \b(?:above|earlier|the[ ](?:other|first|second|last|previous|same|old|new)[ ](?:one|option|approach|way))\b
      (?![ ](?:\d|CODE))
    | ^(?:(?:each|all|one|none)[ ]of[ ])?(?:the|my)[ ](?:other|first|second|third|last|previous|same|new)\b
    | \b(?:option|step|plan|approach|phase|line)[ ](?:[a-d]|\d+)\b
    | \b(?:isso|disso|eso|cela)\b
"""
# Where a sentence's main clause ends.
SUBORDINATE = r"(?<=\w)(?:[,;:]| (?:if|when\w*|while|unless|because|since|so|that|which|after|before|until)) "
# The main clause tells of an event or a state that will pass, even with "never" or "every" in it.
EVENT = rf"""(?ix)
    (?:\b(?:am|is|are|was|were|isn't|aren't)|'m|'re|'s){_ADVERBS}[ ]
      (?:(?!using|running[ ]on|\w*thing|string|staging|pending|warning|billing|during)\w+ing|
         broken|down|offline|red|done|away|out|in[ ]a[ ](?:hurry|rush)|in[ ]the[ ]middle|on[ ](?:the[ ]\w+[ ])?branch)\b
    | \b{_PERSON}(?:'ve|'d|[ ]have|[ ]had|[ ]haven't)?{_ADVERBS}[ ]
      (?:{_PAST}|ran|made|broke|left|forgot|got|sent|gave)\b
    | \b(?:(?:was|were|had|did)(?:n't)?|said|told|wrote|(?:has|have)(?:n't|[ ]not)?[ ]been)\b(?![ ]{_FOR_GOOD})
    | (?:^the[ ]\w+|\bjust)[ ]{_PAST}\b
"""
# It tells what is to be done next, or what is wrong now.
EPISODE = rf"""(?ix)
    \b{_PERSON}(?:'ll|[ ]will|[ ]won't|{_ADVERBS}[ ](?:(?:need|have|want)[ ](?:you[ ])?to|gotta|want))\b
    | ^(?:the|our|my|your)[ ](?:\w+[ ])?
      (?:goal|task|plan|point|aim|bug|issue|problem|error|fix|pr|deadline|focus|job[ ]is)\b
    | \b(?:only|just)[ ](?:an?[ ])?(?:prototype|draft|spike|demo|poc|test|experiment)\b | \bscope\b
    | ^(?:let'?s|(?:can|could|would|will|did)[ ](?:you|we)|you(?:'re|[ ]are|[ ]\w+n't))\b
    | \bi(?:'d[ ]like|{_ADVERBS}(?:[ ]don't)?[ ](?:think|guess|suppose|believe|mean))\b | \b(?:maybe|probably)\b
    | \b{_PERSON}[ ](?:don't|do[ ]not)[ ](?:need|have|want)[ ]to\b
    | ^(?!we\b).*\bhere\W*$
    | ^(?!.*\b(?:if|when|unless|without|on|with|because|are|go|live)\b)
      .*\b(?:fail(?:s|ed|ing|ures?)|an?[ ](?:bug|error|issue|problem))\b
    | \b(?:estou|estamos|estoy)(?:[ ]\w+)?[ ]\w+ndo\b | \ben[ ]train[ ]d | \bgerade\b | \bzu[ ]\w+en\W*$
"""
# A subject that only the conversation can identify: "the file is huge", "there are two left", "we have ten minutes".
# One that is named, as in "the staging server is shared", or has a verb of habit, as in "the worker retries", is not.
_STATE = r"(?:'s|'re|'m|[ ](?:is|are|am|has|have|can|must|needs)(?:n't|'t|not)?)\b"
UNNAMED = rf"""(?ix)
    ^(?:(?:the|my|your)[ ]\w+|there|nothing|something|every(?:thing|one)|{_PERSON}){_ADVERBS}{_STATE}(?<!i'm)(?<!i[ ]am)
     (?![ ](?:\w+ed|built|kept|written)[ ](?:with|in|by|from)[ ])
    | ^i(?:'m|[ ]am)(?![ ](?:not[ ])?an?[ ])
"""
# What a piece of work is to do, as in "the form should close on escape".
SPECIFICATION = r"^(?:the|an?)[ ](?:\w+[ ]){1,3}(?:should|needs[ ]to|has[ ]to|will|would|could|might)"
# An order may be for this task alone, unless it names its occasion, its alternative or a tool of choice.
ORDER = r"""(?ix)
    ^(?!.*(?:\b(?:(?:before|after|when)[ ]\w+ing|instead[ ]of|rather[ ]than)\b|,[ ]not[ ]))
    (?:(?:don't|do[ ]not|no|not|only|just|be|keep|make|run|leave|stay|stick|stop|try|go|put|ask|let|fix|add|check|
          write|update|commit|push|test|focus|work|take|read|look|start|wait|skip|nao)\b
       (?![ ](?:\w+[ ])?(?:is|are|must|should|live|lives|go|goes|use)\b)
     | (?!(?:in|on|for|at|by|with|all|both|if|when|after|before|under|to|a|o|e|en|de)\b)
       [a-z]*[^s\W][ ](?:the|an?|me|my|our)\b)
"""
