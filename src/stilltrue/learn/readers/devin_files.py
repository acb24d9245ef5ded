"""Devin's files backend: `sessions/<id>/log.jsonl` beside `meta.json`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from stilltrue.base import files
from stilltrue.learn.readers import devin_tree
from stilltrue.learn.readers.rows import Row, dig, head, move, parse, rows, string
from stilltrue.learn.transcript import Cursor, Entry, Transcript, in_file


def inside(path: str) -> list[Transcript]:
    meta = _meta(path)
    if meta.get("hidden") or not any(row.get("kind") == "node" for row in head(path, 20)):
        return []
    session = os.path.basename(os.path.dirname(os.path.abspath(path)))
    return [in_file("devin", session, path, string(meta, "working_directory"))]


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Entry]:
    links: dict[int, devin_tree.Links] = {}
    messages: dict[int, devin_tree.DevinMessage] = {}
    ends: dict[int, int] = {}
    ahead = Cursor(cursor.offset, cursor.fingerprint)
    for row in rows(transcript.path, ahead):
        node, message = dig(row, "node", "id"), dig(row, "node", "message")
        if isinstance(node, int) and isinstance(message, dict):
            links[node] = dig(row, "node", "parent_id"), dig(row, "node", "metadata", "summarized_from")
            messages[node] = devin_tree.DevinMessage(message)
            ends[node] = ahead.offset
    tip = _meta(transcript.path).get("main_chain_id")
    if not isinstance(tip, int):
        tip = max(links, default=None)
    yield from devin_tree.entries((messages[node] for node in devin_tree.chain(tip, links.get)), cursor)
    # meta.json is written after the log. Nodes beyond its tip are read again next time.
    if tip in ends:
        move(transcript.path, cursor, ends[tip])


def _meta(log: str) -> Row:
    return parse(files.read(os.path.join(os.path.dirname(log), "meta.json")) or b"") or {}
