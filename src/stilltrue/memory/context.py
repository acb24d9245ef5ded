"""What all use cases share: the settings, and the store opened for reading or for writing."""

from __future__ import annotations

import functools
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from types import FunctionType
from typing import TYPE_CHECKING, Any

from stilltrue.base import background, log
from stilltrue.config import routing
from stilltrue.config.workspace import Workspace, locate
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate import policy
from stilltrue.note import Note
from stilltrue.store.backlog import backlog
from stilltrue.store.index_write import Index
from stilltrue.store.store import LOCK_SECONDS, Store

if TYPE_CHECKING:
    from stilltrue.gate.gate import Gate

_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def use_case(method: Callable[..., Any]) -> Callable[..., Any]:
    """Rebuild a damaged index and try again, and turn the system's failures into `StilltrueError`."""

    @functools.wraps(method)
    def guarded(self: Base, *args: Any, **options: Any) -> Any:
        try:
            try:
                return method(self, *args, **options)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                    raise
                log.failure("index", error)
                with closing(Store(self._settings)) as store, store.locked():
                    Index.delete(self._settings)
                return method(self, *args, **options)
        except sqlite3.OperationalError as error:
            detail = f"{self._settings.index} cannot be used: {error}. Put that right and try again."
            raise StilltrueError("io", detail) from error
        except OSError as error:
            raise explain(error) from error

    return guarded


class Base:
    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, use_case(member))

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        *,
        agent: bool | None = None,
    ) -> None:
        self._folder = _existing_folder(os.curdir if workspace is None else workspace)
        self._chosen_profile = profile
        self._named = workspace is not None
        self._settings = routing.resolve(self._folder, profile)
        self._agent = policy.in_agent_shell() if agent is None else agent

    @property
    def _origin(self) -> str:
        return "agent" if self._agent else "user"

    @property
    def _default_workspace(self) -> Workspace | None:
        """Where a new note goes: the git project, or a plain folder that was named. Otherwise it is global."""
        workspace = self._settings.workspace
        return workspace if workspace and (workspace.git_dir or self._named) else None

    def _workspace_at(self, folder: str | os.PathLike[str]) -> Workspace:
        workspace = locate(_existing_folder(folder))
        if not workspace:
            raise StilltrueError(
                "bad-workspace", f"{folder} cannot be a workspace. Name a project, or use --global."
            )
        return workspace

    def _person_only(self, action: str) -> None:
        if self._agent:
            raise policy.refuse_agent(action)

    @contextmanager
    def _reading(self, seconds: float = LOCK_SECONDS) -> Iterator[Store]:
        """The store, with its index up to date. The lock is taken only to catch up with outside edits."""
        with closing(Store(self._settings)) as store:
            if backlog(self._settings, store.index):
                from stilltrue.gate.outside_edits import refresh

                with store.locked(seconds):
                    refresh(store)
            yield store

    @contextmanager
    def _writing(self, message: str) -> Iterator[Gate]:
        """A gate whose writes become one commit when the block ends, or are dropped if it raises."""
        from stilltrue.gate.gate import Gate
        from stilltrue.gate.outside_edits import follow_write, refresh

        with closing(Store(self._settings)) as store, store.locked():
            refresh(store)
            gate = Gate(store, message)
            yield gate
            paths = gate.close()
            try:
                follow_write(store, paths)
            except (OSError, sqlite3.Error, StilltrueError) as error:
                # The write is safe in the repo, and the next reader indexes it.
                log.failure("index", error)
        if paths:
            background.sync(self._settings)
        if self._settings["semantic"]:
            self._embed_new()

    def _embed_new(self) -> None:
        """Runs after the lock is freed, as the model is slow. What fails here, the next recall makes up."""
        from stilltrue.recall import semantic

        try:
            with closing(Store(self._settings)) as store:
                semantic.catch_up(store.index)
        except (OSError, sqlite3.Error) as error:
            log.failure("embed", error)

    @use_case
    def _refresh(self, seconds: float = LOCK_SECONDS) -> None:
        with self._reading(seconds):
            pass

    def _checked(self, notes: Sequence[Note]) -> list[Note]:
        """The notes with their checks run, and their verdicts. Another workspace's run in its own checkout."""
        from stilltrue.checks.workspaces import Checkers
        from stilltrue.store.fields import redacted

        return Checkers(self._settings).check([redacted(note) for note in notes])

    def _stored(self, note: Note) -> Note:
        """A note that was just written, as the store now has it: with its conflicts and its verdict."""
        try:
            with closing(Store(self._settings)) as store:
                stored = store.index.note(note.id) if note.status == "active" else None
        except sqlite3.Error:
            stored = None
        return self._checked([note.but(conflicts_with=stored.conflicts_with) if stored else note])[0]


def _existing_folder(folder: str | os.PathLike[str]) -> str:
    try:
        path = os.path.realpath(os.path.expanduser(folder))
    except FileNotFoundError:
        raise StilltrueError(
            "bad-workspace", "The working directory no longer exists. Change to another."
        ) from None
    if not os.path.isdir(path):
        raise StilltrueError("bad-workspace", f"{path} is not a folder. Name the project's folder.")
    return path
