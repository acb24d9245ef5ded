"""What a file is to the checks, going by its path: code, configuration, or nothing that can bear out a name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from stilltrue.checks.generated import GENERATED

CODE, CONFIG, OTHER, PROSE = "code", "config", "other", ""
# Documents, recorded output and data.
PROSE_ENDINGS = (
    *(".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt", ".adoc", ".org", ".tex", ".po", ".pot"),
    *(".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".goosehints"),
    *(
        ".snap",
        "-snap",
        ".golden",
        ".stderr",
        ".stdout",
        ".log",
        ".patch",
        ".diff",
        ".map",
        ".min.js",
        ".min.css",
    ),
    *(".lock", "-lock.json", "-lock.yaml", ".sum", ".csv", ".tsv", ".jsonl", ".ipynb", ".svg"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".woff", ".woff2", ".ttf", ".wasm", ".mp4"),
    *(".zip", ".gz", ".tgz", ".jar", ".bin"),
)
# Not all of these have a grammar. A name that occurs in one of the others may well be defined there.
_CODE_ENDINGS = frozenset(
    {".py", ".pyi", ".pyx", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"}
    | {".astro", ".go", ".rs", ".java", ".cs", ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".dart", ".kt"}
    | {".kts", ".swift", ".scala", ".php", ".zig", ".groovy", ".rb", ".ex", ".exs", ".sh", ".bash", ".pl"}
    | {".pm", ".lua", ".hs", ".ml", ".clj", ".erl", ".r", ".R", ".jl", ".nim", ".m", ".mm", ".fs", ".vb"}
    | {".sql", ".proto", ".el", ".elm", ".sol", ".ps1", ".tf", ".graphql", ".f90", ".pas", ".cu", ".v", ".sv"}
)
_CONFIG_ENDINGS = frozenset(
    {".json", ".jsonc", ".json5", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".xml"}
    | {".env", ".editorconfig", ".csproj", ".props", ".plist", ".tfvars", ".flake8"}
)
_CONFIGURATION_FILES = 100
_PATHS = 1 << 16
_DOCUMENTS = ("readme", "changelog", "changes", "license", "news", "notice", "authors")
_PERIPHERAL = (
    r"(?i:(?:^|/)(?:_*tests?_*|specs?|e2e|_*fixtures?_*|testdata|_*mocks?_*|examples?|samples?|bench(?:marks?|es)?|docs?|vendor|"
    r"third.party|archived?|\.claude|\.cursor|\.agents)/|(?:^|/)test_|[._](?:test|spec|stories)\.)|Tests?\.\w+$"
)


def ending(path: str) -> str:
    name = path[path.rfind("/") + 1 :]
    return name[name.rfind(".") :] if "." in name else ""


def of(path: str) -> str:
    name, suffix = path[path.rfind("/") + 1 :].lower(), ending(path)
    if (name.endswith(PROSE_ENDINGS) and name != "cmakelists.txt") or name in _DOCUMENTS:
        return PROSE
    if suffix in _CODE_ENDINGS:
        return CODE
    is_config = (
        suffix in _CONFIG_ENDINGS or name.startswith(".env") or (name[:1] == "." and name.endswith("rc"))
    )
    return CONFIG if is_config else OTHER


@lru_cache(maxsize=_PATHS)
def is_searched(path: str) -> bool:
    return of(path) != PROSE and GENERATED.isdisjoint(path.split("/"))


@lru_cache(maxsize=_PATHS)
def is_peripheral(path: str) -> bool:
    """Whether a file is a test, an example or a copy: what it defines may be a stand-in for the real thing."""
    return bool(re.search(_PERIPHERAL, path))


def is_own_code(path: str) -> bool:
    return of(path) == CODE and not is_peripheral(path)


def configuration(paths: Iterable[str]) -> list[str]:
    """The project's own configuration among some paths, that nearest the root first."""
    near = (path for path in paths if path.count("/") <= 3 and of(path) == CONFIG)
    own = (path for path in near if not is_peripheral(path))
    return sorted(own, key=lambda path: (path.count("/"), path))[:_CONFIGURATION_FILES]


def module_names(path: str) -> list[str]:
    """What other code may call a file: its stem, and its folder's name."""
    folder, _, name = path.rpartition("/")
    return [name.partition(".")[0], folder.rpartition("/")[2]]
