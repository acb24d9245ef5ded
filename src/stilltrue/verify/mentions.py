"""The paths and commands that a sentence names and relies on. This looks at the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from stilltrue.verify import cues

_REACH = 240  # characters either side in which a cue counts; it keeps a long note linear
_MAX_MENTIONS = 128
_WORTH_READING = re.compile(rf"[/\\`]|\.[A-Za-z]|file\b|npm |yarn |bun |make |just |{cues.BARE_NAMES}")


@dataclass(frozen=True)
class Mention:
    """`value` is a path, or with a `runner` the script, target or recipe that it is asked to run."""

    value: str
    start: int
    end: int
    runner: str = ""  # a key of targets.FILES
    line: str = ""
    folder: str = ""  # where a command says that it runs


class _Patterns:
    def __init__(self) -> None:
        self.word = re.compile(r"[^\s`\"'<>|,;=*“”‘’，。、：；（）─-╿]+")
        self.unspaced = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
        self.pattern = re.compile(
            r"(?<![^\s`])[^\s`]*(?:://|[{$]|<\w|[/.]\*|(?<=`)\*|\*[/.]\w|\w\*\w|\.\.\.|…)[^\s`]*"
        )
        self.code = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"")
        self.path = re.compile(rf"[/\\]|\.[A-Za-z][\w-]*(?::|#|$)|^(?:{cues.BARE_NAMES})(?::|$)")
        self.place = re.compile(r"(?::(\d{1,9})(?:[-–:]\d+)?|#L(\d{1,9})(?:-L?\d+)?|::.*|#.*|:[A-Za-z_]\w*)$")
        self.folder_word = re.compile(r" (?:folder|directory|dir)\b")
        self.command = re.compile(
            r"(?:\bcd ([\w./-]+) ?(?:&&|;) ?)?(?<![\w./-])(npm|pnpm|yarn|bun|make|just) +(run(?:-script)? +)?"
            r"(\w(?:[\w:./-]*\w)?)(?![\w=*<{$]|[:-][*<{$])([^`\n&;]{0,60})"
        )
        self.elsewhere = re.compile(r"(?:^| )(?:-C|-w|-r|-f|--(?:filter|prefix|workspaces?|cwd|dir|file))\b")
        self.running = re.compile(cues.RUNNING, re.IGNORECASE)
        self.clause_end = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?:\s|$)|[;\n—–。]| --? |\([^()]*\)")
        self.cue = re.compile(
            "|".join(
                rf"(?P<{name}>(?:(?<![\w-])|(?=,))(?:{'|'.join(words)})(?![\w-]))"
                for name, words in (
                    ("resume", cues.RESUMING),
                    ("disown", cues.DISOWNING + cues.WRITING),
                    ("act", cues.ACTING),
                    ("place", (cues.PLACING,)),
                )
            )
        )
        siblings = (
            r"(?:(?:,| and| or|, and|, or) §)*(?: (?:file|folder|directory|dir|script|module|target)s?)?"
        )
        self.trailing = re.compile(
            rf"{siblings}[ ,:(—–-]*(?:which |that )?(?:{'|'.join(cues.TRAILING)})(?!\w)"
        )
        self.presence = re.compile(rf"{siblings} {cues.PRESENCE}")
        self.condition = re.compile(cues.CONDITION)
        self.just_before = re.compile(rf"{cues.JUST_BEFORE}(?: an?| the)? $")


_patterns = cache(_Patterns)


def mentions(text: str) -> list[Mention]:
    """Everything in the text that is spelled like a path or a runner's command, in order."""
    if not _WORTH_READING.search(text):
        return []
    found = dict.fromkeys((*_paths(text), *_commands(text)))
    return sorted(found, key=lambda mention: mention.start)[:_MAX_MENTIONS]


def relied_on(text: str, mention: Mention, others: list[Mention]) -> bool:
    """Whether the note would be undone if the thing were gone."""
    patterns = _patterns()
    before = _masked(text, max(0, mention.start - _REACH), mention.start, others)
    after = _masked(text, mention.end, mention.end + _REACH, others)
    if text.count("`", 0, mention.start) % 2:  # the rest of a command line is not prose
        after = _masked(text, text.find("`", mention.end) + 1 or mention.end, mention.end + _REACH, others)
    if patterns.trailing.match(after) or patterns.just_before.search(before):
        return False
    if not text.isascii() and re.search(cues.UNSPACED_DISOWNING, text):
        return False
    if patterns.presence.match(after) and patterns.condition.search(before):
        return False
    return not disowns(before)


