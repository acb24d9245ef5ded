"""Looking at a store from outside."""

from stilltrue.handlers import event as events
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
    event = events.Event("claude-code", session, [str(folder)], prompt=prompt)
    events.started(event)
    return events.prompted(event).context if prompt else ""
