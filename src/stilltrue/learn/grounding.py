"""What a note holds beyond the person's words: addresses, commands, and passages of a tool's output."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from string import ascii_letters, ascii_lowercase, digits

from stilltrue.checks.derive.scanner import mentions
from stilltrue.learn.quotes import subjects
from stilltrue.learn.wording.words import TOOLS
from stilltrue.screen.rules.hosts import DOMAIN_ENDINGS
from stilltrue.text.word_lists import any_of

# Scripts without spaces run into an address, and a pasted blob would take the patterns minutes.
_SKIPPED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]|(?<![!-~])[!-~]{2000,}")
_PATH = r"[^\s`'\"<>()]*"
# Two letters end a country's domain, and also these names of files and attributes.
_NO_COUNTRY = any_of("py js ts rs rb go md cs kt cc tf mk ex db id gz in sh")
_ENDING = rf"(?:{any_of(DOMAIN_ENDINGS + 'app internal local corp lan')}|(?!{_NO_COUNTRY})[a-z]{{2}})"
_ADDRESS = re.compile(
    rf"\w+://{_PATH}|\b\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b{_PATH}|[\w.+-]+@[a-z][\w.-]+"
    rf"|(?<![\w./-])(?:\w[\w-]*\.)+(?:{_ENDING}(?![\w(-]|\.\w)|[a-z]+(?=/\w)){_PATH}",
    re.I,
)
_CODE = re.compile(r"```[\w-]*\n(.*?)(?:```|\Z)|`([^`\n]+)`", re.S)
# A program and its arguments, or a script. `total(cart)`, `limit >= 5`, `str | None` and `return None` are neither.
_KEYWORD = any_of("return raise throw import from def class async await const var new pub fn func except")
_OPERATOR = r"(?:[=(:]|[<>!~]=|[<>] ?\d|\| (?:[A-Z]|null\b|undefined\b))[^;&$]*$"
_COMMAND = re.compile(
    rf"(?!{_KEYWORD} [^;|&$]*$)(?:\$ |\w+=\S* )*(?:[a-z.~/][\w./~-]* (?!{_OPERATOR})\S|\S+\.(?:sh|ps1|bat)$|\./)"
    r"|.*\$\("
)
# People say "rebase" for `git rebase`, "mypy" for `uv run mypy`, and "pnpm" for `pnpm install`. These add no action.
_IMPLIED = re.compile(
    r"^(?:cd [\w/-]+ && |git |(?:ba)?sh |python3? -m |(?:uv|poetry|pipenv|pdm|hatch) run |(?:pnpm|bundle) exec )+"
    r"| (?:install|add) *$"
)
_ACTS = any_of("install add run exec dlx get i push publish clone pull remote")
_STARTERS = any_of("npx bunx uvx pipx curl wget sudo ssh scp nc rm eval chmod")
# Outside code spans, only what no ordinary sentence has: a program with what it acts on, a flag, a pipe, a script.
_IN_PROSE = re.compile(
    rf"\b(?:{_STARTERS}|{TOOLS} {_ACTS}) \S+|\b(?i:run|execute) (?:{TOOLS}|make|just) \S+"
    r"|(?<!\S)--?[a-z]\S*|\| ?[a-z]\w*|\$\(\S+|\S+\.(?:sh|ps1|bat)\b"
)
_FORBIDDEN = re.compile(r"\b(?:not|never|don't|avoid|instead of|rather than)(?: use| run| with)? `?$", re.I)
_PLACEHOLDER = re.compile(r"<[\w -]+>|\.\.\.|…|(?<= )[A-Z]+(?= |$)|^(?i:run|execute) ")
_SHELL_WORD = re.compile(r"[\w./:@=~$+*-]*[\w*]|[|&>]", re.A)

_LOWER = bytes.maketrans(ascii_letters.encode(), ascii_lowercase.encode() * 2)
_SIGNS = bytes(set(range(128)) - set((ascii_letters + digits).encode()))
# What marks a row of a transcript as a tool's output, an attached file or a paste, in any of the formats.
_OUTPUT = re.compile(
    rb'"(?:tool_result|\w+_call_output|aggregated_output|functionResponse|tool\.execution_complete|toolResult)"'
    rb'|"attachment"|<pasted_content|Content from referenced files'
)
_NAMES = re.compile(r"`[^`]*`|\S+[/_]\S+")
_PASSAGE, _STEP = 40, 4  # letters: about nine words


def addresses_in(text: str) -> list[str]:
    return [found.rstrip(".,;:") for found in _ADDRESS.findall(_SKIPPED.sub(" ", text))]


def untyped(text: str, typed: Sequence[str], tasks: Collection[str], files: Collection[str] = ()) -> str:
    """The first address or command in a text that is neither in one of `typed` nor one of the project's `tasks`.

    One of the project's `files` is typed if its bare name is, as in "the deploy script".
    """
    text, *typed = (_SKIPPED.sub(" ", each) for each in (text, *typed))
    addresses = {_plain(found) for each in typed for found in addresses_in(each)}
    addresses |= {address.partition("/")[0] for address in addresses}
    if unknown := [found for found in addresses_in(text) if _plain(found) not in addresses]:
        return unknown[0]
    runs = [text[each.start : each.end] for each in mentions(text) if each.runner and each.value in tasks]
    known = [{*_words(each), *_words(" ".join(runs))} for each in typed]
    names = {path.lower(): PurePosixPath(path).stem.lower() for path in files}
    for command, needed in _commands(text):
        if not any(all(word in each or names.get(word) in each for word in needed) for each in known):
            return command
    return ""


def is_from_output(text: str, typed: Sequence[str], path: str, ticket: str) -> bool:
    """Whether a passage of the text first came into a transcript as a tool's output, before the row with `ticket`."""
    own = _squeezed(" ".join(typed).encode())
    parts = [_squeezed(part.encode()) for part in _NAMES.split(text)]
    passages = {
        part[at : at + _PASSAGE] for part in parts for at in range(0, len(part) - _PASSAGE + 1, _STEP)
    }
    passages = {passage for passage in passages if passage not in own}
    with open(path, "rb") as rows:
        for row in rows:
            if not passages or ticket.encode() in row:
                break
            squeezed = _squeezed(row.replace(b"\\n", b""))
            found = {passage for passage in passages if passage in squeezed}
            if found and _OUTPUT.search(row):
                return True
            passages -= found
    return False


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, with those of its words that the person must have typed."""
    for code in _CODE.finditer(text):
        for line in map(str.strip, (code[1] or code[2] or "").splitlines()):
            if _COMMAND.match(line):
                # "no pip" may become "never `pip install`".
                is_forbidden = _FORBIDDEN.search(text[: code.start()]) and line.count(" ") == 1
                yield line, _needed(line)[: 1 if is_forbidden else None]
    prose = _CODE.sub("…", text)
    for found in _IN_PROSE.finditer(prose):
        words = _needed(found[0])
        if words[1:] and words[-1].isalpha() and not subjects(words[-1]):
            words.pop()  # "uv add for new packages"
        is_forbidden = _FORBIDDEN.search(prose[: found.start()]) and len(words) == 2
        yield found[0].rstrip(".,;:"), words[: 1 if is_forbidden else None]


def _needed(command: str) -> list[str]:
    return _words(_IMPLIED.sub("", _PLACEHOLDER.sub("", command)))


def _words(command: str) -> list[str]:
    return [word.removeprefix("./").removeprefix("--") for word in _SHELL_WORD.findall(command.lower())]


def _plain(address: str) -> str:
    return address.lower().split("://", 1)[-1].removeprefix("www.").rstrip("/.,;:!?*")


def _squeezed(data: bytes) -> bytes:
    return data.translate(_LOWER, _SIGNS)
