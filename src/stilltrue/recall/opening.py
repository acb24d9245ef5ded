"""What a context gets when it begins: the whole memory if that fits, or else its most general part and an index."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from stilltrue.base.plural import counted
from stilltrue.config.routing import CHARACTERS_PER_TOKEN
from stilltrue.recall import instructions
from stilltrue.recall.delivery import Delivery
from stilltrue.recall.frame import MOST_BYTES, Pick, quote

_MOST_READ = 600
# The characters of an entry besides the note's text, and of the shortest entry that is worth looking for.
_ENTRY, _SHORTEST = 14, 60
# The characters that the index has for the notes' `paths`.
_INDEX_ROOM = 600
# The stale notes that were told in full in a checkout, each with the session that heard.
_TOLD = "stale notes told"


def add_opening(delivery: Delivery, *, is_attended: bool, **more: object) -> None:
    """Fill `start_tokens`, and record it with `more`. Only a session that `is_attended` uses up stale warnings."""
    catalog, frame = delivery.catalog, delivery.frame
    limit = min(catalog.settings["start_tokens"] * CHARACTERS_PER_TOKEN, MOST_BYTES)
    stale = delivery.table.stale_notes()
    _add_stale(delivery, stale, (limit + frame.characters) // 2, is_attended)
    total = catalog.count_in_scope()
    if total - len(stale) <= _MOST_READ:
        rows = [row for row in catalog.in_scope() if row.id not in stale]
        picks = delivery.picks(rows)
        if sum(len(pick.row.text) for pick in picks) <= limit:
            delivery.check(picks)
            if delivery.add(sorted(picks, key=lambda pick: (not pick.row.pinned, pick.row.num)), limit):
                # One that is left to an instruction file is needed if its line goes, unless it was imported.
                left_out = set(rows) - {pick.row for pick in picks}
                is_whole = not stale and all(row.origin == "external" for row in left_out)
                delivery.record(opening=True, whole=catalog.stamp() if is_whole else "", **more)
                return
    frame.say(_index(total, catalog.recent_paths()), limit)
    picks = _most_general(delivery, stale, limit - frame.characters)
    delivery.check(picks)
    for pick in picks:
        delivery.add([pick], limit)
    delivery.record(opening=True, whole="", **more)


def _add_stale(delivery: Delivery, stale: set[str], limit: int, is_attended: bool) -> None:
    """Each is told to one session. After that it comes with what it is about, unless it is pinned."""
    if not (stale or delivery.table.state(_TOLD)):
        return
    session = delivery.injected.session.key
    told = {key: heard for key, heard in (delivery.table.state(_TOLD) or {}).items() if key in stale}
    picks = [
        pick
        for pick in delivery.stale_picks(stale)
        if pick.row.pinned or (told.get(pick.row.id, session) == session and not pick.correction)
    ]
    heading = (
        "These notes and the code disagree, and either may be wrong. If the code broke a rule, tell the user."
        f" If a note is outdated, correct it with {instructions.how_to_repair()}:"
    )
    picks.sort(key=lambda pick: (not pick.row.pinned, -pick.row.num))
    left_out = [pick for pick in picks if not delivery.add([pick], limit, heading)]
    if left_out:
        delivery.frame.say(f"{len(left_out)} more stale: {instructions.command('verify')} lists them.")
    if is_attended:
        delivery.table.set_state(_TOLD, dict.fromkeys(stale & delivery.given.keys(), session) | told)


def _most_general(delivery: Delivery, stale: set[str], room: int) -> list[Pick]:
    """The pins and then the other notes that may fit."""
    picks = []
    for row in islice(chain(delivery.catalog.pinned(), delivery.catalog.most_general_first()), _MOST_READ):
        if room < _SHORTEST:
            break
        if row.id not in stale and len(row.text) + _ENTRY <= room and (found := delivery.picks([row])):
            picks += found
            room -= len(row.text) + _ENTRY
    return picks


def _index(total: int, paths: Sequence[str]) -> str:
    commonest = ", ".join(path for path, _ in Counter(paths).most_common())
    listed = f"{commonest}, "[:_INDEX_ROOM].rpartition(", ")[0]
    return (
        f"Of {counted(total, 'note')}, those not shown will come with the prompts and files that need them."
        f" Search with {instructions.how_to_search()}."
        + (f" Among their files: {quote(listed)}" if listed else "")
    )
