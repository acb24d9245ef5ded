"""Whether indexed notes still stand in their files. Light, unless one of those files was edited by hand."""

from __future__ import annotations

import os

from stilltrue import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from stilltrue.store.catalog import Catalog, Row


class Freshness:
    """Each file is looked at once, and read only if it has changed since it was indexed."""

    __slots__ = ("_catalog", "_files")

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._files: dict[str, set[str] | None] = {}

    def stands(self, row: Row) -> bool:
        if row.file not in self._files:
            self._files[row.file] = self._changed_to(row.file)
        present = self._files[row.file]
        return present is None or self._cell("SELECT fingerprint FROM notes WHERE id = ?", row.id) in present

    def _changed_to(self, name: str) -> set[str] | None:
        """The fingerprints of a changed file's bullets; None if it has not changed."""
        path = os.path.join(self._catalog.settings.repo, name)
        signature = files.signature(path)
        if signature == self._cell("SELECT signature FROM files WHERE path = ?", name):
            return None
        if not signature:
            return set()
        from stilltrue.store.document import Document

        try:
            document = Document(name, files.read(path) or b"")
        except (OSError, ValueError):
            return set()
        return {document.fingerprint(block) for block in document.bullets}

    def _cell(self, statement: str, key: str) -> object:
        found = self._catalog.db.execute(statement, (key,)).fetchone()
        return found and found[0]
