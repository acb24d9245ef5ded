"""Examples of code in an agent file."""

import pytest

from stilltrue import Memory
from tests.checks.test_stated import PACKAGE, UTIL, change, verdict_of


@pytest.mark.parametrize(
    ("example", "later", "is_stale"),
    [
        ("python\nfrom shop.util import compress_schema", {"shop/util.py": ""}, True),
        ("python\nfrom shop.util import a", {"shop/util.py": None, "shop/tools.py": UTIL}, True),
        ("python\nfrom shop.util import a", {"shop/util.py": None, "shop/util/__init__.py": UTIL}, False),
        ("python\n# Before:\nfrom shop.util import compress_schema", {"shop/util.py": ""}, False),
        ("ts\n// src/lib/api.ts\nconst a = 1", {"src/lib/api.ts": None}, True),
        ("ts\nimport { z } from 'zod'", {"package.json": "{}"}, True),
        ("ts\nimport type { A } from '@/lib/api'", {"src/lib/api.ts": None}, True),
        ("ts\nimport { madeUp } from '@/lib/invented'", {"src/lib/api.ts": None}, False),
    ],
)
def test_audit_holds_an_example_of_code_to_its_imports(project, example, later, is_stale):
    files = {"shop/util.py": UTIL, "package.json": PACKAGE, "src/lib/api.ts": "a"}
    change(project, files | {"AGENTS.md": f"```{example}\n```\n"})
    assert Memory.audit() == []
    change(project, later)
    assert verdict_of(Memory.audit()) == ({"stale"} if is_stale else set())
