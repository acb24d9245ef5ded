"""Finds the notes about the files that the agent touches and the commands that it runs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from stilltrue.base import cache
from stilltrue.base.decoding import decode
from stilltrue.config.routing import Settings
from stilltrue.store.index_read import COMMAND, FILE, FOLDER, GLOB, SYMBOL, Catalog, Place

_MOST_PATHS, _MOST_SOURCES = 40, 4
_PROSE = (".md", ".mdx", ".mdc", ".rst", ".txt")
_DATA = (".json", ".jsonl", ".lock", ".yaml", ".yml", ".csv", ".svg", ".log")
# Below this weight a note is about many files, and shares the turn's budget.
_SPECIFIC = 56
# These hold a whole project, or several. So does a folder that is alone in one.
_SOURCE_ROOTS = frozenset({"src", "source", "lib", "app", "apps", "packages", "pkg", "internal", "crates"})
_FOLDER_REACH = 2
# More notes than a few turns could carry.
_MOST_ON_A_FOLDER = 30
_PUNCTUATION = "`'\"()[]<>,;!?*“”‘’"

_MAX_BYTES = 1 << 17
_MAX_WORDS = 4000
_SEPARATORS = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", " "))


class Match:
    """A note that is about `subject`: a path, a symbol or a command. It `is_declared` if its `paths` say so."""

    def __init__(self, place: Place, subject: str) -> None:
        key, _, weight, self.id, self.revision, _, has_paths = place
        self.subject = subject
        self.is_declared = has_paths and key.startswith((FILE, GLOB))
        self.is_broad = weight < _SPECIFIC and not self.is_declared


def find(
    catalog: Catalog,
    paths: Sequence[str],
    commands: Iterable[str] = (),
    is_known: Callable[[str, str], bool] = lambda note_id, revision: False,
) -> list[Match]:
    """The notes about these, the most specific first. No file is parsed for a note whose id and revision are known."""
    root = catalog.settings.root
    texts = {path: _source(os.path.join(root, path)) for path in paths[:_MOST_SOURCES]}
    subjects = {COMMAND + key: [key] for key in commands}
    for path in paths[:_MOST_PATHS]:
        for key in (*_keys(path), *_symbol_keys(texts.get(path, ""))):
            subjects.setdefault(key, []).append(path)
    found: dict[str, Match] = {}
    for row in _without_whole_documents(catalog.places_under(subjects)):
        key, pattern, _, note_id, revision, _, _ = row
        if key.startswith(SYMBOL) and not is_known(note_id, revision):
            about = (path for path in subjects[key] if _defines(path, texts[path], key.removeprefix(SYMBOL)))
        else:
            about = (each for each in subjects[key] if _covers(key, pattern, each, catalog.settings))
        if note_id not in found and (subject := next(about, None)):
            found[note_id] = Match(row, subject)
    return list(found.values())


def _source(path: str) -> str:
    """The start of a source file; empty for any other."""
    if path.lower().endswith(_PROSE + _DATA) or not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as stream:
            return decode(stream.read(_MAX_BYTES), "replace")
    except OSError:
        return ""


def _symbol_keys(text: str) -> list[str]:
    words = dict.fromkeys(text.translate(_SEPARATORS).split())
    return [SYMBOL + word for word in words if word.isidentifier()][:_MAX_WORDS]


def _defines(path: str, text: str, name: str) -> bool:
    """The parser is slow to load, so its answer is kept until a line with the name changes."""

    def parse(_: cache.Sources) -> bool:
        from stilltrue.checks import source

        return source.read(text, path).role(name) >= source.DECLARED

    lines = "\n".join(line for line in text.split("\n") if name in line)
    saved_as = f"symbols/{cache.checksum(path + name)}.json"
    return bool(cache.compiled(saved_as, [path, cache.checksum(lines)], parse))


def from_root(paths: Iterable[str], folder: str, root: str) -> list[str]:
    """Paths as given in `folder`, as the checkout spells them. One outside it starts with `~` or is absolute."""
    found = []
    for path in paths:
        full = os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
        if not full.startswith(root + os.sep) and "\0" not in full:
            # The last part is not resolved: a note about a symlink is about the link.
            full = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
        for base, spelling in ((root, ""), (os.path.expanduser("~"), "~/")):
            if os.path.normcase(full).startswith(os.path.normcase(base + os.sep)):
                full = spelling + full[len(base) + 1 :]
                break
        if "\0" not in full and full != root:
            found.append(full.replace(os.sep, "/"))
    return list(dict.fromkeys(found))


def operand_files(operands: Sequence[str], folder: str) -> list[str]:
    """The files that a command names, with its globs expanded."""
    found: list[str] = []
    for operand in operands[: 2 * _MOST_PATHS]:
        path = os.path.join(folder, os.path.expanduser(operand))
        if "*" in os.path.basename(path) and os.path.isdir(os.path.dirname(path)):
            from stilltrue.text import globs

            parent, pattern = os.path.split(path)
            names = [name for name in sorted(os.listdir(parent)) if globs.matches(pattern, name)]
            found += [os.path.join(parent, name) for name in names[:_MOST_PATHS]]
        else:
            found.append(path)
    return [path for path in found if os.path.isfile(path)]


def typed_paths(words: Sequence[str], folder: str, root: str) -> list[str]:
    """The paths that these words of a prompt may be. A name alone may be that of a file in any folder."""
    found = []
    for word in words[:_MOST_PATHS]:
        path = word.lstrip(_PUNCTUATION + "@").rstrip(_PUNCTUATION + ".:").replace("\\", "/")
        path = path[:2] + path[2:].partition(":")[0].partition("#")[0]
        if "://" not in word and path.strip("./") and len(path) < 300 and path.isprintable():
            base = next((each for each in (folder, root) if os.path.exists(os.path.join(each, path))), None)
            found += from_root([path], base or root, root) if base or "/" in path else [f"*/{path}"]
    return found


def _without_whole_documents(rows: list[Place]) -> list[Place]:
    """A whole imported document that is tied to one folder or glob is no more about a file than the root's own.

    Any few of its notes would be a blind choice, so they are left to the prompts, which rank them.
    """
    crowds: dict[tuple[str, str], list[Place]] = {}
    for row in rows:
        key, pattern, _, _, _, origin, _ = row
        if origin == "external" and key.startswith((GLOB, FOLDER)):
            crowds.setdefault((key, pattern), []).append(row)
    crowded = {row for crowd in crowds.values() if len(crowd) > _MOST_ON_A_FOLDER for row in crowd}
    return [row for row in rows if row not in crowded]


def _keys(path: str) -> list[str]:
    parts = path.lower().split("/")
    keys = [FILE + parts[-1]]
    if parts[0] == "*":
        return keys
    if parts[0] not in ("", "~") and ":" not in parts[0]:
        keys += [GLOB + "/".join(parts[:depth]) for depth in range(len(parts) + 1)]
        keys.append(f"{GLOB}*.{parts[-1].rpartition('.')[2]}")
    keys += [FOLDER + "/".join(parts[:depth]) for depth in range(1, len(parts) + 1)[-_FOLDER_REACH - 1 :]]
    return keys


def _covers(key: str, pattern: str, subject: str, settings: Settings) -> bool:
    path = subject.lower()
    if key.startswith(FILE):
        return path.startswith("*/") or f"//{path.lstrip('/')}".endswith(pattern)
    if key.startswith(FOLDER) and _holds_a_project(subject[: len(key) - len(FOLDER)], settings):
        return False
    if pattern:
        from stilltrue.text import globs

        return globs.matches(pattern, path)
    return True


def _holds_a_project(folder: str, settings: Settings) -> bool:
    parent, _, name = folder.rpartition("/")
    root, workspace = settings.root, settings.workspace
    # A worktree or a second clone has a folder of another name.
    own = (os.path.basename(workspace.main), workspace.name) if workspace else ()
    is_projects_name = not parent and name.lower() in (each.lower().replace("-", "_") for each in own)
    if is_projects_name or name.lower() in _SOURCE_ROOTS:
        return True
    if parent.rpartition("/")[2].lower() != "src":
        return False
    # Python's layout: the one package under src/. A build may leave an .egg-info beside it.
    full = os.path.join(root, folder)
    if not os.path.isfile(os.path.join(full, "__init__.py")):
        return False
    return all(
        each == name or each.endswith(".egg-info") or each[0] == "."
        for each in os.listdir(os.path.dirname(full))
    )
