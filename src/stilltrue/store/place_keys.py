"""What a note is about: the files, folders, symbols and commands that it names, each weighed by how specific it is."""

import math
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from sqlite3 import Connection
from typing import NamedTuple

from stilltrue.base.lookahead import Lookahead
from stilltrue.checks.check import Check
from stilltrue.checks.derive.scanner import mentions
from stilltrue.checks.kinds.name import NameCheck
from stilltrue.checks.spec import compile_check
from stilltrue.store.index_read import COMMAND, FILE, FOLDER, GLOB, SYMBOL, Row
from stilltrue.store.search.write import listings
from stilltrue.text import command_line, globs, terms
from stilltrue.text.conflicts.rivals import RIVALS

_Place = tuple[str, str, float]  # key, pattern, weight

_OWN_PATH, _NAMED_PATH, _SYMBOL, _SUBCOMMAND, _NAMESAKE = 100, 90, 80, 80, 70
_RIVAL_SUBCOMMAND, _RIVAL, _PROGRAM, _CHECKED, _MENTIONED = 78, 76, 72, 60, 52
# A note on a script or a library is checked in the manifest, and says little of it.
_IN_PASSING = 40
# Each folder of depth adds to these two, up to the weight of a check.
_GLOB, _FOLDER, _PER_FOLDER = 45, 35, 4

# The families of RIVALS whose members are programs, of which a project uses one.
_MEMBERS = {name: members.replace("/", " ").split() for name, members, _ in RIVALS}
_MANAGERS = ("js-packages", "py-packages")
_ONE_JOB = ("js-tests", "py-tests", "py-style", "py-lint", "js-format", "js-lint", "py-types")
_FAMILIES = [_MEMBERS[name] for name in (*_MANAGERS, *_ONE_JOB, "jvm-build", "containers")]
_RIVALS = {
    one: {other for family in _FAMILIES if one in family for other in family}
    for each in _FAMILIES
    for one in each
}
# In a note of so few words, whatever is named is the subject.
_FEW_WORDS = 8

_CODE = re.compile(r"`+([^`]{2,300})`+")
_PROGRAM_NAME = re.compile(r"[a-z][a-z0-9_+-]*")
_TOLD_TO_RUN = re.compile(
    r"\b(?=[EeNnPpRrUuVvWw])(?i:(run|running|execute|rodar?|rode)|use|uses|using|prefer|usar?|usamos|with|via|not|never)"
    r" (?=([A-Za-z][\w+-]*)((?: [\w:-]+){0,2}))"
)
_WORD_PAIR = re.compile(r"(?<![\w./-])([a-z]+) (?=([a-z][a-z-]*))")
_PLAIN_WORD = re.compile(r"(?<![\w./@-])\w+(?![\w/]|\.\w|-\w+\.\w)")
_IDENTIFIER = re.compile(r"(?<![\w/.-])(?:[A-Za-z_]\w*(?:\.|::|#))*[A-Za-z_]\w*(?![\w/-])(\()?")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")
_ENTRY = re.compile(r": [*`]+([\w.@-]+(?:/[\w.@/-]*|\.\w+))[*`]+ [-–—] ")
_OWNER = re.compile(r"\.|::|#")
_BOLD = r"(?<!/)\*\*(?!/)"
_BOLD_FOLDER = r"(?<![\w/*])\*\*([\w.@-][\w.@/-]*/)\*\*"  # which ends as a glob does
_GLOB_IN_TEXT = r"(?<![\w*/.-])(?:[\w.@-]+/|\*\*?/)*[\w.-]*\*[\w.*{},/-]*"
SCHEMA = """
CREATE TABLE places(
    key TEXT, scope TEXT, num INTEGER, pattern TEXT, weight REAL, PRIMARY KEY(key, scope, num, pattern)
) WITHOUT ROWID;
CREATE INDEX places_num ON places(num)
"""


class TextPlaces(NamedTuple):
    """What a note's text says by itself. `named` and `around` are as `_named` gives them."""

    named: list[str]
    around: list[str]
    symbols: list[_Place]
    others: list[_Place]


def places_in(text: str) -> TextPlaces:
    plain = re.sub(_BOLD_FOLDER, r"`\1`", text) if "/**" in text else text
    return TextPlaces(*_named(plain), [*_symbols(text)], [*_globs_in(plain), *_commands(plain)])


def update(db: Connection, gone: Sequence[Row], new: Sequence[Row], lookahead: Lookahead) -> None:
    """Follow a change to the notes table."""
    db.executemany("DELETE FROM places WHERE num = ?", [(row.num,) for row in gone])
    found = [
        (key, row.scope, row.num, pattern, weight)
        for row in new
        for (key, pattern), weight in _weighed(row, lookahead.call(places_in, row.text)).items()
    ]
    db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", found)