def disowns(words: str) -> bool:
    """Whether what comes straight after these lower-case words is to be avoided, created or deleted."""
    patterns = _patterns()
    clause = ""
    position = 0
    for end in patterns.clause_end.finditer(words):
        # An aside in brackets drops out, and the clause around it goes on.
        clause = clause + words[position : end.start()] if end.group().startswith("(") else ""
        position = end.end()
    disowned = acted_on = False
    for cue in patterns.cue.finditer(clause + words[position:]):
        if cue.lastgroup == "resume":
            disowned = acted_on = False
        elif cue.lastgroup == "disown":
            disowned = True
        else:
            acted_on = cue.lastgroup == "act"
    return disowned or acted_on


def _masked(text: str, start: int, end: int, others: list[Mention]) -> str:
    """Part of the text as cues read it, so that a word inside a path is not taken for one."""
    parts = []
    for other in others:
        if start <= other.start and other.end <= end:
            parts += [text[start : other.start], "§"]
            start = other.end
    parts.append(text[start:end])
    return "".join(parts).lower().replace("`", "").replace("*", "").replace('"', "").replace("’", "'")


def _paths(text: str) -> Iterator[Mention]:
    patterns = _patterns()
    for code in patterns.code.finditer(text):
        value, start = code[1] or code[2], code.start() + 1
        spaced = " " in value and "/" in value and len(value) < _REACH and " -" not in value
        if spaced or (value.isidentifier() and patterns.folder_word.match(text, code.end())):
            yield Mention(value if spaced else value + "/", start, code.end() - 1)
    # Links, globs and templates are blanked, as is the joint of a markdown link, keeping every offset.
    plain = patterns.pattern.sub(
        lambda found: " " * len(found.group()), text.replace("](mdc:", " " * 6).replace("](", "  ")
    )
    words = list(patterns.word.finditer(plain))
    if not plain.isascii() and patterns.unspaced.search(plain):
        # In a script without spaces, a path may run straight into the words around it.
        words += patterns.word.finditer(patterns.unspaced.sub(" ", plain))
    for word in words:
        value = word.group()
        if value.isalpha() and not patterns.path.search(value):
            continue
        opened = value.lstrip("([@!")
        value = _closed(opened)
        if patterns.path.search(value) and value.lower() not in cues.NOT_FILES:
            start = word.end() - len(opened)
            place = patterns.place.search(value)
            path = value[: place.start()] if place else value
            line = (place[1] or place[2] or "") if place else ""
            if path.strip("./\\~"):
                yield Mention(path, start, start + len(value), line=line.lstrip("0"))


def _closed(word: str) -> str:
    """A word without the sentence's punctuation. Brackets that pair up are the path's: `app/(shop)/[id]`."""
    while word := word.rstrip(".:!?"):
        opener = {")": "(", "]": "["}.get(word[-1])
        if opener is None or word.count(opener) >= word.count(word[-1]):
            break
        word = word[:-1]
    return word


def _commands(text: str) -> Iterator[Mention]:
    patterns = _patterns()
    position = 0
    while found := patterns.command.search(text, position):
        folder, tool, run, name, rest = found.groups()
        position = found.end(4)
        if patterns.elsewhere.search(rest):
            continue
        if tool in ("make", "just"):
            before = text[max(0, found.start() - 20) : found.start()]
            if not (folder or text.count("`", 0, found.start()) % 2 or patterns.running.search(before)):
                continue
        elif not run and (name in cues.BUILT_IN or not _runs_scripts(tool, name)):
            continue
        runner = {"make": "target", "just": "recipe"}.get(tool, "script")
        yield Mention(name, found.start(2), position, runner, folder=folder or "")


def _runs_scripts(tool: str, name: str) -> bool:
    """Whether `TOOL NAME`, without "run", starts the script of that name."""
    if tool == "npm":
        return name in ("test", "start", "stop", "restart")
    return tool != "bun" or name not in ("test", "build")
