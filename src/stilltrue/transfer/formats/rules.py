"""The front matter by which each tool says where a rule file applies."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.base import front_matter
from stilltrue.note import split_list
from stilltrue.text.plaintext import plain

_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_ALWAYS = {"alwaysapply": "true", "trigger": "always_on", "inclusion": "always"}
_EVERY_FILE = ("*", "**", "**/*")
# A folder of path-scoped rules, with the ending of its files.
ENDINGS = {
    ".claude/rules": ".md",
    ".cursor/rules": ".mdc",
    ".devin/rules": ".md",
    ".windsurf/rules": ".md",
    ".github/instructions": ".instructions.md",
}
_FOR_EVERY_FILE = {
    ".cursor/rules": "alwaysApply: true",
    ".devin/rules": "trigger: always_on",
    ".windsurf/rules": "trigger: always_on",
    ".github/instructions": 'applyTo: "**"',
}


class RuleScope(NamedTuple):
    """`condition` is the description of a rule that does not always apply, by which an agent decides if it does."""

    globs: tuple[str, ...]
    always: bool
    condition: str


def scope_of(text: str) -> RuleScope:
    values = front_matter.loose_values(front_matter.split(text)[0])
    globs = []
    for value in filter(None, map(values.get, _GLOB_KEYS)):
        for item in value if isinstance(value, list) else str(value).strip("[]").split("\n"):
            globs += [glob.removeprefix("- ").strip("\"' ") for glob in split_list(str(item))]
    always = any(str(values.get(key)).lower() == word for key, word in _ALWAYS.items())
    narrow = tuple(dict.fromkeys(glob for glob in globs if glob not in ("", "null", *_EVERY_FILE)))
    return RuleScope(narrow, always, "" if always else " ".join(str(values.get("description") or "").split()))


def opening(folder: str, globs: Sequence[str]) -> list[str]:
    """The front matter of a new rule in one of the folders of `ENDINGS`. With no glob, it always applies."""
    if not globs:
        return ["---", _FOR_EVERY_FILE[folder], "---"] if folder in _FOR_EVERY_FILE else []
    globs = [" ".join(plain(glob).split()) for glob in globs]  # A line break would begin another key.
    if folder == ".claude/rules":
        keys = ["paths:", *(f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs)]
    elif folder == ".github/instructions":
        keys = [f"applyTo: {json.dumps(','.join(globs), ensure_ascii=False)}"]
    elif folder == ".cursor/rules":
        keys = [f"globs: {','.join(globs)}", "alwaysApply: false"]
    else:
        keys = ["trigger: glob", f"globs: {','.join(globs)}"]
    return ["---", *keys, "---"]