def _weighed(row: Row, stated: TextPlaces) -> dict[tuple[str, str], float]:
    """A note that names many things is less about each, and so is a long one."""
    checks = [*map(compile_check, row.checks)]
    files, others = [*_files(stated, checks)], [*_own_globs(row), *stated.others]
    # Where a check says which definition was meant, its namesakes are not.
    tied = {SYMBOL + _OWNER.split(check.subject)[-1] for check in checks if _is_definition(check)}
    others += [place for place in stated.symbols if place[0] not in tied]
    if not (files or others):
        return {}
    spread = 3 * math.log2(len({key for key, _, _ in files}) or 1) + len(row.text) / 1000
    found: dict[tuple[str, str], float] = {}
    for key, pattern, weight in (*files, *others):
        found[key, pattern] = max(weight - spread, found.get((key, pattern), 0))
    return found


def _files(stated: TextPlaces, checks: Sequence[Check]) -> Iterator[_Place]:
    endings = {name: _ending(name) for name in stated.named}
    checked = [(path.lower(), check) for check in checks for path in check.files]
    checked = [each for each in checked if not f"/{each[0]}".endswith(tuple(map(_ending, stated.around)))]
    for path, check in checked:
        if f"/{path}".endswith(tuple(endings.values())):
            weight = _NAMED_PATH
        elif isinstance(check, NameCheck) and check.role == "used" and not check.symbol.isupper():
            continue  # It is one of many files that use the name, which another project defines.
        else:
            weight = _SYMBOL if _is_definition(check) else _IN_PASSING if check.derived else _CHECKED
        yield from _file_or_folder(path, f"//{path}", weight)
    for name, ending in endings.items():
        # Where a check says which file was meant, its namesakes are not.
        if not any(f"/{path}".endswith(ending) for path, _ in checked):
            yield from _file_or_folder(ending[1:], ending, _NAMED_PATH if "/" in name else _NAMESAKE)


def _named(text: str) -> tuple[list[str], list[str]]:
    """The paths that a text is about, and those that only lead up to an entry: "In `web/`: `api/` - the routes"."""
    entry = _ENTRY.search(text)
    if not entry:
        return _paths_in(text), []
    lead, rest = _paths_in(text[: entry.start()]), _paths_in(text[entry.end() :])
    folder = next((name for name in reversed(lead) if "." not in posixpath.basename(name)), "")
    named = [posixpath.join(folder, entry[1].lower()), *rest]
    own = {_ending(name) for name in (entry[1].lower(), *named)}
    return named, [name for name in lead if _ending(name) not in own]


def _paths_in(text: str) -> list[str]:
    return [found.value.replace("\\", "/").lower() for found in mentions(text) if not found.runner]


def _ending(name: str) -> str:
    return "/" + posixpath.normpath(name).lstrip("/").replace("../", "")


def _is_definition(check: Check) -> bool:
    return isinstance(check, NameCheck) and check.role != "used"


def _file_or_folder(path: str, pattern: str, weight: float) -> Iterator[_Place]:
    name = posixpath.basename(path)
    if name not in ("", "."):
        yield FILE + name, pattern, weight
        if "." not in name[1:]:
            yield FOLDER + path, "", _by_depth(_FOLDER, path)


def _own_globs(row: Row) -> Iterator[_Place]:
    for pattern in (pattern for glob in row.paths for pattern in globs.alternatives(glob)):
        start = globs.fixed_start(pattern)
        weight = _by_depth(_GLOB, start) + _PER_FOLDER * _says_more_than_a_type(pattern)
        yield _glob_key(pattern), pattern, weight
        if start == pattern:
            yield FILE + posixpath.basename(pattern), f"//{pattern}", _OWN_PATH


def _globs_in(text: str) -> Iterator[_Place]:
    """Not the stars of bold text, nor a family of names such as `console.*`."""
    found = (
        (glob.rstrip(".,") for glob in re.findall(_GLOB_IN_TEXT, re.sub(_BOLD, " ", text)))
        if "*" in text
        else ()
    )
    kept = (glob for glob in found if "/" in glob or glob[0] == "." or ("." in glob and glob[-1] != "*"))
    for pattern in (pattern for glob in kept for pattern in globs.alternatives(glob)):
        start = globs.fixed_start(pattern)
        if _says_more_than_a_type(pattern):
            yield _glob_key(pattern), pattern, _by_depth(_GLOB, start)
        elif start:
            yield FOLDER + start, pattern, _by_depth(_FOLDER, start)


def _glob_key(pattern: str) -> str:
    _, dot, ending = pattern.rpartition(".")
    is_of_a_type = dot and ending.isalnum() and "*" in posixpath.basename(pattern)
    return GLOB + (globs.fixed_start(pattern) or (f"*.{ending}" if is_of_a_type else ""))


