"""What import-linter cannot see: who queries the store's tables, and who calls the store's writing methods."""

import re
from pathlib import Path

import stilltrue

SOURCE = Path(stilltrue.__file__).parent


def modules_with(pattern):
    found = (path for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(SOURCE).as_posix() for path in found}


def outside(modules, *prefixes):
    assert any(module.startswith(prefixes) for module in modules)
    return {module for module in modules if not module.startswith(prefixes)}


def test_only_the_store_queries_the_index_and_private_state():
    modules = modules_with(r"(FROM|INTO|UPDATE|JOIN) (notes|held|admitted|places|search_\w+)\b")
    assert outside(modules, "store/") == set()


def test_only_the_gate_changes_notes_or_moves_the_branch():
    modules = modules_with(
        r"repo\.(commit|advance|move_refs)\(|private\.(save_notes|delete_notes|admit)\(|\.indexer |gate\._change"
    )
    assert outside(modules, "store/", "gate/") == set()
