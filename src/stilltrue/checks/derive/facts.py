"""Where, in one snapshot of the project, a name, a value or a version that a text states is borne out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, filterfalse

from stilltrue.checks import dependencies, file_types, manifests, names, source, values
from stilltrue.checks.derive import words
from stilltrue.checks.derive.paths import Passage
from stilltrue.checks.kinds.dependency import DependencyCheck
from stilltrue.checks.kinds.name import NameCheck
from stilltrue.checks.kinds.value import ValueCheck
from stilltrue.checks.mentions import Mention, arguments
from stilltrue.checks.snapshot import Snapshot
from stilltrue.checks.source import DECLARED, ROLES, SET, USED
from stilltrue.checks.syntax.model import line_at

_EXAMINED = 12
_NEAR = 300  # characters between a claim and a file that the text may mean by it
_CALLED = re.compile(
    r"(?:\(|<|`? (?:function|method|class|constant|hook|helper|decorator|macro|fixture)s?\b)"
)


def name_check(claim: Mention, passage: Passage, snapshot: Snapshot, *, thorough: bool) -> NameCheck | None:
    """If `thorough`, it also notes the weaker namesakes, so that none can stand in for the name later."""
    symbol = claim.value
    if source.is_literal(symbol):
        # A slash command is often handled by its name alone.
        spellings = [symbol, *re.findall(r"^/(\w+(?:-\w+)+)$", symbol)]
        return next(filter(None, (_literal_check(each, snapshot) for each in spellings)), None)
    if claim.program and not symbol.startswith("--"):
        return _argument_check(claim, passage, snapshot)
    check = _name_check(symbol, claim, passage, snapshot, thorough)
    if check is None and re.match(r"[a-z]+\.\w+\(", passage.text[claim.start : claim.end]):
        # An object is often named for its type: `cart.total()`.
        of_type = _name_check(symbol[0].upper() + symbol[1:], claim, passage, snapshot, thorough)
        check = of_type if of_type and ROLES.index(of_type.role) >= DECLARED else None
    if check and claim.program and not _is_own_program(claim, check.path, passage, snapshot):
        return None
    if check:
        file = source.read(snapshot.text(check.path), check.path)
        at = file.best(symbol)[1]
        given = arguments(claim, passage.text)
        line = line_at(passage.text, claim.start)
        named = {each.value for each in passage.claims if each.kind == "name" and each.value in line}
        listed = sorted((named - {symbol}) & file.items(at))
        check = replace(
            check, takes=tuple(given if given and set(given) <= set(file.parameters(at)) else listed)
        )
    # Of `cart.total()` or `registry.assemble_all`, a part may be the project's though the whole is not.
    has_parts = len(source.parts(symbol)) > 1 and not claim.is_incidental
    for part in source.parts(symbol)[::-1] if check is None and has_parts else ():
        is_member_of_type = source.parts(symbol)[0][0].isupper() and not symbol.startswith(part)
        if names.is_distinctive(part) and not is_member_of_type:
            check = check or _name_check(part, claim, passage, snapshot, thorough)
    return check


def is_list(check: NameCheck, snapshot: Snapshot) -> bool:
    file = source.read(snapshot.text(check.path), check.path)
    return bool(file.items(file.best(check.symbol)[1]))


def _argument_check(claim: Mention, passage: Passage, snapshot: Snapshot) -> NameCheck | None:
    """A word that a command gives to a script counts if the script defines or spells it, other than as a default."""
    for path, place in _named_files(claim, passage, snapshot):
        if place and names.role_in(snapshot.text(path), path, claim.value) >= SET:
            role, at = source.read(snapshot.text(path), path).best(claim.value)
            if role >= DECLARED or not (at.definition or "default" in at.context.lower()):
                return _name(claim.value, path, snapshot, place, [])
    return None


def _is_own_program(claim: Mention, home: str, passage: Passage, snapshot: Snapshot) -> bool:
    """Whether a flag that `home` declares is given to the project's program, and not to `git` or `gh`."""
    start = claim.start - len(claim.program) - 1
    if "--" in claim.program.split() or any(
        each.runner and not each.is_guess and start <= each.start < claim.start for each in passage.claims
    ):
        return True
    leading = [word for word in re.split(r" -(?!m )", claim.program)[0].split() if "=" not in word][:4]
    own = {os.path.basename(snapshot.root), *home.split("/")[:-1]}
    for path in snapshot.select(dependencies.in_order)[:_EXAMINED]:
        if any(word in snapshot.text(path) for word in leading):
            own |= manifests.programs(snapshot.text(path), path)

    def is_own(word: str) -> bool:
        if re.split("[.@]", word)[0] in own or os.path.basename(word) in own:
            return True
        return any(
            "/" in word or not snapshot.is_folder(path) for path in snapshot.ending_in(word.lstrip("./"))
        )

    return (
        not leading
        or names.role_in(snapshot.text(home), home, leading[0]) >= SET
        or any(map(is_own, leading))
    )


