"""What a text states about a project: its paths, tasks, names, values and versions. This reads the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from stilltrue.base import fences
from stilltrue.checks import file_types, source
from stilltrue.checks.derive import commands, reliance, trees, words
from stilltrue.checks.derive.scanner import FLAG, mentions, without_outward_links
from stilltrue.checks.mentions import Mention, is_file_name, moved

# The patterns that most notes do not need are left as text, and compiled when one does.
_PIECE = 4000  # characters: a longer text is read piece by piece, which keeps the work linear
_REMARK = 200
_SPAN = re.compile(r"`([^`\n]{1,200})`")
_LINK = r"\b\w+://\S+|\]\([^)\s]*\)"
_SYMBOL = r"[A-Za-z_$][\w$]*(?:(?:\.|::|#|-)[A-Za-z_$][\w$]*)*"
_CODE_NAME = re.compile(
    rf"(?:new |await |[@$.]|\$\{{|<(?=[A-Z])|process\.env\.|[\"'])?({_SYMBOL})"
    r"(?:!?(?:<.*>)?(?:\(.*\))?(?::(?: .*)?)?|[}\"']| ?/?>|\[\])"
)
# A route, a slash command, a branch or a model: it is no identifier, yet the code may spell it out.
_SPELLED = re.compile(r"""(?:[A-Z]+ (?=/)|["'])?((?=.*[A-Za-z]{3})[@/.]?\w[\w./:@-]*\w)(?:["']| [<\[].*)?""")
_PROSE_NAME = re.compile(rf"(?<![\w$./\\@#-])({_SYMBOL})(?![\w/\\@])(\(\))?")
_MAY_BE_NAME = re.compile(r"_|[a-z0-9][A-Z]|\(\)")
_SHAPED = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|^[a-z]{2,}[A-Z][a-z]")
_HUMPED = re.compile(r"[A-Z][a-z0-9]+[A-Z][a-z]")
_LITERAL = r"""-?\d[\w.,:]*\w|-?\d|"[^"\n]{1,60}"|'[^'\n]{1,60}'|[A-Za-z_/][\w./:@-]*\w"""
_SETTING = re.compile(
    rf"""(?:const |export )?["']?({_SYMBOL})["']?(?:: \w+(?= =))? ?(?:=|:=|: ) ?({_LITERAL})[,;]?"""
)
_PROSE_SETTING = rf"(?<![\w$./-])({_SYMBOL}) ?= ?({_LITERAL})"
_GIVEN = (
    r"(?:\(\))?[`*]*(?: (?:in|from|of) `?[\w./-]+`?| \(`[\w./-]+`\)| setting| option| key| constant| value)*"
    r"(?: (?:is|are|equals|of|to|at|defaults to|(?:is )?(?:set|pinned|capped|fixed) (?:to|at))(?: currently| now)? "
    r"| ?[=:|] ?| ?\((?:default(?:s to|:| is)? |currently |= ?)?|[^`.;\n]{0,60}[(,] ?[Dd]efault(?:s to|:| is)? )"
    r"""[*]*(?:`["']?([^`\s"']{1,60})["']?`|"([^"\n]{1,60})"|(-?\d+(?:[.,_]\d+)*|true|false|[A-Z]{3,}\b)(?![\w/]|\.\w))"""
)
_NUMBER = re.compile(r"(?<![\w./:#$,-])v?(\d+(?:[.,_]\d+)*(?:\.x)*\+?)(?:m?s|[KMG]i?B|%)?(?![\w/]|[.:-]\w)")
_STATED = re.compile(
    r"""\b(?:is|to|are)(?: set to)? (?:([A-Z]{3,}|true|false)\b(?![ -]\w)|"([^"\s]{1,60})")"""
)
_VERSIONED = (
    r"(?:(?<![\w./-])([A-Z][\w.]*) )?(?<![\w./-])(@?[A-Za-z.][\w./-]{0,80}?)[`*]*"
    r"(?:(?: version)?(?: is| (?:is )?pinned (?:to|at)| (?:to|at)(?= `?v?\d+\.\d))?"
    r"(?: \([^()]{1,30}\))?[`*]*(?::| [-–—])?[`*]* "
    r"[(|]? ?[`*]*(?:version |[>=]= ?|[≥^~v])?|@[\^~v]?|[=>~]=)"
    r"(\d+(?:\.\d+)*(?:\.x)*\+?)(?![\w/%]|[.:,–'’-]\w)[`*]*( or (?:later|newer|higher|above))?(?=( [A-Z]\w+)?)"
)
_MAY_BE_VERSION = re.compile(r"[ @^~v=`*(|≥]\d")
_OWN_VERSION = r"(?i)(?:^|\b(?:current|project|package|app) )\W*$"
_COMMAND_BEFORE = r"`([a-z][\w-]*(?: [a-z][\w-]*)+)`[^`.;]{0,60}`$"
_MODULE_PATH = r"[a-z]+\.[a-z.]+/"
_PACKAGE = re.compile(r"@?[a-z][\w.-]*(?:/[\w.-]+){0,3}")
_PROSE_PACKAGE = re.compile(
    r"(?:\b(?:[Uu]s(?:e|es|ing)|with|via|(?:depends?|built|relies|rely) on|and) (?:the )?([a-z][\w.-]+\w)"
    r"|(?:(?<=[\w,:+|] )|(?<=[(*]))([A-Z][\w.-]+\w))(?![\w/(`])"
)
_NOUNS = r"(?: (?:function|method|class|constant|variable|type|helper|hook|key|setting|option|flag|field|module)s?)?"
_OTHERS = r"(?:(?:,| and|, and| or| /) `[^`]+`)*"
_IN_FILE = (
    rf"[^`\s]*`?\**{_OTHERS}{_NOUNS}(?:(?: \(| ?,? (?:is |are )?(?:defined |declared |set |exported )?|"
    r" lives? )(?:in|from|inside|under|by) (?:the )?| ?\((?:see )?)[`\[]*$"
)
_FILE_HAS = (
    rf"`?\**(?:::|:|#| (?:defines|exports|declares|has|holds|contains|provides|sets|pins)(?: the| an?)?{_NOUNS} |'s )"
    r"(?:`[^`]+`(?:,| and|, and) )*`?$"
)
_DESCRIBED = r"\S+(?::\**| [-–—|]) "
_MAY_STATE = re.compile(r"[`\d_=\"]|--|\(\)|[a-z][A-Z]|. [A-Z]|[Uu]s(?:e|ing)|with|via| on | true| false")


@lru_cache(maxsize=1 << 14)  # An import asks for each note when it derives checks, and again when it indexes.
def claims(text: str) -> tuple[Mention, ...]:
    """What the text relies on, in order. Those that start at one place are readings of one word, the best first."""
    found: list[Mention] = []
    position = 0
    for fence in fences.blocks(text):
        found += _prose(text, position, fence.start())
        lead = text[position : fence.start()].strip().rpartition("\n")[2]
        if not introduces_example(lead):
            found += moved(in_block(fence["code"]), fence.start("code"))
        position = fence.end()
    if not position and ("├" in text or "└" in text):
        start = text.rfind("\n", 0, max(0, text.rfind("\n", 0, len(re.split("[├└]", text)[0])))) + 1
        if drawn := in_block(text[start:]):
            return (*_prose(text, 0, start), *moved(drawn, start))
    return (*found, *_prose(text, position, len(text)))


def in_block(block: str) -> list[Mention]:
    """The entries of a tree and what their remarks name, or else what the lines of a shell rely on."""
    entries = trees.entries(block)
    if not entries:
        found = commands.claims(block)
        for comment in commands.COMMENT.finditer(block):
            found += moved(_remarked(comment[1]), comment.start(1))
        return sorted(found, key=lambda each: each.start)
    found = []
    for entry in entries:
        found.append(entry)
        remark = block[entry.end : entry.end + _REMARK].partition("\n")[0]
        found += moved(_remarked(remark, folder=entry.value.rpartition("/")[0]), entry.end)
    return found


def _remarked(remark: str, folder: str = "") -> list[Mention]:
    """A remark is terse, and may speak of anything: a path in it counts only if the project has that very one."""
    return [
        each._replace(is_guess=True, folder=folder) if each.kind == "path" else each
        for each in _relied(remark[:_REMARK])
        if each.value
    ]


def introduces_example(lead: str, *, is_step: bool = False) -> bool:
    """Whether what follows a line need not exist. A step, as under "To add a page:", has a verb of its own."""
    lead = re.sub(r"[*_`]", "", lead[-_PIECE:].lower()).strip()
    disowned = lead.endswith(":") and (
        reliance.disowns(lead, is_object=not is_step) or re.search(words.DISOWNING_HEADING, lead)
    )
    return bool(disowned or reliance.is_illustration(lead))


def _prose(text: str, start: int, end: int) -> list[Mention]:
    found: list[Mention] = []
    while start < end:
        last_break = max(text.rfind(mark, start, start + _PIECE) for mark in (". ", "\n")) + 1
        stop = end if end - start <= _PIECE else last_break
        stop = stop if stop > start else start + _PIECE
        if stop < end and text.count("`", start, stop) % 2:  # not in the middle of quoted code
            stop = max(text.rfind("`", start, stop), stop - 200, start + 1)
        found += moved(_relied(text[start:stop]), start)
        start = stop
    return found


def _relied(text: str) -> list[Mention]:
    if "../`" in text and re.search(r"`(?:\.\./)+`", text):  # it counts levels: its paths are worked examples
        return []
    located = mentions(text)
    stated = _stated(without_outward_links(text), located) if _MAY_STATE.search(text) else ()
    found = [*located, *stated]
    if not found:
        return []
    for span in _SPAN.finditer(text):
        if re.match(r"(?:\(cd|[\w./-]+) [^=]", span[1]):
            inner = [each for each in found if span.start() < each.start < span.end()]
            named = commands.completed(span[1], moved(inner, -span.start(1)))
            found = [each for each in found if each not in inner] + moved(named, span.start(1))
    # `example.com/core` at a version is a module, though `vendor/` has such a folder.
    found.sort(
        key=lambda each: (each.start, not (each.kind == "dependency" and re.match(_MODULE_PATH, each.value)))
    )
    sure = (
        each for each in found if each.kind in ("path", "task") or not (each.kind == "value" or each.is_guess)
    )
    masked = sorted(sure, key=lambda each: (each.start, -each.end))
    # Named twice, and disowned once ("`a.sh` is old; delete `a.sh`"), is disowned.
    disowned = {
        (each.kind, each.value, each.given) for each in found if not reliance.relied_on(text, each, masked)
    }
    files = [
        each for each in located if each.kind == "path" and ("/" in each.value or is_file_name(each.value))
    ]
    return [
        each
        if each.kind == "task" or each.place or not files
        else each._replace(place=_place(text, each, files))
        for each in found
        if (each.kind, each.value, each.given) not in disowned
    ]


def _stated(text: str, located: list[Mention]) -> Iterator[Mention]:
    """The readings of each word are given in their order of precedence."""
    # Whatever is inside a path, a task or a link's address is no name or number of its own.
    taken = [(m.start, m.end) for m in located if m.runner or "/" in m.value or is_file_name(m.value)]
    links = [link.span() for link in re.finditer(_LINK, text)] if "://" in text or "](" in text else []
    names = list(_names(text, taken, links))
    values = list(_values(text, names, _blanked(text, [*taken, *links])))
    yield from (value for value in values if value.value)
    yield from _dependencies(_blanked(text, links))
    yield from names
    keyed = {value.given_at for value in values if value.value}
    yield from (value for value in values if not value.value and value.given_at not in keyed)


def _names(text: str, taken: list[tuple[int, int]], links: list[tuple[int, int]]) -> Iterator[Mention]:
    spans = list(_SPAN.finditer(text))
    for span in spans:
        code, start = span[1], span.start(1)
        named = _SETTING.fullmatch(code) or _CODE_NAME.fullmatch(code)
        spelled = _SPELLED.fullmatch(code)
        if spelled and source.is_literal(spelled[1]) and not is_file_name(spelled[1].partition(":")[0]):
            yield Mention(spelled[1], start + spelled.start(1), start + spelled.end(1), kind="name")
        elif any(start <= at < span.end() for at, _ in taken):
            member = re.search(r"\.\w+(?:::|:|#)([A-Za-z_](?:[\w.]|::)*)(?:\(\))?$", code)
            if member and not re.fullmatch(r"L\d+", member[1]) and ".md" not in code:
                yield Mention(member[1], start + member.start(1), span.end(1), kind="name")
        elif named:
            yield Mention(named[1], start + named.start(1), span.end(1), kind="name")
        elif not code.startswith("--"):
            yield Mention(code, start, span.end(1), kind="code")
            for word in _PROSE_NAME.finditer(text, start, span.end(1)):
                if _SHAPED.search(word[1]) or _HUMPED.match(word[1]):
                    yield Mention(word[1], *word.span(1), kind="name", is_guess=not word[1].isupper())
    for flag in FLAG.finditer(_blanked(text, links)) if "--" in text else ():
        # With no quotes to show where a command starts, the words before a flag may be another program's.
        program = "" if text.count("`", 0, flag.start()) % 2 else commands.program_before(text, flag.start())
        if text.endswith("`", 0, flag.start()) and (
            named := re.search(_COMMAND_BEFORE, text[: flag.start()])
        ):
            program = named[1]
        yield Mention(flag[0], *flag.span(), kind="name", program=program)
    prose = _blanked(text, [*taken, *links, *(span.span() for span in spans)])
    for word in _PROSE_NAME.finditer(prose) if _MAY_BE_NAME.search(prose) else ():
        is_plain = bool(word[2] or _SHAPED.search(word[1]))
        if is_plain or _HUMPED.match(word[1]):
            yield Mention(word[1], word.start(), word.end(), kind="name", is_guess=not is_plain)


def _values(text: str, names: list[Mention], unlocated: str) -> Iterator[Mention]:
    def value(key: str, start: int, end: int, given: str, at: int) -> Mention:
        quoted = given[0] in "\"'"
        return Mention(
            key, start, end, kind="value", given=given[1:-1] if quoted else given, given_at=at + quoted
        )

    for span in _SPAN.finditer(text):
        if found := _SETTING.fullmatch(text, span.start(1), span.end(1)):
            yield value(found[1], found.start(1), found.end(), found[2], found.start(2))
    prose = _blanked(unlocated, [span.span() for span in _SPAN.finditer(text)])
    for found in re.finditer(_PROSE_SETTING, prose) if "=" in prose else ():
        yield value(found[1], found.start(), found.end(), found[2], found.start(2))
    for name in names:
        if name.kind == "name" and (found := re.compile(_GIVEN).match(text, name.end)) and found.lastindex:
            given = found[found.lastindex]
            if not is_file_name(given):
                yield value(name.value, name.start, name.end, given, found.start(found.lastindex))
    for found in (*_NUMBER.finditer(unlocated), *_STATED.finditer(prose)):
        at = found.start(found.lastindex or 0)
        opens_line = not text[text.rfind("\n", 0, at) + 1 : at].strip(" #")
        if not (opens_line and text.startswith((".", ")"), found.end())):  # the number of a list's item
            yield value("", at, found.end(), found[found.lastindex or 0], at)


def _dependencies(text: str) -> Iterator[Mention]:
    def package(name: str, start: int, end: int, given: str = "", at: int = 0) -> Mention:
        return Mention(name, start, end, kind="dependency", given=given, given_at=at, is_guess=True)

    for found in re.finditer(_VERSIONED, text) if _MAY_BE_VERSION.search(text) else ():
        first, name, version, or_later, following = found.groups()
        before = text[max(0, found.start(2) - 20) : found.start(2)]
        if name.lower() == "version" and not re.search(_OWN_VERSION, before):
            if not first:
                continue
            name, first = first, None
        is_minimum = or_later or re.search(r"(?:>= ?|≥)$", text[found.end(2) : found.start(3)])
        version = version.rstrip("+") + "+" if is_minimum else version
        for reading in (first and f"{first} {name}", name, "." in version and following):
            if reading:
                yield package(reading.strip(), found.start(2), found.end(3), version, found.start(3))
    spans = list(_SPAN.finditer(text))
    yield from (package(span[1], *span.span(1)) for span in spans if _PACKAGE.fullmatch(span[1]))
    for found in _PROSE_PACKAGE.finditer(_blanked(text, [span.span() for span in spans])):
        yield package(found[found.lastindex or 0], *found.span(found.lastindex or 0))


def _place(text: str, claim: Mention, files: list[Mention]) -> str:
    """The file or folder that the text joins to a name: "`total` in `cart.py`", "`cart.py` defines `total`"."""
    if claim.kind == "path":
        is_bare = is_file_name(claim.value) and "/" not in claim.value
        files = [file for file in files if is_bare and file.start > claim.end and file.value.endswith("/")]
    for file in files:
        if 0 <= file.start - claim.end < 200 and re.compile(_IN_FILE).fullmatch(text, claim.end, file.start):
            return file.value
        path_end = file.start + len(file.value)
        if 0 <= claim.start - path_end < 200 and re.compile(_FILE_HAS).fullmatch(text, path_end, claim.start):
            return file.value
    # An item that opens with its one file describes that file.
    is_described = len(files) == 1 and re.match(_DESCRIBED, text) and files[0].start <= 3
    is_early = (
        is_described
        and claim.kind == "name"
        and claim.is_plain
        and not re.search(r"[.;] ", text[: claim.start])
    )
    return files[0].value if is_early and file_types.of(files[0].value) == file_types.CODE else ""


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + "§" * (end - start) + text[end:]
    return text
