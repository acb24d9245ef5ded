"""Which sessions an extraction reads, and the folder that each belongs to."""

from __future__ import annotations

import os
import time
from dataclasses import replace

from stilltrue.base.session import Session
from stilltrue.config import routing
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.origin import normalise_remote
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import locate
from stilltrue.errors import StilltrueError
from stilltrue.gate.migration.hook_files import move_sessions
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.database import is_database
from stilltrue.learn.readers.registry import Found
from stilltrue.learn.transcript import Transcript

_MISSED_SECONDS = 30 * 86400


def database(name: str) -> str:
    """The path of a Devin store that the person named."""
    path = os.path.expanduser(name)
    if not os.path.exists(path):
        raise StilltrueError("not-found", f"There is no {name}. Name Devin's sessions.db.")
    if os.path.isfile(path) and not is_database(path):
        raise StilltrueError("bad-transcript", f"{name} is not a database. Name Devin's sessions.db.")
    return path


def named(source: str, sessions_db: str | None) -> list[Transcript]:
    """The sessions in a file, or the one with this id."""
    path = os.path.expanduser(source)
    if os.path.isfile(path) or (os.path.isdir(path) and registry.inside(path)):
        transcripts = registry.inside(path)
        if not transcripts and os.path.getsize(path):
            harnesses = ", ".join(sorted(registry.READERS))
            detail = f"{source} is not the JSON lines or database of {harnesses}. Name a transcript."
            raise StilltrueError("bad-transcript", detail)
        return transcripts
    harness, _, session = source.partition("#")[0].partition(":")
    harness, session = (harness, session) if harness in registry.READERS and session else ("", source)
    found = registry.find(session, harness, sessions_db)
    return _some(
        found, f"{source} is neither a file nor the id of a session on this machine. Check the name."
    )[-1:]


def latest(settings: Settings, sessions_db: str | None) -> list[Transcript]:
    """This workspace's last session; the last of all if it has none. A named database is the only store."""
    found = everything(settings, sessions_db, "devin" if sessions_db else "")
    transcripts = _some(found, "There is no session on this machine yet. Name a transcript file.")
    return ([each for each in transcripts if ran_in(each, settings)] or transcripts)[-1:]


def everything(settings: Settings, sessions_db: str | None, harness: str = "") -> Found:
    transcripts, failures = registry.find("", harness, sessions_db)
    return Found(_placed(transcripts, settings), failures)


def _placed(transcripts: list[Transcript], settings: Settings) -> list[Transcript]:
    """A session whose worktree is gone goes to a checkout of the project that the hooks or its harness recorded."""
    folders = {
        settings.root,
        *(each.folder for each in transcripts),
        *KnownCheckouts(settings.private).mains(),
    }
    found = filter(None, map(locate, filter(os.path.isdir, sorted(folders))))
    roots = {each.id: each.root for each in found}

    def place(transcript: Transcript) -> Transcript:
        start = routing.SessionStart.load(transcript.harness, transcript.session)
        project = start.project if start else normalise_remote(transcript.remote)
        return replace(transcript, folder=roots.get(project or "", transcript.folder))

    return [each if os.path.isdir(each.folder) else place(each) for each in transcripts]


def of_workspace(settings: Settings, sessions_db: str | None) -> list[Transcript]:
    """The sessions that ran in this workspace. Those of a named database may have come from another machine."""
    found = everything(settings, sessions_db)
    if sessions_db and found.failures:
        raise found.failures[0]
    placed = (
        placed_here(each, settings) if sessions_db and each.harness == "devin" else each
        for each in found.transcripts
    )
    return [
        each for each in placed if ran_in(each, settings) and not ran_under_another_profile(each, settings)
    ]


def missed(settings: Settings) -> list[Transcript]:
    """The last month's sessions that are surely this profile's."""
    recent = [
        each
        for each in everything(settings, None).transcripts
        if time.time() - each.modified < _MISSED_SECONDS
    ]
    # While the environment overrides config.toml, it cannot tell whose the other workspaces are.
    routed = not os.environ.get("STILLTRUE_PROFILE")
    return [
        each
        for each in recent
        if ran_in(each, settings)
        or (routed and each.folder and routing.resolve(each.folder).profile == settings.profile)
    ]


def placed_here(transcript: Transcript, settings: Settings) -> Transcript:
    """A session from another machine, or from a folder that is gone, is taken to be about this workspace."""
    (transcript,) = _placed([transcript], settings)
    keeps_its_own = os.path.isdir(transcript.folder) or (transcript.folder and not settings.workspace)
    return transcript if keeps_its_own else replace(transcript, folder=settings.folder or "")


def settings_of(transcript: Transcript, profile: str | None, *, any_model: bool = False) -> Settings:
    return routing.for_session(
        transcript.harness, transcript.session, transcript.folder, profile, any_model=any_model
    )


def ran_in(transcript: Transcript, settings: Settings) -> bool:
    workspace = locate(transcript.folder) if transcript.folder else None
    here = settings.workspace
    return bool(workspace and here and (workspace.id in here.keys or workspace.main == here.main))


def ran_under_another_profile(transcript: Transcript, settings: Settings) -> bool:
    """The environment can choose a profile for one session, which config.toml then knows nothing of."""
    if start := routing.SessionStart.load(transcript.harness, transcript.session):
        return start.profile != settings.profile
    data = os.path.dirname(os.path.dirname(settings.private))
    profiles = os.listdir(data) if os.path.isdir(data) else []
    privates = [os.path.join(data, profile, os.path.basename(settings.private)) for profile in profiles]
    for each in privates:
        move_sessions(each)
    seen = [each for each in privates if Session(each, transcript.harness, transcript.session).is_known()]
    if seen:
        return settings.private not in seen
    there = routing.resolve(transcript.folder)
    return (there.routed_to or there.profile) != settings.profile


def _some(found: Found, otherwise: str) -> list[Transcript]:
    if not found.transcripts:
        raise found.failures[0] if found.failures else StilltrueError("not-found", otherwise)
    return found.transcripts
