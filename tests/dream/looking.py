"""Looking at a store from outside."""

from stilltrue.handlers import prompt as prompt_hook
from stilltrue.handlers import session_start
from stilltrue.handlers.event import Event
from tests.sandbox import git

LONG_AGO = "2020-01-01"


def active(memory):
    return {note.id: note for note in memory.list(all_workspaces=True)}


def texts(memory):
    return sorted(note.text for note in active(memory).values())


def pages(repo):
    return {path.relative_to(repo).as_posix(): path.read_bytes() for path in repo.rglob("*.md")}


def commits(repo):
    return int(git(repo, "rev-list", "--count", "HEAD"))


def actions(dream):
    return sorted(change.action for change in dream.changes)


def work(folder, session, prompt=""):
    event = Event("claude-code", session, str(folder), prompt=prompt)
    session_start.handle(event)
    return prompt_hook.handle(event).context if prompt else ""
