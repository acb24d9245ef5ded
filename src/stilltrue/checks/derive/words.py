"""The words that tell whether a sentence relies on a path or a command that it names. Data only.

Each is a regular expression, matched in lower case against a sentence in which every path and command
has been replaced by "§".
"""

# From one of these to the end of its clause, what is named may vanish and leave the note true.
DISOWNING = (
    r"never|not|no|nor|don'?t|doesn'?t|didn'?t|won'?t|can'?t|cannot|shouldn'?t|mustn'?t|isn'?t|aren'?t",
    r"avoid(?:ing|s)?|ignor(?:e|ing)|stop(?:ped)? (?:using|running|editing)|stay (?:out|away)|hands off",
    r"nothing|nobody|no one|refrain|steer clear|keep (?:out|away|off)|(?:forbidden|prohibited|unsafe) to",
    r"phas(?:e|ed|ing) out|(?:other|another|upstream) (?:repo|repository|project)|(?:use|choose) § over",
    r"instead of|rather than|unlike|in place of|get rid of|got rid of|away from",
    r"prefer\b[^,;]{0,80} (?:over|to)",
    r"(?:mov|migrat|switch|renam|port|split|extract|convert)(?:e|ed|ing)?\b[^,;]{0,60}\b(?:from|out of|off)",
    r"used to|formerly|previously|originally|once (?:had|lived)|there (?:was|were)|was (?:in|at|called)",
    r"replaces|supersedes",
    r"e\.g|eg|for (?:example|instance)|examples?(?: \w+)?(?=:)|such as|like(?! to\b)|imagine|suppose",
    r"naming(?: \w+)?(?=:| \()",
    r"nunca|n[aã]o|jamais|evit[ea]r?|em vez de|ao inv[eé]s de|en (?:vez|lugar) de|por e[xj]emplo",
    r"nie(?:mals)?|nicht|kein\w{0,2}|statt|n'utilise[zr]?|[eé]vite[zr]|не|нельзя",
)
# These disown only their object: "create `a.py`", but not "create tests in `tests/`".
ACTING = (
    r"creat(?:e|es|ed|ing)|add(?:ing)?|generat(?:e|es|ed|ing)|produc(?:e|es)|emits?|touch|mkdir|a new",
    r"delet(?:e|es|ed|ing)|remov(?:e|es|ed|ing)|drop(?:ped)?|rm|wipe|purge|clean(?: up)?|clear|retired?",
    r"renam(?:e|ed|ing)|mov(?:e|ed|ing)|mv|replac(?:e|ed|ing)|merged|inlined?",
    r"kill(?:ing)?|deprecat(?:e|ing)|retiring|skip|exclud(?:e|ing)|overwrites",
    r"old|legacy|deprecated|obsolete|former|temporary|scratch|optional|stale|unused",
    r"cri(?:e|ar)|crear?|apag(?:ue|ar)|remov(?:a|er|emos|ido)|exclu(?:a|ir)|elimin(?:a|ar)|borr(?:a|ar)",
)
# Where output goes: it is there only between one run and the next clean.
WRITING = (
    r"(?:writes|written|saves|saved|outputs?|dumps?|dumped|logs|logged|generated|compiled|bundled|cached)"
    r"(?: [^\s,;§]+){0,4} (?:to|into|at|as|under|in)|writes|outputs",
)
# After an acting word, one of these makes what follows a place or a successor, which the note does rely on.
PLACING = r"in|into|inside|under|within|to|at|from|with|by|via|using|see|run|em|no|na|para|en|con|com|of"
# These end a disowning clause.
RESUMING = (
    r"but|instead(?! of)|without|unless|until|except|because|since|so|then|mas|sem|pero|sino",
    r"(?<=from § )to",
    r"(?:forget|skip|bypass|fail) (?:to|that)|only|(?:(?<=never )|(?<=not )|(?<=n't ))(?:skip|bypass)",
    r"(?:(?<!circumstances)(?<!, ever), |and |(?<!never)(?<!not)(?<!n't)(?<!avoid): |\()"
    r"(?:always |just |please |now )?(?:use|run|see|read|edit|call|prefer|go|put|change|update|"
    r"check|follow|keep|look|we|it|they|the|deploy|import|start|rode|execute|usa)",
    r", [a-z]+ (?:go(?:es)? (?:through|via|in)|runs? (?:from|through|via)|lives? (?:in|under))",
)
# What such an opening says is not said of what follows its comma: "If it does not start, restart it with `x`".
OPENING = r"^\s*(?:if|when|to|once|before|after)\b[^,§]*, "
# What is forbidden inside a thing does not disown the thing: "No new entries in `LEGACY_IDS`".
INSIDE = rf"\b(?:{DISOWNING[0]}) (?:(?:[a-z]+ ){{2,4}}(?:in|into|inside)|add (?:[a-z]+ ){{0,3}}to) $"
# The items of a list that are only paths belong to the line that leads to them.
LIST = r":(?:\s*\n[ \t+-]*§[^\n]*)*\s*\n[ \t+-]*$"
# Straight after a path, one of these says that the note does not need it to exist.
TRAILING = (
    r"(?:is|are|was|were|has been|have been|had been|got|gets?|will be|should be|must be|can be|may be|"
    r"needs? to be|is being|is to be|to be)(?: now| all| both| just| safely| recently| auto-?| long)? ?"
    r"(?:removed|deleted|dropped|renamed|moved|replaced|merged|retired|gone|deprecated|obsolete|legacy|dead|"
    r"unused|generated|created|regenerated|written by|optional|temporary|avoided|ignored|git-?ignored|"
    r"(?:slated|scheduled|marked|due) (?:for (?:removal|deletion)|to (?:be (?:removed|deleted)|go))|"
    r"outdated|out.of.date|stale|abandoned|phased out|overwritten|a (?:mistake|dead end|relic)|"
    r"going away|superseded|banned|forbidden|off.limits|broken|(?:just |only )?an example|safe to delete|"
    r"(?:the |a )?(?:old|build output|leftover|scratch))",
    r"(?:(?:is|are) )?no longer|(?:does|do|did|may|might|must|should) ?(?:not|n'?t|never) (?:exist|be\b)",
    r"(?:is|are) ?(?:not|n'?t|never) (?:used|needed|there|committed|tracked)",
    r"(?:will|should|can|must) (?:go away|disappear)|goes away|alone|untouched",
    r"used to|moved to|became|has moved|fail(?:s|ed)(?! (?:if|when|on|unless))|does ?n.?t work",
    r"(?:if|when|where) (?:it |they |one |there )?(?:exists?|(?:is )?present|has one|is one|available|any)",
    r"deprecated|obsolete|removed|deleted|optional|for example|for instance|→|->",
    r"(?:foi|foram|fue) (?:removid|apagad|exclu[ií]d|eliminad|renomead)\w+|n[aã]o existe|ya no|branch",
)
# "If `x` exists, ..." says nothing about whether it does, nor "when `x` is 0" about its value.
CONDITION = r"\b(?:if|when|whether|unless|se|si)\b[^,;]{0,40}$"
PRESENCE = r"(?:exists?|is (?:present|missing|there|absent|found)|shows up|(?:re)?appears|existir|existe)"
JUST_BEFORE = (
    r"(?:\b(?:branch|route|endpoint|url|tag|image|(?:if|when) (?:there is|there's|you (?:see|find))))"
)
# A branch or a route may share its name with a folder. These tell it apart, for a name with no extension.
NAMING_BEFORE = (
    r"(?:\b(?:get|post|put|patch|merge|rebase (?:on|onto)|git (?:checkout|switch|push|pull|rebase)(?: [\w-]+)*)|"
    r"\b(?:branch(?:es| names?)?|prefix\w*)\b[^.;]{0,40} (?:with|named|called|as)(?: §,?| or| and)*) $"
)
NAMING_AFTER = r"(?:(?:,| and| or) §)* (?:endpoint|route|url|prefix|branche)s?\b"

