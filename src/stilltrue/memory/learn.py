"""Learning from transcripts: on request, after a stop, and in a dream."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from stilltrue.base import log
from stilltrue.config.routing import Settings
from stilltrue.memory.context import Context, UseCases, use_case
from stilltrue.memory.model import read_at_once
from stilltrue.note import Note
from stilltrue.store.fields import redacted

if TYPE_CHECKING:
    from stilltrue.gate.gate import Gate
    from stilltrue.learn.skills.skill import Skill

Path = str | os.PathLike[str]


def _ignore(*_: object) -> None:
    pass


class LearnCases(UseCases):
    @use_case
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
        sending: Callable[[str], None] = _ignore,
    ) -> list[Note]:
        """Learn from a transcript file or a session id, from every session, or else from the latest one.

        Returns the new notes. With `all_sessions`, `progress` is given the sessions done and their total, and
        `skipped` the reason for each that had to be left out. With a model on, `sending` is first told how much will
        go to it, `progress` then counts its calls, and `skipped` is told if it fails. A dry run asks no model.
        """
        from stilltrue.learn import sessions
        from stilltrue.learn.extraction import Extraction

        if auto_approve:
            self._context.person_only("Approving lessons")
        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        extraction = Extraction(
            open_gate=partial(_gate_in, self._context),
            # An agent can write a file that looks like a transcript.
            trusted=not self._context.agent,
            profile=self._context.chosen_profile,
            approved=auto_approve,
            dry_run=dry_run,
            deferred=[],
        )
        if all_sessions:
            found = sessions.everything(self._context.settings, database)
            for failure in found.failures:
                skipped(failure.detail)
            notes = extraction.sweep(found.transcripts, progress, skipped)
        else:
            chosen = (
                sessions.named(os.fspath(source), database)
                if source
                else sessions.latest(self._context.settings, database)
            )
            notes = extraction.run([sessions.placed_here(each, self._context.settings) for each in chosen])
        notes += read_at_once(self._context, extraction, progress, sending, skipped)
        return [redacted(note) for note in {note.id: note for note in notes}.values()]

    @use_case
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
            self._context.settings,
            sessions.of_workspace(self._context.settings, database),
            _folder(out),
            apply,
        )

    @use_case
    def review_skills(self, out: Path, *, apply: bool = False) -> list[Skill]:
        """Judge the drafts under `out`. With `apply`, move the rejected ones under `_rejected/`."""
        from stilltrue.learn.skills.review import judge_skills

        return judge_skills(self._context.settings, _folder(out), apply)


@use_case
def learn_new_turns(context: Context) -> None:
    """The worker's job, after a stop or at a session start."""
    from stilltrue.learn.extraction import Extraction
    from stilltrue.learn.watcher import follow

    follow(context.settings, Extraction(open_gate=partial(_gate_in, context), trusted=True))


def propose_missed(context: Context, *, dry_run: bool = False) -> list[Note]:
    """Propose the lessons of recent sessions that no hook reported. Call it outside `writing`."""
    from stilltrue.learn import sessions
    from stilltrue.learn.extraction import Extraction

    # Nobody vouches for these files, so even a "remember" in one waits for review.
    extraction = Extraction(
        open_gate=partial(_gate_in, context), trusted=False, profile=context.settings.profile, dry_run=dry_run
    )
    notes = extraction.sweep(sessions.missed(context.settings), _ignore, lambda why: log.write("learn", why))
    return [redacted(note) for note in notes]


def _gate_in(context: Context, settings: Settings) -> AbstractContextManager[Gate]:
    return context.under(settings).writing("Learn")


def _folder(out: Path) -> str:
    return os.path.abspath(os.path.expanduser(out))
