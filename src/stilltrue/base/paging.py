"""A long list, one page at a time."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Page(NamedTuple, Generic[_Item]):
    """Page `number` of `last`, counting from 1. `total` counts the items of all pages."""

    items: Sequence[_Item]
    total: int
    number: int
    last: int


def page_of(items: Sequence[_Item], number: int, size: int) -> Page[_Item]:
    """The nearest page that exists."""
    last = max(1, -(-len(items) // size))
    number = min(max(1, number), last)
    return Page(items[(number - 1) * size : number * size], len(items), number, last)
