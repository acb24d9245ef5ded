"""HEAD's log in a repository that keeps its refs in reftables. Light.

The format is git's Documentation/technical/reftable. Log records are sorted by ref, and HEAD's come first.
"""

from __future__ import annotations

import os
import zlib

from stilltrue.checks import content
from stilltrue.checks.result import Unrunnable

Move = tuple[str, str, str, str]


def head_log(git_dir: str) -> list[Move]:
    """HEAD's moves, oldest first: from, to, why, and a line that tells this move from any other."""
    folder, moves = os.path.join(git_dir, "reftable"), dict[int, Move | None]()
    try:
        for name in content.read_text(os.path.join(folder, "tables.list"), "").split():
            moves |= _moves(content.read_bytes(os.path.join(folder, os.path.basename(name)), ""))
    except (OSError, Unrunnable, IndexError, ValueError, zlib.error):
        return []
    return [move for _, move in sorted(moves.items(), reverse=True) if move]


def _moves(table: bytes) -> dict[int, Move | None]:
    """By their key, which counts down. A record that deletes an earlier table's is None."""
    header = 24 if table[4] == 1 else 28
    width = 32 if table[24:header] == b"s256" else 20
    start = int.from_bytes(table[-20:-12]) or header
    moves: dict[int, Move | None] = {}
    while table[start : start + 1] == b"g":
        inflater = zlib.decompressobj()
        block = _Block(inflater.decompress(table[start + 4 :]))
        start, key = len(table) - len(inflater.unused_data), b""
        while block.at < block.end:
            shared, tagged = block.number(), block.number()
            key = key[:shared] + block.take(tagged >> 3)
            if key[:-8] != b"HEAD\0":
                return moves
            moves[order := int.from_bytes(key[-8:])] = None
            if tagged & 7:
                old, new = block.take(width).hex(), block.take(width).hex()
                _name, _email, time, _zone = block.text(), block.text(), block.number(), block.take(2)
                action = block.text().strip()
                if new.strip("0"):
                    moves[order] = (old, new, action, f"{old} {new} {time} {order}")
    return moves


class _Block:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.at = 0
        self.end = len(data) - 2 - 3 * int.from_bytes(data[-2:])  # the rest is an index

    def take(self, count: int) -> bytes:
        self.at += count
        return self._data[self.at - count : self.at]

    def number(self) -> int:
        value = -1
        while True:
            byte = self.take(1)[0]
            value = (value + 1) << 7 | byte & 0x7F
            if byte < 0x80:
                return value

    def text(self) -> str:
        return self.take(self.number()).decode(errors="replace")
