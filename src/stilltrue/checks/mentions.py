"""Something that a text names, and the tests on words that checks share."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

# Files that are known by a name with no extension.
BARE_NAMES = (
    "Makefile|GNUmakefile|Dockerfile|Containerfile|[Jj]ustfile|Procfile|Gemfile|Rakefile|Pipfile|Brewfile|"
    "Vagrantfile|Jenkinsfile|Caddyfile|Podfile|Tiltfile|CODEOWNERS|LICENSE"
)
FILE_ENDINGS = (
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|mts|vue|svelte|go|rs|java|kt|swift|rb|php|cs|c|h|cc|cpp|zig|ex|sh|ps1|sql|"
    "md|mdx|mdc|rst|txt|json|jsonc|ya?ml|toml|ini|cfg|xml|html|css|scss|proto|tf|mk|gradle"
)


class Mention(NamedTuple):
    """Something that a text names, and where. `kind` is one of:

    path, entry (of a drawn tree), task, name, value (`given` for the key in `value`, which may be unknown),
    dependency (at the version `given`, if any), and code (any other quoted code).
    """

    value: str
    start: int
    end: int
    runner: str = ""  # a key of tasks.RUNNERS
    line: str = ""
    folder: str = ""  # where a command says that it runs
    kind: str = "path"
    given: str = ""
    given_at: int = 0
    place: str = ""  # the file or folder that the text says it is in; of a task, its workspace
    program: str = ""  # the words of a command that come before it
    is_guess: bool = False  # it may be an ordinary word: it counts only if the project has such a thing
    is_incidental: bool = False  # its loss makes the text stale, but its presence proves nothing

    @property
    def is_plain(self) -> bool:
        """Whether it is surely a claim about code. Prose has its "and/or", its "example.com" and its numbers."""
        if self.kind == "path":
            return not self.is_guess and (is_file_name(self.value) or self.value.endswith("/"))
        if self.kind == "dependency":
            return "." in self.given
        return bool(self.value) and self.kind != "code" and not self.is_guess

    def is_link(self, text: str) -> bool:
        """Whether it is the target of a markdown link."""
        return text.endswith("](", 0, self.start) and not text.endswith("\\](", 0, self.start)

    def spelling(self, text: str) -> str:
        """How a person is told of it."""
        return text[self.start : self.end] if self.kind == "task" else self.value

    def names_path(self, path: str) -> bool:
        """Whether it is that path of the checkout, or its end."""
        if self.kind not in ("path", "entry"):
            return False
        written = re.sub(r"^(?:\.\./|/|~/)+", "", posixpath.normpath(self.value.replace("\\", "/")))
        if self.kind == "entry" and self.place:
            written = written.removeprefix(self.place.rstrip("/") + "/")
        is_absolute = self.value.startswith(("/", "~")) or self.value[1:2] == ":"
        return f"/{path}".endswith(f"/{written}") or (is_absolute and f"/{written}".endswith(f"/{path}"))

    def names_symbol(self, symbol: str) -> bool:
        """A slash command is often handled by its name alone, and `cart.total` may be `Cart.total`."""
        of_type = self.value[:1].upper() + self.value[1:] if "." in self.value else ""
        return self.kind == "name" and symbol in (self.value, self.value.lstrip("/"), of_type)


def moved(found: list[Mention], by: int) -> list[Mention]:
    """The mentions of a piece of a text, with the offsets of the whole."""
    return [
        m._replace(start=m.start + by, end=m.end + by, given_at=m.given_at + by) if by else m for m in found
    ]


def arguments(claim: Mention, text: str) -> list[str]:
    """The parameters that a call names: its keywords, or all of them if it is long enough to be a signature."""
    call = re.match(r"\(([^()`]*)\)", text[claim.start + len(claim.value) : claim.end])
    given = [each.strip() for each in call[1].split(",")] if call else []
    if len(given) > 2 and all(map(str.isidentifier, given)):
        return given
    return [found[1] for each in given if (found := re.match(r"(\w+) ?=(?![=>])", each))]


def is_file_name(name: str) -> bool:
    """Whether a name is a file's, rather than an attribute's or a domain's."""
    return bool(re.search(rf"(?:^|/)(?!\.\w+\.\w+$)[^/]+\.(?:{FILE_ENDINGS})$|^(?:{BARE_NAMES})$", name))


def has_word(text: str, word: str) -> bool:
    """Whether a word is in a text other than as part of a longer one, in any letter case."""
    text, word, at = text.casefold(), word.casefold(), -1
    while word and (at := text.find(word, at + 1)) >= 0:
        before = text[at - 1 : at] if word[0].isalnum() else ""
        after = text[at + len(word) : at + len(word) + 1] if word[-1].isalnum() else ""
        # "v2" and "30s" have the numbers 2 and 30, and Chinese puts no space around a name.
        if not re.search("[0-9_]" if word[0].isdigit() else "[0-9_a-z]", before + after):
            return True
    return False
