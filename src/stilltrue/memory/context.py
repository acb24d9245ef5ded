"""What all use cases share: the settings, and the store opened for reading or for writing."""

from __future__ import annotations

import copy
import functools
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar, cast

from stilltrue.base import background, log
from stilltrue.checks.generated import inside
from stilltrue.config import caller, routing, session_starts
from stilltrue.config.workspace import Workspace
from stilltrue.errors import StilltrueError, explain
from stilltrue.gate import policy
from stilltrue.note import Note
from stilltrue.store.fields import redacted
from stilltrue.store.index_lag import index_lag
from stilltrue.store.index_write import Index
from stilltrue.store.private import is_damage, unusable
from stilltrue.store.scan import needs_migration
from stilltrue.store.store import LOCK_SECONDS, Store

if TYPE_CHECKING:
    from stilltrue.gate.gate import Gate
    from stilltrue.gate.receipt import Receipt

_Call = TypeVar("_Call", bound=Callable[..., Any])


class Context:
    """Who is calling, from which folder, and with which settings."""

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        *,
        agent: bool | None = None,
    ) -> None:
        self.folder = _existing_folder(os.curdir if workspace is None else workspace)
        self.chosen_profile = profile
        self.named = workspace is not None
        self.settings = routing.resolve(self.folder, profile)
        self.agent = caller.is_agent() if agent is None else agent
        # How long to wait for another writer, before failing with `busy`. A hook lowers it.
        self.lock_seconds: float = LOCK_SECONDS
        # A hook loads no model and starts no `cmd` check.
        self.in_hook = False
        self.receipt: Receipt | None = None

    @classmethod
    def for_hook(cls, settings: routing.Settings, lock_seconds: float, *, agent: bool = False) -> Context:
        folder = settings.folder or os.path.expanduser("~")
        context = cls(folder, settings.profile, agent=agent).under(settings)
        context.lock_seconds, context.in_hook = lock_seconds, True
        return context

    def under(self, settings: routing.Settings) -> Context:
        """The same caller with the settings of another folder, which need not exist any more."""
        there = copy.copy(self)
        there.settings = settings
        return there

    def stay_in(self, start: session_starts.SessionStart) -> None:
        """Keep an agent's shell in its session's profile and, unless it names another, its project."""
        session = start.settings(self.folder)
        if not session.enabled:
            raise StilltrueError("disabled", "The person has turned stilltrue off here. Go on without it.")
        is_elsewhere = self.named and session.folder != self.folder
        if (is_elsewhere or self.chosen_profile) and self.settings.profile != start.profile:
            raise policy.refuse_agent("Using another profile than the session's")
        if not is_elsewhere:
            self.settings, self.folder = session, session.folder or session.root
        self.chosen_profile = start.profile

    def about(self, text: str, paths: Sequence[str] = ()) -> tuple[Context, Sequence[str]]:
        """The caller in the repo that a lesson is about, with its `paths` from there. In a folder of repos, those
        that its text cites will do. It is this context unless they all lie in one repo that the session may use."""
        root, workspace = self.settings.root, self.settings.workspace
        cited = [] if workspace and workspace.git_dir else re.findall(r"[\w.-]+/[\w./-]*(?<!\.)", text)
        places = paths or [
            each for each in cited if os.path.isdir(os.path.join(root, each.partition("/")[0]))
        ]
        for repo in routing.repos_inside(self.settings, places)[:1]:
            within = [inside(os.path.join(root, each), repo.root) for each in places]
            if all(within):
                return self.under(repo), [each for each in within if each and each != "."]
        return self, paths

    @property
    def origin(self) -> str:
        return "agent" if self.agent else "user"

    @property
    def default_workspace(self) -> Workspace | None:
        """The git project, or a plain folder that was named."""
        workspace = self.settings.workspace
        return workspace if workspace and (workspace.git_dir or self.named) else None

    def workspace_for_note(self, *, is_global: bool) -> Workspace | None:
        """Where a new note goes. An agent cannot make one global; outside any project, the gate has it wait."""
        return None if is_global and not self.agent else self.settings.workspace

    def workspace_at(self, folder: str | os.PathLike[str]) -> Workspace:
        """The project that a note can be moved to. In another profile's, no session would be given it."""
        there = routing.resolve(_existing_folder(folder), self.chosen_profile)
        if not there.workspace or there.profile != self.settings.profile:
            detail = f"{folder} is no project of the profile {self.settings.profile}."
            raise StilltrueError("bad-workspace", f"{detail} Name one, or use --global.")
        return there.workspace

    def person_only(self, action: str) -> None:
        if self.agent:
            raise policy.refuse_agent(action)

    def store(self) -> closing[Store]:
        return closing(Store(self.settings, self.lock_seconds))

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The store, with its index up to date. The lock is taken only to catch up with outside edits."""
        with self.store() as store:
            try:
                _catch_up(store)
            except StilltrueError as error:
                if not error.data.get("pending"):  # Reads go on while a change waits for its file.
                    raise
            yield store

    def notes(self, status: str, *, all_workspaces: bool) -> list[Note]:
        """Oldest first, and fit to show: this workspace's and the global ones, or those of all."""
        with self.reading() as store:
            return [*map(redacted, store.notes(status, None if all_workspaces else self.settings.scopes))]

    def find(self, *ids: str) -> list[Note]:
        """As they are stored, and so not yet fit to show."""
        with self.reading() as store:
            return [*map(store.find, ids)]

    @contextmanager
    def writing(self, message: str) -> Iterator[Gate]:
        """A gate whose writes become one commit when the block ends, or are dropped if it raises."""
        from stilltrue.gate.gate import Gate
        from stilltrue.gate.outside_edits import follow_write, refresh

        with self.store() as store, store.locked():
            refresh(store)
            gate = Gate(store, message)
            yield gate
            before = {id: store.get(id) for id in gate.touched()} if self.receipt else {}
            paths = gate.close()
            try:
                follow_write(store, paths)
            except (OSError, sqlite3.Error, StilltrueError) as error:
                # The write is safe in the repo, and the next reader indexes it.
                log.failure("index", error)
            if self.receipt:
                self.receipt.record(before, {id: store.get(id) for id in before})
        if paths:
            background.sync(self.settings)
        if gate.has_arrivals and self.settings.has_model:
            background.spawn(self.settings, "model-paced")
        if self.settings["semantic"] and self.in_hook:
            background.spawn(self.settings, "embed")
        elif self.settings["semantic"]:
            self.embed_new()

    @contextmanager
    def changing(self, verb: str, id: str, revision: str | None = None) -> Iterator[tuple[Gate, Note]]:
        """As `writing`, for one note, which must be `at_revision`."""
        with self.writing(verb) as gate:
            note = self.at_revision(gate.store.find(id), revision)
            gate.message = f"{verb} {note.id}"
            yield gate, note

    def embed_new(self) -> None:
        """Runs after the lock is freed, as the model is slow. What fails here, the next recall makes up."""
        from stilltrue.recall import semantic

        try:
            with self.store() as store:
                semantic.catch_up(store.index)
        except (OSError, sqlite3.Error) as error:
            log.failure("embed", error)

    def checked(self, notes: Sequence[Note], uncovered: Mapping[str, Sequence[str]] = {}) -> list[Note]:
        """The notes with their checks run, and their verdicts. Another workspace's run in its own checkout."""
        from stilltrue.recall.checkers import Checkers

        return Checkers(self.settings, commands=not self.in_hook).check([*map(redacted, notes)], uncovered)

    def stored(self, note: Note) -> Note:
        """A note that was just written, as the store now has it: with its conflicts and its verdict."""
        try:
            with self.store() as store:
                stored = store.index.note(note.id) if note.status == "active" else None
        except sqlite3.Error:
            stored = None
        return self.checked([note.but(conflicts_with=stored.conflicts_with) if stored else note])[0]

    def at_revision(self, note: Note, revision: str | None) -> Note:
        """The note, unless it has changed since the caller saw it. A review item's revision starts with its note's."""
        if revision is None or revision.partition(".")[0] == note.revision:
            return note
        detail = f"Note {note.id} has changed, and is at revision {note.revision}. Read it, then try again."
        raise StilltrueError("stale-revision", detail, note=self.checked([note])[0].to_json())


