"""One walk through a transcript. A reader tells it what each row says, and it keeps the entries and the place."""

from dataclasses import dataclass, field, replace
from typing import Any

from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import digest, string
from stilltrue.learn.transcript import AgentText, Call, Entry, Turn
from stilltrue.screen import screen
from stilltrue.text.off_record import on_record, without_private

_TOOL_KINDS = {
    **dict.fromkeys(("bash", "powershell", "shell", "exec", "run_shell_command"), "shell"),
    **dict.fromkeys(("read", "read_file", "view"), "read"),
    **dict.fromkeys(("edit", "multiedit", "write", "write_file", "replace", "strreplace", "create"), "edit"),
}
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "path")
_LONGEST_TARGET = 2000
_MOST_OPEN_CALLS, _MOST_REWOUND = 64, 100
_UNSAVED = ("with_replies", "seen", "entries")


@dataclass
class Walk:
    """`Walk(**walk.place())` goes on where `walk` stopped."""

    offset: int = 0
    # Tells a transcript that grew from one that was rewritten.
    fingerprint: str = ""
    # Whether any row had the shape of the person's message. If none has, the format has changed.
    understood: bool = False
    # The calls that wait for their result: by id, the kind, target and folder.
    open_calls: dict[str, list[str]] = field(default_factory=dict)
    # The latest turns of the live branch: by id, the ids of the rows to which a rewind drops it.
    turns: dict[str, list[str]] = field(default_factory=dict)
    had_private: bool = False
    # Whatever else a reader keeps from row to row.
    state: dict[str, Any] = field(default_factory=dict)
    # The rest is no part of the place. `seen` has the ids of what a harness writes more than once.
    with_replies: bool = False
    seen: set[str] = field(default_factory=set)
    entries: list[Entry] = field(default_factory=list)

    def place(self) -> dict[str, Any]:
        """It holds nothing that the person typed, and no command with a secret or with private text."""
        place = {name: value for name, value in vars(self).items() if name not in _UNSAVED}
        calls = {} if self.had_private else self.open_calls
        place["open_calls"] = {name: call for name, call in calls.items() if _may_be_stored(call[1])}
        return place

    def add(self, entry: Entry) -> None:
        """Leaves out what is off the record. The agent may repeat that, so from then on nothing of its is kept."""
        text = entry.target if isinstance(entry, Call) else entry.text
        kept = on_record(text) if isinstance(entry, Turn) else without_private(text)
        self.had_private |= kept != text
        if isinstance(entry, Turn):
            self.entries.append(replace(entry, text=kept))
        elif not self.had_private:
            self.entries.append(entry)

    def prompt(
        self,
        name: str,
        message: str,
        at: float = 0,
        *,
        headless: bool = False,
        after: list[str] | None = None,
    ) -> None:
        """A message in the person's name. A rewind to one of the rows `after` drops it; by default, to itself."""
        if text := typed(message):
            name = name or digest(text)
            self.turns[name] = [name] if after is None else after
            _keep_latest(self.turns, _MOST_REWOUND)
            self.add(Turn(name, text, headless, at))

    def reply(self, text: str) -> None:
        if self.with_replies and text.strip():
            self.add(AgentText(text.strip()))

    def call(self, call_id: str, tool: str, arguments: object, folder: str = "") -> None:
        """Keep a call until its result comes. Other tools than a shell, a reader or an editor are left out."""
        kind = _TOOL_KINDS.get(tool.lower())
        keys = ("command",) if kind == "shell" else _PATH_KEYS
        if kind and (target := next(filter(None, (string(arguments, key) for key in keys)), "")):
            self.open_calls[call_id] = [kind, target[:_LONGEST_TARGET], folder]
            _keep_latest(self.open_calls, _MOST_OPEN_CALLS)

    def result(self, call_id: str, *, failed: bool, exit_code: object, folder: str = "") -> None:
        """A command without an exit code did not run."""
        if call_id in self.open_calls:
            kind, target, began_in = self.open_calls.pop(call_id)
            status = (exit_code if isinstance(exit_code, int) else None) if kind == "shell" else int(failed)
            self.add(Call(call_id, kind, target, status, folder or began_in))

    def withdraw(self, names: list[str]) -> None:
        for name in names:
            if self.turns.pop(name, None) is not None:
                self.add(Turn(name, ""))

    def rewind_to(self, row: str) -> None:
        for position, after in enumerate(self.turns.values()):
            if row in after:
                self.withdraw(list(self.turns)[position:])
                break


def _may_be_stored(target: str) -> bool:
    return without_private(target) == target and not screen(target)


def _keep_latest(items: dict[str, list[str]], count: int) -> None:
    if len(items) > count:
        del items[next(iter(items))]
