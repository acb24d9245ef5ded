"""The kinds of entry that stilltrue keeps in a JSON settings file: how each is added, found and removed."""

from dataclasses import dataclass
from typing import Any, Protocol

from stilltrue_installers import command
from stilltrue_installers.editor.jsonc import Document, Keys, lookup

SERVER = "stilltrue"


@dataclass(frozen=True)
class Past:
    """The file without us, and as we last wrote it. Both are None when no receipt tells."""

    original: Any = None
    written: Any = None


class Entry(Protocol):
    @property
    def keys(self) -> Keys: ...

    def add(self, document: Document, past: Past) -> None: ...

    def remove(self, document: Document, past: Past) -> None: ...

    def found(self, document: Document) -> bool: ...


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Hook:
    event: str
    program: str
    handler: dict[str, Any]
    grouped: bool = True  # handlers stand in matcher groups, not straight in the event's list
    matcher: str = ""
    option: str = ""  # its name, if an install is whole without it

    @property
    def keys(self) -> Keys:
        return ("hooks", self.event)

    def places(self, document: Document) -> list[Keys]:
        """Where our handlers for this event stand."""
        lists = [self.keys]
        if self.grouped:
            lists = [(*self.keys, n, "hooks") for n in range(len(_items(document.get(self.keys))))]
        return [
            (*keys, n)
            for keys in lists
            for n, handler in enumerate(_items(document.get(keys)))
            if command.ours(lookup(handler, ("command",)), self.program)
        ]

    def add(self, document: Document, past: Past) -> None:
        places = self.places(document)
        if not places:
            entry = {"hooks": [self.handler]} if self.grouped else self.handler
            document.append(self.keys, {"matcher": self.matcher, **entry} if self.matcher else entry)
            return
        self._drop(document, places[1:])
        old = document.get((*places[0], "command"))
        if (new := command.repaired(old, self.handler["command"])) != old:
            document.set((*places[0], "command"), new)

    def remove(self, document: Document, past: Past) -> None:
        self._drop(document, self.places(document))

    def found(self, document: Document) -> bool:
        return bool(self.places(document))

    def _drop(self, document: Document, places: list[Keys]) -> None:
        for place in reversed(places):
            document.remove(place)
            if self.grouped and document.is_bare(place[:-1]):
                document.remove(place[:-2])


@dataclass(frozen=True)
class Unwanted:
    """An optional hook that is turned off. An install takes it out."""

    hook: Hook

    @property
    def keys(self) -> Keys:
        return self.hook.keys

    def add(self, document: Document, past: Past) -> None:
        if self.found(document):
            self.remove(document, past)
            if document.is_bare(self.keys) and lookup(past.original, self.keys) is None:
                document.remove(self.keys)

    def remove(self, document: Document, past: Past) -> None:
        self.hook.remove(document, past)

    def found(self, document: Document) -> bool:
        return self.hook.found(document)


@dataclass(frozen=True)
class Server:
    """Our MCP server. One of that name that the person starts in another way is theirs, and left alone."""

    definition: dict[str, Any]
    under: Keys = ()

    @property
    def keys(self) -> Keys:
        return (*self.under, "mcpServers", SERVER)

    def add(self, document: Document, past: Past) -> None:
        program = self.definition["command"]
        if document.get(self.keys) is None:
            document.set(self.keys, self.definition)
        elif self.found(document) and document.get((*self.keys, "command")) != program:
            document.set((*self.keys, "command"), program)

    def remove(self, document: Document, past: Past) -> None:
        if self.found(document):
            document.remove(self.keys)

    def found(self, document: Document) -> bool:
        return command.is_program(document.get((*self.keys, "command")), SERVER)


@dataclass(frozen=True)
class Deny:
    """Permission rules. A rule cannot carry a mark, so ours are the ones that the receipt shows we added."""

    rules: tuple[str, ...]
    keys: Keys = ("permissions", "deny")

    def add(self, document: Document, past: Past) -> None:
        self._drop(document, [rule for rule in self._added(past) if rule not in self.rules])
        for rule in self.rules:
            if rule not in _items(document.get(self.keys)):
                document.append(self.keys, rule)

    def remove(self, document: Document, past: Past) -> None:
        self._drop(document, self._added(past))

    def found(self, document: Document) -> bool:
        """Most of them: the person may have written a few of the same, and paths differ by machine."""
        return sum(rule in _items(document.get(self.keys)) for rule in self.rules) * 2 > len(self.rules)

    def _added(self, past: Past) -> list[Any]:
        written = self.rules if past.written is None else _items(lookup(past.written, self.keys))
        return [rule for rule in written if rule not in _items(lookup(past.original, self.keys))]

    def _drop(self, document: Document, rules: list[Any]) -> None:
        for n, rule in reversed(list(enumerate(_items(document.get(self.keys))))):
            if rule in rules:
                document.remove((*self.keys, n))


@dataclass(frozen=True)
class Required:
    """A key without which the harness refuses the file. It stays, since the person's entries need it too."""

    keys: Keys
    value: Any

    def add(self, document: Document, past: Past) -> None:
        if document.get(self.keys) is None:
            document.set(self.keys, self.value)

    def remove(self, document: Document, past: Past) -> None:
        pass

    def found(self, document: Document) -> bool:
        return False
