"""Taking back writes that were just made."""

from collections.abc import Iterator
from contextlib import contextmanager

from stilltrue.errors import StilltrueError
from stilltrue.gate.receipt import Receipt
from stilltrue.memory.context import UseCases
from stilltrue.transfer import mends


class UndoCases(UseCases):
    @contextmanager
    def undoable(self) -> Iterator[Receipt]:
        """A block whose writes through this instance `undo` can take back, given the receipt that it yields."""
        self._context.person_only("Undoing a change")
        outer = self._context.receipt
        self._context.receipt = receipt = Receipt()
        try:
            yield receipt
        finally:
            self._context.receipt = outer

    def undo(self, receipt: Receipt) -> None:
        """Put all of a receipt back as it was, or nothing: what has changed since is `stale-revision`."""
        self._context.person_only("Undoing a change")
        if not receipt.can_undo:
            raise StilltrueError("usage", "There is nothing here that can be undone.")
        with self._context.writing(f"Undo the change to {', '.join(receipt.changes)}") as gate:
            if changed := receipt.changed_since(gate):
                detail = f"Note {changed[0]} has changed since, so nothing was undone."
                raise StilltrueError("stale-revision", detail)
            mends.write([mend.reversed() for mend in reversed(receipt.lines)])
            receipt.revert(gate)