def _literal_check(symbol: str, snapshot: Snapshot) -> NameCheck | None:
    """It counts only as a whole string of the project's own code: a script or a test may speak of anything."""
    if not names.is_distinctive(symbol):
        return None
    found = filter(file_types.is_own_code, names.candidates(symbol, snapshot.files_with))
    own = [path for path in found if snapshot.is_source(path) and not path.endswith(".sh")][:_EXAMINED]
    for path in own:
        text = snapshot.text(path)
        if names.role_in(text, path, symbol) == SET and not source.read(text, path).imports(symbol):
            return _name(symbol, path, snapshot, "", [])
    return None


def _name_check(
    symbol: str, claim: Mention, passage: Passage, snapshot: Snapshot, thorough: bool
) -> NameCheck | None:
    least = DECLARED if claim.is_guess or symbol.startswith("--") else SET
    for path, place in _named_files(claim, passage, snapshot):
        role = names.role_in(snapshot.text(path), path, symbol)
        is_telling = place or names.is_distinctive(symbol) or file_types.of(path) == file_types.CONFIG
        if role >= (DECLARED if not is_telling or symbol[0] == "-" else USED if place else least):
            return _name(symbol, path, snapshot, place, [])
    is_called = bool(_CALLED.match(passage.text, claim.start + len(claim.value)))
    if not (names.is_distinctive(symbol) or is_called or symbol[0].isupper()) or len(symbol) < 3:
        return None
    is_key = "." in symbol and symbol.islower() and not is_called
    found = _settings_files(symbol, passage, snapshot) if is_key else []
    found = [*found, *names.candidates(symbol, snapshot.files_with)][:_EXAMINED]
    found = list(filter(snapshot.is_source, dict.fromkeys(found)))
    folder = claim.place.removeprefix("./") if claim.place.endswith("/") else ""
    found.sort(key=lambda path: not (folder and names.is_within(path, folder)))
    roles: dict[str, int] = {}
    for path in found:
        roles[path] = names.role_in(snapshot.text(path), path, symbol)
        enough = USED if claim.is_incidental and not claim.is_guess else DECLARED
        if roles[path] >= enough and not file_types.is_peripheral(path) and not thorough:
            break
    if not roles:
        return None

    def strength(path: str) -> tuple[bool, bool, int]:
        is_own = not file_types.is_peripheral(path)
        return roles[path] >= DECLARED, is_own and roles[path] >= USED, roles[path]

    home = max(roles, key=strength)
    # A common word counts only where the project defines it.
    least = USED if names.is_distinctive(symbol) and least == SET else DECLARED
    if roles[home] < least or (roles[home] < DECLARED and file_types.is_peripheral(home)):
        return None
    # What only a tool's configuration has is that tool's, and stays right when the project stops using it.
    is_tools = (claim.is_incidental and thorough) or (names.is_variable(symbol) and roles[home] == USED)
    if is_tools and file_types.of(home) == file_types.CONFIG:
        return None
    rivals = (path for path in roles if roles[path] >= DECLARED and "," not in path)
    weaker = [path for path in rivals if strength(path) < strength(home)]
    is_placed = folder and roles[home] >= DECLARED and names.is_within(home, folder)
    return _name(symbol, home, snapshot, folder if is_placed else "", weaker[:3])


def _name(symbol: str, path: str, snapshot: Snapshot, place: str, namesakes: list[str]) -> NameCheck:
    role = ROLES[names.role_in(snapshot.text(path), path, symbol)]
    return NameCheck(symbol=symbol, path=path, place=place, role=role, namesakes=tuple(namesakes))


def value_check(claim: Mention, passage: Passage, snapshot: Snapshot) -> ValueCheck | None:
    key, given = claim.value, claim.given
    if not key:
        return None
    for path, place in _named_files(claim, passage, snapshot):
        if check := _value(key, given, path, values.settings(snapshot.text(path), path, key), place):
            return check
    if len(key) < 3 or claim.place:
        return None
    found = _settings_files(key, passage, snapshot)[: 2 * _EXAMINED]
    setting = {path: values.settings(snapshot.text(path), path, key) for path in found}
    literal = [(path, each.value) for path, own in setting.items() for each in own if each.value is not None]
    # With no file named, the project must be of one mind. And `DEBUG=1` is how one runs it, not what it sets.
    if not literal or not all(values.is_same(key, value, given) for _, value in literal):
        return None
    home = min((path for path, _ in literal), key=lambda path: file_types.of(path) != file_types.CODE)
    is_shell = key.isupper() and passage.text.startswith(f"{key}=", claim.start)
    if is_shell and names.role_in(snapshot.text(home), home, key) < DECLARED:
        return None
    return _value(key, given, home, setting[home], "") if snapshot.is_source(home) else None


