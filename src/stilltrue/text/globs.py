"""A note's `paths`: globs from the checkout's root, in any letter case."""

from __future__ import annotations

_WILDCARDS = "*?["
_MOST_ALTERNATIVES = 32


def is_literal(pattern: str) -> bool:
    return not any(mark in pattern for mark in _WILDCARDS)


def alternatives(glob: str) -> list[str]:
    """The glob as plain patterns, one for each choice in braces. `*.sql` is a file in any folder."""
    patterns = [glob.strip().replace("\\", "/").lower()]
    for pattern in patterns:
        before, _, rest = pattern.partition("{")
        choices, closed, after = rest.partition("}")
        if closed and len(patterns) < 4 * _MOST_ALTERNATIVES:
            patterns += [before + choice.strip() + after for choice in choices.split(",")]
    plain = [pattern for pattern in patterns if "}" not in pattern.partition("{")[2]][:_MOST_ALTERNATIVES]
    rooted = (pattern if "/" in pattern or is_literal(pattern) else f"**/{pattern}" for pattern in plain)
    found = ("/".join(part for part in pattern.split("/") if part not in ("", ".")) for pattern in rooted)
    return [pattern for pattern in found if pattern]


def fixed_start(pattern: str) -> str:
    """The folders before the first wildcard."""
    parts = pattern.split("/")
    return "/".join(parts[: next((n for n, part in enumerate(parts) if not is_literal(part)), len(parts))])


def matches(pattern: str, path: str) -> bool:
    """For one of `alternatives`, and a path in lower case. A pattern that ends in a name covers that folder."""
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(part, names[at])}
    return len(names) in reached or (bool(reached) and "*" not in pattern.rpartition("/")[2])


def _fits(part: str, name: str) -> bool:
    start, star, end = part.partition("*")
    if is_literal(start + end):
        return name.startswith(start) and name[len(start) :].endswith(end) if star else name == part
    from fnmatch import fnmatchcase  # It compiles a regex, which few globs need and a hook would feel.

    # Web frameworks put brackets in names, as in `[id]`.
    return part == name or fnmatchcase(name, part)
