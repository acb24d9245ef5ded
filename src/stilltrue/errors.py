"""The one exception that stilltrue raises on purpose."""

from __future__ import annotations

TRY_AGAIN, RUN_DOCTOR = "Put that right and try again.", "Run `stilltrue doctor`."


class StilltrueError(Exception):
    """A failure with a stable `code`, and a `detail` that names the cause and what to do next.

    `advice` is a general next step, kept apart from the `cause` for a caller that knows a better one.
    `data` holds further JSON values for programs, such as the fresh note after a stale write.
    """

    def __init__(self, code: str, detail: str, advice: str = "", **data: object) -> None:
        self.code = code
        self.cause = detail
        self.advice = advice
        self.detail = f"{detail} {advice}" if advice else detail
        super().__init__(self.detail)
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
        return StilltrueError("io", f"{error.strerror or error}{where}.", TRY_AGAIN)
    return StilltrueError("internal", f"Unexpected {type(error).__name__}: {error}.", RUN_DOCTOR)
