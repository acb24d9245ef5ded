"""The scripts of a package.json, and the targets of a Makefile or a justfile. Light."""

from __future__ import annotations

import json
import os
import re

from stilltrue.checks import content
from stilltrue.checks.result import Unrunnable

FILES = {
    "script": ("package.json",),
    "target": ("Makefile", "makefile", "GNUmakefile"),
    "recipe": ("justfile", "Justfile", ".justfile", "JUSTFILE"),
}
_MAKE_RULE = r"(?m)^(?![\t#])([^:=#\n]+):(?!:{0,2}=)"
_MAKE_INCLUDE = r"(?m)^ *[-s]?include[ \t]+([^#\n]+)"
_JUST_RECIPE = r"(?m)^(?:alias[ \t]+([\w-]+)[ \t]*:=|mod\??[ \t]+([\w-]+)|@?([\w-]+)(?:[ \t][^\n:]*)?:(?!=))"
_JUST_IMPORT = r"""(?m)^import\??[ \t]+['"]([^'"\n]+)"""
_MAX_INCLUDES = 32


def noun(path: str) -> str:
    """What the runner of this file calls the things that it runs."""
    name = os.path.basename(path).lower()
    if name.endswith(".json"):
        return "script"
    return "recipe" if "just" in name else "target"


def names_in(text: str, path: str) -> set[str]:
    """What one file defines. Make's names may hold a variable or a pattern."""
    kind = noun(path)
    if kind == "target":
        return {name for rule in re.findall(_MAKE_RULE, text.replace("\\\n", " ")) for name in rule.split()}
    if kind == "recipe":
        return {"".join(groups) for groups in re.findall(_JUST_RECIPE, text)}
    try:
        return set(json.loads(text).get("scripts") or ())
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise Unrunnable(f"{path} is not valid JSON") from None


class Definitions:
    """What a file, and those that it includes, define."""

    def __init__(self, root: str, path: str) -> None:
        self.names: set[str] = set()
        self._complete = True
        self._texts: list[str] = []
        queue = [path]
        for current in queue:
            try:
                text = content.read_text(os.path.join(root, current), current)
            except FileNotFoundError:
                if current == path:
                    raise
                # An optional file of settings is no place for a target.
                self._complete &= os.path.basename(current).startswith(".env")
                continue
            self._texts.append(text)
            self.names |= names_in(text, path)
            for name in _includes(text, path):
                included = os.path.normpath(os.path.join(os.path.dirname(path), name))
                if len(queue) >= _MAX_INCLUDES:
                    self._complete = False
                elif included not in queue:
                    queue.append(included)

    def may_define(self, target: str) -> bool:
        """Whether a file that could not be found, a pattern rule or a variable could supply the target."""
        if not self._complete or ".DEFAULT" in self.names:
            return True
        patterns = (name.partition("%") for name in self.names if "%" in name)
        if any(target.startswith(start) and target.endswith(end) for start, _, end in patterns):
            return True
        listed = rf"=.*(?<![\w-]){re.escape(target)}(?![\w-])"
        computed = any(name.startswith("$") for name in self.names)
        return computed and any(re.search(listed, text.replace("\\\n", " ")) for text in self._texts)


def _includes(text: str, path: str) -> list[str]:
    if noun(path) == "target":
        return [name for line in re.findall(_MAKE_INCLUDE, text) for name in line.split()]
    return re.findall(_JUST_IMPORT, text) if noun(path) == "recipe" else []
