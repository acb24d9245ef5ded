"""One walk through a transcript. A reader tells it what each row says, and it keeps the turns and the place."""

from dataclasses import dataclass, field
from typing import Any

from stilltrue.learn import forget
from stilltrue.learn.readers.envelopes import typed
from stilltrue.learn.readers.rows import digest, string
from stilltrue.learn.transcript import Call, Turn
from stilltrue.screen import screen
from stilltrue.text.off_record import has_private, may_be_off_record, on_record

_TOOL_KINDS = {
    **dict.fromkeys(("bash", "powershell", "shell", "exec", "run_shell_command"), "shell"),
    **dict.fromkeys(("read", "read_file", "view"), "read"),
    **dict.fromkeys(("edit", "multiedit", "write", "write_file", "replace", "strreplace", "create"), "edit"),
}
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "path")
_LONGEST_TARGET = 2000
_MOST_REWOUND = 100
_PLACE = ("offset", "fingerprint", "understood", "turns", "had_private", "state")


@dataclass
class Walk:
    """`Walk(**walk.place())` goes on where `walk` stopped."""

    offset: int = 0
    # Tells a transcript that grew from one that was rewritten.
    fingerprint: str = ""
    # Whether any row had the shape of the person's message. If none has, the format has changed.
    understood: bool = False
    # The latest turns of the live branch: by id, the ids of the rows to which a rewind drops it.
    turns: dict[str, list[str]] = field(default_factory=dict)
    # The agent may repeat private text at any later point, so from then on none of its work is kept.
    had_private: bool = False
    # Whatever else a reader keeps from row to row.
    state: dict[str, Any] = field(default_factory=dict)

    # The rest is no part of the place. Replies are only read for a model, so a flagged message then counts as private.
    with_replies: bool = False
    headless: bool = False
    # The ids of what a harness writes more than once.
    seen: set[str] = field(default_factory=set)
    # The calls that wait for their result: by id, the kind, target and folder.
    open_calls: dict[str, list[str]] = field(default_factory=dict)
    chat: list[Turn] = field(default_factory=lambda: [Turn()])
    rewound: set[str] = field(default_factory=set)

    def place(self) -> dict[str, Any]:
        """It holds nothing that the person typed or the agent ran."""
        return {name: getattr(self, name) for name in _PLACE}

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
        text = typed(message)
        kept = on_record(text)
        # The agent has read the whole message, with what is pasted into it.
        self.had_private |= kept != text or may_be_off_record(text) or has_private(message)
        self.had_private |= self.with_replies and _is_flagged(text, message)
        if not text:
            return
        name = name or digest(text)
        if self.turns and forget.takes_back(text):
            self._take_back_words(self.chat[-1].id or next(reversed(self.turns)))
        # Of two turns with one id, the later counts.
        self.rewound.discard(name)
        for earlier in self.chat:
            if earlier.id == name:
                earlier.id = earlier.text = ""
        self.chat.append(Turn(name, kept, headless or self.headless, at))
        self.turns[name] = [name] if after is None else after
        if len(self.turns) > _MOST_REWOUND:
            del self.turns[next(iter(self.turns))]

    def reply(self, text: str) -> None:
        if self.with_replies and text.strip() and self._may_keep(text):
            self.chat[-1].reply = text.strip()

    def ran(self, call: Call) -> None:
        if self._may_keep(call.target):
            self.chat[-1].calls.append(call)

    def call(self, call_id: str, tool: str, arguments: object, folder: str = "") -> None:
        """Keep a call until its result comes. Other tools than a shell, a reader or an editor are left out."""
        kind = _TOOL_KINDS.get(tool.lower())
        keys = ("command",) if kind == "shell" else _PATH_KEYS
        if kind and (target := next(filter(None, (string(arguments, key) for key in keys)), "")):
            self.open_calls[call_id] = [kind, target[:_LONGEST_TARGET], folder]

    def result(self, call_id: str, *, failed: bool, exit_code: object, folder: str = "") -> None:
        """A command without an exit code did not run."""
        if call_id in self.open_calls:
            kind, target, began_in = self.open_calls.pop(call_id)
            status = (exit_code if isinstance(exit_code, int) else None) if kind == "shell" else int(failed)
            self.ran(Call(call_id, kind, target, status, folder or began_in))

    def withdraw(self, names: list[str]) -> None:
        self.rewound.update(name for name in names if self.turns.pop(name, None) is not None)
        self.chat = [turn for turn in self.chat if turn.id not in self.rewound]

    def rewind_to(self, row: str) -> None:
        for position, after in enumerate(self.turns.values()):
            if row in after:
                self.withdraw(list(self.turns)[position:])
                break

    def _take_back_words(self, name: str) -> None:
        """Nothing is learned from this turn's words, as if it were rewound. It stays on the live branch."""
        self.rewound.add(name)
        for turn in self.chat:
            if turn.id == name:
                turn.text = ""

    def _may_keep(self, agents_text: str) -> bool:
        self.had_private |= has_private(agents_text)
        return not self.had_private


def _is_flagged(text: str, message: str) -> bool:
    """Around the typed text only a secret counts: the screen takes a harness's own tags for a planted role."""
    return bool(screen(text)) or any(reason.startswith("secret:") for reason in screen(message))
