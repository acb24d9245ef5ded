"""How one file has a name: declared, set, used, or only spoken of. It goes by patterns, in any language."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache

from stilltrue.checks import file_types
from stilltrue.checks.languages import LANGUAGES, PYTHON

ABSENT, QUOTED, USED, SET, DECLARED, PUBLIC = range(6)
ROLES = ("absent", "quoted", "used", "set", "declared", "public")

_OCCURRENCES = 200
_REACH = 300  # characters either side of a name that can say what it is
_BLOCK_LINES = 200
_NOT_CODE = {
    file_types.CONFIG: r"""(?m)"(?:[^"\\\n]|\\.)*+"|(?:^|(?<=\s))(?:#|//)[^\n]*|^;[^\n]*|<!--[\s\S]*?-->""",
    file_types.OTHER: r"(?m)(?:^|(?<=\s))(?:#(?![\w\[])|//|-- |;;)[^\n]*|/\*\s[\s\S]*?\*/|<!--[\s\S]*?-->",
}
_KEYWORD = re.compile(
    r"(?:^|[\s;{(])(?:def|defp|defmodule|defmacro|class|module|function ?\*?|fn|fun|func(?: \([^()]*\))?|"
    r"interface|struct|enum|trait|type|typealias|union|record|object|protocol|namespace|mod|macro_rules!|"
    r"#define|sub|message|service|rpc|model)\s+(?:<[^<>]*> )?(?:\w+(?:\.|::))*$"
)
_VARIABLE = re.compile(r"(?:^|[\s;{(])(?:const|let|var|val|static)(?: mut)? +$")
_IMPORT = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))? )?use |import\b|from \S+ import |using |export (?:type )?[{*])|.*\brequire\("
)
_LEADING = re.compile(
    r"(?:^|[{;,])\s*((?:[\w<>\[\].,?@*&:()]+ +){0,8})[*&#@$]*(?:self\.|this\.|exports\.|\w+::)?$"
)
_STATEMENT = re.compile(
    r"\b(?:return|new|throw|else|await|yield|case|assert|if|while|for|in|not|and|or|match|raise)\b"
)
_SIGNATURE = re.compile(
    r"\??\s*(?:<[^()\n]*>)?\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)(\s*(?:\{|=>|throws |const\b|async\b)|: *\S|;)"
)
_FUNCTION_VALUE = re.compile(r"\s*[:=]\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)(?::[^=;\n]+)?|\w+)\s*=>)")
_ASSIGNED = re.compile(r"[?!]?(?:, *\w+)*[ \t]*(?::(?!:)|[?+]?=(?![=>]))")
_TYPE_HEADER = re.compile(r"\b(?:enum|struct|interface)\b|^(?:const|var|type) \($")
_FLAG_DEFINITION = re.compile(r"(?i)option|argument|flag|\barg\b|\blong\b")
_LITERAL = re.compile(r"[/@]|(?<!:):(?!:)|[-.]\d")
_PARAMETERS = re.compile(r"\w+(?:\[[^()]*\])?\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)")
_CLOSERS = (")", "]", "}", ">", "{")


