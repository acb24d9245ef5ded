"""What is handed to the gate, the note that it would become, and what the gate hands back."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from stilltrue.base.days import today
from stilltrue.checks.anchor import Anchor
from stilltrue.checks.derive.coverage import carried, merged
from stilltrue.checks.derive.deriver import Deriver
from stilltrue.checks.mentions import Mention
from stilltrue.config.workspace import Workspace
from stilltrue.note import Note, new_id
from stilltrue.store import fields


class Draft(NamedTuple):
    """A note that someone wants stored. `origin` is the way that it really came in."""

    text: str
    origin: str
    # None makes the note global.
    workspace: Workspace | None = None
    # The folder that relative paths in the text and checks start from; the workspace's root if None.
    folder: str | None = None
    tags: Sequence[str] = ()
    checks: Sequence[str] = ()
    sources: Sequence[str] = ()
    pinned: bool = False
    added: str = ""
    # When the person said it. Only their word, given after a retraction, brings a text back.
    said_at: float = 0
    # It waits for the person whatever its origin, as it did in the tool that it comes from.
    needs_review: bool = False
    # The file that it should go in, if that is one of its scope's, and further metadata for its bullet.
    file: str = ""
    extra: Sequence[tuple[str, str]] = ()
    paths: Sequence[str] = ()
    when: Sequence[str] = ()
    # Its text was retracted only because it had left the file that it follows, and is back.
    returns: bool = False


class Admission(NamedTuple):
    """`is_new` is False for a repeat: `note` is then the one that was there, of whatever status."""

    note: Note
    is_new: bool


class Composer:
    """Makes notes from drafts and derives their checks. It caches what it reads of a checkout, for a whole batch."""

    def __init__(self, claims: Callable[[str], Sequence[Mention]]) -> None:
        self._deriver = cache(partial(Deriver, claims=claims))
        self._today = today()
        self._anchor = cache(Anchor)
        self._anchored = cache(Anchor.normalise)

    def compose(self, draft: Draft) -> Note:
        root = draft.workspace.root or None if draft.workspace else None
        note = Note(
            id=new_id(),
            text=draft.text,
            origin=draft.origin,
            tags=fields.tidy(draft.tags),
            paths=fields.tidy(draft.paths),
            when=fields.tidy(draft.when),
            workspace=draft.workspace.id if draft.workspace else None,
            pinned=draft.pinned,
            added=draft.added or self._today,
            sources=fields.tidy(draft.sources),
            specs=tuple(draft.checks),
            extra=tuple(draft.extra),
            file=draft.file,
        )
        fields.validate(note)
        if draft.workspace and not root:
            return note  # With no checkout on this machine, its checks stay as they were written.
        anchor = self._anchor(root, draft.folder or root or ".")
        declared = fields.tidy([self._anchored(anchor, check) for check in draft.checks])
        specs = self.derive(draft.text, declared, root, draft.folder)
        return note if specs == note.specs else note.but(specs=specs)

    def derive(
        self, text: str, kept: Sequence[str], root: str | None, folder: str | None = None
    ) -> tuple[str, ...]:
        """The checks that are `kept`, and those that the text yields in this checkout beyond them."""
        derived = self._deriver(root, folder).derive(text) if len(text) <= fields.MAX_TEXT else []
        if kept and derived:
            return tuple(merged(kept, derived, text)[: max(len(kept), fields.MAX_CHECKS)])
        return (*kept, *derived[: fields.MAX_CHECKS])

    def rederive(
        self, old: Note, text: str, root: str | None, folder: str | None = None, failing: Iterable[str] = ()
    ) -> tuple[str, ...]:
        """The checks of a note whose text changes. One stays, failing or not, while the text states its subject."""
        kept = carried(old.specs, old.text, text, failing) if len(text) <= fields.MAX_TEXT else []
        return self.derive(text, kept, root, folder)

    def prepare(self, texts: Iterable[str], root: str | None, folder: str | None = None) -> None:
        """Before a batch of notes, so that the project is searched once for them all."""
        self._deriver(root, folder).prepare(text for text in texts if len(text) <= fields.MAX_TEXT)
