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
from stilltrue_installers.entries import SERVER, Hook, Parsed, RequiredKey, SettingsEntry, Snapshots, lookup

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
            return self._parse(decode(self.read()))
        except (UneditableError, OSError):
            return {}

    def registered(self) -> list[tuple[Hook, str]]:
        """Each of our hooks that the file has now, with its command."""
        settings = self.load()
        places = [(hook, place) for hook in self.hooks for place in hook.places(settings)]
        return [(hook, lookup(settings, place)["command"]) for hook, place in places]

    def found(self, text: str) -> bool:
        """Whether the file has an entry of ours."""
        settings = self._parse(text) if SERVER in text else {}
        return any(entry.places(settings) for entry in self.entries)

    def lines(self, text: str) -> list[str]:
        """For a diff: a value to a line and no commas, so that none of the person's lines changes beside ours."""
        tidy = self._render("", self._parse(text)) if text else ""
        return [line.rstrip(",") for line in tidy.splitlines()]

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        text = decode(data)
        settings, past = self._parse(text), self._past(receipt)
        for entry in self.entries:
            entry.add(settings, past)
        return encode_like(self._render(text, settings), data)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        text = decode(data)
        settings, past = self._parse(text), self._past(receipt)
        for entry in self.entries:
            entry.remove(settings, past)
        left = text if settings == self._parse(text) else self._render(text, settings)
        is_ours = receipt and receipt.original is None
        if is_ours and "".join(left.split()) == "".join(self._render("", past.original).split()):
            return None  # We made the file, and it has no setting or comment of the person's.
        return encode_like(left, data)

    def _past(self, receipt: InstallReceipt | None) -> Snapshots:
        original = self._parse(decode(receipt.original)) if receipt else {}
        past = Snapshots(original, self._parse(decode(receipt.written)) if receipt else None)
        for entry in self.entries:
            if isinstance(entry, RequiredKey):
                entry.add(original, past)  # It stays, as if it had always been there.
        return past

    def _parse(self, text: str) -> Parsed:
        return jsonc.parse(text, self.trailing_commas)

    def _render(self, text: str, settings: Parsed) -> str:
        return jsonc.rewrite(text, settings)


class TomlFile(SettingsFile):
    """Its one entry is a table."""

    def _parse(self, text: str) -> Parsed:
        return tables.parse(text)

    def _render(self, text: str, settings: Parsed) -> str:
        parent, name = map(str, self.entries[0].keys)
        return tables.with_table(text, parent, name, lookup(settings, (parent, name)))


@dataclass(frozen=True)
class OwnFile(SettingsFile):
    """A file that only stilltrue writes, in a folder where the harness reads every file.

    A script opens with its settings, which are JSON like any harness's.
    """

    body: str = ""

    @property
    def _mark(self) -> str:
        comment = "//" if self.path.suffix == ".js" else "#"
        return f"{comment} Written by stilltrue install-hooks, and removed by stilltrue uninstall-hooks."

    def found(self, text: str) -> bool:
        return text.startswith(self._mark)

    def add(self, data: bytes, receipt: InstallReceipt | None) -> bytes:
        if data and not self.found(decode(data)):
            raise UneditableError("line 1: stilltrue did not write this file; give yours another name")
        unmarked = decode(data).encode(errors="surrogateescape")  # No byte order mark is kept.
        return super().add(unmarked, receipt)

    def remove(self, data: bytes, receipt: InstallReceipt | None) -> bytes | None:
        return None if self.found(decode(data)) else data

    def _parse(self, text: str) -> Parsed:
        opening = text.partition(_SETTINGS)[2] if self.found(text) else ""
        try:
            return dict(json.JSONDecoder().raw_decode(opening)[0])
        except (ValueError, TypeError):
            return {}  # If a formatter has been at them, the next install writes them anew.

    def _render(self, text: str, settings: Parsed) -> str:
        opening = f"{_SETTINGS}{json.dumps(settings, indent=2, ensure_ascii=False)};\n\n" if settings else ""
        return f"{self._mark}\n\n{opening}{self.body}"
