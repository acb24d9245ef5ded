"""The steps of the migration that concern notes."""

from stilltrue.base import notices
from stilltrue.checks.spec import DECLARED_KINDS
from stilltrue.gate import removals
from stilltrue.gate.intake import LACKS_CHECKS
from stilltrue.note import CUE_FIELDS, Note
from stilltrue.store import fields, scan
from stilltrue.store.bullet import read_cues
from stilltrue.store.store import Store
from stilltrue.text.preferences import says_all_projects

_NAMED_IN_FULL = 8


def move_cues_out_of_extra(store: Store) -> None:
    """A waiting or retracted note had its `paths` and `when` among its `extra` metadata."""
    moved = []
    for note in store.private.notes():
        if cues := {name: tuple(read_cues(value)) for name, value in note.extra if name in CUE_FIELDS}:
            moved.append(note.but(extra=tuple(pair for pair in note.extra if pair[0] not in cues), **cues))
    store.private.save_notes(moved, store.private.text_hashes())


def list_those_that_lack_checks(store: Store) -> None:
    """The first release derived checks only for paths and scripts. A note gains the others in its own project."""
    lacking = [
        note.id
        for note in _committed_notes(store)
        if note.scope and all(check.partition(" ")[0] in DECLARED_KINDS for check in note.specs)
    ]
    store.private.put(LACKS_CHECKS, dict.fromkeys(lacking, True))


def name_guessed_scopes(store: Store) -> None:
    """The release made a note global if its wording, an agent or a model suggested so. The person is told which."""
    guessed = [
        note
        for note in _committed_notes(store)
        # What was said in a session has that session as its source.
        if not note.scope and (note.sources or note.origin in ("agent", "inferred"))
        if not says_all_projects(note.text)
    ]
    if not guessed:
        return
    lines = [
        "stilltrue: these notes are given in all your projects, which you may not have chosen. To keep one so, do"
        " nothing. To move it, run in its project: stilltrue edit ID --workspace .",
        *(f"  {note.id} {notices.excerpt(fields.masked(note).text)}" for note in guessed[:_NAMED_IN_FULL]),
    ]
    if others := guessed[_NAMED_IN_FULL:]:
        lines.append(f"  Also (see `stilltrue list`): {' '.join(note.id for note in others)}")
    notices.post(store.settings.private, "\n".join(lines), important=True)


def _committed_notes(store: Store) -> list[Note]:
    tree = store.repo.tree()
    return [*removals.notes_in(store.repo.read_files(tree, filter(scan.holds_notes, tree))).values()]
