"""Whether a symbol is defined in a checkout, rather than merely mentioned."""

from __future__ import annotations

import os
import re
import time
from functools import cached_property

from stilltrue.checks import content, file_types, generated, syntax
from stilltrue.checks.listing import Listing
from stilltrue.checks.result import OutOfTime, Unrunnable
from stilltrue.checks.source import parts
from stilltrue.checks.syntax import Kind, Use

_KEPT_BYTES = 64 << 20
_NOT_DEFINING = (Kind.PARAMETER, Kind.ARGUMENT)


def defines(text: str, path: str, symbol: str) -> bool:
    *owners, name = parts(symbol)
    file = syntax.parse(text, path)
    # The owner need not enclose the name: it may be the module, or inherit or embed the member.
    for owner in set(owners[-1:]) - set(re.findall(r"\w+", path)):
        if all(each.use in (Use.COMMENT, Use.TEXT) for each in file.occurrences(owner)):
            return False
    return any(
        each.definition and each.definition.kind not in _NOT_DEFINING for each in file.occurrences(name)
    )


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
        name = parts(symbol)[-1]
        doubt = "" if self._paths else "there is no source file here"
        for module in self._listing.submodules:
            if module in self._listing.index and not self._walk(module):
                doubt = f"{symbol} may be in the submodule {module}, which is not checked out"
        for path in self._paths:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            try:
                if name.encode() not in (data := self._source(path)):
                    continue
                text = content.as_text(data, path)
                if defines(text, path, symbol):
                    return path
                if any(each.use == Use.UNKNOWN for each in syntax.parse(text, path).occurrences(name)):
                    doubt = f"{symbol} occurs in {path}, where it cannot be parsed"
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
            if (file_types.of(path) == file_types.CODE or path.endswith(".ipynb"))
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