def _says_more_than_a_type(pattern: str) -> bool:
    """True of `*_test.go` and `*.pb.go`, and not of `*.go`."""
    return bool(posixpath.splitext(posixpath.basename(pattern))[0].strip("*?"))


def _by_depth(weight: float, folder: str) -> float:
    return min(weight + _PER_FOLDER * (folder.count("/") + bool(folder)), _CHECKED - _PER_FOLDER - 1)


def _symbols(text: str) -> Iterator[_Place]:
    """A plain word is a symbol only where the text writes it as a class or a call."""
    if "`" not in text and "(" not in text and not _COMPOUND.search(text):
        return
    spans = set(_CODE.findall(text))
    unusual = [word for word in text.split() if not (word[1:].islower() and word.rstrip(".,").isalpha())]
    for found in _IDENTIFIER.finditer(" ".join(unusual)):
        written = found[0].rstrip("(")
        is_code = written in spans or bool(found[1])
        if not (is_code or _COMPOUND.search(written)):
            continue
        *owners, name = _OWNER.split(written)
        if owners and not found[1] and not _COMPOUND.search(name) and not owners[0][0].isupper():
            continue  # a file's name, or a key of a setting
        owner = owners[-1] if owners and owners[-1][0].isupper() else ""
        if owner:
            yield SYMBOL + owner, "", _SYMBOL - 5
        if _COMPOUND.search(name) or (
            is_code and not owners and len(name) > 3 and not (name.islower() and not found[1])
        ):
            yield SYMBOL + name, "", _SYMBOL


def _commands(text: str) -> Iterator[_Place]:
    lines = [span for span in _CODE.findall(text) if span[0].islower() or span[0] in "$." or "=" in span]
    for told, name, rest in _TOLD_TO_RUN.findall(text):
        if name.lower() in _RIVALS or (told and name.islower()):
            # What follows in prose is as often the rest of the sentence: "use pnpm everywhere".
            has_verb = told and not _is_in(name.lower(), _ONE_JOB)
            words = takewhile(lambda word: not _is_stop_word(word), rest.split() if has_verb else ())
            lines.append(" ".join((name.lower(), *words)))
    for line in lines:
        if _PROGRAM_NAME.fullmatch(line):
            calls = [[line]]
        else:
            calls = command_line.CommandLine(line).calls if " " in line and "(" not in line else []
        for call in calls:
            yield from _call(call)
    prose = _CODE.sub("_", text).lower()
    yield from _subjects(prose)
    # Two words that are no command do no harm here: nothing that is run has them as its key.
    for name, verb in () if _tools().isdisjoint(terms.words(prose)) else _WORD_PAIR.findall(prose):
        if name in _tools() and not _is_stop_word(verb):
            yield COMMAND + f"{name} {verb}", "", _SUBCOMMAND


def _subjects(prose: str) -> Iterator[_Place]:
    """The programs that a note opens with, or names in passing if it is short: "pnpm only"."""
    words = prose.split(None, _FEW_WORDS)
    for name in _PLAIN_WORD.findall(prose if len(words) <= _FEW_WORDS else words[0]):
        # One that the search vocabulary lacks may be an everyday word, as `hatch` is.
        if name in _RIVALS and _vocabulary().get(name, "stop") != "stop":
            for program in _RIVALS[name] if _is_in(name, _MANAGERS) else (name,):
                yield COMMAND + program, "", _MENTIONED


def _is_in(program: str, families: Sequence[str]) -> bool:
    return any(program in _MEMBERS[name] for name in families)


def _is_stop_word(word: str) -> bool:
    return _vocabulary().get(word.lower()) == "stop"


@cache
def _vocabulary() -> dict[str, str]:
    """Each word of the search lists, with the first label that it has."""
    return {word: label for label, listed in reversed([*listings()]) for word in listed}


@cache
def _tools() -> set[str]:
    """The words that mean a concept of search, among which are the programs that developers run."""
    return {word for label, listed in listings() if label[0] == "@" for word in listed} | _RIVALS.keys()


def _call(call: list[str]) -> Iterator[_Place]:
    """A note on `pnpm test` is also about `npm test`: that is the mistake which it is there to prevent."""
    name = command_line.program(call[0])
    if not _PROGRAM_NAME.fullmatch(name):
        return
    verb = command_line.subcommand(call).removeprefix(name)
    if verb or name not in command_line.UNSPECIFIC:
        yield COMMAND + name + verb, "", _SUBCOMMAND if verb else _PROGRAM
        for rival in _RIVALS.get(name, set()) - {name}:
            yield COMMAND + rival + verb, "", _RIVAL_SUBCOMMAND if verb else _RIVAL
