"""What the agent would see for a prompt. The prompt is posted, so that it stays out of the browser's history."""

from __future__ import annotations

import os

from starlette.responses import Response

from stilltrue.memory import Memory
from stilltrue.web.visit import Visit


def blank(visit: Visit) -> Response:
    return visit.page("preview.html", prompt="", workspace=visit.nearest_workspace(), primed=None)


def show(visit: Visit) -> Response:
    # The home folder is no workspace, so from there only the global notes are seen.
    folder = visit.chosen_place().checkout or os.path.expanduser("~")
    memory = Memory(folder, visit.site.profile, agent=False)
    return visit.page(
        "preview.html",
        prompt=visit["prompt"],
        workspace=visit["workspace"],
        primed=memory.prime(visit["prompt"] if visit["prompt"].strip() else None, explain=True),
        enabled=memory.settings()["enabled"],
    )
