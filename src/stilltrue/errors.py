"""The one exception that stilltrue raises on purpose."""

from __future__ import annotations


class StilltrueError(Exception):
    """A failure with a stable `code`, and a `detail` that names the cause and what to do next.

    `data` holds further JSON values for programs, such as the fresh note after a stale write.
    """

    def __init__(self, code: str, detail: str, **data: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.data = data

    def to_json(self) -> dict[str, object]:
        return {"error": self.code, "detail": self.detail, **self.data}


def explain(error: Exception) -> StilltrueError:
    """Any failure as one sentence, for the faces that must never show a traceback."""
    if isinstance(error, StilltrueError):
        return error
    if isinstance(error, OSError):
        name = error.filename2 or error.filename  # Of a rename, the target: the source is our temporary file.
        where = f" ({name})" if name else ""
        return StilltrueError("io", f"{error.strerror or error}{where}. Put that right and try again.")
    return StilltrueError("internal", f"Unexpected {type(error).__name__}: {error}. Run `stilltrue doctor`.")
