"""A project's instruction files: which they are, and what they import.

They may come from a stranger's repository, so no link or import is followed out of the project.
"""

import os
import re
from collections.abc import Iterable, Iterator

from stilltrue.base import decoding, fences, files
from stilltrue.config import harnesses
from stilltrue.config.workspace import git_root
from stilltrue.errors import StilltrueError

# Those of the agents that have no hooks of ours come after the harnesses' own.
_NAMES = frozenset(
    {
        *(path.rpartition("/")[2].lower() for path in harnesses.every(lambda row: row.instruction_files)),
        *("copilot-instructions.md", ".windsurfrules", ".clinerules", ".roorules", ".goosehints", ".rules"),
    }
)
# In lower case, these are more often a page of some manual.
_NAMES_IN_CAPITALS = ("AGENT.md", "QWEN.md", "WARP.md", "CRUSH.md")
_LONE_FILES = ("/.windsurf/global_rules.md", "/.devin/global_rules.md")
# Serena's and Cline's.
MEMORY_FOLDERS = (".serena/memories", "memory-bank")
RULE_FOLDERS = (
    *harnesses.every(lambda row: row.rule_folders),
    *(".agents/rules", ".agent/rules", ".github/instructions", ".clinerules", ".roo/rules", ".kiro/steering"),
    *(".kilocode/rules", ".continue/rules", ".amazonq/rules", ".augment/rules", ".trae/rules"),
    *(".aiassistant/rules", ".junie", ".ruler", ".rulesync"),
)
# Agent files below these are about another project, or are a test's input.
_VENDORED = frozenset(
    ("vendor", "vendored", "third_party", "third-party", "thirdparty", "fixtures", "__fixtures__", "testdata")
)
_PROSE = ("", ".md", ".mdc", ".markdown", ".mdx", ".txt")
_SURE_HOPS, _MOST_HOPS = 4, 5
_BEFORE_A_PATH, _AFTER_A_PATH = "([*\"'", ".,;:!?)]*\"'"
# A comment that is quoted as code is only talked about.
_CODE_OR_COMMENT = r"(?s)(?P<code>`[^`\n]*`)|<!--.*?(?:-->|\Z)"
MOST_FILES = 500
_MOST_BYTES = 4 << 20


def is_agent_file(path: str) -> bool:
    name = path.replace("\\", "/").rpartition("/")[2]
    is_named = name in _NAMES_IN_CAPITALS or (name.lower() in _NAMES and name.lower() != "agent.md")
    return is_named or is_rule(path) or is_memory(path)


def is_rule(path: str) -> bool:
    return _is_page_under(path, RULE_FOLDERS) or _lowered(path).endswith(_LONE_FILES)


def is_memory(path: str) -> bool:
    """Whether it is a page of another tool's memory. A whole project may have such a folder's name."""
    if not _is_page_under(path, MEMORY_FOLDERS):
        return False
    root = git_root(os.path.dirname(path))
    return not root or _is_page_under(name_in(root, path), MEMORY_FOLDERS)


def is_vendored(name: str) -> bool:
    """`name` starts from the folder that is being searched, which may itself be a vendored one."""
    return not _VENDORED.isdisjoint(_lowered(name).split("/")[:-1])


def _is_page_under(path: str, folders: Iterable[str]) -> bool:
    lower = _lowered(path)
    return lower.endswith((".mdc", ".md")) and any(f"/{folder}/" in lower for folder in folders)


def _lowered(path: str) -> str:
    return "/" + path.replace("\\", "/").lower()


def is_skill(path: str) -> bool:
    """Whether it is a skill that a project gives its own agents, as `.claude/skills/NAME/SKILL.md` is."""
    *folders, name = path.replace("\\", "/").lower().split("/")
    tools = (folders[at - 1] for at in range(1, len(folders)) if folders[at] == "skills")
    return name == "skill.md" and any(tool.startswith(".") for tool in tools)


def stays_inside(path: str, root: str) -> bool:
    """Whether a path leads into the project's own files, with every link followed."""
    real, root = os.path.realpath(path), os.path.join(os.path.realpath(root), "")
    return os.path.join(real, "").startswith(root) and ".git" not in real[len(root) :].lower().split(os.sep)


def named_by_person(path: str) -> tuple[str, str]:
    """A path that the person has named, in full, and the folder that its links and imports may not leave."""
    real = os.path.realpath(path)
    folder, name = (real, "") if os.path.isdir(path) else os.path.split(path)
    folder = os.path.realpath(folder)
    root = git_root(folder)
    if not root:
        # Outside a repository a link is the person's own, as from ~/.claude into their dotfiles.
        return real, os.path.dirname(real) if name else real
    if os.path.islink(path) and name and not stays_inside(path, root):
        raise StilltrueError(
            "bad-file", f"{path} is a link that leads out of its project. Name its target instead."
        )
    return os.path.normpath(os.path.join(folder, name)), root


def relative(path: str, root: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")


def read(path: str) -> str:
    """Empty for a file that cannot be read, or is too large for a hook."""
    try:
        fits = os.path.isfile(path) and os.path.getsize(path) <= _MOST_BYTES
        return decoding.decode(files.read(path) or b"", "replace") if fits else ""
    except OSError:
        return ""


def with_imports(paths: Iterable[str], root: str | None, *, surely: bool = False) -> list[str]:
    """The files, then the prose that they bring in with `@path`. Only the person's own have no `root`.

    `surely` keeps to what every harness follows: no fifth hop, and no path that punctuation touches.
    """
    found = {os.path.realpath(path): path for path in paths}
    level = list(found.values())
    for _ in range(_SURE_HOPS if surely else _MOST_HOPS):
        wanted, level = [target for path in level for target in _imported_by(path, surely)], []
        for target in wanted:
            allowed = len(found) < MOST_FILES and (root is None or stays_inside(target, root))
            if allowed and os.path.isfile(target) and os.path.realpath(target) not in found:
                found[os.path.realpath(target)] = target
                level.append(target)
    return list(found.values())


def visible_lines(text: str) -> list[str]:
    """A file's lines without their comments."""
    if "<!--" in text:
        text = re.sub(_CODE_OR_COMMENT, lambda found: found["code"] or "\n" * found[0].count("\n"), text)
    return text.split("\n")


def _imported_by(path: str, surely: bool) -> Iterator[str]:
    text = read(path)
    lines = visible_lines(text) if "@" in text else []
    for line, in_fence in zip(lines, fences.fenced(lines), strict=True):
        if "@" in line and not in_fence:
            for word in " ".join(line.split("`")[::2]).replace("\\ ", "\0").split():
                bare = word if surely else word.lstrip(_BEFORE_A_PATH).rstrip(_AFTER_A_PATH)
                name = bare[1:].replace("\0", " ").partition("#")[0]
                if bare[:1] == "@" and name.isprintable() and os.path.splitext(name)[1].lower() in _PROSE:
                    yield os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))


def name_in(root: str, path: str) -> str:
    """The path from the root of the file that `path` is, or links to. One that lies elsewhere, in full."""
    real = os.path.realpath(path)
    return relative(real, root) if real.startswith(os.path.join(root, "")) else real
