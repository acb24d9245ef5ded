"""Which files are instructions for an agent: CLAUDE.md, AGENTS.md, Cursor rules and their like."""

from __future__ import annotations

from stilltrue.config import harnesses

NAMES = frozenset(
    {
        "copilot-instructions.md",
        *(path.rpartition("/")[2].lower() for path in harnesses.every("instruction_files")),
    }
)
_RULE_FOLDERS = tuple(f"/{folder}/" for folder in harnesses.every("rule_folders"))


def is_agent_file(path: str) -> bool:
    path = "/" + path.replace("\\", "/").lower()
    in_rules = any(folder in path for folder in _RULE_FOLDERS) and path.endswith((".mdc", ".md"))
    return in_rules or path.rpartition("/")[2] in NAMES
