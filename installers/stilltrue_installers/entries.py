"""The kinds of entry that stilltrue keeps in a JSON settings file: how each is added, found and removed."""

from dataclasses import dataclass
from typing import Any, Protocol

from stilltrue_installers import command
from stilltrue_installers.editor.jsonc import JsonDocument, Keys, lookup

SERVER = "stilltrue"


@dataclass(frozen=True)
class Snapshots:
    """The parsed file before our first install, and as we last wrote it. Both are None without a receipt."""

    original: Any = None
    written: Any = None


class SettingsEntry(Protocol):
    @property
    def keys(self) -> Keys: ...

    def add(self, document: JsonDocument, snapshots: Snapshots) -> None: ...

    def remove(self, document: JsonDocument, snapshots: Snapshots) -> None: ...

    def found(self, document: JsonDocument) -> bool: ...


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Hook:
    event: str
    program: str
    handler: dict[str, Any]
    grouped: bool = True  # handlers are nested in matcher groups, not directly in the event's list
    matcher: str = ""
    option: str = ""  # the name of an optional hook
    wanted: bool = True  # if not, an install takes it out

    @property
    def keys(self) -> Keys:
        return ("hooks", self.event)

    def places(self, document: JsonDocument) -> list[Keys]:
        """The key paths of our handlers for this event."""
        lists = [self.keys]
        if self.grouped:
            lists = [(*self.keys, n, "hooks") for n in range(len(_items(document.get(self.keys))))]
        return [
            (*keys, n)
            for keys in lists
            for n, handler in enumerate(_items(document.get(keys)))
            if command.runs_only(lookup(handler, ("command",)), self.program)
        ]

    def add(self, document: JsonDocument, snapshots: Snapshots) -> None:
        places = self.places(document)
        if not self.wanted:
            self._drop(document, places)
            if places and document.is_empty(self.keys) and lookup(snapshots.original, self.keys) is None:
                document.remove(self.keys)
            return
        if not places:
            entry = {"hooks": [self.handler]} if self.grouped else self.handler
            document.append(self.keys, {"matcher": self.matcher, **entry} if self.matcher else entry)
            return
        self._drop(document, places[1:])
        old = document.get((*places[0], "command"))
        if (new := command.with_user_variables(old, self.handler["command"])) != old:
            document.set((*places[0], "command"), new)

    def remove(self, document: JsonDocument, snapshots: Snapshots) -> None:
        self._drop(document, self.places(document))

    def found(self, document: JsonDocument) -> bool:
        return bool(self.places(document))

    def _drop(self, document: JsonDocument, places: list[Keys]) -> None:
        for place in reversed(places):
            document.remove(place)
            if self.grouped and document.is_empty(place[:-1]):
                document.remove(place[:-2])


@dataclass(frozen=True)
class McpServer:
    """Our MCP server. One of that name that the person starts in another way is theirs, and left alone."""

    definition: dict[str, Any]
    under: Keys = ()

    @property
    def keys(self) -> Keys:
        return (*self.under, "mcpServers", SERVER)

    def add(self, document: JsonDocument, snapshots: Snapshots) -> None:
        program = self.definition["command"]
        if document.get(self.keys) is None:
            document.set(self.keys, self.definition)
        elif self.found(document) and document.get((*self.keys, "command")) != program:
            document.set((*self.keys, "command"), program)

    def remove(self, document: JsonDocument, snapshots: Snapshots) -> None:
        if self.found(document):
            document.remove(self.keys)

    def found(self, document: JsonDocument) -> bool:
        return command.is_program(document.get((*self.keys, "command")), SERVER)


@dataclass(frozen=True)
class DenyRules:
    """Permission rules. A rule cannot carry a mark, so ours are the ones that the receipt shows we added."""

    rules: tuple[str, ...]
    keys: Keys = ("permissions", "deny")

    def add(self, document: JsonDocument, snapshots: Snapshots) -> None:
        self._drop(document, [rule for rule in self._added(snapshots) if rule not in self.rules])
        for rule in self.rules:
            if rule not in _items(document.get(self.keys)):
                document.append(self.keys, rule)

    def remove(self, document: JsonDocument, snapshots: Snapshots) -> None:
        self._drop(document, self._added(snapshots))

    def found(self, document: JsonDocument) -> bool:
        """True if most are present: the person may have written a few themselves, and paths differ by machine."""
        return sum(rule in _items(document.get(self.keys)) for rule in self.rules) * 2 > len(self.rules)

    def _added(self, snapshots: Snapshots) -> list[Any]:
        written = self.rules if snapshots.written is None else _items(lookup(snapshots.written, self.keys))
        return [rule for rule in written if rule not in _items(lookup(snapshots.original, self.keys))]

    def _drop(self, document: JsonDocument, rules: list[Any]) -> None:
        for n, rule in reversed(list(enumerate(_items(document.get(self.keys))))):
            if rule in rules:
                document.remove((*self.keys, n))


@dataclass(frozen=True)
class AllowRules(DenyRules):
    keys: Keys = ("permissions", "allow")

    def found(self, document: JsonDocument) -> bool:
        """A harness writes the same rules when the person answers "always", so they are no sign of an install."""
        return False


@dataclass(frozen=True)
class RequiredKey:
    """A key without which the harness refuses the file. It stays, since the person's entries need it too."""

    keys: Keys
    value: Any

    def add(self, document: JsonDocument, snapshots: Snapshots) -> None:
        if document.get(self.keys) is None:
            document.set(self.keys, self.value)

    def remove(self, document: JsonDocument, snapshots: Snapshots) -> None:
        pass

    def found(self, document: JsonDocument) -> bool:
        return False
