"""How each language spells a definition, and what in it is not code. Data only.

In a definition, NAME stands for the symbol. It is matched, line by line, against source whose comments and
strings have been blanked.
"""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    not_code: str  # each alternative starts with a plain character, which lets `re` skip ahead
    definitions: tuple[str, ...]


_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n]{1,9}?)'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)'
_SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"#[^\n]*"
_REGEX = r"/(?:(?<=[=(,:] /)|(?<=\(/))(?![/*])(?:[^/\\\n]|\\.){1,200}+/"
_TEMPLATE = r"`(?:[^`\\]|\\[\s\S])*+`"
for _ in range(2):  # a template may hold templates
    _TEMPLATE = rf"`(?:[^`\\$]|\\[\s\S]|\$\{{(?:[^`{{}}]|{_TEMPLATE}|\{{[^`{{}}]*+\}})*+\}}|\$)*+`"
_PARAMETERS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_MEMBER = r"\benum\s[^{};]{0,200}\{(?:[^{};]{0,20000}?,)?\s*(?:@\w+\s+)*NAME\s*[,;=({}]"
_TYPED = (  # a type and then the name, where a keyword and then the name would be a use
    r"(?:^|[{;])[ \t]*(?:[\w<>\[\].,?@*&:]+[ \t]+){0,12}?"
    r"(?!(?:return|new|throw|else|await|yield|case|assert|import|package|using|goto|delete)\b)"
    r"[A-Za-z_][\w<>\[\].,?*&:]*+(?<![,:.])[ \t]+[*&]*(?:\w+::)*"
)

PYTHON = Language(
    rf"{_HASH}|{_TRIPLE}|'''[\s\S]*?(?:'''|\Z)|{_DOUBLE}|{_SINGLE}",
    (
        r"^[ \t]*(?:async[ \t]+def|def|class|type)[ \t]+NAME",
        r"^(?:\w+, *)*NAME(?:, *\w+)*[ \t]*(?::[^=\n]+$|(?::[^=\n]+)?=(?!=))",
        # Indented, a line that ends in a comma is an argument or a parameter.
        r"^[ \t]+(?:self\.)?NAME(?:: [^=\n]*[^=,\s(]$|(?:: [^=\n]+)? = (?![^\n]*,$))",
    ),
)
JAVASCRIPT = Language(
    rf"{_SLASHES}|{_REGEX}|{_DOUBLE}|{_SINGLE}|{_TEMPLATE}",
    (
        r"\b(?:function[\s*]+|(?:class|interface|enum|namespace)\s+)NAME",
        r"\b(?:const|let|var)\s+NAME(?!\s*=\s*(?:require|await import)\()",
        r"\bexport\s+const\s+[{\[][^=;]{0,500}NAME[^=;]{0,500}=",
        r"(?<!import )\btype\s+NAME\s*[=<]",
        r"(?:^|[{},;])[ \t]*(?:(?:public|private|protected|static|async|get|set|override|abstract)\s+)*[*#]?"
        rf"NAME\s*(?:<[^()\n]*>)?{_PARAMETERS}\s*(?::[^;{{}}\n]+[;{{]|:\s*\{{|\{{)",
        rf"NAME\s*[:=]\s*(?:async\s*)?(?:function\b|(?:{_PARAMETERS}(?::[^=;\n]+)?|\w+)\s*=>)",
        r"\b(?:exports|prototype|this|window|globalThis)\.NAME\s*=(?!=)",
        r"^[ \t]*(?:(?:public|private|protected|static|readonly)\s+)+NAME",
        _MEMBER,
    ),
)
GO = Language(
    rf"{_SLASHES}|{_DOUBLE}|{_CHARACTER}|`[^`]*+`",
    (
        r"^func\s+(?:\([^)]*\)\s*)?NAME",
        r"\b(?:type|var|const)\s+(?:\w+, *)*NAME",
        r"^(?:type|var|const) \((?:\n(?!\))[^\n]*+){0,2000}?\n[ \t]+(?:\w+, *)*NAME(?![.(:])",
        r"\b(?:struct|interface) \{(?:\n(?!\})[^\n]*+){0,2000}?\n[ \t]+(?:\w+, *)*NAME[ \t(,]",
    ),
)
RUST = Language(
    rf'{_SLASHES}|r(?<!\wr)(#+)"[\s\S]*?(?:"\1|\Z)|"(?:[^"\\]|\\[\s\S])*+"|{_CHARACTER}',
    (
        r"(?:(?<![*'])\b(?:fn|struct|enum|union|trait|type|mod|const|static(?:\s+mut)?)|\bmacro_rules!)\s+NAME",
        r"^[ \t]*pub(?:\([^)]*\))?\s+NAME\s*:",
        r"\benum\s[^{};]{0,200}\{(?:\n(?!\})[^\n]*+){0,2000}?\n[ \t]+NAME(?!:)",
        _MEMBER,
    ),
)
JAVA = Language(  # and the other languages that put a type before a name
    rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_CHARACTER}",
    (
        r"\b(?:class|interface|enum|record|struct|union|namespace|define)\s+NAME",
        rf"{_TYPED}NAME\s*(?:[(;{{\[]|=(?!=))",
        rf"^(?:\w+::)*NAME{_PARAMETERS}\s*\{{|\}}\s*NAME\s*;",
        _MEMBER,
    ),
)
KOTLIN = Language(  # and the other languages that put a keyword before a name
    rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}",
    (
        r"\b(?:fun|func|def|function|class|interface|protocol|struct|enum|object|trait|typealias|val|var|let|"
        r"const|fn)\s+(?:<[^>\n]*>\s*)?(?:\w+\.)?NAME",
        _MEMBER,
    ),
)
RUBY = Language(  # and the other languages with # comments
    rf"{_HASH}|{_DOUBLE}|{_SINGLE}",
    (
        r"\b(?:def|defp|defmodule|defmacro|class|module|function|sub)\s+(?:\w+(?:\.|::))*NAME",
        r"^[ \t]*(?:export )?NAME[ \t]*(?:=(?!=)|\(\)\s*\{)",
    ),
)

LANGUAGES = {
    ending: language
    for language, endings in (
        (PYTHON, ".py .pyi .pyx"),
        (JAVASCRIPT, ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro"),
        (GO, ".go"),
        (RUST, ".rs"),
        (JAVA, ".java .cs .c .h .cc .cpp .cxx .hpp .dart"),
        (KOTLIN, ".kt .kts .swift .scala .php .zig .groovy"),
        (RUBY, ".rb .ex .exs .sh .bash .pl .pm"),
    )
    for ending in endings.split()
}
# Source that no definition above can read. A name that occurs in one may well be defined there.
UNREAD = frozenset(
    {".lua", ".hs", ".ml", ".clj", ".erl", ".r", ".jl", ".nim", ".m", ".mm", ".fs", ".vb", ".sql", ".proto"}
    | {".el", ".elm", ".sol", ".ps1", ".tf", ".graphql", ".ipynb", ".f90", ".pas", ".cu", ".v", ".sv"}
)
