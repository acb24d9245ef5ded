"""Whether a symbol is defined in a checkout, rather than merely mentioned."""

from __future__ import annotations

import os
import re
import time
from functools import cached_property

from stilltrue.checks import content, generated
from stilltrue.checks.languages import LANGUAGES, UNREAD
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import OutOfTime, Unrunnable
from stilltrue.checks.source import SET, parts, read

_MAX_BYTES = 2 << 20
_MAX_LINE = 2000  # longer ones are minified, and would make the patterns slow
_KEPT_BYTES = 64 << 20


def defines(text: str, path: str, symbol: str) -> bool:
    *owners, name = parts(symbol)
    language = LANGUAGES[os.path.splitext(path)[1]]
    text = "\n".join(line.rstrip() for line in text.split("\n") if len(line) <= _MAX_LINE)
    code = re.sub(language.not_code, lambda found: "" if found.group()[:2] in ("//", "/*") else '""', text)
    if owners and not re.search(_word(owners[-1]), f"{path}\n{code}"):
        return False
    word = _word(name)
    if any(re.search(form.replace("NAME", word), code, re.MULTILINE) for form in language.definitions):
        return True
    return _is_field(text, path, name)


def _is_field(text: str, path: str, name: str) -> bool:
    """Whether a name is a member in the body of a type, which takes no keyword."""
    file = read(text, path)
    for at in file.occurrences(name):
        header = next(file.headers(at), "") + file.bare[file.bare.rfind("\n", 0, at) + 1 : at]
        in_type = re.search(r"\b(?:class|interface|struct|union|enum|type) [^()]*\{[^()]*$", header)
        if in_type and file.bare.startswith(name, at) and file.role_at(at, name) >= SET:
            return True
    return False


class Symbols:
    """A checkout's source files, read once for all the symbols that are asked about."""

    def __init__(self, listing: Listing, deadline: float) -> None:
        self._listing = listing
        self._deadline = deadline
        self._sources: dict[str, bytes] = {}
        self._modules: dict[str, list[str]] = {}
        self._kept = 0

    def definition(self, symbol: str) -> str:
        """A file that defines the symbol, or empty if none does. Raises Unrunnable if one might."""
        name = parts(symbol)[-1].encode()
        doubt = "" if self._paths else "no source file here is in a language that can be read"
        for module in self._listing.submodules:
            if module in self._listing.index and not self._walk(module):
                doubt = f"{symbol} may be in the submodule {module}, which is not checked out"
        for path in self._paths:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            try:
                if name not in (data := self._source(path)):
                    continue
                if os.path.splitext(path)[1] not in LANGUAGES or len(data) > _MAX_BYTES:
                    doubt = f"{symbol} occurs in {path}, whose language or size is beyond this check"
                elif defines(content.as_text(data, path), path, symbol):
                    return path
            except FileNotFoundError:
                if path in self._listing.left_out:
                    doubt = f"{symbol} may be in a file that this sparse checkout leaves out"
            except PermissionError:
                doubt = f"{symbol} may be in {path}, which cannot be read"
            except (OSError, Unrunnable):
                continue
        if doubt:
            raise Unrunnable(doubt)
        return ""

    @cached_property
    def _paths(self) -> list[str]:
        modules = self._listing.submodules
        nested = (f"{module}/{path}" for module in modules for path in self._walk(module))
        paths = (*self._listing.index, *self._listing.untracked, *nested)
        return [
            path
            for path in paths
            if ((ending := os.path.splitext(path)[1]) in LANGUAGES or ending.lower() in UNREAD)
            and generated.GENERATED.isdisjoint(path.split("/"))
        ]

    def _walk(self, module: str) -> list[str]:
        if module not in self._modules:
            folder = os.path.join(self._listing.root, module)
            # Only a submodule that git knows: .gitmodules alone could name any folder on the machine.
            known = module in self._listing.index
            self._modules[module] = (generated.walk(folder, self._deadline) or []) if known else []
        return self._modules[module]

    def _source(self, path: str) -> bytes:
        if (data := self._sources.get(path)) is None:
            data = content.read_bytes(os.path.join(self._listing.root, path), path)
            self._kept += len(data)
            if self._kept < _KEPT_BYTES:
                self._sources[path] = data
        return data


def _word(name: str) -> str:
    return rf"(?<![\w$]){re.escape(name)}(?![\w$])"
