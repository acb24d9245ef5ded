"""Folders that tools fill and empty, and paths inside and outside a checkout."""

from __future__ import annotations

import os
from collections.abc import Collection

# Never a project's own source, even if someone committed them.
GENERATED = frozenset(
    {
        *(".git", ".hg", ".svn", "node_modules", "bower_components", "dist", "htmlcov", "site-packages"),
        *("__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache"),
        *(".next", ".nuxt", ".turbo", ".svelte-kit", ".parcel-cache", ".gradle", ".terraform", ".tmp"),
    }
)
# Output in most projects, and source in those that commit them.
USUALLY_GENERATED = frozenset(
    {"build", "_build", ".build", "out", "target", "obj", "coverage", "venv", "tmp", "temp", "logs", "vendor"}
)
GENERATED_ENDINGS = (".log", ".pid", ".pyc", ".o", ".class", ".tmp", ".bak", ".swp", ".sock", ".egg-info")
_LITTER = frozenset({"__pycache__", "node_modules", ".pytest_cache", ".turbo", ".DS_Store"})


def holds_only_litter(folder: str) -> bool:
    """Whether a folder holds litter and nothing else. Git cannot delete one with a `__pycache__` in it."""
    folders, littered = [folder], False
    try:
        while folders:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.name in _LITTER:
                        littered = True
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        return False
    except OSError:  # it is a file, or closed to us
        return False
    return littered


def inside(path: str, root: str) -> str | None:
    """An absolute path as a checkout spells it, or None if it lies outside `root`."""
    folder, name = os.path.split(os.path.normpath(path))
    # The last part is not resolved: a note about a symlink is about the link.
    for candidate in (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name)):
        if candidate == root:
            return "."
        if candidate.startswith(root.rstrip(os.sep) + os.sep):
            return candidate[len(root) :].lstrip(os.sep).replace(os.sep, "/")
    return None


def with_folders(paths: Collection[str]) -> set[str]:
    """The paths, and every folder that leads to one."""
    found = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def is_outside(path: str) -> bool:
    return path.startswith(("~", "../")) or os.path.isabs(path)


def is_generated(path: str, committed: bool) -> bool:
    parts = path.split("/")
    if not GENERATED.isdisjoint(parts):
        return True
    if committed:
        return False
    usual = not is_outside(path) and not USUALLY_GENERATED.isdisjoint(parts)
    return usual or path.endswith(GENERATED_ENDINGS)
