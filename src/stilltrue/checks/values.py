"""What a file sets a key, a constant or a variable to."""

from __future__ import annotations

import re
from typing import NamedTuple

from stilltrue.checks import file_types, source, syntax
from stilltrue.checks.syntax import Use
from stilltrue.checks.syntax.model import CONSTANTS, NUMBER

# A detail reaches the agent, so it quotes a file only where that can be neither a secret nor an instruction.
_SHOWN = re.compile(r"[\w.+~^<>=!*/:@-]{1,24}")
# What a program takes if a variable is not set: `env.PORT || 80`, `getenv("PORT", "80")`.
_DEFAULT = (
    r"""(?:\bKEY["'\])]* *(?:\|\||\?\?|\bor\b)|(?i:get|env)\w*\(["']KEY["'],) *"""
    r"""(?:"([^"]+)"|'([^']+)'|(\d[\d_.]*|(?i:true|false)))(?= *(?:[,;)]|$))"""
)
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}  # in YAML and INI
_SECRET = re.compile(r"(?i)passw|pwd|secret|token(?!s)|credential|auth|salt|dsn|key")


class Setting(NamedTuple):
    """`value` is None where the file computes it. `under` is the section or block that it is set in."""

    value: str | None
    under: str


def settings(text: str, path: str, key: str) -> list[Setting]:
    """Each place where a file sets a key. Of `server.port`, the last part is the key and the rest its place."""
    *owners, name = source.parts(key)
    file, found = syntax.parse(text, path), []
    for spelling in dict.fromkeys((key, name)):
        for each in file.occurrences(spelling):
            is_read = key.isupper() and each.use != Use.COMMENT and file_types.of(path) == file_types.CODE
            default = is_read and re.search(_DEFAULT.replace("KEY", re.escape(key)), each.context)
            if default:
                found.append(Setting(default[default.lastindex or 0], ""))
            elif each.definition and each.definition.is_assigned:
                under = ".".join(each.definition.parents)
                if spelling == key or owners[-1] in (*under.split("."), file_types.module_names(path)[0]):
                    found.append(Setting(each.definition.value, under))
    return found


def may_set(text: str, path: str, key: str, value: str, *, is_set: bool) -> bool:
    """Whether a file may give a key the value in a way that `settings` cannot read.

    If it plainly sets the key to another, only a line of unparsed code with both key and value casts doubt.
    """
    found = syntax.parse(text, path).occurrences(source.parts(key)[-1])
    unread = [each for each in found if each.use != Use.COMMENT and each.definition is None]
    if not is_set:
        return bool(unread)
    is_code = file_types.of(path) == file_types.CODE
    return is_code and any(each.use == Use.UNKNOWN and value in each.context for each in unread)


def is_same(key: str, found: str | None, stated: str) -> bool:
    if found is None:
        return False
    numbers = [NUMBER.match(value) for value in (found, stated)]
    # 0.5 is 0.50, but version 3.1 is not 3.10.
    if numbers[0] and numbers[1] and "version" not in key.lower():
        return len({float(re.sub("[_,]", "", number[0])) for number in numbers if number}) == 1
    if _SWITCHES.get(found.lower()) == stated.lower():
        return True
    # `logging.INFO` and "info" are both INFO.
    return stated.lower() in (found.lower(), re.sub(r"^(?:[A-Za-z_]\w*(?:\.|::))+", "", found).lower())


def can_show(key: str, value: str) -> bool:
    is_plain = value.lower() in CONSTANTS or not _SECRET.search(key)
    return is_plain and bool(_SHOWN.fullmatch(value)) and len(re.findall(r"[A-Za-z]+", value)) <= 4
