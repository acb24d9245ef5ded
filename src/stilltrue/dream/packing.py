"""Keeping the repo's object store small. Our own git calls never collect garbage by themselves."""

from __future__ import annotations

from stilltrue.store.repo import Repo

_MOST_LOOSE, _MOST_PACKS = 500, 20


def pack(repo: Repo) -> None:
    """The caller holds the lock. Unlike `git gc`, a repack locks no ref, so one that is killed blocks nothing."""
    if not repo.exists():
        return
    counts = dict(
        line.split(": ", 1) for line in repo.git("count-objects", "-v").decode(errors="replace").splitlines()
    )
    if int(counts["packs"]) > _MOST_PACKS:
        repo.git("repack", "-q", "-d", "-n", "-a", "--keep-unreachable")
    elif int(counts["count"]) > _MOST_LOOSE:
        repo.git("repack", "-q", "-d", "-n")
