"""Notes that go stale in the middle of a session. Light, until a check fails."""

from __future__ import annotations

from stilltrue.checks.last_results import LastResults
from stilltrue.checks.result import FAILED, STALE
from stilltrue.recall import picks
from stilltrue.store.places import resting_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from stilltrue.base.session import Session
    from stilltrue.recall.injected import Injected
    from stilltrue.recall.picks import Pick
    from stilltrue.store.index_read import Catalog

_MOST_IDS = 5000


def newly_stale(catalog: Catalog, session: Session, injected: Injected, changed: Sequence[str]) -> list[Pick]:
    """Check the notes that rest on these files. Returns the stale ones that this agent takes for true."""
    ids = _resting_on(catalog, injected, changed)[:_MOST_IDS]
    # The person has yet to hear of one that is listed as broken, so there is nothing to learn by checking it.
    unheard = [
        key for key in ids if not (injected.is_warned(key) and key in {*injected.broken, *injected.reported})
    ]
    stale = _stale(catalog, session, injected, unheard)
    if stale:
        before = LastResults(catalog.settings.private, catalog.settings.root).stale_since
        stale = [pick for pick in stale if pick.row.id not in before or pick.row.id in injected.notes]
    news = [pick for pick in stale if not injected.is_warned(pick.row.id)]
    if found := [pick.row.id for pick in stale if pick in news or pick.row.id in injected.warned]:
        injected.add_broken(found)
    return sorted(
        news, key=lambda pick: (not pick.row.pinned, pick.row.id not in injected.notes, -pick.row.num)
    )


def still_stale(catalog: Catalog, session: Session, injected: Injected) -> list[Pick]:
    """Of the notes that broke since the last prompt, those that nobody has mended. Each is returned once."""
    stale = _stale(catalog, session, injected, list(injected.broken)[:_MOST_IDS])
    injected.settle_broken([pick.row.id for pick in stale])
    return stale


def rests_on(
    catalog: Catalog, injected: Injected, pick: Pick, changed: Sequence[str], written: Sequence[str]
) -> bool:
    """Whether a call that named the paths `written` is what broke the note."""
    own = [
        path
        for path in changed
        if any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in written)
    ]
    return pick.row.id in _resting_on(catalog, injected, own)


def reason(pick: Pick) -> str:
    return next(result.detail for result in pick.results if result.result == FAILED)


def _resting_on(catalog: Catalog, injected: Injected, paths: Sequence[str]) -> list[str]:
    return [*resting_on(catalog, paths), *(key for key, home in injected.homes.items() if home in paths)]


def _stale(catalog: Catalog, session: Session, injected: Injected, ids: Sequence[str]) -> list[Pick]:
    picker = picks.Picker(catalog, session)
    found = picker.picks(catalog.rows(ids))
    picker.check(found, after_tool=True)
    injected.follow_moves((pick.row, pick.results) for pick in found)
    return [pick for pick in found if pick.verdict == STALE]
