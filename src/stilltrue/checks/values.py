"""What a file sets a key, a constant or a variable to."""

from __future__ import annotations

import re
from typing import NamedTuple

from stilltrue.checks import file_types, source

_LITERAL = r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s,;(){}\[\]<"']+)"""
_END = r"(?=\s*(?:$|[,;)}\]<]|as const\b))"
# Each follows a key.
_DEFAULT = re.compile(
    rf"""(?:["']\)?, *|["']?[)\]]? *(?:\?\?|\|\||or) +|:-|\b.*?\bdefault(?:=|: |\()){_LITERAL}{_END}"""
)
_ASSIGNMENT = re.compile(
    r"""["']?\]?[?!]?(?:(?:: *| +)[\w.<>\[\]|&'* ]+?(?= *=(?![=>])))?[ \t]*(?::=|\?=|=>|=(?!=)|:(?![:-])|>)[ \t]*(.*)"""
)
_SPACED = re.compile(r"(?:#define|ENV|ARG|set)? *")
_VALUE = re.compile(_LITERAL + _END)
_NUMBER = re.compile(r"-?\d[\d_,]*(?:\.\d+)?(?=(?:[LlfFu]|_?[uif]\d+|_?usize)?$)")
_WORDS = frozenset({"true", "false", "none", "null", "nil"})
_KEY_BEFORE = re.compile(r"""([A-Za-z_][\w-]*)["']?(?:: *[\w.<>\[\]&']+)?\s*(?:[:?]?=|:|>|,| )\s*["'\[]*$""")
# A detail reaches the agent, so it quotes a file only where that can be neither a secret nor an instruction.
_SHOWN = re.compile(r"[\w.+~^<>=!*/:@-]{1,24}")
_SECRET = re.compile(r"(?i)passw|pwd|secret|token(?!s)|credential|auth|salt|dsn|key")


class Setting(NamedTuple):
    """`value` is None where the file computes it. `under` is the section or block that it is set in."""

    value: str | None
    under: str


def settings(text: str, path: str, key: str) -> list[Setting]:
    """Each place where a file sets a key. Of `server.port`, the last part is the key and the rest its place."""
    *owners, name = source.parts(key)
    if name not in text:
        return []
    file, found = source.read(text, path), []
    for spelling in dict.fromkeys((key, name)):
        for at in file.occurrences(spelling):
            is_set, value = _assigned(file, at, spelling)
            if is_set:
                headers = [_header_name(header) for header in file.headers(at)]
                around = {*".".join(headers).split("."), *file_types.module_names(path)[:1]}
                if spelling == key or owners[-1] in around:
                    found.append(Setting(value, ".".join(reversed(headers[:2]))))
    return found


def keys_of(text: str, path: str, value: str) -> list[str]:
    """The keys that a file sets to a value."""
    if value not in text:
        return []
    file = source.read(text, path)
    before = (
        file.code[max(file.code.rfind("\n", 0, at) + 1, at - 200) : at] for at in file.occurrences(value)
    )
    keys = dict.fromkeys(found[1] for line in before if (found := _KEY_BEFORE.search(line)))
    return [key for key in keys if any(is_same(each.value, value) for each in settings(text, path, key))]


def is_same(found: str | None, stated: str) -> bool:
    if found is None:
        return False
    numbers = [_NUMBER.match(value) for value in (found, stated)]
    if numbers[0] and numbers[1] and "." not in found[:-2] + stated[:-2]:
        return len({float(re.sub("[_,]", "", number[0])) for number in numbers if number}) == 1
    # `logging.INFO` and "info" are both INFO.
    return stated.lower() in (found.lower(), re.sub(r"^(?:[A-Za-z_]\w*(?:\.|::))+", "", found).lower())


def can_show(key: str, value: str) -> bool:
    is_plain = value.lower() in _WORDS or not _SECRET.search(key)
    return is_plain and bool(_SHOWN.fullmatch(value)) and len(re.findall(r"[A-Za-z]+", value)) <= 4


def _assigned(file: source.Source, at: int, key: str) -> tuple[bool, str | None]:
    """Whether a key is given a value at a place, and the value if it is written out."""
    start = file.code.rfind("\n", 0, at) + 1
    before, after = file.code[start:at], file.line_at(at)[at - start + len(key) :][:400].rstrip()
    is_code = file.type == file_types.CODE
    if is_code and not file.bare.startswith(key, at) and before[-1:] not in ("'", '"', "{"):
        return False, None
    assignment = _ASSIGNMENT.match(after)
    if assignment and after[0] == ">" and not before.endswith("<"):
        return False, None
    rest = assignment[1] if assignment else ""
    is_spaced = after[:1] in (" ", "\t") and _SPACED.fullmatch(before.strip())
    if not assignment and is_spaced and (before.strip() or not is_code or file.path.endswith(".gradle")):
        rest = after.strip()
    found = _VALUE.match(rest)
    if not found and (assignment or before[-1:] in ("'", '"', ".", "{")):
        is_lookup = re.search(r"(?i)env|\bget\w*\(.$|\$\{$|argument\(|option\(", before) or "default" in after
        found = _DEFAULT.match(after) if is_lookup else None
        found = found or re.search(rf"""(?i:env).*?["'], *{_LITERAL}\)""", rest)
    if not found:
        return bool(assignment and rest), None
    value = found["value"]
    if value[0] in "\"'":
        return True, None if "${" in value else value[1:-1]
    is_literal = (
        _NUMBER.match(value) or value.lower() in _WORDS or re.fullmatch(r"\w+(?:\.|::)[A-Z]\w*", value)
    )
    return True, value if is_literal or not (is_code or value[0] in "$*&|>") else None


def _header_name(header: str) -> str:
    if header.startswith("["):
        return header.strip("[] ").replace('"', "").replace(" ", "")
    words = re.findall(r"[\w-]+", re.split(r"[(:={]| extends ", header)[0])
    return words[-1] if words else ""
