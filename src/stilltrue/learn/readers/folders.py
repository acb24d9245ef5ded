"""Finding transcripts under the folder where a harness keeps them."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from stilltrue.learn.transcript import Transcript, TranscriptReader


def matching(
    reader: TranscriptReader, root: str, pattern: str, session: str, part: str = ""
) -> Iterator[Transcript]:
    """The transcripts that match `pattern`, whose `{}` is the part of a session id in a file's name."""
    name = glob.escape(part or session) or "*"
    for path in sorted(glob.glob(os.path.join(glob.escape(root), pattern.format(name)))):
        try:
            found = reader.inside(path)
        except OSError:
            continue
        yield from (
            each for each in found if not each.delegated and session in ("", each.session, Path(path).stem)
        )
