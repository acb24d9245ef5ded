"""What `doctor` finds in each part of the memory, and repairs."""

import glob
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from stilltrue.base import files, git, log, notices, shell
from stilltrue.errors import RUN_DOCTOR, StilltrueError, explain
from stilltrue.gate.copies import COPY_OF
from stilltrue.gate.outside_edits import refresh
from stilltrue.learn import watcher
from stilltrue.memory.context import Context, UseCases, refresh_index
from stilltrue.memory.learn import LearnCases
from stilltrue.recall import semantic
from stilltrue.store import git_locks, layout, scan
from stilltrue.store.document import Document
from stilltrue.store.index_write import Index
from stilltrue.store.private import unusable
from stilltrue.store.repo import Repo
from stilltrue.store.store import Store
from stilltrue.sync import exchange

_Status = Literal["ok", "info", "fixed", "problem"]
_Lines = Iterator[tuple[_Status, str]]
_RUN_FIX = "Run `stilltrue doctor --fix`."
_WRITER_SECONDS = 15
# A git that is running frees its lock within this.
_GIT_SECONDS = 1.5


class HealthFinding(NamedTuple):
    area: str
    status: _Status
    detail: str

    @classmethod
    def of_failure(cls, area: str, error: Exception) -> "HealthFinding":
        """Without the advice to run `doctor`, which other commands give."""
        failure = explain(error)
        return cls(area, "problem", failure.cause if failure.advice == RUN_DOCTOR else failure.detail)


class HealthCases(UseCases):
    def health(self, *, fix: bool = False) -> list[HealthFinding]:
        """Examine every part. With `fix`, repair what can be repaired with no loss."""
        context = self._context
        areas = {
            "config": _config(context),
            "git": _git(context),
            "private": _private(context, fix),
            "index": _index(context, fix),
            "store": _store(context),
            "learning": _learning(context),
            "model": _model(context),
            "semantic": _semantic(context),
            "log": _log(),
            "messages": _unseen_messages(context),
        }
        findings = []
        for area, lines in areas.items():
            try:
                for status, detail in lines:
                    findings.append(HealthFinding(area, status, detail))
            except Exception as error:  # It ends the examination of this part, and must not hide the others.
                findings.append(HealthFinding.of_failure(area, error))
        return findings


def _config(context: Context) -> _Lines:
    settings = context.settings
    source = settings.config if os.path.exists(settings.config) else "the defaults"
    yield "ok", f"Profile {settings.profile}, from {source}."
    for key in settings.unknown:
        yield "problem", f"{settings.config} has a key that means nothing: {key}. Correct or remove it."
    if not settings.enabled:
        yield "info", "`enabled` is false for this folder, so the hooks do nothing here."


def _git(context: Context) -> _Lines:
    version = git.text(context.folder, "version")
    problem = git.age_problem(version)
    yield ("problem", problem) if problem else ("ok", version)
    # A project's name and a sync are read with the person's own config, so that has to parse.
    git.run(context.folder, "config", "--list", env=git.with_own_config())


def _private(context: Context, fix: bool) -> _Lines:
    folder = context.settings.private
    _try_writing(folder)
    is_exposed = os.name != "nt" and os.path.isdir(folder) and os.stat(folder).st_mode & 0o077
    if is_exposed and fix:
        os.chmod(folder, 0o700)
        yield "fixed", f"{folder} is closed to other users again."
    elif is_exposed:
        yield "problem", f"Other users can enter {folder}. {_RUN_FIX}"
    with context.store() as store:
        path = store.private.path
        if not (damage := _damage(path)):
            yield "ok", folder
        elif fix:
            moved = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
            with store.locked():
                for suffix in ("-journal", ""):
                    if os.path.exists(path + suffix):
                        os.replace(path + suffix, moved + suffix)
                Index.delete(context.settings)  # It holds lines that only the lost approvals had let in.
            yield "fixed", f"Damaged private state was moved to {moved}. Trust and approve again as asked."
        else:
            yield "problem", f"{path} is damaged ({damage}). {_RUN_FIX}"


def _index(context: Context, fix: bool) -> _Lines:
    path = context.settings.index
    _try_writing(os.path.dirname(path))
    if not (damage := _damage(path)):
        yield "ok", path
    elif fix:
        with context.store() as store, store.locked():
            Index.delete(context.settings)
        refresh_index(context)
        yield "fixed", f"The index was corrupt ({damage}), and has been rebuilt."
    else:
        yield "problem", f"The index {path} is corrupt ({damage}), so nothing is primed. {_RUN_FIX}"


def _store(context: Context) -> _Lines:
    """Whether a write would succeed, and whether every note is read."""
    folder = context.settings.repo
    with closing(Store(context.settings, _WRITER_SECONDS)) as store:
        if _damage(context.settings.index) or _damage(store.private.path):
            yield "info", f"{folder} can be examined once the damage above is mended."
            return
        _try_writing(folder)
        if os.path.isdir(folder):
            with store.locked():
                yield from _git_folder(store.repo) if store.repo.exists() else ()
                refresh(store)
                yield from _memory_files(store)
                yield "ok", f"Active notes: {store.index.count()}, in {folder}."
        elif store.private.has_admitted() or store.index.signatures():
            advice = "Put it back from a backup or clone its remote there. Saving a note starts an empty one."
            yield "problem", f"The memory repo {folder} is missing. {advice}"
        else:
            yield "ok", f"No notes yet, in {folder}."
        if failure := exchange.last_failure(store):
            is_passing = failure.code in ("remote-unreachable", "busy", "git-timeout", "repo-busy")
            yield "info" if is_passing else "problem", f"The last sync stopped. {failure.detail}"


