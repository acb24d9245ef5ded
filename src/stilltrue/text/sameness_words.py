"""The English words and turns of phrase that `sameness` sees through.

A word is listed only if dropping or exchanging it cannot change what a rule asks for: `db` may be a name.
"""

from stilltrue.text.word_lists import word_set

OPENERS = (
    r"(?:(?:note|nb|fyi|remember|reminder|important|tip|rule|convention|lesson|gotcha|heads up|again|"
    r"keep in mind|as usual|as always) [,–—-]|"
    r"(?:note|remember|keep in mind|be aware|not forget) that|(?:remember|not forget|make sure|be sure) to|"
    r"make sure (?:that )?(?:you|we)|(?:it is|it's) important to|(?:we|you) (?:need|have) to|please|also|we|you)"
)
HERE = r"(?:this|the|our) (?:repo|repository|project|codebase)"
FILLER = frozenset({"a", "an", "the", "please"})
# Dropped from "always run" and "must run", but not from "not always", "must be" or "must not".
INSISTING = frozenset({"always", "must", "should"})
DENIALS = word_set("not no nor none without avoid cannot neither nothing instead")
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
    "using": "with",
    "prs": "pull requests",
    "pr": "pull request",
}
SAME_PHRASES = (
    (r"\b(?:do|does|must|should) not\b", "not"),
    (r"\b(?:instead of|rather than)\b", "not"),
    (r"(?<!not )\b(?:has|have|needs?) to be\b", "must be"),
    (r"\bshould be\b", "must be"),
    (r"^all (?=\w+ is (?!not))", ""),
    (r"^store ([^,]+?) in\b", r"\1 is in"),
    (r"\b(?:lives?|is located|is kept|is stored|is found|sits?) in\b", "is in"),
    (r"\bbefore (?:you |we )?(commit|push|merg|deploy|releas)(?:e|t?ing)?\b", r"before \1"),
)
# Only these lose their endings: "users" and "https" may be names.
VERBS = word_set("""
    add apply build bump call check commit configure create define deploy document edit expect format generate go
    handle import install keep lint listen load log manage merge mock name need pin prefer publish push put read
    regenerate release require restart return review run send serve set ship sign squash start store test track
    update use validate want write
""")
PARTICIPLES = {"built": "build", "kept": "keep", "sent": "send", "written": "write", "run": "run"}
PREPOSITIONS = "with|in|on|for|before|after|from|through|at|when|to"
# What follows one of these adds to a note, and the part before it holds alone.
ADDITION = r"(?:[.;]\s+|\s+[-–—]+\s+|,?\s+(?=because\s)|,\s+(?=(?:since|as|so)\s))"
QUALIFIERS = word_set("""
    but except unless only if when whenever while until however otherwise though although or other else was were
    formerly previously deprecated obsolete outdated wrong optional now then first before after
    one two three four five six seven eight nine ten twice
""")
