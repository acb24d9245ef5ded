"""The project of a session that ran in a worktree which has been removed since."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from stilltrue.base import files
from stilltrue.base.session import Session
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.origin import normalise_remote
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import Workspace, locate
from stilltrue.learn.transcript import Transcript


class Projects:
    """The projects on this machine that such a session may belong to: the known ones, and those of `folders`."""

    def __init__(self, settings: Settings, folders: Iterable[str]) -> None:
        self._settings = settings
        self._folders = set(filter(None, folders))

    def place(self, transcript: Transcript) -> Transcript:
        """The transcript in its project's main checkout, if git, its remote or our hooks' record names one."""
        folder = transcript.folder
        if not folder or os.path.isdir(folder) or ((around := locate(folder)) and around.git_dir):
            return transcript
        session = Session(self._settings.private, transcript.harness, transcript.session)
        ids = {record.get("workspace") for record in session.records("started")}
        ids.add(transcript.remote and normalise_remote(transcript.remote))
        found = {each.id: each for each in self._projects if each.id in ids or _lists_worktree(each, folder)}
        if len(found) == 1:
            return replace(transcript, folder=found.popitem()[1].root)
        return transcript

    @cached_property
    def _projects(self) -> list[Workspace]:
        folders = {*self._folders, *KnownCheckouts(self._settings.private).mains()}
        found = filter(None, map(locate, filter(os.path.isdir, sorted(folders))))
        # Of a project's checkouts, the main one comes last and so is kept.
        ordered = sorted(found, key=lambda each: each.root == each.main)
        return list({each.git_dir: each for each in ordered if each.git_dir}.values())


def _lists_worktree(project: Workspace, folder: str) -> bool:
    """Git keeps its record of a worktree that was only deleted."""
    records = glob.glob(os.path.join(glob.escape(project.git_dir or ""), "worktrees", "*", "gitdir"))
    roots = (
        os.path.join(os.path.dirname(each), os.fsdecode(files.read(each) or b"").strip()) for each in records
    )
    inside = os.path.realpath(folder) + os.sep
    return any(inside.startswith(os.path.dirname(os.path.realpath(root)) + os.sep) for root in roots)
