"""Versions as prose states them ("React 18", "Python 3.10+"), and ranges as manifests spell them."""

from __future__ import annotations

import re

Version = tuple[int, ...]
# Not an upper bound or an exclusion.
_LOWER_BOUND = re.compile(r"(?<![<\w.])(?<!<=)(?<!!=)(?<!< )v?(\d{1,18}(?:\.\d{1,18})*)")
_LATE_RELEASE = 9999


def lowest(spelled: str) -> Version:
    """The version that a statement names, or that a range starts at. Empty if there is none."""
    return next(iter(_starts(spelled)), ())


def starts_at(spelled: str, stated: str) -> bool:
    """Whether a range, or one of its alternatives, starts at the stated version: `^18.2.0` is React 18."""
    wanted = lowest(stated)
    return any(_padded(start, len(wanted))[: len(wanted)] == wanted for start in _starts(spelled))


def allows(spelled: str, stated: str) -> bool:
    """Whether a range takes some release of the stated version, by PEP 440 or else by npm's rules."""
    wanted = lowest(stated)
    # A range that takes any release of 5.1 takes 5.1.0, a late one, or the one that it starts at.
    releases = [".".join(map(str, _padded(each, 3))) for each in (wanted, (*wanted, _LATE_RELEASE))]
    return starts_at(spelled, stated) or any(_satisfies(release, spelled) for release in releases)


def is_range(spelled: str) -> bool:
    """False of a URL, a path, a tag or `workspace:*`, whose digits are no version, and of an interval: `[3,4)`."""
    return not re.search(r"[/:#@]|^[\[(][\d. ]*,", spelled)


def _satisfies(release: str, spelled: str) -> bool:
    import nodesemver  # the slow path: the range no longer starts at the stated version
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    # Ruby's and Elixir's `~>` is Python's `~=`. Cargo and Poetry put commas where npm has spaces.
    try:
        return SpecifierSet(spelled.replace("~>", "~=")).contains(release)
    except InvalidSpecifier:
        npm_range = re.sub(r"\|+", "||", spelled.replace(",", " "))
        return bool(nodesemver.satisfies(".".join(release.split(".")[:3]), npm_range, loose=True))


def _starts(spelled: str) -> list[Version]:
    bounds = map(_LOWER_BOUND.search, spelled.split("|") if is_range(spelled) else ())
    return [tuple(map(int, bound[1].split("."))) for bound in bounds if bound]


def _padded(version: Version, places: int) -> Version:
    return version + (0,) * (places - len(version))
