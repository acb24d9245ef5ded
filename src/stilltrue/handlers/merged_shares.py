"""At session start, shared notes whose lines have been merged leave the memory."""

from __future__ import annotations

from stilltrue.config.routing import Settings
from stilltrue.handlers.fresh_index import HOOK_LOCK_SECONDS
from stilltrue.store.waiting import has_shared


def retire(settings: Settings) -> None:
    if not (settings.workspace and has_shared(settings)):
        return
    from stilltrue.memory.context import Context
    from stilltrue.memory.sharing import retire_merged

    context = Context(settings.workspace.root, settings.profile).under(settings)
    context.lock_seconds, context.in_hook = HOOK_LOCK_SECONDS, True
    retire_merged(context)
