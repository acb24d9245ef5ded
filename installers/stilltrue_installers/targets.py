"""The kinds of file that an install changes. Each turns bytes into bytes; None is no file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from stilltrue_installers import command
from stilltrue_installers.editor import tables
from stilltrue_installers.editor.jsonc import JsonDocument, lookup
from stilltrue_installers.editor.text import UneditableError, decode, encode
from stilltrue_installers.entries import SERVER, Hook, RequiredKey, SettingsEntry, Snapshots
from stilltrue_installers.receipts import InstallReceipt, read

MARK = "# Written by stilltrue install-hooks, and removed by stilltrue uninstall-hooks."
_SETTINGS = "const settings = "


class TargetFile(Protocol):
    @property
    def path(self) -> Path: ...

    def found(self, data: bytes) -> bool:
        """Whether the file has an entry of ours."""

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes: ...

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None: ...


@dataclass(frozen=True)
class JsonFile:
    path: Path
    entries: Sequence[SettingsEntry]
    trailing_commas: bool = False

    @property
    def hooks(self) -> list[Hook]:
        return [entry for entry in self.entries if isinstance(entry, Hook) and entry.wanted]

    def load(self) -> JsonDocument:
        return self._parse(read(self.path) or b"")

    def found(self, data: bytes) -> bool:
        document = self._parse(data)
        return any(entry.found(document) for entry in self.entries)

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        document, snapshots = self._parse(data), self._past(receipt)
        for entry in self.entries:
            entry.add(document, snapshots)
        return encode(document.text, data)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        document, snapshots = self._parse(data), self._past(receipt)
        untouched = document.text
        required = [entry.keys for entry in self.entries if isinstance(entry, RequiredKey)]
        for entry in reversed(self.entries):
            before = document.text
            entry.remove(document, snapshots)
            keys = entry.keys if document.text != before and entry.keys not in required else ()
            # Objects and arrays that were made only to hold the entry go with it.
            for depth in range(len(keys), 0, -1):
                if document.is_empty(keys[:depth]) and lookup(snapshots.original, keys[:depth]) is None:
                    document.remove(keys[:depth])
        return data if document.text == untouched else encode(document.text, data)

    def _parse(self, data: bytes) -> JsonDocument:
        return JsonDocument(decode(data), trailing_commas=self.trailing_commas)

    def _past(self, receipt: InstallReceipt | None) -> Snapshots:
        if receipt is None:
            return Snapshots()
        return Snapshots(self._parse(receipt.original or b"").get(()), self._parse(receipt.written).get(()))


class _Marked:
    """A file that only stilltrue writes, in a folder where the harness reads every file."""

    mark = MARK

    def found(self, data: bytes) -> bool:
        return decode(data).startswith(self.mark)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        return None if self.found(data) else data

    def _replacing(self, data: bytes, text: str) -> bytes:
        if data and not self.found(data):
            raise UneditableError("line 1: stilltrue did not write this file; give yours another name")
        return f"{self.mark}\n\n{text}".encode(errors="surrogateescape")


@dataclass(frozen=True)
class OwnFile(_Marked):
    path: Path
    text: str

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        return self._replacing(data, self.text)


@dataclass(frozen=True)
class PluginFile(_Marked, JsonFile):
    """A script that opens with its settings, which are JSON like any harness's."""

    script: str = ""
    mark = MARK.replace("#", "//")

    def load(self) -> JsonDocument:
        return self._parse(self._settings(read(self.path) or b""))

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        settings = decode(super().add(self._settings(data), None)).strip()
        return self._replacing(data, f"{_SETTINGS}{settings};\n\n{self.script}")

    def _settings(self, data: bytes) -> bytes:
        text = decode(data) if self.found(data) else ""
        try:
            settings = json.JSONDecoder().raw_decode(text.partition(_SETTINGS)[2])[0]
        except ValueError:
            return b""  # A formatter has been at it. The next install writes it anew.
        return json.dumps(settings, indent=2, ensure_ascii=False).encode(errors="surrogateescape")


@dataclass(frozen=True)
class TomlServer:
    """Our MCP server as a table of a TOML file."""

    path: Path
    parent: str
    definition: dict[str, Any]

    def found(self, data: bytes) -> bool:
        return command.is_program(lookup(self._table(data), ("command",)), SERVER)

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        table, program = self._table(data), self.definition["command"]
        if table is None:
            return encode(tables.add(decode(data), self.parent, SERVER, self.definition), data)
        if not self.found(data) or table["command"] == program:
            return data
        return encode(tables.set_string(decode(data), self.parent, SERVER, "command", program), data)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        return encode(tables.remove(decode(data), self.parent, SERVER), data) if self.found(data) else data

    def _table(self, data: bytes) -> Any:
        return lookup(tables.parse(decode(data)), (self.parent, SERVER))
