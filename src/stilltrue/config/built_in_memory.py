"""Where Claude Code and Gemini keep the memories that they write themselves. These files are only ever read."""

import os
import re

from stilltrue.base import files
from stilltrue.config import agent_files
from stilltrue.config.harnesses import CLAUDE_CODE, GEMINI, Harness
from stilltrue.config.workspace import Workspace, git_root

# In the person's own GEMINI.md, what stands under this heading is Gemini's, and is about no one project.
SAVED_HEADING = "Gemini Added Memories"
# The name of a checkout's state that holds the `signatures` of what has been offered for review.
OFFERED = "built-in memory"


def folders(harness: Harness, workspace: Workspace) -> list[str]:
    """Claude Code has one for all of a repo's worktrees, and Gemini one for each folder that it was started in."""
    if harness is CLAUDE_CODE:
        projects = [os.path.join(harness.home(), "projects", re.sub(r"[^A-Za-z0-9]", "-", workspace.main))]
    elif harness is GEMINI:
        projects = [path for path in _listed(os.path.join(harness.home(), "tmp")) if _ran_in(path, workspace)]
    else:
        return []
    return [os.path.realpath(os.path.join(project, "memory")) for project in projects]


def saved_memories() -> str:
    return os.path.realpath(os.path.join(GEMINI.home(), "GEMINI.md"))


def paths(harness: Harness, workspace: Workspace) -> list[str]:
    """The files that this harness remembers from, in this workspace."""
    found = [
        path
        for folder in folders(harness, workspace)
        for path in _listed(folder)
        if path.lower().endswith(".md") and os.path.isfile(path) and agent_files.stays_inside(path, folder)
    ]
    has_saved = harness is GEMINI and SAVED_HEADING in agent_files.read(saved_memories())
    return found + [saved_memories()] * has_saved


def all_paths(workspace: Workspace) -> list[str]:
    return paths(CLAUDE_CODE, workspace) + paths(GEMINI, workspace)


def signatures(workspace: Workspace) -> dict[str, str]:
    return {path: files.signature(path) for path in all_paths(workspace)}


def _ran_in(project: str, workspace: Workspace) -> bool:
    if not os.path.isdir(os.path.join(project, "memory")):
        return False
    folder = files.read_names(os.path.join(project, ".project_root")).strip()
    return bool(folder) and (git_root(folder) or os.path.realpath(folder)) in (workspace.root, workspace.main)


def _listed(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