# Chinese and Japanese have no spaces to find a cue by, so any of these in a note rules its paths out.
UNSPACED_DISOWNING = "不要|不再|别|禁止|避免|删除|移除|创建|例如|ないで|削除|作成|廃止|例えば"

# Under such a heading of an audited file, what is named need not exist.
DISOWNING_HEADING = (
    r"^\W*(?:(?:bad )?examples?|don'?ts?|do not|never|avoid|anti-?patterns?)\W*$|"
    r"\b(?:removed|deleted|deprecated|obsolete|changelog|history|what not to|to (?:avoid|delete|remove|create))\b"
)
# The label of an example.
ILLUSTRATION = r"[\W\d]*(?:❌|(?:before|bad|wrong|incorrect|old)(?: \w+(?=:))?\s*(?:[:(]|$))"
# A name that is plainly made up for an example.
_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
PLACEHOLDER = (
    rf"(?:{_WORD_START}(?i:my|your|foo|bar|example|some|xx+|yyyy)|(?<=[a-z])(?:X|Name)|path/to)(?![a-z])"
)
# How the name of a test begins, and a command that runs some.
TEST = r"^(?:[Tt]est|Benchmark)"
RUNS_TESTS = r"(?:\bpy| )test "
# Source code that was pasted without a fence names fixtures and defaults, not the project's files.
PASTED_CODE = r"\) \{ .*\);"
# The script that a line of shell starts.
STARTED = (
    r"(?:(?:ba|z)?sh |python3? |node |uv run (?:python )?|source |(?=\S*/))((?=\S*[./])[\w.][\w./-]+)(?:\s|$)"
)
# Products and phrases that are spelled like a file.
NOT_FILES = frozenset(
    {"node.js", "next.js", "vue.js", "nuxt.js", "react.js", "three.js", "d3.js", "express.js", "e.g", "i.e"}
)
# A package manager's own commands, which a script of the same name does not replace.
BUILT_IN = frozenset(
    {"add", "audit", "ci", "create", "deploy", "dlx", "exec", "i", "init", "install", "link", "list", "pack"}
    | {"publish", "remove", "run", "setup", "up", "update", "upgrade", "version", "why", "workspace", "x"}
    | {"approve-builds", "cache", "config", "dedupe", "env", "fetch", "global", "info", "login", "ls"}
    | {"outdated", "patch", "pm", "prune", "rebuild", "rm", "set", "store", "uninstall", "unlink", "view"}
    | {"workspaces"}
)
# Outside backticks, "make" and "just" are commands only after one of these.
RUNNING = (
    r"(?:\b(?:run|runs|running|ran|use|using|with|via|call|execute|through|just|rode|com|con)|[:$&])\s*$"
)
# Before a plain word, or over it, these make it a tool that the project uses.
USING = r"(?i)\b(?:us(?:e|es|ing)|via|with|(?:depends?|built|based|relies|rely) on)\b(?: the)?"
USING += r"(?:[ *]+[\w.-]+(?:,| and| \+))*[ *]+$"
STACK_HEADING = r"(?i)\b(?:stack|dependencies|technologies|libraries)\b"
