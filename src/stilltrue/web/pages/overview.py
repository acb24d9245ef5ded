"""The first page: verdicts by workspace, what needs attention, and the harnesses."""

from collections import Counter

from starlette.responses import Response

from stilltrue.web.request import PageRequest


def show(request: PageRequest) -> Response:
    overview = request.memory.overview()
    return request.page(
        "overview.html",
        totals=sum(overview.verdicts.values(), Counter[str]()),
        rows=[(place, counts) for place, counts in overview.verdicts.items() if counts],
        stale=overview.stale,
        model=request.memory.model_use(),
        broken=request.memory.broken_files(),
        harnesses=sorted(
            request.instance.harnesses(), key=lambda entry: (not entry["wired"], not entry["present"])
        ),
    )
