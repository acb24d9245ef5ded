"""The front matter that names a memory file's workspace and aliases."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from stilltrue.config.workspace import normalise_remote

_OUR_LINE = re.compile(r'(workspace|aliases): (".*"|\[".*"\])')


def read(lines: Sequence[str]) -> tuple[str | None, list[str]]:
    """The workspace and aliases in the lines between the `---` marks. Raises ValueError."""
    values = {str(key).lower(): value for key, value in _mapping(lines).items()}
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
    kept, skipping = [], False
    for line in lines:
        if line[:1] not in ("", " ", "\t", "-"):
            skipping = line.partition(":")[0].strip().lower() == "aliases"
        if not skipping:
            kept.append(line)
    return [*kept, f"aliases: {json.dumps(list(aliases))}"]


def _name(value: object) -> str:
    name = str(value).strip()
    if name.startswith("/") or name[1:2] == ":":
        return name
    return normalise_remote(name).lower()


def _mapping(lines: Sequence[str]) -> dict[object, object]:
    # What we write is JSON too, which spares most commands the import of PyYAML.
    ours = [_OUR_LINE.fullmatch(line) for line in lines]
    if all(ours):
        try:
            return {found[1]: json.loads(found[2]) for found in ours if found}
        except ValueError:
            pass
    import yaml

    try:
        loaded = yaml.load("\n".join(lines), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(
            "its front matter is not valid YAML" + (f" (line {mark.line + 2})" if mark else "")
        ) from None
    if not isinstance(loaded, dict):
        return {}
    return {key: value for key, value in loaded.items() if value not in ("", "~", "null")}
