"""Learning from transcripts: on request, after a stop, and in a dream."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from stilltrue.base import log
from stilltrue.config.routing import Settings
from stilltrue.memory.context import Base, use_case
from stilltrue.note import Note

if TYPE_CHECKING:
    from stilltrue.gate.gate import Gate
    from stilltrue.learn.skills.skill import Skill

Path = str | os.PathLike[str]


def _ignore(*_: object) -> None:
    pass


class Learning(Base):
    def extract(
        self,
        source: Path | None = None,
        *,
        all_sessions: bool = False,
        sessions_db: Path | None = None,
        auto_approve: bool = False,
        dry_run: bool = False,
        progress: Callable[[int, int], None] = _ignore,
        skipped: Callable[[str], None] = _ignore,
    ) -> list[Note]:
        """Learn from a transcript file or a session id, from every session, or else from the latest one.

        Returns the new notes. With `all_sessions`, `progress` is given the sessions done and their total, and
        `skipped` the reason for each that had to be left out.
        """
        from stilltrue.learn import sessions
        from stilltrue.learn.extraction import Extraction
        from stilltrue.store.fields import redacted

        if auto_approve:
            self._person_only("Approving lessons")
        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        extraction = Extraction(
            open_gate=self._gate_in,
            # An agent can write a file that looks like a transcript.
            trusted=not self._agent,
            profile=self._chosen_profile,
            approved=auto_approve,
            dry_run=dry_run,
        )
        if all_sessions:
            found = sessions.everything(self._settings, database)
            for failure in found.failures:
                skipped(failure.detail)
            notes = extraction.sweep(found.transcripts, progress, skipped)
        else:
            chosen = (
                sessions.named(os.fspath(source), database)
                if source
                else sessions.latest(self._settings, database)
            )
            notes = extraction.run([sessions.placed_here(each, self._settings) for each in chosen])
        return [redacted(note) for note in notes]

    def extract_skills(
        self, out: Path, *, apply: bool = False, sessions_db: Path | None = None
    ) -> list[Skill]:
        """Draft a skill under `out` for each procedure that worked in several of this workspace's sessions.

        A folder that a harness loads skills from is only written to with `apply`.
        """
        from stilltrue.learn import sessions
        from stilltrue.learn.skills.drafts import draft_skills

        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        return draft_skills(
            self._settings, sessions.of_workspace(self._settings, database), _folder(out), apply
        )

    def review_skills(self, out: Path, *, apply: bool = False) -> list[Skill]:
        """Judge the drafts under `out`. With `apply`, move the rejected ones under `_rejected/`."""
        from stilltrue.learn.skills.review import judge_skills

        return judge_skills(self._settings, _folder(out), apply)

    @use_case
    def _learn(self) -> None:
        """The worker's job, after a stop or at a session start."""
        from stilltrue.learn.extraction import Extraction
        from stilltrue.learn.watcher import follow

        follow(self._settings, Extraction(open_gate=self._gate_in, trusted=True))

    def _mine_missed(self, *, dry_run: bool = False) -> list[Note]:
        """Propose the lessons of recent sessions that no hook reported. Call it outside `_writing`."""
        from stilltrue.learn import sessions
        from stilltrue.learn.extraction import Extraction
        from stilltrue.store.fields import redacted

        # Nobody vouches for these files, so even a "remember" in one waits for review.
        extraction = Extraction(
            open_gate=self._gate_in, trusted=False, profile=self._settings.profile, dry_run=dry_run
        )
        notes = extraction.sweep(
            sessions.missed(self._settings), _ignore, lambda why: log.write("learn", why)
        )
        return [redacted(note) for note in notes]

    def _gate_in(self, settings: Settings) -> AbstractContextManager[Gate]:
        """The gate as it is for another folder, which need not exist any more."""
        there = copy.copy(self)
        there._settings = settings
        return there._writing("Learn")


def _folder(out: Path) -> str:
    return os.path.abspath(os.path.expanduser(out))
