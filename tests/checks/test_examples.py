"""What an agent file takes for granted: in examples of code, in links, and under headings."""

import pytest

from stilltrue import Memory
from tests.checks.test_stated import PACKAGE, UTIL, change, verdict_of
from tests.sandbox import run

CART = "export interface Cart {\n  lineCount: number\n}\nuseMemo(() => 1)\n"
FILES = {"shop/util.py": UTIL, "package.json": PACKAGE, "src/lib/api.ts": "a", "cart.ts": CART}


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
        ("python\nsmall = compress_schema(big)", {"shop/util.py": ""}, True),
        ("python\n# not compress_schema(big)", {"shop/util.py": ""}, False),
        ("python\ndef compress_schema(): ...\ncompress_schema()", {"shop/util.py": ""}, False),
        ("ts\nexport { compress_schema } from './a'", {"shop/util.py": ""}, False),
        ("ts\nuseMemo(() => 1)", {"cart.ts": None}, False),
        ("ts\ninterface Cart {\n  lineCount: number\n}", {"cart.ts": "export interface Cart {}"}, True),
        ("sh\npython -m shop.util", {"shop/util.py": None}, True),
        ("sh\npython -m shop.util", {"shop/util.py": None, "shop/util/__main__.py": UTIL}, False),
        ("sh\nvitest shop/test_*.py", {"shop/util.py": None}, True),
        ("sh\ngo test ./shop/...", {"shop/util.py": None}, True),
        ("sh\nnpx zod check", {"package.json": "{}"}, True),
        ("sh\nzod check", {"package.json": "{}"}, False),
        ("ts\nimport { madeUp } from '@/lib/invented'", {"src/lib/api.ts": None}, False),
    ],
)
def test_audit_holds_an_example_of_code_to_what_it_uses(project, example, later, is_stale):
    change(project, FILES | {"AGENTS.md": f"```{example}\n```\n"})
    assert Memory.audit() == []
    change(project, later)
    assert verdict_of(Memory.audit()) == ({"stale"} if is_stale else set())


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Never call [the helpers](shop/util.py) directly", True),
        ("Adding a page:\n\n1. Register it in `shop/util.py`", True),
        ("Delete these:\n\n1. `shop/util.py`", False),
        ("## The shop (`shop/`)\n\n- `util.py`: helpers", True),
        ("Tests are beside the code (shop/test_*.py)", True),
    ],
)
def test_a_file_that_moved_is_missed_by_what_points_to_its_place(project, text, is_stale):
    change(project, FILES | {"AGENTS.md": text})
    change(project, {"shop/util.py": None, "lib/util.py": UTIL, "lib/a.py": "", "lib/b.py": ""})
    assert ("stale" in verdict_of(Memory.audit())) == is_stale


@pytest.mark.parametrize("page", ["AGENTS.md", "{}/icons/AGENTS.md"])
def test_a_tree_that_names_no_parent_stays_true_when_its_folder_moves(project, page):
    tree = "```\nicons/\n├── cart.json\n└── mail.json\n```\n"
    files = {page: tree, "{}/icons/cart.json": "[1]", "{}/icons/mail.json": "[2]"}
    old, new = ({path.format(at): text for path, text in files.items()} for at in ("web", "ui/assets"))
    change(project, old)
    change(project, dict.fromkeys(old) | new)
    assert verdict_of(Memory.audit()) == {"verified"}


@pytest.mark.parametrize(
    "text",
    ["## The shop (`shop/`)\n\n- `util.py`: helpers\n", "```\n├── shop/  # has util.py\n└── cart.ts\n```\n"],
)
def test_fix_leaves_a_name_that_is_listed_under_a_folder_which_it_left(project, text):
    change(project, FILES | {"AGENTS.md": text, "shop/other.py": ""})
    change(project, {"shop/util.py": None, "lib/util.py": UTIL})
    done = run("stilltrue", "audit", "--fix")
    assert (done.returncode, "corrected" in done.stdout) == (1, False)
    assert (project / "AGENTS.md").read_text() == text


def test_a_rules_file_does_not_bear_out_its_own_words(project):
    change(project, {".windsurfrules": "## RELEASE_STEPS\n\nRELEASE_STEPS\n"})
    change(project, {".windsurfrules": "## RELEASE_STEPS\n\nTag it\n"})
    assert verdict_of(Memory.audit()) == {"unverifiable"}


def test_a_bare_manifest_may_be_that_of_any_package(project):
    change(project, {"web/package.json": PACKAGE, "AGENTS.md": "To learn a stack, read `package.json`"})
    change(project, {"web/package.json": None})
    assert verdict_of(Memory.audit()) == {"unverifiable"}


def test_a_title_does_not_cite_the_name_that_its_file_once_had(project):
    change(project, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# CLAUDE.md\n\nBe brief\n"})
    change(project, {"CLAUDE.md": None})
    assert verdict_of(Memory.audit()) == {"unverifiable"}


def test_a_task_named_like_another_programs_command_does_not_claim_its_flags(project):
    files = {"package.json": '{"scripts": {"build": "vite"}}', "cli.py": 'parser.add_argument("--release")\n'}
    change(project, files | {"AGENTS.md": "Compile with `cargo build --release`"})
    change(project, {"cli.py": ""})
    assert "stale" not in verdict_of(Memory.audit())


def test_a_remark_in_a_tree_says_nothing_of_a_list_on_another_line(project):
    tree = "```\n├── main.py  # has ALL_MODES\n└── quick.py  # the `fast_mode` command\n```\n"
    change(project, {"main.py": 'ALL_MODES = ["fast_mode", "safe"]\n', "quick.py": "fast_mode = 1\n"})
    change(project, {"AGENTS.md": tree})
    change(project, {"main.py": 'ALL_MODES = ["safe", "slow"]\n'})
    assert "stale" not in verdict_of(Memory.audit())
