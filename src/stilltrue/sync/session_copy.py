"""Session copies: each a small git repo of its own, with what the memory serves and none of its history."""

import json
import os
from collections.abc import Callable, Mapping

from stilltrue.base import files
from stilltrue.config import routing
from stilltrue.config.routing import Settings
from stilltrue.errors import StilltrueError
from stilltrue.store import scan
from stilltrue.store.document import Document
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store
from stilltrue.sync import paths
from stilltrue.sync.screening import FileScreen

_FOLDER = "checkouts"
UNSAVED = ".unsaved"
# Maps every byte to one character and back, so that JSON can hold any file.
_BYTES = "latin-1"


class SessionCopy:
    """What it was last filled with, its `base`, is kept in private state, where the session cannot change it."""

    def __init__(self, settings: Settings, name: str) -> None:
        self.id, self.profile = name, settings.profile
        self.path = os.path.join(os.path.dirname(settings.private), _FOLDER, name)
        self._record = os.path.join(settings.private, _FOLDER, name + ".json")

    @property
    def opened_in(self) -> str:
        """The folder that the session worked in."""
        return str(self._load()["opened_in"])

    def base(self) -> dict[str, bytes]:
        return {path: data.encode(_BYTES) for path, data in self._load()["files"].items()}

    def contents(self) -> dict[str, bytes]:
        found = {}
        for path in paths.working_files(self.path, self.base()):
            where = os.path.join(self.path, path)
            if os.path.getsize(where) > paths.MAX_FILE_BYTES:
                raise StilltrueError("too-large", f"{where} is over {paths.MAX_FILE_BYTES >> 20} MiB.")
            if not path.startswith(scan.RECORDS):
                found[path] = files.read(where) or b""
        return found

    def fill(self, contents: Mapping[str, bytes], opened_in: str, saved: Mapping[str, bytes]) -> None:
        """Put `contents` in place of the `saved` files. One that was edited again stays, for the next save."""
        # The files go before the record. After a crash between the two, the next save repeats edits and loses none.
        files.make_folder(self.path)
        base = {}
        for path in (*(saved.keys() - contents.keys()), *contents):
            where, data = os.path.join(self.path, path), contents.get(path)
            if (files.read(where) if os.path.isfile(where) else None) not in (saved.get(path), data):
                data = saved.get(path)
            elif data is not None:
                self.write(path, data)
            elif os.path.isfile(where):
                files.remove(where)
            if data is not None:
                base[path] = data
        self._set_base(base, opened_in)

    def write(self, path: str, data: bytes) -> None:
        where = os.path.join(self.path, path)
        if not paths.through_link(self.path, path) and not os.path.isdir(where) and files.read(where) != data:
            files.write(where, data, durable=False)

    def erase(self, eraser: Callable[[str, bytes], bytes]) -> None:
        """Pass every file, and the base, through `eraser`. Edits that are not saved yet stay otherwise."""
        paths.remove(os.path.join(self.path, ".git"))
        for folder, _, names in os.walk(self.path):
            for where in (os.path.join(folder, name) for name in names):
                path = os.path.relpath(where, self.path).replace(os.sep, "/")
                if os.path.isfile(where) and not os.path.islink(where):
                    self.write(path, eraser(path.removeprefix(f"{UNSAVED}/"), files.read(where) or b""))
        self._set_base({path: eraser(path, data) for path, data in self.base().items()}, self.opened_in)

    def drop(self) -> None:
        try:
            paths.remove(self.path)
        except PermissionError:
            # Windows keeps a folder that a shell is in. An empty one does no harm.
            if any(names for _, _, names in os.walk(self.path)):
                raise
        files.remove(self._record)

    def _set_base(self, contents: Mapping[str, bytes], opened_in: str) -> None:
        texts = {path: data.decode(_BYTES) for path, data in contents.items()}
        files.write(self._record, json.dumps({"opened_in": opened_in, "files": texts}).encode())
        if os.path.isdir(self.path):
            # Made anew each time, so that git never runs under settings that a session has chosen.
            git_dir = os.path.join(self.path, ".git")
            paths.remove(git_dir)
            Repo(self.path, git_dir).commit("The memory as it stands", contents, {})
            files.write(os.path.join(git_dir, "info", "exclude"), f"/{UNSAVED}/\n".encode(), durable=False)

    def _load(self) -> dict[str, dict[str, str]]:
        try:
            record: dict[str, dict[str, str]] = json.loads(files.read(self._record) or b"")
        except ValueError:
            detail = f"The record of this checkout is damaged. Copy your edits from {self.path} to a new one."
            raise StilltrueError("private-damaged", detail) from None
        return record


def all_open(settings: Settings) -> list[SessionCopy]:
    folder = os.path.join(settings.private, _FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [SessionCopy(settings, name.removesuffix(".json")) for name in names if name.endswith(".json")]


def find(settings: Settings, wanted: str | None, folder: str) -> SessionCopy:
    """By its path, whatever its profile, or by its id. With neither: the one that `folder` is in, or the only one."""
    data = os.path.realpath(os.path.dirname(os.path.dirname(settings.private))) + os.sep
    names = os.path.realpath(os.path.join(folder, wanted or "")).removeprefix(data).split(os.sep)
    is_inside = len(names) > 2 and names[0] and names[1] == _FOLDER
    opened = all_open(routing.resolve(None, names[0]) if is_inside else settings)
    found = [one for one in opened if wanted and one.id.startswith(wanted)]
    found = found or [one for one in opened if is_inside and one.id == names[2]] or ([] if wanted else opened)
    if len(found) > 1:
        detail = f"{len(found)} checkouts are open ({', '.join(one.id for one in found[:5])}). Name yours."
        raise StilltrueError("ambiguous-id", detail)
    if not found:
        raise StilltrueError("not-found", "There is no such checkout. `stilltrue checkout open` makes one.")
    return found[0]


def served(store: Store) -> dict[str, bytes]:
    """The repo's files, less broken ones, our records, and whatever is flagged or waits for the person."""
    repo, screen, contents = store.repo, FileScreen(store.private), {}
    withheld = {(note.file, note.line) for note in store.private.withheld()}
    tracked, broken = repo.tree(), store.index.problems()
    for path in paths.working_files(repo.folder, tracked) - broken.keys():
        if path.startswith(scan.RECORDS):
            continue
        if scan.holds_notes(path):
            document = Document(path, repo.read(path) or b"")
            document.arrange([block for block in document.blocks if (path, block.line) not in withheld])
            contents[path] = document.to_bytes()
        elif path in tracked and not screen.flags(path, data := repo.read(path) or b""):
            contents[path] = data
    if not any(map(scan.is_main, contents)):
        contents[scan.MAIN] = Document.create(scan.MAIN, None, "Memory").to_bytes()
    return contents
