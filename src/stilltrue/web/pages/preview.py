"""What the agent would see for a prompt, file or command. These are posted, to stay out of the browser's history."""

from __future__ import annotations

import os
from typing import Any

from starlette.responses import Response

from stilltrue.memory.api import Memory
from stilltrue.note import split_list
from stilltrue.web.request import PageRequest


def blank(request: PageRequest) -> Response:
    return request.page("preview.html", workspace=request.nearest_workspace(), primed=None, **_asked(request))


def show(request: PageRequest) -> Response:
    place, asked = request.chosen_place(), _asked(request)
    # The home folder is no workspace, so from there only the global notes are seen.
    memory = Memory(place.checkout or os.path.expanduser("~"), request.instance.profile, agent=False)
    primed = memory.prime(
        asked["prompt"] if asked["prompt"].strip() else None,
        paths=split_list(asked["path"]),
        command=asked["command"].strip(),
        explain=True,
    )
    enabled = memory.settings()["enabled"]
    return request.page(
        "preview.html", workspace=request["workspace"], primed=primed, enabled=enabled, **asked
    )


def _asked(request: PageRequest) -> dict[str, Any]:
    return {name: request[name] for name in ("prompt", "path", "command")}