def _settings_files(key: str, passage: Passage, snapshot: Snapshot) -> list[str]:
    """Where a key may be set. An ordinary word is sought only in the configuration near the top of the project."""
    if any(map(names.is_distinctive, source.parts(key))) or key.isupper():
        return list(filterfalse(file_types.is_peripheral, names.candidates(key, snapshot.files_with)))
    base = passage.bases[0] or "/"
    near = [
        path
        for path in snapshot.select(file_types.configuration)
        if path.count("/") <= 1 or path.startswith(base)
    ]
    return [path for path in near if source.parts(key)[-1] in snapshot.text(path)]


def _value(key: str, given: str, path: str, settings: list[values.Setting], place: str) -> ValueCheck | None:
    agreeing = {each.under for each in settings if values.is_same(key, each.value, given)}
    if not agreeing:
        return None
    # The section is kept only to tell this setting from another of the same key.
    has_rival = len(agreeing) == 1 and any(each.under not in agreeing for each in settings)
    return ValueCheck(
        key=key, value=given, path=path, place=place, section=min(agreeing) if has_rival else ""
    )


def may_be_dependency(claim: Mention, passage: Passage) -> bool:
    """Whether the text alone allows a word to be a package, a language or the project's own version."""
    key = manifests.key(claim.value)
    if (key == manifests.OWN_VERSION and "." not in claim.given) or (key == "edition" and not claim.given):
        return False
    return bool(claim.given) or _is_quoted(claim, passage) or _is_about_tools(claim, passage)


def _is_quoted(claim: Mention, passage: Passage) -> bool:
    return passage.text[claim.start - 1 : claim.start] == "`" or claim.is_incidental or bool(claim.program)


def dependency_check(claim: Mention, passage: Passage, snapshot: Snapshot) -> DependencyCheck | None:
    if not may_be_dependency(claim, passage):
        return None
    name, given, is_quoted = claim.value, claim.given, _is_quoted(claim, passage)
    key, base = manifests.key(name), passage.bases[0]
    is_own = key == manifests.OWN_VERSION
    # A plain word is taken for a package only by the project's main manifests.
    depth = base.count("/") + (9 if is_quoted or (given and not is_own) else 1 if is_own else 2)
    declaring = dependencies.declaring(snapshot, key, depth, base)
    named = {
        path: place for path, place in _named_files(claim, passage, snapshot) if manifests.is_manifest(path)
    }
    for path in chain(named, declaring):
        own = dependencies.declared(snapshot.text(path), path, name, strict=False)
        if len(name) < 3 and not given:  # `sh` is the shell far more often than mvdan.cc/sh
            own = [each for each in own if "/" not in each.name]
        if claim.is_incidental or claim.program or not (given or is_quoted):
            own = [each for each in own if each.is_package != bool(claim.program)]
        if given and dependencies.allows(own, given) and not dependencies.agrees(own, given):
            own = dependencies.locked(own[0], path, snapshot.text)
        if dependencies.agrees(own, given) and snapshot.is_source(path):
            return DependencyCheck(package=name, version=given, path=path, place=named.get(path, ""))
    return None


def _is_about_tools(claim: Mention, passage: Passage) -> bool:
    """Whether a text says that the project uses a thing, rather than merely speaking of it."""
    before = passage.text[max(0, claim.start - 60) : claim.start]
    return bool(re.search(words.USING, before) or re.search(words.STACK_HEADING, passage.context))


def _named_files(claim: Mention, passage: Passage, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """The files that the text names near a claim, the nearest first, each with its name if the claim is put in it."""
    near = [file for file in passage.paths if 0 < abs(file.start - claim.start) < _NEAR]
    for file in sorted(near, key=lambda file: (file.value != claim.place, abs(file.start - claim.start))):
        check = passage.file_check(file, snapshot)
        if check and not snapshot.is_folder(check.path) and file_types.of(check.path):
            alike = snapshot.ending_in(check.name)[:_EXAMINED] if check.name else []
            for path in dict.fromkeys((check.path, *alike)):
                yield path, (check.name or path) if file.value == claim.place else ""
