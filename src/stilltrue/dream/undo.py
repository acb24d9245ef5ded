"""Taking a dream back, as `git revert` would but note by note. Any machine that has the repo can do it."""

from stilltrue.dream import journal
from stilltrue.dream.journal import JournalEntry
from stilltrue.errors import StilltrueError
from stilltrue.gate.gate import Gate
from stilltrue.store import records, scan
from stilltrue.store.repo import Repo
from stilltrue.sync.merge import merge, merged_tombstones


def take_back(gate: Gate, entry: JournalEntry) -> None:
    repo = gate.store.repo
    commit = _commit_of(repo, entry.id)
    before, after, committed = repo.differing((f"{commit}^", commit, "HEAD"), [scan.TOMBSTONES])
    # The folder may also have withheld lines, which are not committed.
    paths = {*before, *after, *committed} - {journal.PATH}
    for path, problem in gate.store.index.problems().items():
        if before.get(path) != after.get(path):
            detail = f"{repo.path(path)} is not read: {problem}. Correct it first."
            raise StilltrueError("broken-file", detail)
    now = {path: data for path in paths if (data := repo.read(path)) is not None}
    # A text that was put back by hand still has its tombstone, and must stay.
    tombstones = [each for each in merged_tombstones(after, before, now) if not gate.store.is_back(each)]
    # The present is the side that wins a tie, so whatever was written since stays.
    reverted = merge(after, before, now, tombstones).files
    for path in paths.union(reverted) - {journal.PATH}:
        if reverted.get(path) != now.get(path):
            gate.write_file(path, reverted.get(path))
    for step in entry.steps:
        copy = gate.store.private.note(step.id)
        if copy and "".join(copy.reasons).startswith(records.DREAMT):
            gate.drop_private(copy.id)


def _commit_of(repo: Repo, dream: str) -> str:
    found = repo.git("log", "--format=%H", "-F", f"--grep={journal.subject(dream)}", "HEAD", "--").split()
    if not found:
        detail = f"The repo's history has lost dream {dream}. Bring notes back with `stilltrue restore ID`."
        raise StilltrueError("not-found", detail)
    return found[-1].decode()
