"""The first release derived checks only for paths and scripts.

The other kinds need a note's checkout, so this step lists the notes, and each gains them when its project is next used.
"""

from stilltrue.checks.spec import DECLARED_KINDS
from stilltrue.gate import removals
from stilltrue.gate.intake import LACKS_CHECKS
from stilltrue.store.store import Store


def list_notes_that_lack_them(store: Store) -> None:
    store.private.put(
        LACKS_CHECKS,
        {
            note.id: True
            for note in removals.committed_notes(store)
            if note.scope and all(check.partition(" ")[0] in DECLARED_KINDS for check in note.specs)
        },
    )
