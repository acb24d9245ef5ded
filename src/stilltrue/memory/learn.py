"""Learning from transcripts on request, and how much the model has been used."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from stilltrue.memory.context import UseCases, use_case
from stilltrue.note import Note
from stilltrue.store.fields import redacted

if TYPE_CHECKING:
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
        from stilltrue.memory import learning

        if auto_approve:
            self._context.person_only("Approving lessons")
        database = sessions.database(os.fspath(sessions_db)) if sessions_db else None
        extraction = learning.extraction_in(
            self._context,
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
        notes += learning.read_at_once(self._context, extraction, progress, sending, skipped)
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
    def model_use(self) -> dict[str, Any]:
        """`model` (off, harness, a harness's name or command), today's `calls` and `characters` sent, the cap as
        `daily_calls`, the number of `waiting_sessions`, and the `last_error` if no call has worked since."""
        from stilltrue.memory import learning

        return learning.model_use(self._context.settings)


def _folder(out: Path) -> str:
    return os.path.abspath(os.path.expanduser(out))
