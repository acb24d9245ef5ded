"""The first page: verdicts by workspace, what needs attention, and the harnesses."""

from __future__ import annotations

from collections import Counter

from starlette.responses import Response

from stilltrue.web.visit import Visit


def show(visit: Visit) -> Response:
    verdicts, stale = visit.memory.overview()
    return visit.page(
        "overview.html",
        totals=sum(verdicts.values(), Counter[str]()),
        rows=[(place, counts) for place, counts in verdicts.items() if counts],
        stale=stale,
        broken=visit.memory.broken_files(),
        harnesses=sorted(
            visit.site.harnesses(), key=lambda entry: (not entry["wired"], not entry["present"])
        ),
    )
