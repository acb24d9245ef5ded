"""The kinds of entry that stilltrue keeps in a harness's settings. Each edits the parsed settings in place."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

from stilltrue_installers import command
from stilltrue_installers.editor.text import UneditableError

SERVER = "stilltrue"
Keys = tuple[str | int, ...]
Parsed = dict[Any, Any]


class Snapshots(NamedTuple):
    """The settings before our first install, and as we last wrote them, which only a receipt tells."""

    original: Parsed
    written: Parsed | None = None


def lookup(value: Any, keys: Keys) -> Any:
    """The value at `keys`, or None if the way there is missing or of another shape."""
    for step in keys:
        if isinstance(value, list):
            value = dict(enumerate(value))
        value = value.get(step) if isinstance(value, dict) else None
    return value


@dataclass(frozen=True)
class SettingsEntry:
    """A value, and the keys that lead to its place."""

    keys: Keys
    value: Any

    def places(self, settings: Parsed) -> list[Keys]:
        """Where the settings have this entry as ours."""
        return []

    def add(self, settings: Parsed, past: Snapshots) -> None:
        _ensure(settings, self.keys, self.value)

    def remove(self, settings: Parsed, past: Snapshots) -> None:
        for place in reversed(self.places(settings)):
            _drop(settings, place, past)


class RequiredKey(SettingsEntry):
    """A key without which the harness refuses the file. It stays for as long as the file does."""


@dataclass(frozen=True)
class Hook(SettingsEntry):
    """`keys` lead to an event's list, and `value` is our handler."""

    program: str
    grouped: bool  # handlers are nested in matcher groups, not directly in the event's list
    matcher: str
    option: str  # the name of an optional hook
    wanted: bool  # if not, an install takes it out

    @property
    def event(self) -> str:
        return str(self.keys[-1])

    def places(self, settings: Parsed) -> list[Keys]:
        found = _items(settings, self.keys)
        if self.grouped:
            found = [place for group in found for place in _items(settings, (*group, "hooks"))]
        return [
            place for place in found if command.runs_only(lookup(settings, (*place, "command")), self.program)
        ]

    def add(self, settings: Parsed, past: Snapshots) -> None:
        self.remove(settings, past, spare=int(self.wanted))
        if places := self.places(settings):
            handler = lookup(settings, places[0])
            handler["command"] = command.with_user_variables(handler["command"], self.value["command"])
        elif self.wanted:
            entry = {"hooks": [self.value]} if self.grouped else self.value
            group = {"matcher": self.matcher, **entry} if self.matcher else entry
            _ensure(settings, self.keys, []).append(group)

    def remove(self, settings: Parsed, past: Snapshots, spare: int = 0) -> None:
        for place in reversed(self.places(settings)[spare:]):
            is_alone_in_group = self.grouped and len(lookup(settings, place[:-1])) == 1
            _drop(settings, place[:-2] if is_alone_in_group else place, past)


class McpServer(SettingsEntry):
    """One of our name that the person starts in another way is theirs, and left alone."""

    def __init__(self, definition: Parsed, under: Keys = ("mcpServers",)) -> None:
        super().__init__((*under, SERVER), definition)

    def places(self, settings: Parsed) -> list[Keys]:
        return [self.keys] if command.is_program(lookup(settings, (*self.keys, "command")), SERVER) else []

    def add(self, settings: Parsed, past: Snapshots) -> None:
        server = _ensure(settings, self.keys, self.value)
        if self.places(settings):
            server["command"] = self.value["command"]


class Rules(SettingsEntry):
    """Permission rules. A rule cannot carry a mark, so ours are the ones that the receipt shows we added."""

    def __init__(self, kind: str, rules: tuple[str, ...]) -> None:
        super().__init__(("permissions", kind), rules)

    def places(self, settings: Parsed) -> list[Keys]:
        """Only most of our deny rules show an install. A harness writes allow rules when told "always"."""
        found = [place for place in _items(settings, self.keys) if lookup(settings, place) in self.value]
        return found if self.keys[-1] == "deny" and 2 * len(found) > len(self.value) else []

    def add(self, settings: Parsed, past: Snapshots) -> None:
        rules = _ensure(settings, self.keys, [])
        rules += [rule for rule in self.value if rule not in rules]
        self.remove(settings, past, spare=self.value)

    def remove(self, settings: Parsed, past: Snapshots, spare: tuple[str, ...] = ()) -> None:
        written = self.value if past.written is None else lookup(past.written, self.keys) or ()
        theirs = [lookup(past.original, place) for place in _items(past.original, self.keys)]
        for place in reversed(_items(settings, self.keys)):
            if (rule := lookup(settings, place)) in written and rule not in (*theirs, *spare):
                _drop(settings, place, past)


def _items(settings: Parsed, keys: Keys) -> list[Keys]:
    """The places in the list at `keys`."""
    found = lookup(settings, keys)
    return [(*keys, number) for number in range(len(found))] if isinstance(found, list) else []


def _ensure(settings: Parsed, keys: Keys, default: Any) -> Any:
    """The value at `keys`. If there is none, it is set to a copy of `default`, with the objects that lead to it."""
    parent = _ensure(settings, keys[:-1], {}) if keys[1:] else settings
    if parent.get(keys[-1]) is None:
        parent[keys[-1]] = deepcopy(default)
    if isinstance(default, dict | list) and type(parent[keys[-1]]) is not type(default):
        kind = "object" if isinstance(default, dict) else "array"
        raise UneditableError(f'"{keys[-1]}" should be an {kind}')
    return parent[keys[-1]]


def _drop(settings: Parsed, keys: Keys, past: Snapshots) -> None:
    """Objects and arrays that were made only to hold the value go with it."""
    parent = lookup(settings, keys[:-1])
    del parent[keys[-1]]
    if not parent and lookup(past.original, keys[:-1]) is None:
        _drop(settings, keys[:-1], past)
