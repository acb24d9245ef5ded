"""Which instruction files a harness is known to load, and how much of each. What is in doubt is left out."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from stilltrue.base import decoding, files
from stilltrue.config import agent_files
from stilltrue.config.agent_files import read, stays_inside
from stilltrue.config.harnesses import HARNESSES, Harness


def loaded_from_project(harness: Harness, root: str, folder: str) -> list[str]:
    """What a harness that runs in `folder` loads by itself: at its start, or once a rule's glob is touched."""
    is_below = stays_inside(folder, root) and folder != root
    steps = agent_files.relative(folder, root).split("/") if is_below else []
    found = []
    for depth in range(len(steps) + 1):
        found += _in_folder(harness, os.path.join(root, *steps[:depth]), root)
    found = _not_excluded(harness, root, [path for path in found if stays_inside(path, root)])
    if harness.follows_imports:
        return _not_excluded(harness, root, agent_files.with_imports(found, root, surely=True))
    return found


def loaded_texts(harness: Harness, root: str, folder: str) -> list[str]:
    """What the model is shown of the person's files, and of the project's at `root`, if there is one."""
    texts = [*map(read, _loaded_from_home(harness, root))]
    texts += _shown_parts(harness, root, folder).values() if root else ()
    return [text for text in texts if not _is_scoped(text)]


def loads_when_touched(harness: Harness, path: str, root: str) -> bool:
    """Whether `path` is a subfolder's own file or a rule with globs, which loads once the agent works there."""
    folder = os.path.dirname(path)
    named = _named_in(harness, folder, root) if harness.loads_subfolders else []
    is_rule = any(stays_inside(path, os.path.join(root, name)) for name in harness.rule_folders)
    named += _rules_under(folder) if is_rule and _is_scoped(read(path)) else []
    return path in named and bool(_not_excluded(harness, root, [path]))


def cut_in(path: str, root: str) -> tuple[int, str] | None:
    """The first line of a project's file that a harness which loads the file never sees, and words that say so."""
    for harness in HARNESSES.values():
        parts = _shown_parts(harness, root, os.path.dirname(path)) if harness.most_bytes else {}
        for loaded, shown in parts.items():
            if os.path.realpath(loaded) == os.path.realpath(path) and shown.strip() != read(path).strip():
                line = shown.count("\n") + 1
                return line, (
                    f"{harness.name} stops reading at line {line}: it loads {_most_bytes(harness, root):,} bytes"
                    f" of a project's instructions (its setting {harness.bytes_setting})"
                )
    return None


def _shown_parts(harness: Harness, root: str, folder: str) -> dict[str, str]:
    """By path, the whole lines that fit in what the harness allows for all of a project's files together."""
    paths = loaded_from_project(harness, root, folder)
    if not harness.most_bytes:
        return {path: read(path) for path in paths}
    room, parts = _most_bytes(harness, root), {}
    for path in paths:
        text = read(path)
        data = files.read(path) or b"" if text else b""
        if len(data) > room:
            start = decoding.decode(data[:room], "ignore")
            text = start[: start.rfind("\n") + 1]
        parts[path], room = text, max(room - len(data), 0)
    return parts


def _most_bytes(harness: Harness, root: str) -> int:
    chosen = [value for values in _setting(harness, root, harness.bytes_setting) for value in values]
    return min(map(int, filter(str.isdecimal, chosen)), default=harness.most_bytes)


def _loaded_from_home(harness: Harness, root: str) -> list[str]:
    found, home = [], harness.home()
    for name in harness.user_files:
        path = os.path.join(home, os.path.expanduser(name))
        rivals = [os.path.join(home, rival) for rival in harness.displaced_by.get(name, ())]
        if name.endswith("/"):
            found += _rules_under(path)
        elif os.path.isfile(path) and not any(map(os.path.isfile, rivals)):
            found.append(path)
    found = _not_excluded(harness, root, found)
    return agent_files.with_imports(found, None, surely=True) if harness.follows_imports else found