class UseCases:
    """One job's public methods, each of which is a `use_case`. `Memory` has those of every job."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                setattr(cls, name, use_case(member))


def use_case(call: _Call) -> _Call:
    """Rebuild a damaged index and try again, and turn the system's failures into `StilltrueError`.

    `call` is a method of `UseCases`, or a function that takes a `Context` first.
    """

    @functools.wraps(call)
    def guarded(first: UseCases | Context, *args: Any, **options: Any) -> Any:
        context = first if isinstance(first, Context) else first._context
        try:
            try:
                return call(first, *args, **options)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                log.failure("index", error)
                with context.store() as store, store.locked():
                    Index.delete(context.settings)
                return call(first, *args, **options)
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_ERROR:
                raise  # A mistake of ours, which nothing on the person's disk can put right.
            raise unusable(context.settings.index, error) from error
        except OSError as error:
            raise explain(error) from error

    return cast(_Call, guarded)


@use_case
def refresh_index(context: Context) -> None:
    """Index the edits that were made outside stilltrue."""
    with context.store() as store:
        _catch_up(store)


def _catch_up(store: Store) -> None:
    if index_lag(store.settings, store.index) or needs_migration(store.settings.private):
        from stilltrue.gate.outside_edits import refresh

        with store.locked():
            refresh(store)


def _existing_folder(folder: str | os.PathLike[str]) -> str:
    try:
        path = os.path.realpath(os.path.expanduser(folder))
    except FileNotFoundError:
        raise StilltrueError("bad-workspace", "The working directory is gone. Change to another.") from None
    if not os.path.isdir(path):
        raise StilltrueError("bad-workspace", f"{path} is not a folder. Name the project's folder.")
    return path
