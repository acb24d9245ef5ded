"""The words by which a note is reduced to a claim, in English and a little Portuguese, Spanish and Chinese."""

from stilltrue.text.word_lists import word_set

# Phrases that are read as one word, or as none.
PHRASES = """
    pull request=pr, pull requests=pr, merge request=pr, merge requests=pr, force push=force_push,
    force pushing=force_push, force pushes=force_push, force pushed=force_push, lock file=lockfile,
    lock files=lockfile, check in=commit, checked in=commit, checked into=commit, version control=commit,
    source control=commit, by hand=manually, hand edit=edit, end to=, end tests=e2e test, e g=,
    merge commit=merge_commits, merge commits=merge_commits, single quotes=single_quotes,
    single quoted=single_quotes, double quotes=double_quotes, double quoted=double_quotes,
    aspas simples=single_quotes, aspas duplas=double_quotes, comillas simples=single_quotes,
    comillas dobles=double_quotes, snake case=snake_case, camel case=camelcase, pascal case=pascalcase,
    kebab case=kebab_case, lower case=lowercase, upper case=uppercase, named export=named_exports,
    named exports=named_exports, default export=default_exports, default exports=default_exports,
    functional components=functional_components, function components=functional_components,
    class components=class_components, css modules=css_modules, styled components=styled_components,
    es modules=esm, github actions=github_actions, gitlab ci=gitlab_ci, github issues=github_issues,
    google cloud=gcp, date fns=date_fns, local time=local_time, local timezone=local_time,
    auto increment=auto_increment, auto incrementing=auto_increment, session cookies=session_cookies,
    past tense=past_tense, semantic versioning=semver, calendar versioning=calver, soft delete=soft_delete,
    soft deletes=soft_delete, soft deleted=soft_delete, hard delete=hard_delete, hard deletes=hard_delete,
    hard deleted=hard_delete, utf 8=utf_8, utf 16=utf_16, latin 1=latin_1, debug level=debug_level,
    info level=info_level, use requests=use requests_library, requests library=requests_library,
    in go=in go_language, use go=use go_language, type hints=annotation, type hint=annotation,
    type annotations=annotation, feature flag=flag, feature flags=flag, at least=minimum, at most=maximum,
    up to=maximum, no more=maximum, more than=, longer than=, less than=maximum, not exceed=maximum,
    never exceed=maximum, or later=minimum, or newer=minimum, or higher=minimum, or above=minimum,
    no longer=not, instead of=instead_of, rather than=instead_of, em vez=instead_of, en vez=instead_of,
    en lugar=instead_of, so that=because, in order=because, to avoid=because, to keep=because,
    to prevent=because, to ensure=because, to make=because, to save=because, turn off=disable,
    turned off=disable, switch off=disable, switched off=disable, turn on=, turned on=, leave out=omit,
    left out=omit, out of=not in, stay away=avoid, steer clear=avoid, make sure=, be sure=, feel free=,
    from now=, going forward=, by default=, as well=also, times out=timeout, time out=timeout,
    next to=colocated, prior to=before, rely on=use, dev server=dev_server, development server=dev_server,
    local server=dev_server, set up=, go ahead=, off limits=forbidden, no need=not, not forget=, never forget=,
    line length=line, line width=line, every day=daily, every night=daily, every week=weekly,
    every month=monthly, code review=review, we go=, is called=is named, are called=is named, are taken=,
    by merging=by merge_commits, go version=go_language, without asking=not ask, if possible=, when possible=,
    where possible=, whenever possible=, wherever possible=, file names=filename, file name=filename,
    name files=filename, files named=filename
"""

CHINESE = {
    "不要": "not", "禁止": "not", "不得": "not", "不能": "not", "切勿": "not", "从不": "not", "而不是": "instead_of",
    "不": "not", "使用": "use", "总是": "", "始终": "", "永远": "", "必须": "", "应该": "", "一律": "", "我们": "",
    "可以": "", "请": "", "的": "", "用": "use", "是": "is", "为": "is", "。": ".", "，": ",", "；": ";",
}  # fmt: skip

# Each turns a claim round, so that two of them cancel: "never skip the tests".
NEGATIONS = word_set("""
    not never no dont cannot avoid stop forbid ban disallow disable off skip omit exclude refrain nobody nao
    nunca jamais jamas evite evita proibido prohibido
""")
# These deny in "docstrings are optional", but not in "optional arguments".
DENYING_ADJECTIVES = word_set("""
    avoided forbidden prohibited banned disallowed disabled skipped omitted excluded optional unnecessary
    discouraged deprecated
""")
PRONOUNS = word_set("it they this that as")
RELATIVES = word_set("that what who")
FINITE = word_set(
    "is are must should can may will not never uses goes happens runs has needs requires lives :"
)
EMPTY_LABELS = word_set(
    "note rule important remember warning critical tip convention policy always the for in on update"
)
# A note with one of these shows what not to do, without saying so in words.
BAD_EXAMPLE_MARKS = "❌✗✘🚫"