def _in_folder(harness: Harness, folder: str, root: str) -> list[str]:
    places = [os.path.join(folder, *name.split("/")) for name in harness.rule_folders]
    rules = [path for place in places if stays_inside(place, root) for path in _rules_under(place)]
    return _named_in(harness, folder, root) + [
        path for path in rules if stays_inside(path, root) and _loads_unasked(path)
    ]


def _named_in(harness: Harness, folder: str, root: str) -> list[str]:
    names = next(_setting(harness, root, harness.names_setting), None) or harness.instruction_files
    paths = {name: os.path.join(folder, *name.split("/")) for name in names}
    return [
        path
        for name, path in paths.items()
        if os.path.isfile(path) and not _is_displaced(harness, name, folder)
    ]


def _is_displaced(harness: Harness, name: str, folder: str) -> bool:
    folders = [folder]
    while harness.displaced_from_above and os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    rivals = [os.path.join(each, rival) for each in folders for rival in harness.displaced_by.get(name, ())]
    # The person's own file, in the harness's home, displaces nothing.
    return any(os.path.isfile(path) and os.path.dirname(path) != harness.home() for path in rivals)


def _not_excluded(harness: Harness, root: str, paths: list[str]) -> list[str]:
    globs = [glob for values in _setting(harness, root, harness.excludes_setting) for glob in values]
    # fnmatch knows no braces or groups, so from the first of those a glob counts as matching anything.
    widened = [re.sub(r"[{(!].*", "*", glob).replace("**/", "*") for glob in globs]
    return [
        path
        for path in paths
        if not any(fnmatch(name, glob) for name in (path, os.path.realpath(path)) for glob in widened)
    ]


def _setting(harness: Harness, root: str, key: str) -> Iterator[list[str]]:
    """A setting's strings or its number, from each of the project's files and then the person's that has it."""
    folders = [os.path.join(root, harness.folder)] * bool(root) + [harness.home()]
    for folder in folders if key else ():
        for name in harness.settings_files:
            path = os.path.join(folder, name)
            text = read(path) if folder == harness.home() or stays_inside(path, root) else ""
            if key in text:
                # The file is TOML, or JSON that may hold comments.
                lines = "\n".join(
                    line for line in text.split("\n") if not line.lstrip().startswith(("#", "//"))
                )
                if found := re.search(rf'{key}"?\s*[:=]\s*(\[(?:"[^"]*"|[^]"])*]|"[^"]*"|[\d_]+)', lines):
                    value = found[1]
                    yield (
                        value.split('"')[1::2] if '"' in value else re.findall(r"\d+", value.replace("_", ""))
                    )


def _rules_under(folder: str) -> list[str]:
    found = []
    for parent, _, names in os.walk(folder):
        ending = ".mdc" if "/.cursor/" in parent.replace(os.sep, "/") else ".md"
        found += [os.path.join(parent, name) for name in names if name.lower().endswith(ending)]
    return sorted(found)[: agent_files.MOST_FILES]


def _loads_unasked(rule: str) -> bool:
    """False for a rule that waits until the person or the model asks for it."""
    said = _front_matter(read(rule))
    # With front matter that only describes it, a Cursor rule is left to the model.
    always = said.get("alwaysapply", "false" if rule.lower().endswith(".mdc") and said else "true")
    asked_for = always.startswith("false") or said.get("trigger", "").startswith(("manual", "model_decision"))
    return not asked_for or said.get("globs", "") not in ("", "null")


def _is_scoped(text: str) -> bool:
    """Whether it is a rule that the model is shown only once it touches a file of the rule's globs."""
    said = _front_matter(text) if text.startswith("---") else {}
    has_globs = any(said.get(key, "") not in ("", "null") for key in ("globs", "paths"))
    return has_globs and said.get("alwaysapply") != "true" and said.get("trigger") != "always_on"


def _front_matter(text: str) -> dict[str, str]:
    from stilltrue.base import front_matter  # Only rules have any, and most projects have no rules.

    sections = front_matter.sections(front_matter.split(text)[0])
    return {key: "".join(lines).strip("[]\"' ").lower() for key, lines in sections.items()}
