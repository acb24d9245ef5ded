"""What the hooks would give a new session. The prompt stays in the server, out of the browser's history."""

import os

from starlette.responses import Response

from stilltrue.config import routing
from stilltrue.config.harnesses import CLAUDE_CODE, HARNESSES
from stilltrue.handlers.preview import preview
from stilltrue.memory.api import Memory
from stilltrue.note import split_list
from stilltrue.web.request import PageOutcome, PageRequest


def ask(request: PageRequest) -> Response:
    place = request.chosen_place()
    # The home folder is no workspace, so from there only the global notes are seen.
    asked = {**request.fields, "folder": place.checkout or os.path.expanduser("~")}
    return request.redirect("/preview", asked=request.instance.keep(PageOutcome("/preview", asked)))


def show(request: PageRequest) -> Response:
    outcome = request.instance.outcomes.get(request["asked"])
    asked = {name: str(value) for name, value in outcome.query.items()} if outcome else {}
    prompt, path, command, folder = (asked.get(name, "") for name in ("prompt", "path", "command", "folder"))
    harness = HARNESSES.get(asked.get("harness", ""), CLAUDE_CODE).name
    given, reasons = None, None
    if folder:
        memory, paths = Memory(folder, request.instance.profile, agent=False), split_list(path)
        reasons = memory.prime(prompt.strip() or None, paths=paths, command=command, explain=True).explanation
        given = preview(routing.resolve(folder, request.instance.profile), harness, prompt, paths, command)
    return request.page(
        "preview.html",
        given=given,
        reasons=reasons,
        harnesses=HARNESSES,
        harness=harness,
        workspace=asked.get("workspace") or request.nearest_workspace(),
        prompt=prompt,
        path=path,
        command=command,
    )
