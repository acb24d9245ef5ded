"""The front matter that names a memory file's workspace and aliases."""

import json
from collections.abc import Sequence

from stilltrue.base import front_matter
from stilltrue.config.remotes import normalise_remote


def read(lines: Sequence[str]) -> tuple[str | None, list[str]]:
    """The workspace and aliases in the lines between the `---` marks. Raises ValueError."""
    values = {
        key: value for key, value in front_matter.values(lines).items() if value not in ("", "~", "null")
    }
    workspace, aliases = values.get("workspace"), values.get("aliases") or []
    if workspace is None:
        return None, []
    if isinstance(workspace, dict | list):
        raise ValueError("its `workspace` must be one name")
    return _name(workspace), [_name(alias) for alias in (aliases if isinstance(aliases, list) else [aliases])]


def render(workspace: str) -> list[str]:
    return ["---", f"workspace: {json.dumps(workspace)}", "---"]


def with_aliases(lines: Sequence[str], aliases: Sequence[str]) -> list[str]:
    """The lines between the marks, with `aliases` set and every other key as it was."""
    return [*_without(lines, "aliases"), f"aliases: {json.dumps(list(aliases))}"]


def _without(lines: Sequence[str], key: str) -> list[str]:
    kept, skipping = [], False
    for line in lines:
        if line[:1] not in ("", " ", "\t", "-"):
            skipping = line.partition(":")[0].strip().lower() == key
        if not skipping:
            kept.append(line)
    return kept


def _name(value: object) -> str:
    name = str(value).strip()
    if name.startswith("/") or name[1:2] == ":":
        return name
    return normalise_remote(name).lower()
