"""What a context gets when it begins: the whole memory if that fits, or else its most general part and an index."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from stilltrue.base.plural import counted
from stilltrue.config.routing import CHARACTERS_PER_TOKEN
from stilltrue.recall import instructions
from stilltrue.recall.delivery import Delivery
from stilltrue.recall.frame import MOST_BYTES, Pick, quote
from stilltrue.store.index_read import NoteFile

_MOST_READ = 600
# The characters of an entry besides the note's text, and of the shortest entry that is worth looking for.
_ENTRY, _SHORTEST = 14, 60
# The index has this much room for the files that notes only name, and this much more for their `paths`.
_NAMED_FILES, _DECLARED_FILES = 80, 600
# The stale notes that were told in full in a checkout, each with the session that heard.
_TOLD = "stale notes told"


def add_opening(delivery: Delivery, *, is_attended: bool, **more: object) -> None:
    """Fill `start_tokens`, and record it with `more`. Only a session that `is_attended` uses up stale warnings."""
    catalog, frame = delivery.catalog, delivery.frame
    limit = min(catalog.settings["start_tokens"] * CHARACTERS_PER_TOKEN, MOST_BYTES)
    stale = delivery.table.stale_notes()
    _add_stale(delivery, stale, (limit + frame.characters) // 2, is_attended)
    total = catalog.count_in_scope() - len(stale)
    if total <= _MOST_READ:
        picks = delivery.picks(row for row in catalog.in_scope() if row.id not in stale)
        if sum(len(pick.row.text) for pick in picks) <= limit:
            delivery.check(picks)
            if delivery.add(sorted(picks, key=lambda pick: (not pick.row.pinned, pick.row.num)), limit):
                delivery.record(opening=True, whole="" if stale else catalog.stamp(), **more)
                return

    # Prose such as "w/o" is spelt like a path too.
    files = [
        (note_id, name, is_declared)
        for note_id, name, is_declared in catalog.recent_files()
        if is_declared or os.path.exists(os.path.join(catalog.settings.root, name))
    ]
    reserved = _index(total, files)
    limit -= len(reserved) + 2
    frame.reserve(reserved)
    picks, skipped = _most_general(delivery, stale, limit - frame.characters)
    delivery.check(picks)
    for pick in picks:
        delivery.add([pick], limit)
    frame.release(reserved)
    has = {pick.row.id for pick in picks if delivery.has(pick)} | (delivery.given.keys() - stale) | skipped
    if total > len(has):
        frame.say(_index(total - len(has), [file for file in files if file[0] not in has])[: len(reserved)])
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


def _most_general(delivery: Delivery, stale: set[str], room: int) -> tuple[list[Pick], set[str]]:
    """The pins and then the other notes that may fit, and the ids of those that the agent needs no copy of."""
    picks, skipped = [], set()
    for row in islice(chain(delivery.catalog.pinned(), delivery.catalog.most_general_first()), _MOST_READ):
        if room < _SHORTEST:
            break
        if row.id in stale or len(row.text) + _ENTRY > room:
            continue
        if found := delivery.picks([row]):
            picks += found
            room -= len(row.text) + _ENTRY
        else:
            skipped.add(row.id)
    return picks, skipped


def _index(count: int, files: Sequence[NoteFile]) -> str:
    names: list[str] = []
    for wanted, room in ((True, _DECLARED_FILES), (False, _NAMED_FILES)):
        for name, _ in Counter(name for _, name, declared in files if declared == wanted).most_common():
            if name not in names and (room := room - len(name) - 2) >= 0:
                names.append(name)
    examples = f" Among their files: {quote(', '.join(names))}" if names else ""
    return (
        f"{counted(count, 'more note')} will come with the prompts and files that need them."
        f" Search with {instructions.how_to_search()}.{examples}"
    )
