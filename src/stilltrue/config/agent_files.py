"""A project's instruction files: which they are, what they import, and which a harness loads.

They may come from a stranger's repository, so no link or import is followed out of the project.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from stilltrue.base import decoding, fences, files, front_matter
from stilltrue.config import harnesses
from stilltrue.config.harnesses import Harness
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
RULE_FOLDERS = (
    *harnesses.every(lambda row: row.rule_folders),
    *(".agents/rules", ".agent/rules", ".github/instructions", ".clinerules", ".roo/rules", ".kiro/steering"),
    *(".kilocode/rules", ".continue/rules", ".amazonq/rules", ".augment/rules", ".trae/rules"),
    *(".aiassistant/rules", ".junie"),
)
_PROSE = ("", ".md", ".mdc", ".markdown", ".mdx", ".txt")
_IMPORT_DEPTH = 5
_MOST_FILES = 500
_MOST_BYTES = 4 << 20


def is_agent_file(path: str) -> bool:
    name = path.replace("\\", "/").rpartition("/")[2]
    is_named = name in _NAMES_IN_CAPITALS or (name.lower() in _NAMES and name.lower() != "agent.md")
    return is_named or is_rule(path)


def is_rule(path: str) -> bool:
    lower = "/" + path.replace("\\", "/").lower()
    return lower.endswith((".mdc", ".md")) and any(f"/{folder}/" in lower for folder in RULE_FOLDERS)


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


def with_imports(paths: Iterable[str], root: str | None) -> list[str]:
    """The files, then the prose that they bring in with `@path`. Only the person's own have no `root`."""
    found = {os.path.realpath(path): path for path in paths}
    level = list(found.values())
    for _ in range(_IMPORT_DEPTH):
        wanted, level = [target for path in level for target in _imported_by(path)], []
        for target in wanted:
            allowed = len(found) < _MOST_FILES and (root is None or stays_inside(target, root))
            if allowed and os.path.isfile(target) and os.path.realpath(target) not in found:
                found[os.path.realpath(target)] = target
                level.append(target)
    return list(found.values())


def visible_lines(text: str) -> Iterator[str]:
    """A file's lines without their comments."""
    in_comment = False
    for line in text.split("\n"):
        kept = ""
        while line:
            if in_comment:
                _, closed, line = line.partition("-->")
                in_comment = not closed
            else:
                before, opened, line = line.partition("<!--")
                kept += before
                if opened and kept.count("`") % 2:  # Quoted as code, it is only talked about.
                    kept, line = kept + opened + line, ""
                else:
                    in_comment = bool(opened)
        yield kept


def loaded_from_project(harness: Harness, root: str, folder: str) -> list[str]:
    """What a harness that runs in `folder` loads by itself: at its start, or once a rule's glob is touched."""
    steps = relative(folder, root).split("/") if stays_inside(folder, root) and folder != root else []
    found = []
    for depth in range(len(steps) + 1):
        found += _in_folder(harness, os.path.join(root, *steps[:depth]), root)
    found = [path for path in found if stays_inside(path, root)]
    return with_imports(found, root) if harness.follows_imports else found


def loaded_from_home(harness: Harness) -> list[str]:
    found = []
    for name in harness.user_files:
        path = os.path.join(harness.home(), os.path.expanduser(name))
        found += _rules_under(path) if name.endswith("/") else [path] * os.path.isfile(path)
    return with_imports(found, None) if harness.follows_imports else found


def loads_when_touched(harness: Harness, path: str, root: str) -> bool:
    """Whether `path` is a subfolder's own file, which the harness loads once the agent works there."""
    return harness.loads_subfolders and path in _named_in(harness, os.path.dirname(path), root)


def _in_folder(harness: Harness, folder: str, root: str) -> list[str]:
    places = [os.path.join(folder, *name.split("/")) for name in harness.rule_folders]
    rules = [path for place in places if stays_inside(place, root) for path in _rules_under(place)]
    return _named_in(harness, folder, root) + [
        path for path in rules if stays_inside(path, root) and _loads_unasked(path)
    ]


def _named_in(harness: Harness, folder: str, root: str) -> list[str]:
    names = _configured_names(harness, root) or harness.instruction_files
    paths = {name: os.path.join(folder, *name.split("/")) for name in names}
    present = {name: path for name, path in paths.items() if os.path.isfile(path)}
    return [
        path
        for name, path in present.items()
        if present.keys().isdisjoint(harness.displaced_by.get(name, ()))
    ]


def _configured_names(harness: Harness, root: str) -> list[str]:
    """The names that the project's settings, or else the person's, give to its instruction files."""
    for folder in (os.path.join(root, harness.folder), harness.home()) if harness.names_setting else ():
        path = os.path.join(folder, "settings.json")
        text = read(path) if folder == harness.home() or stays_inside(path, root) else ""
        if f'"{harness.names_setting}"' in text:
            # The file may hold comments, so it is not given to a JSON reader.
            value = text.partition(f'"{harness.names_setting}"')[2].lstrip(": \t\n")
            return value.partition("]")[0].split('"')[1::2] if value[:1] == "[" else value.split('"')[1:2]
    return []


def _rules_under(folder: str) -> list[str]:
    found = []
    for parent, _, names in os.walk(folder):
        found += [os.path.join(parent, name) for name in names if name.lower().endswith((".md", ".mdc"))]
    return sorted(found)[:_MOST_FILES]


def _loads_unasked(rule: str) -> bool:
    """False for a rule that waits until the person or the model asks for it."""
    is_cursors = "/.cursor/" in rule.replace(os.sep, "/")
    if is_cursors and not rule.lower().endswith(".mdc"):
        return False
    sections = front_matter.sections(front_matter.split(read(rule))[0])
    said = {key: "".join(lines).strip("[]\"' ").lower() for key, lines in sections.items()}
    # With front matter that only describes it, a Cursor rule is left to the model.
    always = said.get("alwaysapply", "false" if is_cursors and said else "true")
    asked_for = always.startswith("false") or said.get("trigger", "").startswith(("manual", "model_decision"))
    return not asked_for or said.get("globs", "") not in ("", "null")


def _imported_by(path: str) -> Iterator[str]:
    text = read(path)
    lines = list(visible_lines(text)) if "@" in text else []
    for line, in_fence in zip(lines, fences.fenced(lines), strict=True):
        if "@" in line and not in_fence:
            for word in " ".join(line.split("`")[::2]).replace("\\ ", "\0").split():
                name = word[1:].replace("\0", " ").partition("#")[0]
                if word[0] == "@" and name.isprintable() and os.path.splitext(name)[1].lower() in _PROSE:
                    yield os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))


def name_in(root: str, path: str) -> str:
    """The path from the root of the file that `path` is, or links to."""
    return os.path.relpath(os.path.realpath(path), root).replace(os.sep, "/")
