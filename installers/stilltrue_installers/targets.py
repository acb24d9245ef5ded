"""The kinds of file that an install changes. Each turns bytes into bytes; None is no file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stilltrue.base import files
from stilltrue.base.decoding import encode_like
from stilltrue_installers.editor import jsonc, tables
from stilltrue_installers.editor.text import UneditableError, decode
from stilltrue_installers.entries import Hook, Parsed, RequiredKey, SettingsEntry, Snapshots, lookup

_SETTINGS = "const settings = "


class InstallReceipt(NamedTuple):
    original: bytes | None  # before our first install; None if we created the file
    written: bytes
    folders: list[str]  # the parent folders that we created


@dataclass(frozen=True)
class SettingsFile:
    """A JSON file that has entries of ours among the person's."""

    path: Path
    entries: Sequence[SettingsEntry] = ()
    trailing_commas: bool = False

    @property
    def hooks(self) -> list[Hook]:
        return [entry for entry in self.entries if isinstance(entry, Hook) and entry.wanted]

    def read(self) -> bytes | None:
        return files.read(str(self.path))

    def load(self) -> Parsed:
        """Empty if the file cannot be read, which is reported when it is to be changed."""
        try:
            return self._parse(self.read() or b"")
        except (UneditableError, OSError):
            return {}

    def lines(self, data: bytes | None) -> list[str]:
        """For a diff: a value to a line and no commas, so that none of the person's lines changes beside ours."""
        text = decode(self._render(b"", self._parse(data))) if data else ""
        return [line.rstrip(",") for line in text.splitlines()]

    def registered(self) -> list[tuple[Hook, str]]:
        """Each of our hooks that the file has now, with its command."""
        settings = self.load()
        return [
            (hook, lookup(settings, place)["command"])
            for hook in self.hooks
            for place in hook.places(settings)
        ]

    def found(self, data: bytes) -> bool:
        """Whether the file has an entry of ours."""
        settings = self._parse(data)
        return any(entry.places(settings) for entry in self.entries)

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        settings, past = self._parse(data), self._past(receipt)
        for entry in self.entries:
            entry.add(settings, past)
        return self._render(data, settings)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        settings, past = self._parse(data), self._past(receipt)
        for entry in self.entries:
            entry.remove(settings, past)
        left = data if settings == self._parse(data) else self._render(data, settings)
        if receipt and receipt.original is None:
            bare = self._render(b"", past.original)
            if "".join(decode(left).split()) == "".join(decode(bare).split()):
                return None  # We made the file, and it has no setting or comment of the person's.
        return left

    def _past(self, receipt: InstallReceipt | None) -> Snapshots:
        original = self._parse(receipt.original or b"") if receipt else {}
        past = Snapshots(original, self._parse(receipt.written) if receipt else None)
        for entry in self.entries:
            if isinstance(entry, RequiredKey):
                entry.add(original, past)  # It stays, as if it had always been there.
        return past

    def _parse(self, data: bytes) -> Parsed:
        return jsonc.parse(decode(data), self.trailing_commas)

    def _render(self, data: bytes, settings: Parsed) -> bytes:
        return encode_like(jsonc.rewrite(decode(data), settings), data)


class TomlFile(SettingsFile):
    """Its one entry is a table."""

    def _parse(self, data: bytes) -> Parsed:
        return tables.parse(decode(data))

    def _render(self, data: bytes, settings: Parsed) -> bytes:
        parent, name = map(str, self.entries[0].keys)
        return encode_like(
            tables.with_table(decode(data), parent, name, lookup(settings, (parent, name))), data
        )


@dataclass(frozen=True)
class OwnFile(SettingsFile):
    """A file that only stilltrue writes, in a folder where the harness reads every file."""

    text: str = ""
    mark = "# Written by stilltrue install-hooks, and removed by stilltrue uninstall-hooks."

    def found(self, data: bytes) -> bool:
        return decode(data).startswith(self.mark)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        return None if self.found(data) else data

    def _parse(self, data: bytes) -> Parsed:
        """The settings that a script opens with, if it has any."""
        text = decode(data) if self.found(data) else ""
        try:
            return dict(json.JSONDecoder().raw_decode(text.partition(_SETTINGS)[2])[0])
        except (ValueError, TypeError):
            return {}  # If a formatter has been at them, the next install writes them anew.

    def _render(self, data: bytes, settings: Parsed) -> bytes:
        if data and not self.found(data):
            raise UneditableError("line 1: stilltrue did not write this file; give yours another name")
        opening = f"{_SETTINGS}{json.dumps(settings, indent=2, ensure_ascii=False)};\n\n" if settings else ""
        return f"{self.mark}\n\n{opening}{self.text}".encode(errors="surrogateescape")


class PluginFile(OwnFile):
    """A script that opens with its settings, which are JSON like any harness's."""

    mark = OwnFile.mark.replace("#", "//")