def _git_folder(repo: Repo) -> _Lines:
    try:
        repo.git("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
    except StilltrueError as error:
        advice = f"Repair it with git, or move {repo.path('.git')} away: the next write starts a new history."
        raise StilltrueError(error.code, f"{error.cause} The notes' files are intact. {advice}") from None
    for name in (".", "objects", "refs/heads"):
        _try_writing(os.path.normpath(os.path.join(repo.git_dir(), name)))
    if locks := git_locks.found_in(repo.git_dir()):
        time.sleep(_GIT_SECONDS)
        for path in filter(os.path.exists, locks):
            yield "problem", git_locks.advice(path)
    if obstacle := repo.obstacle():
        yield "problem", obstacle


def _memory_files(store: Store) -> _Lines:
    repo, problems = store.repo, store.index.problems()
    for path, problem in problems.items():
        advice = ". Move the notes that only it has into that file, then delete it."
        yield "problem", f"{repo.path(path)} is not read: {problem}{advice * problem.startswith(COPY_OF)}"
    for path in sorted(filter(scan.holds_notes, store.index.signatures().keys() - problems.keys())):
        if fault := _unread_notes(store, Document(path, repo.read(path) or b"")):
            history = shell.to_paste("git", "-C", repo.folder, "log", "-p", "--", path)
            yield "problem", f"In {repo.path(path)}, {fault}. Correct it: `{history}` shows how it was."
    for path in sorted({note.file for note in store.private.withheld()}):
        yield "info", f"{repo.path(path)} holds a withheld line. See `stilltrue review`."
    for name in sorted({os.path.dirname(path) for path in store.index.signatures()}):
        _try_writing(repo.path(name))
    for folder, names, _ in os.walk(repo.folder):
        names[:] = [name for name in names if not name.startswith(".")]
        for path in (os.path.join(folder, name) for name in names):
            if os.path.islink(path) and glob.glob("*.md", root_dir=path):
                yield "problem", f"{path} is a link, so its files are not read. Move them into the repo."


def _unread_notes(store: Store, document: Document) -> str | None:
    """Why the notes of a file that can be read do not reach this project."""
    workspace = store.settings.workspace
    if unread := document.unread():
        return unread
    is_here = workspace and document.path.startswith(layout.folder_for(workspace.id) + "/")
    if (
        is_here
        and document.bullets
        and not {document.workspace, *document.aliases} & set(store.settings.scopes)
    ):
        return f"the front matter names the workspace {document.named}, so its notes are not read here"
    return None


def _learning(context: Context) -> _Lines:
    for problem in watcher.problems(context.settings):
        yield "problem", problem


def _model(context: Context) -> _Lines:
    use = LearnCases(context).model_use()
    if use["model"] == "off":
        yield "info", "No model reads here, so lessons are found by word lists. See `install-hooks --model`."
        return
    calls = f"Calls today: {use['calls']} of {use['daily_calls']}, with {use['characters']:,} characters."
    yield "ok", f"Model: {use['model']}. {calls} Sessions that wait for it: {use['waiting_sessions']}."
    if use["last_error"]:
        yield "problem", f"The last call failed: {use['last_error']} The turns wait, and word lists stand in."


def _semantic(context: Context) -> _Lines:
    if problem := semantic.problem(context.settings):
        yield "problem", problem


def _log() -> _Lines:
    """A worker has nobody to tell of a failure but the log."""
    if line := log.last():
        yield "info", f"The latest entry in {log.path()}: {line}"


def _unseen_messages(context: Context) -> _Lines:
    """Cursor and Devin show no hook's message, so this is where their users read them."""
    private = context.settings.private
    messages = notices.read(private, keep=context.agent or not notices.was_mentioned(private))
    if messages and context.agent:
        yield "info", f"Waiting for the person to run this in their own terminal: {len(messages)}."
    else:
        for message in messages:
            yield "info", message.removeprefix("stilltrue: ")


def _damage(database: str) -> str | None:
    if not os.path.exists(database):
        return None
    try:
        with closing(sqlite3.connect(database, timeout=30)) as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        raise unusable(database, error) from error
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _try_writing(folder: str) -> None:
    """A real write also shows a full disk. For a folder that is yet to be made, it goes to the nearest above."""
    nearest = os.path.abspath(folder)
    while not os.path.lexists(nearest) and os.path.dirname(nearest) != nearest:
        nearest = os.path.dirname(nearest)
    try:
        files.remove(files.stage(os.path.join(nearest, "probe"), b"probe", durable=False))
    except OSError as error:
        advice = "Put that right, or set STILLTRUE_HOME to another folder."
        raise StilltrueError("io", f"{nearest} cannot be written: {error.strerror}. {advice}") from None
