"""Which sessions an extraction reads, and the folder that each belongs to."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from stilltrue.base.days import DAY
from stilltrue.base.session import Session
from stilltrue.config import routing, session_starts
from stilltrue.config.remotes import normalise_remote
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import KnownCheckouts, locate
from stilltrue.errors import StilltrueError
from stilltrue.gate.migration import move_sessions
from stilltrue.learn.readers import registry
from stilltrue.learn.readers.reader import is_database
from stilltrue.learn.readers.registry import Found
from stilltrue.learn.transcript import Transcript

_NAME_IT = "Run `stilltrue extract FILE` in its project."

# Sessions, under the settings that they ran with.
Groups = list[tuple[Settings, list[Transcript]]]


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
    transcripts = registry.inside(path)
    if not transcripts and os.path.isfile(path) and os.path.getsize(path):
        harnesses = ", ".join(sorted(registry.READERS))
        detail = f"{source} is not the JSON lines or database of {harnesses}. Name a transcript."
        raise StilltrueError("bad-transcript", detail)
    if transcripts or os.path.isfile(path):
        return transcripts
    harness, _, session = source.partition("#")[0].partition(":")
    harness, session = (harness, session) if harness in registry.READERS and session else ("", source)
    unknown = f"{source} is neither a file nor the id of a session on this machine. Check the name."
    return _some(registry.find(session, harness, sessions_db), unknown)[-1:]


def latest(settings: Settings, sessions_db: str | None) -> list[Transcript]:
    """This workspace's last session; the last of all if it has none. A named database is the only store."""
    found = everything(settings, sessions_db, "devin" if sessions_db else "")
    transcripts = _some(found, "There is no session on this machine yet. Name a transcript file.")
    return ([each for each in transcripts if _ran_in(each, settings)] or transcripts)[-1:]


def everything(settings: Settings, sessions_db: str | None, harness: str = "") -> Found:
    transcripts, failures = registry.find("", harness, sessions_db)
    return Found(_placed(transcripts, settings), failures)


def _placed(transcripts: list[Transcript], settings: Settings) -> list[Transcript]:
    """A session whose worktree is gone goes to a checkout of the project that the hooks or its harness recorded."""
    known = KnownCheckouts(settings.private).mains()
    folders = {settings.root, *known, *(each.folder for each in transcripts)}
    found = filter(None, map(locate, filter(os.path.isdir, sorted(folders))))
    roots = {each.id: each.root for each in found}

    def place(transcript: Transcript) -> Transcript:
        start = session_starts.SessionStart.load(transcript.harness, transcript.session)
        project = start.project if start else normalise_remote(transcript.remote)
        return replace(transcript, folder=roots.get(project or "", transcript.folder))

    return [each if os.path.isdir(each.folder) else place(each) for each in transcripts]


def of_workspace(settings: Settings, sessions_db: str | None) -> list[Transcript]:
    """The sessions that ran in this workspace. Those of a named database may have come from another machine."""
    found = everything(settings, sessions_db)
    if sessions_db and found.failures:
        raise found.failures[0]
    placed = (
        _placed_here(each, settings) if sessions_db and each.harness == "devin" else each
        for each in found.transcripts
    )
    return _of_profile([each for each in placed if _ran_in(each, settings)], settings)


def recent(settings: Settings, days: int, *, any_model: bool = False) -> Groups:
    """The last days' sessions that are surely this profile's."""
    since = time.time() - days * DAY
    found = [each for each in everything(settings, None).transcripts if each.modified > since]
    # While the environment overrides config.toml, it cannot tell whose the other workspaces are.
    if os.environ.get("STILLTRUE_PROFILE"):
        found = [each for each in found if _ran_in(each, settings)]
    return by_settings(found, settings.profile, lambda _: None, any_model=any_model)


def by_settings(
    transcripts: Sequence[Transcript], profile: str | None, skipped: Callable[[str], None], *, any_model: bool
) -> Groups:
    """The sessions that may be read. With `profile`, only that profile's."""
    groups: dict[tuple[object, ...], list[Transcript]] = {}
    for each in transcripts:
        start = session_starts.SessionStart.load(each.harness, each.session)
        if start or each.folder:
            groups.setdefault((each.folder, *(start.values() if start else ())), []).append(each)
        else:
            skipped(f"{each.path} does not say where it ran. {_NAME_IT}")
    wanted = profile and routing.resolve(None, profile).profile
    allowed = []
    for group in groups.values():
        settings = settings_of(group[0], profile, any_model=any_model)
        for each in group if settings.is_unrouted else ():
            skipped(
                f"{each.path} ran in {settings.folder}, which is gone, so its profile is not known. {_NAME_IT}"
            )
        if settings.enabled and wanted in (None, settings.profile):
            allowed.append((settings, _of_profile(group, settings)))
    return allowed


def asked_for(
    transcripts: list[Transcript], settings: Settings, profile: str | None, *, any_model: bool
) -> Groups:
    """Sessions that the person chose. To name one does not undo `enabled = false`, wherever its folder has gone."""
    groups = []
    for each in transcripts:
        start = session_starts.SessionStart.load(each.harness, each.session)
        placed = _placed_here(each, settings)
        there = settings_of(placed, profile, any_model=any_model)
        was_on = start.enabled if start else routing.resolve(each.folder or placed.folder, profile)["enabled"]
        if was_on and there["enabled"]:
            groups.append((there, [placed]))
    if transcripts and not groups:
        detail = f"{transcripts[0].path} ran where `enabled = false`, so nothing is learned from it."
        raise StilltrueError("disabled", detail)
    return groups


def _placed_here(transcript: Transcript, settings: Settings) -> Transcript:
    """A session from another machine, or from a folder that is gone, is taken to be about this workspace."""
    (transcript,) = _placed([transcript], settings)
    keeps_its_own = os.path.isdir(transcript.folder) or (transcript.folder and not settings.workspace)
    return transcript if keeps_its_own else replace(transcript, folder=settings.folder or "")


def settings_of(transcript: Transcript, profile: str | None, *, any_model: bool = False) -> Settings:
    return session_starts.for_session(
        transcript.harness, transcript.session, transcript.folder, profile, any_model=any_model
    )


def _ran_in(transcript: Transcript, settings: Settings) -> bool:
    workspace = locate(transcript.folder) if transcript.folder else None
    here = settings.workspace
    return bool(workspace and here and (workspace.id in here.keys or workspace.main == here.main))


def _of_profile(transcripts: list[Transcript], settings: Settings) -> list[Transcript]:
    """The environment can choose a profile for one session, which config.toml then knows nothing of."""
    data = os.path.dirname(os.path.dirname(settings.private))
    profiles = os.listdir(data) if os.path.isdir(data) else []
    privates = [os.path.join(data, profile, os.path.basename(settings.private)) for profile in profiles]
    for each in privates:
        move_sessions(each)
    resolve = cache(routing.resolve)

    def is_own(transcript: Transcript) -> bool:
        if start := session_starts.SessionStart.load(transcript.harness, transcript.session):
            return start.enabled and start.profile == settings.profile
        seen = [each for each in privates if Session(each, transcript.harness, transcript.session).is_known()]
        there = resolve(transcript.folder)
        return settings.private in seen if seen else (there.routed_to or there.profile) == settings.profile

    return list(filter(is_own, transcripts))


def _some(found: Found, otherwise: str) -> list[Transcript]:
    if not found.transcripts:
        raise found.failures[0] if found.failures else StilltrueError("not-found", otherwise)
    return found.transcripts