# Words that say how firmly a rule holds, or only carry the sentence.
FILLER = word_set("""
    a an the this that these those our your my their its we you i us they all every each any some both and
    always must should shall can may will would do does did done ca wo been being have has had need needs needed
    require requires allow please just only ever now currently still really very strictly exclusively everywhere
    anywhere anything everything here there it them of as up out own new actually remember note important rule
    policy convention standard default preferred project repo repository codebase team code file files source
    git tool library app application enable enabled include included add added adding make made making get gets
    got run runs running ran write writes written writing wrote create created follow follows following apply
    applied provide contain contains ensure leave let take takes set sets setting given give work happen happens
    perform handle handled handles handling manage managed directly straight direct first also whole entire full
    throughout across consistently freely instead anymore again open opened folder directory dir per than number
    value based level wide exactly about around target targets targeting expected supposed want wants like try
    start starts started end ends ending pass o os um uma el los las un una de do da del dos das que sempre
    siempre deve devem debe deben faca fazer haz hacer nosso nossa nuestro nuestra projeto proyecto este neste
    esta todos todas se e y
""")

# These end a statement as a comma would, so that what follows is a condition: "fine in tests".
APPROVALS = word_set("required mandatory ok okay fine allowed permitted acceptable encouraged welcome safe")
# After one of these comes what was chosen.
CHOOSING = word_set("""
    use uses used using prefer prefers favor favour choose pick adopt with via through by is are was stays named
    switch switched migrated standardize standardized standardise usa usar usamos utilize utiliza com con es sao
    son
""")
# After one of these comes where something is kept, and "in" or "to" then leads to a value, not a condition.
PLACING = word_set("""
    live lives living go goes belong belongs put place placed store stored stores storing located reside resides
    sit sits be return returns save saved defined hosted moved found is are written write kept keep listens
    listen runs defaults set
""")
LEADING_TO = word_set("to into onto at from against")
CONDITIONS = word_set("for in on inside within under during para em en na")
SUPPOSING = word_set("if when whenever while where unless until quando cuando")
# What follows gives a reason or an exception, and is no part of the claim.
REASONS = word_set("because since except otherwise which so porque pois")
# A note with one of these adds to a list, or reports; it does not choose.
NON_EXCLUSIVE = word_set(
    "also too support supports supported works compatible accepts either or sometimes tried tambem tambien"
)
# What follows these is acted upon: "core imports ui" is not "ui imports core".
DIRECTED = word_set("import depend call extend inherit")
# A number after one of these names a thing and measures nothing.
NUMBERED = word_set(
    "step phase issue pr ticket bug rule note number file team section stage option item tier rfc"
)
# A number after one of these is its value.
MEASURED = word_set("port version node maximum minimum size length width timeout retry review coverage depth")

# Words that narrow where a rule holds. Two notes can only disagree if they have the same ones.
SCOPES = word_set("""
    production staging development local ci test frontend backend client mobile web desktop admin legacy old
    unit integration e2e windows linux macos ios android feature hotfix release docker documentation internal
    external generated vendor weekend night read connect idle worker draft personal shared secondary replica
    preview debug without experimental prototype script example free paid access refresh subject body lacking
    ask publish registry
""")

# The first word stands for the rest.
SYNONYMS = """
    production prod, development dev, local locally, documentation doc docs, database db, pr prs, macos mac osx,
    configuration config settings, dependency deps dep, environment env, minimum min, auth authentication,
    edit modify change touch alter editing modified changed changing, test spec specs teste testes pruebas,
    port listens listen listening porta puerto, maximum max limit limited cap capped exceed wrap wrapped,
    indent indentation, deploy deployment deployments ship, commit committed committing tracked,
    review approval approve approvals approved approver approvers reviewer reviewers,
    retry retries retried attempts attempt,
    timeout expire expires expired expiry expiration ttl lifetime valid lasts last,
    character chars char columns cols, format formatting formatted formatter, lint linter, log logging logged,
    node node.js nodejs, throw raise raises thrown, function func, variable vars, call hit hits reach contact,
    reply respond answer replies responses, license licence licensed, owner owns owned, timestamp datetimes,
    colocated alongside beside, message msg, build built, squash squashing squashed squashes,
    rebase rebasing rebased, retention retained, comment comments commenting
"""
# Two notes that each have a different word of one pair are about different things.
CONTRASTS = (frozenset({"minimum", "maximum"}), frozenset({"lint", "format"}))
# Words that only restate that a number follows.
MEASURES = "character time version size length width count threshold percent total day server service"

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
# Each unit as (what it measures, its size), so that 60 seconds agrees with 1 minute.
UNITS = {
    "ms millisecond milliseconds": ("time", 0.001),
    "s sec secs second seconds segundos": ("time", 1),
    "m min mins minute minutes minutos": ("time", 60),
    "h hr hrs hour hours horas": ("time", 3600),
    "d day days dias": ("time", 86400),
    "week weeks": ("time", 7 * 86400),
    "month months": ("time", 30 * 86400),
    "year years": ("time", 360 * 86400),
    "kb kib": ("size", 1),
    "mb mib": ("size", 1024),
    "gb gib": ("size", 1024**2),
}
