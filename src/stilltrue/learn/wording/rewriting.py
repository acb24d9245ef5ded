"""Words that tie a sentence to its conversation."""

# Said to the agent in passing, at the start of a sentence.
FILLER = r"""(?ix)
    (?: (?:no+|nope|nah|sure|yes|yeah|yep|ok(?:ay)?|well|wait|hm+|ugh|oh|ah|hey|look|right|great|good|thanks|
           sorry|again|
           wrong|stop|fyi|btw|note|important|reminder|remember|sim|n[ãa]o|beleza|olha|obs|importante|aten[çc][ãa]o|
           errado|opa|lembre-se|lembra|that['’]?s[ ](?:wrong|not[ ]right)|one[ ]more[ ]thing|heads[ ]up)
        \s*(?:[,:;!.]+|\s[-–—])
      | (?:(?:no[ ])?actually|also|and|but|so|anyway|please|pls|btw|fyi|yeah|mention[ ]that|
           (?:ok(?:ay)?|yes)(?=[ ](?:so|from|we|i|always|never|do|use)\w*)|
           by[ ]the[ ]way|for[ ]the[ ]record|
           just[ ]so[ ]you[ ]know|na[ ]verdade|ali[áa]s|por[ ]favor|mas|ent[ãa]o|e(?=[ ])|
           (?:as|like)[ ]i[ ](?:said|told[ ]you)(?:[ ]before)?|
           i(?:['’]ve|[ ]have)?[ ](?:already[ ])?told[ ]you(?:[ ](?:before|already))?(?:[ ]that|[ ]to|(?=[,:]))|
           (?:eu[ ])?j[áa][ ](?:te[ ])?(?:falei|disse)(?:[ ]que|(?=[,:]))|
           (?:remember|note|keep[ ]in[ ]mind|bear[ ]in[ ]mind|don['’]t[ ]forget)[ ]that|remember[ ]to|
           (?:lembre-se|lembre|lembra|lembrando)[ ](?:de[ ])?que|
           from[ ]now[ ]on|going[ ]forward|moving[ ]forward|in[ ](?:the[ ])?future|
           for[ ]future[ ]reference|note[ ]for[ ]next[ ]time|
           next[ ]time(?=,)|de[ ]agora[ ]em[ ]diante|daqui[ ](?:pra|para|em)[ ](?:frente|diante)|
           a[ ]partir[ ]de[ ](?:agora|hoje))\b[,:]?
    )\s+
"""
TRAILER = r"""(?ix)
    (?:,?[ ](?:please|pls|por[ ]favor|from[ ]now[ ]on|going[ ]forward|de[ ]agora[ ]em[ ]diante)
      |,[ ](?:ok(?:ay)?|thanks|t[áa]|beleza|got[ ]it|remember[ ](?:that|this)))
    (?=[.!?]*$)
"""
# A one-off request, before or after the rule in one sentence.
ERRAND_BEFORE = r"""(?ix)
    ^(?:fix|add|update|remove|revert|undo|change|redo|try|go[ ]ahead|let['’]?s|corrija|arrume|
           desfa[çc]a)\b[^`"]{0,120}?
    (?:[,;]|[ ](?:and|but|e|mas))[ ](?=from[ ]now[ ]on|going[ ]forward|in[ ](?:the[ ])?future|remember[ ]that|
                                     (?<=,[ ]and[ ])(?:always|never)[ ]|de[ ]agora[ ]em[ ]diante|daqui[ ]pra[ ]frente)
"""
ERRAND_AFTER = r"""(?ix)
    (?:[,;]|[ ][-–—])[ ](?:and[ ]|so[ ]|e[ ])?
    (?:now[ ](?:fix|add|run|go|please|let|do|try)|then[ ](?:continue|proceed)|(?:can|could)[ ]you|
           agora[ ](?:corrija|rode|fa[çc]a))\b[^`]*$
"""
# Between a fact and the request or question that follows it in one sentence.
ERRAND_JOINED = r"""(?ix)
    (?:;|,?[ ]and[ ](?:then|now)|,[ ](?:and|then)|[ ]and(?=[ ]please))[ ]
    (?=please|(?:fix|add|run|check|make|write|update|remove|change|redo)[ ](?!(?:it|them)\b))
    | ,[ ](?=(?:(?:so|but|and)[ ])?(?:why|what|how|where|which)\b[^,]{0,200}\?$)
"""
# The sentence needs the one before it, or the private text or paste that was taken out of it.
DANGLING = r"""(?ix)
    ^(?:it|that|they|these|those|isso|isto|ele|ela|eles|elas)\b(?![ ]is[ ](?:important|forbidden)|
           ['’]s[ ]\S+[ ]not[ ]|['’]s[ ]\S+[ ]here)
    | ^(?:never|always|don['’]?t|do[ ]not)[ ]\w+[ ](?:it|them)\b
    | ^this[ ](?:is(?![ ](?:an?[ ](?:\w+[ ]){1,2}(?:project|repo\w*)|windows|macos|linux|wsl)\b)|
           should|must|needs|has|will)\b
    | ^(?:[\w']+[ ]){1,4}?(?:do|doing|use|using|run|touch|like|want|fa[cç]a|fazer|faz|usa)
      [ ](?:it|that|this|them|those|these|so|isso|isto|assim)(?:[ ]?(?:[,.!]|$)|[ ](?:again|way|here|
           de[ ]novo|before|after|when|in|for)\b)
    | \b(?:like[ ](?:that|this)|(?:that|this)[ ]way|desse[ ]jeito)[.!]*$
    | ^\[…\] | \[…\][.!]?$ | ^(?:is|are)[ ]
"""
REASON = r"""(?ix)
    ^(?:because|since|otherwise|the[ ]reason|that[ ]way|porque|pois|sen[ãa]o|caso[ ]contr[áa]rio|
       (?:it|they|that|this)(?:'s|'re|[ ](?:is|are|will|can|would|\w+s|break|cause|make|hide|get))\b|
       (?:isso|ele|ela|eles|elas)[ ]\w+)
    | \b(?:breaks?|fails?|rejects?|depends[ ]on|relies[ ]on|is[ ]shared|quebra|falha|rejeita)\b
    | ^(?:the(?:[ ]\w+){1,3}?[ ]\w+s|we[ ]\w+ed)[ ](?:it|them)\b
"""
# After "remember that", a sentence that tells more, and one that turns to the task.
STATEMENT = r"""(?ix)
    ^(?:`|(?:the|its?|they|their|we|our|my|there|that|this|all|every\w*|any\w*|each|always|sempre|
           os?|as?|el[ea]s?|noss[oa]|isso|el|l[ao]s?|no|les?|il|ne|der|die|das|wir|es|nie\w*)\b)
    | ^(?:\w+[^\Wsu]s[ ]\w|\w+[ ]\w+[^\Wsu]s[ ](?:on|in|with|when|if|without|at)\b)
    | ^(?!i[ ])(?:[\w.-]+[ ]){1,2}(?:is|are|has|must|will|needs?|é|são|está|fica|ist|sind|est|sont)[ ]
    | ^[а-яё] | 是|需要|不要|不能 | (?:です|ます|ません)。?$
"""
ERRAND = r"""(?ix)
    ^(?:now|then|next|please|pls|let['’]?s|can|could|fix|add|run|check|make|write|update|reply|say|see|thanks|
        what|where|agora|vamos|ahora|maintenant|jetzt|теперь|сейчас|а)\b | ^(?:现在|请|帮) | お願い
    | ^(?!если)[а-яё]{3,}(?:[ийь]|те)\b
"""
COUNTERPART = r"^(?:never|don't|do not|not|use|only|nunca|n[ãa]o|usa|utilize)\b|\binstead\b"
