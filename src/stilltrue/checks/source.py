"""How strongly one file bears out a name: it declares it, sets it, uses it, or only speaks of it."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import takewhile

from stilltrue.checks import file_types, line_numbers, syntax
from stilltrue.checks.memo import memoized
from stilltrue.checks.syntax import Definition, Kind, Occurrence, Use

ABSENT, QUOTED, USED, SET, DECLARED, PUBLIC = range(6)
ROLES = ("absent", "quoted", "used", "set", "declared", "public")

_NOWHERE = Occurrence(Use.COMMENT, "")
_ROLE_OF_USE = {Use.COMMENT: ABSENT, Use.TEXT: QUOTED, Use.STRING: SET}
_DECLARATIONS = (Kind.FUNCTION, Kind.TYPE, Kind.VARIABLE)
_MEMBERS = (*_DECLARATIONS, Kind.FIELD)
_BODY_LINES = 200
_LITERAL = re.compile(r"[/@]|(?<!:):(?!:)|[-.]\d")
_EMBEDDED = r"\s*(?:include |extend |use |\*)?([\w.:]+);?\s*"
_ENUM = r"(?i)enum\b|\btype \w+ ="
_SPREAD = r"\.\.\.|[\s\[({]\*\*?\w|[\])}\w] [+|] [\w\[({]|\bfor\b"
_FLAG_PARSER = r"(?i)option|argument|flag|\barg\b|\blong\b"
_BARE_FLAG_PARSER = r"(?i)flags?\b|\blong\b|\.option\("
_FLAG_ATTRIBUTE = r"#\[(?:arg|clap|bpaf|structopt)\(.*long"


class Source:
    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.type = file_types.of(path)
        self._text = text
        self._file = syntax.parse(text, path)

    @property
    def code(self) -> str:
        return self._file.code

    def role(self, symbol: str) -> int:
        return self.best(symbol)[0]

    @memoized
    def best(self, symbol: str) -> tuple[int, Occurrence]:
        """The strongest role that the symbol has here, and its first occurrence in that role."""
        *owners, name = parts(symbol)
        if symbol.startswith("--"):
            found = self._flags(symbol)
        else:
            found = [(self._role(each, symbol), each) for each in self._file.occurrences(symbol)]
        for each in self._file.occurrences(name) if owners else ():
            if each.definition and belongs(each.definition, owners[-1], self.path):
                found.append((self._role(each, name), each))
            elif each.use == Use.UNKNOWN and self._file.occurrences(owners[-1]):
                found.append((USED, each))
        return max([(ABSENT, _NOWHERE), *found], key=lambda pair: pair[0])

    def bases(self, owner: str) -> set[str]:
        """The types that one defined here builds on."""
        role, at = self.best(owner)
        if role < DECLARED:
            return set()
        first, *body = (at.definition.body if at.definition else at.context).strip().split("\n")[:_BODY_LINES]
        # Go embeds a type, and Ruby and PHP include one, by a line of the body.
        embedded = [found[1] for line in body if (found := re.fullmatch(_EMBEDDED, line))]
        unexported = embedded if self.path.endswith(".go") else []
        return {*re.findall(r"\b[A-Z]\w+", " ".join((first, *embedded))), *unexported} - {owner}

    def parameters(self, at: Occurrence) -> list[str]:
        """Those of a Python function, whose callers can name them. "**" stands for any keyword."""
        function = at.definition
        if not (function and function.kind == Kind.FUNCTION and self.path.endswith((".py", ".pyi"))):
            return []
        inside = (*function.parents, function.name)
        parameters = (each for each in self._file.definitions() if each.kind == Kind.PARAMETER)
        own = (each for each in parameters if each.parents == inside)
        return ["**" if f"**{each.name}" in each.body else each.name for each in own]

    def items(self, at: Occurrence) -> set[str]:
        """The words in a list, a table or an enum. "**" stands for those that it takes from elsewhere."""
        listed = at.definition
        if listed is None or listed.value is not None or self.type != file_types.CODE:
            return set()
        is_list = listed.kind == Kind.VARIABLE or (listed.kind == Kind.TYPE and re.search(_ENUM, at.context))
        if not (is_list and re.search(r"[,|]|\n.*\n|(?:=|enum \w+) [\[{]", listed.body)):
            return set()
        inside = listed.body.partition(listed.name)[2]
        return {*re.findall(r"[\w-]+", inside), *(["**"] if re.search(_SPREAD, inside) else ())}

    def imports(self, name: str) -> list[str]:
        """The statements that import a name."""
        return [each.context for each in self._file.occurrences(name) if each.use == Use.IMPORT]

    def refers_to(self, name: str, *, is_called: bool) -> bool:
        """Whether the file uses the name, other than as a parameter, a local or a field that it defines itself."""
        found = self._file.occurrences(name)
        lines = [each.context for each in found if each.use == Use.CODE]
        if any(f"{name}(" in line or f"{name}<" in line for line in lines):
            return True
        return bool(lines) and not is_called and not any(each.definition for each in found)

    def uses_unqualified(self, name: str) -> bool:
        """Whether the file calls the name, or gives it type arguments, with no owner before it and no definition."""
        found, use = self._file.occurrences(name), rf"(?<![\w.:>]){re.escape(name)}[(<]"
        is_used = any(each.use == Use.CODE and re.search(use, each.context) for each in found)
        return is_used and not any(each.definition for each in found)

    def decorators(self, symbol: str) -> list[str]:
        """The decorators, annotations and attributes on the lines over a definition."""
        first = self.best(symbol)[1].line or 1
        above = (line.strip() for line in reversed(self._lines[: first - 1]))
        return list(takewhile(lambda line: line.startswith(("@", "#[", "[")), above))

    def cannot_tell(self, symbol: str) -> bool:
        """Whether the name stands in code that no parser reads, and so may be defined there."""
        found = self._file.occurrences(parts(symbol)[-1]) if self.type == file_types.CODE else []
        return any(each.use == Use.UNKNOWN for each in found)

    def _role(self, found: Occurrence, word: str) -> int:
        if definition := found.definition:
            # Rust's `mod NAME;` only says that there is such a file.
            if definition.kind not in _DECLARATIONS or f"mod {word};" in found.context:
                return SET
            return PUBLIC if definition.is_public else DECLARED
        if self.path.endswith(".sh") and re.match(
            rf"\s*(?:[\w-]+ ?\| ?)*{re.escape(word)}(?: ?\| ?[\w-]+)*\)", found.context
        ):
            return SET  # a branch of `case`
        # In a configuration's value or a template, a word of a string is run or filled in.
        is_live = (
            self.type == file_types.CONFIG or f"${word}" in found.context or f"{{{word}" in found.context
        )
        return USED if found.use == Use.TEXT and is_live else _ROLE_OF_USE.get(found.use, USED)

    def _flags(self, flag: str) -> list[tuple[int, Occurrence]]:
        found = []
        for spelling in dict.fromkeys((flag, *flag_words(flag))):
            for each in self._file.occurrences(spelling):
                if each.use != Use.COMMENT:
                    mention = USED if spelling == flag else QUOTED
                    found.append((DECLARED if self._declares_flag(each, spelling) else mention, each))
        return found

    def _declares_flag(self, found: Occurrence, spelling: str) -> bool:
        """Whether a parser of arguments is told of a flag here, with its dashes or without."""
        is_code = bool(found.line) and self.type == file_types.CODE
        if spelling.startswith("--"):
            if re.match(rf"\s*(?:-\w *\| *)?{re.escape(spelling)}(?:=\*)?(?: *\| *-\w)?\)", found.context):
                return True  # a branch of a shell's `case`
            if not (is_code and (found.use in (Use.STRING, Use.TEXT) or found.definition)):
                return False
            before = found.context.partition(spelling)[0]
            return bool(re.search(_FLAG_PARSER, before)) or self._is_under(_FLAG_PARSER, found, 2)
        if found.use == Use.STRING or f'long:"{spelling}"' in found.context:  # the tag of a field in Go
            return is_code and bool(re.search(_BARE_FLAG_PARSER, found.context))
        is_field = found.definition and self.path.endswith(".rs")
        return bool(is_field) and self._is_under(_FLAG_ATTRIBUTE, found, 1)

    def _is_under(self, pattern: str, found: Occurrence, count: int) -> bool:
        """Whether one of the lines before an occurrence matches, other than in a comment of its own."""
        end = (found.line or 1) - 1
        above = self._lines[max(end - count, 0) : end]
        return any(re.search(pattern, line) and not line_numbers.is_comment(line) for line in above)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")


@lru_cache(maxsize=256)
def read(text: str, path: str) -> Source:
    return Source(text, path)


def belongs(definition: Definition, owner: str, path: str) -> bool:
    """Whether a definition is a member of a type, a table or the file's own module."""
    parents = definition.parents if definition.kind in _MEMBERS else definition.parents[-1:]
    if not parents:
        return owner in file_types.module_names(path)
    return owner in ".".join(parents).split(".")


def parts(symbol: str) -> list[str]:
    """`Cart.total`, `Cart::total` and `Cart#total` alike."""
    return [symbol] if is_literal(symbol) else re.split(r"\.|::|#", symbol)


def is_literal(symbol: str) -> bool:
    """Whether a name can only be written as a string, as a route or a model's is."""
    return not symbol.startswith("--") and bool(_LITERAL.search(symbol))


def flag_words(flag: str) -> list[str]:
    """The spellings that a parser of arguments may derive `--dry-run` from."""
    first, *rest = flag[2:].split("-")
    return list(dict.fromkeys((flag[2:], "_".join((first, *rest)), first + "".join(map(str.title, rest)))))