class Source:
    """One file. `code` is its text with the comments blanked, and `bare` with the strings blanked too."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.type = file_types.of(path)
        self._language = LANGUAGES.get(file_types.ending(path))
        pattern = self._language.not_code if self._language else _NOT_CODE.get(self.type, "(?!)")
        code, bare, position = list[str](), list[str](), 0
        for found in re.finditer(pattern, text):
            before, piece = text[position : found.start()], found[0]
            blank = (
                "\n".join([" " * len(line) for line in piece.split("\n")])
                if "\n" in piece
                else " " * len(piece)
            )
            is_docstring = (
                self._language is PYTHON and piece[:3] in ('"""', "'''") and _starts_statement(before)
            )
            is_comment = is_docstring or piece[0] in "#;<-" or piece[:2] in ("//", "/*")
            code += (before, blank if is_comment else piece)
            bare += (before, blank if is_comment else '"' + blank[1:])
            position = found.end()
        self.code = "".join((*code, text[position:]))
        self.bare = "".join((*bare, text[position:]))

    def role(self, symbol: str) -> int:
        return self.best(symbol)[0]

    def best(self, symbol: str) -> tuple[int, int]:
        """The strongest role that the symbol has here, and where."""
        if symbol.startswith("--"):
            return self._flag(symbol)
        *owners, name = parts(symbol)
        best = (ABSENT, 0)
        if owners and (whole := next(self.occurrences(symbol), -1)) >= 0:
            best = (SET if self.type == file_types.CONFIG or self._is_literal(whole, symbol) else USED, whole)
        for at in self.occurrences(name):
            role = self.role_at(at, name)
            if role > best[0] and (not owners or (role >= SET and self._belongs(at, owners[-1]))):
                best = (role, at)
                if role == PUBLIC:
                    break
        return best

    def occurrences(self, name: str) -> Iterator[int]:
        """Where the name stands as a whole word, outside comments."""
        code, at = self.code, -1
        joiners = "_-" if "-" in name or self.type == file_types.CONFIG else "_"
        for _ in range(_OCCURRENCES):
            if (at := code.find(name, at + 1)) < 0:
                return
            around = code[at - 1 : at] + code[at + len(name) : at + len(name) + 1]
            if not any(char.isalnum() or char in joiners for char in around):
                yield at

    def line_at(self, at: int) -> str:
        return self.code[self.code.rfind("\n", 0, at) + 1 : _line_end(self.code, at)]

    def headers(self, at: int) -> Iterator[str]:
        """The lines that open the blocks around a place, innermost first, and then its [section]."""
        text = self.code if self.type == file_types.CONFIG else self.bare
        end = text.rfind("\n", 0, at)
        depth = _indent(text[end + 1 : at + 1])
        sectioned = self.type == file_types.CONFIG and file_types.ending(self.path) != ".json"
        while end > 0 and (depth or sectioned):
            start = text.rfind("\n", 0, end)
            line, end = text[start + 1 : end], start
            if sectioned and line.startswith("["):
                yield line
                return
            words = line.strip()
            is_header = (
                words and not words.startswith(_CLOSERS) and words not in ("public:", "private:", "where")
            )
            if is_header and _indent(line) < depth:
                depth = _indent(line)
                yield words

    def block(self, at: int) -> list[str]:
        """The line at a place, and those that are indented under it."""
        start = self.code.rfind("\n", 0, at) + 1
        first, *rest = self.code[start : start + 100 * _BLOCK_LINES].split("\n")[:_BLOCK_LINES]
        lines = [first]
        for line in filter(str.strip, rest):
            if _indent(line) <= _indent(first) and not line.lstrip().startswith(_CLOSERS):
                break
            if _indent(line) < _indent(first):
                break
            lines.append(line)
        return lines

    def digest(self, at: int) -> str:
        """A short hash of a block, which no formatter changes."""
        tokens = re.sub(r"""[\s,;'"()]+""", "", "".join(self.block(at)))
        return f"{zlib.crc32(tokens.encode(errors='replace')):08x}"

    def is_type(self, at: int) -> bool:
        before = self.bare[self.bare.rfind("\n", 0, at) + 1 : at]
        return bool(
            re.search(r"\b(?:class|interface|struct|enum|trait|type|module|mod|object|namespace) +$", before)
        )

    def parameters(self, at: int) -> list[str]:
        """Those of the Python function whose name is at a place. "**" stands for any keyword."""
        is_function = self._language is PYTHON and self.bare.endswith("def ", 0, at)
        found = _PARAMETERS.match(self.bare, at) if is_function else None
        return re.findall(r"(?:^|,)\s*(\*\*|\w+)", found[1]) if found else []

    def imports(self, name: str) -> list[str]:
        """The statements that import a name, each as far as the module that it names."""
        found = []
        for at in self.occurrences(name):
            line = self.line_at(at)
            if _IMPORT.match(line):
                found.append(line)
            elif _IMPORT.match(header := next(self.headers(at), "")):
                found.append(header + self.line_at(max(at, self.code.find("}", at, at + 2000))))
        return found

    def calls(self, name: str) -> bool:
        return any(self.bare.startswith((name + "(", name + "<"), at) for at in self.occurrences(name))

    def role_at(self, at: int, name: str) -> int:
        end = at + len(name)
        if self.type == file_types.CONFIG:
            is_key = re.match(r"""["']?[ \t]*[:=\].>]""", self.code[end : end + 40])
            return SET if is_key or self._is_literal(at, name) else USED
        if not self.bare.startswith(name, at):
            if self._is_literal(at, name):
                return SET
            return USED if self.code[at - 1] in "${" else QUOTED
        start = self.bare.rfind("\n", 0, at) + 1
        before, after = self.bare[max(start, at - _REACH) : at], self.bare[end : end + 4 * _REACH]
        if _IMPORT.match(before):
            return USED
        variable, keyword = _VARIABLE.search(before), _KEYWORD.search(before)
        exported = before.lstrip().startswith(("export ", "pub ", "public "))
        if (
            keyword
            and after[:1] not in (",", ".", ")")
            and not (keyword[0].strip() == "type" and after[:1] == "\n")
        ):
            return PUBLIC if exported else DECLARED
        if variable:
            if re.match(r"\s*=\s*(?:require|await import)\(", after):
                return USED
            is_local = before[0].isspace() and not _FUNCTION_VALUE.match(after)
            return PUBLIC if exported else SET if is_local else DECLARED
        if after[:2] == " =" and before.endswith(("self.", "this.", "exports.", "prototype.")):
            return SET
        leading = _LEADING.search(before)
        if leading is None or _STATEMENT.search(leading[1]) or leading[1].endswith((": ", ") ")):
            return USED
        return self._member_role(at, leading[1].strip(), before, after, exported)

    def _member_role(self, at: int, modifiers: str, before: str, after: str, exported: bool) -> int:
        """The role of a name with no keyword before it, but at most a type and modifiers."""
        signature = _SIGNATURE.match(after) if self._language is not PYTHON else None
        if (signature and (signature[1] != ";" or modifiers)) or _FUNCTION_VALUE.match(after):
            return PUBLIC if exported else DECLARED
        if _ASSIGNED.match(after) or (modifiers and after.startswith((";", " {"))):
            return DECLARED if not before or "static" in modifiers else SET
        if not before.strip() and _TYPE_HEADER.search(next(self.headers(at), "")):
            return SET
        return USED

    def _is_literal(self, at: int, name: str) -> bool:
        quote = self.code[at - 1 : at]
        return quote in ("'", '"', "`") and self.code.startswith(quote, at + len(name))

    def _belongs(self, at: int, owner: str) -> bool:
        """Whether what is defined at a place is a member of a class, a table or the file's own module."""
        headers = list(self.headers(at))
        around = [self.code[self.code.rfind("\n", 0, at) + 1 : at], *headers]
        # What a class extends is not its name.
        around = [re.split(r" (?:extends|implements) |(?<=\w)\(", line)[0] for line in around]
        if any(owner in re.findall(r"[\w-]+", line) for line in around):
            return True
        return not headers and owner in file_types.module_names(self.path)

    def _flag(self, flag: str) -> tuple[int, int]:
        """A flag is declared where a parser of arguments is told of it, with its dashes or without."""
        best = (ABSENT, 0)
        for spelling in dict.fromkeys((flag, *flag_words(flag))):
            for at in self.occurrences(spelling):
                line = self.line_at(at)
                above = self.code[max(0, at - 120) : at].split("\n")[-3:] if self._language else []
                if spelling == flag:
                    in_case = re.match(rf"\s*(?:-\w *\| *)?{re.escape(flag)}(?:=\*)?(?: *\| *-\w)?\)", line)
                    quoted = not self.bare.startswith(flag, at)
                    defined = in_case or (quoted and _FLAG_DEFINITION.search(" ".join(above)))
                elif self._is_literal(at, spelling):
                    defined = self._language and re.search(r"(?i)flags?\b|\blong\b|\.option\(", line)
                else:
                    defined = re.search(
                        r"#\[(?:arg|clap|bpaf|structopt)\(.*long.*\n[ \tpub]*$", "\n".join(above)
                    )
                if defined:
                    return DECLARED, at
                best = max(best, (USED if spelling == flag else QUOTED, at))
        return best


@lru_cache(maxsize=512)
def read(text: str, path: str) -> Source:
    return Source(text, path)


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


def _starts_statement(before: str) -> bool:
    return not before.rpartition("\n")[2].strip(" \tr") and not before.rstrip().endswith(("(", ",", "="))


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
