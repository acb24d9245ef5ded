"""What the agent would see for a prompt. The prompt is posted, so that it stays out of the browser's history."""

from __future__ import annotations

import os

from starlette.responses import Response

from stilltrue.memory import Memory
from stilltrue.web.request import PageRequest


def blank(request: PageRequest) -> Response:
    return request.page("preview.html", prompt="", workspace=request.nearest_workspace(), primed=None)


def show(request: PageRequest) -> Response:
    # The home folder is no workspace, so from there only the global notes are seen.
    folder = request.chosen_place().checkout or os.path.expanduser("~")
    memory = Memory(folder, request.instance.profile, agent=False)
    return request.page(
        "preview.html",
        prompt=request["prompt"],
        workspace=request["workspace"],
        primed=memory.prime(request["prompt"] if request["prompt"].strip() else None, explain=True),
        enabled=memory.settings()["enabled"],
    )
