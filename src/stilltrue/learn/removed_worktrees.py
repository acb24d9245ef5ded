"""The project of a session that ran in a worktree which has been removed since."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from stilltrue.base import files, git
from stilltrue.base.session import Session
from stilltrue.config.known_checkouts import KnownCheckouts
from stilltrue.config.origin import normalise_remote
from stilltrue.config.routing import Settings
from stilltrue.config.workspace import Workspace, locate
from stilltrue.errors import StilltrueError
from stilltrue.learn.transcript import Transcript

# Every project has one of these, so they tell none from another.
_COMMON_BRANCHES = ("", "HEAD", "main", "master", "trunk", "develop", "dev")


class Projects:
    """The projects on this machine that such a session may belong to: the known ones, and those beside `folders`."""

    def __init__(self, settings: Settings, folders: Iterable[str]) -> None:
        self._settings = settings
        self._folders = set(filter(None, folders))

    def place(self, transcript: Transcript) -> Transcript:
        """The transcript in its project's main checkout, if one kind of evidence points to one project."""
        folder = transcript.folder
        if not folder or os.path.isdir(folder) or ((around := locate(folder)) and around.git_dir):
            return transcript
        session = Session(self._settings.private, transcript.harness, transcript.session)
        ids = {record.get("workspace") for record in session.records("started")}
        ids.add(transcript.remote and normalise_remote(transcript.remote))
        evidence: list[Callable[[Workspace], bool]] = [
            lambda project: _lists_worktree(project, folder),
            lambda project: project.id in ids,
            lambda project: not transcript.remote and _has_commit(project, transcript.commit),
            lambda project: not transcript.remote and _had_branch(project, transcript.branch, folder),
        ]
        for points_to in evidence:
            found = {project.id: project for project in self._projects if points_to(project)}
            if len(found) == 1:
                return replace(transcript, folder=found.popitem()[1].root)
        return transcript

    @cached_property
    def _projects(self) -> list[Workspace]:
        gone = (folder for folder in self._folders if not os.path.isdir(folder))
        beside = [
            os.path.dirname(path)
            for parent in set(map(_nearest_folder, gone))
            for path in glob.glob(os.path.join(glob.escape(parent), "*", ".git"))
        ]
        folders = {*self._folders, *beside, *KnownCheckouts(self._settings.private).mains()}
        found = filter(None, map(locate, filter(os.path.isdir, sorted(folders))))
        # Of a project's checkouts, the main one comes last and so is kept.
        ordered = sorted(found, key=lambda each: each.root == each.main)
        return list({each.git_dir: each for each in ordered if each.git_dir}.values())


def _nearest_folder(path: str) -> str:
    while not os.path.isdir(path) and os.path.dirname(path) != path:
        path = os.path.dirname(path)
    return path


def _lists_worktree(project: Workspace, folder: str) -> bool:
    """Git keeps its record of a worktree that was only deleted."""
    records = glob.glob(os.path.join(glob.escape(project.git_dir or ""), "worktrees", "*", "gitdir"))
    roots = (
        os.path.join(os.path.dirname(each), os.fsdecode(files.read(each) or b"").strip()) for each in records
    )
    inside = os.path.realpath(folder) + os.sep
    return any(inside.startswith(os.path.dirname(os.path.realpath(root)) + os.sep) for root in roots)


def _has_commit(project: Workspace, commit: str) -> bool:
    return commit.isalnum() and bool(_ask(project, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}"))


def _had_branch(project: Workspace, branch: str, folder: str) -> bool:
    """A name is weak evidence, so it counts only for a project next to the folder that is gone."""
    if branch in _COMMON_BRANCHES or os.path.dirname(project.main) != os.path.realpath(
        _nearest_folder(folder)
    ):
        return False
    refs = _ask(project, "for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    return bool(refs or _ask(project, "log", "-g", "-1", "-F", f"--grep-reflog=merge {branch}:", "HEAD"))


def _ask(project: Workspace, *args: str) -> str:
    try:
        return git.text(project.root, *args)
    except StilltrueError:
        return ""
