"""Which files a memory repo has."""

import os

from stilltrue.base import files

MAIN = "MEMORY.md"
RECORDS = ".stilltrue/"
FORMAT = ".stilltrue/format"
TOMBSTONES = ".stilltrue/tombstones.jsonl"
SIDECAR = ".stilltrue/derived.jsonl"
PURGED = ".stilltrue/purged.jsonl"


def is_main(path: str) -> bool:
    return path.lower() == MAIN.lower()


def holds_notes(path: str) -> bool:
    return path.lower().endswith(".md") and not any(part.startswith(".") for part in path.split("/"))


def journal_path(private: str) -> str:
    return os.path.join(private, "journal.json")


def blocked_path(private: str) -> str:
    """A file that is there while a worker waits for the writers' lock."""
    return os.path.join(private, "blocked")


def migrated_path(private: str) -> str:
    """A file that is there once private state has the present layout."""
    return os.path.join(private, "layout-2")


def needs_migration(private: str) -> bool:
    return os.path.isdir(private) and not os.path.exists(migrated_path(private))


def spelled(folder: str, path: str) -> str:
    """The path with each name in the letter case that the folder has it in.

    Windows and macOS open a file under any case, so there a name that it no longer has seems to be a second file.
    """
    as_given, swapped = os.path.join(folder, path), os.path.join(folder, path.swapcase())
    if os.path.exists(as_given) and not os.path.exists(swapped):
        return path
    names: list[str] = []
    for name in path.split("/"):
        try:
            listed = os.listdir(os.path.join(folder, *names))
        except OSError:
            listed = []
        alike = (each for each in listed if each.casefold() == name.casefold())
        names.append(name if name in listed else min(alike, default=name))
    return "/".join(names)


def signatures(repo: str) -> dict[str, str]:
    """The files that the index is built from, by their path in the repo. Linked folders are not entered."""
    found = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(os.path.join(repo, folder)))
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}{entry.name}/")
            elif entry.name.lower().endswith(".md") and entry.name.isprintable():
                found[folder + entry.name] = files.signature(entry.path)
    for path in (FORMAT, SIDECAR):
        found[path] = files.signature(os.path.join(repo, path))
    return {path: signature for path, signature in found.items() if signature}
