"""What an agent file cites and the project never had is shown, and is not stale."""

import pytest

from stilltrue import Memory
from tests.sandbox import cli, commit, git, run, write_files

FILES = {
    "package.json": '{"scripts": {"test": "vitest"}}',
    "Makefile": "ship:\n",
    ".gitignore": "*.local.json\n",
    "src/build.cs": "",
    "my tools/seed.py": "",
    "requirements.txt": "ruff\nmypy\n",
    "run.py": '"""Has slow_path."""\nCASES = ["fast_path", "safe_path"]\nclass Row: ...\nclass Order(Model): ...\n',
    "src/tracking.rs": "pub fn record() {}",
    "src/(shop)/[id]/page.tsx": "",
    "src/cart.py": 'def add_item(): ...\nopen("state.json")\nopen("NOTES.md")\n',
    "jobs/notes.md": "",
    "src/makers.py": 'class AppMaker: ...\nclass ZipMaker: ...\nHINT = "./build.sh"\n',
    "src/billing/api.py": "def shop_file_write(): ...\ndef shop_file_read(): ...\n",
}


def audited(project, text, file="AGENTS.md"):
    write_files(project, FILES | {file: text})
    commit(project)
    findings = Memory.audit()
    assert "stale" not in {each.verdict for each in findings}
    return [token for each in findings for token in each.not_found]


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("Run `npm run verify` first", "npm run verify"),
        ("```sh\nmake verify\n```", "make verify"),
        ("```sh\nuv run pytest src/test_billing.py\n```", "src/test_billing.py"),
        ("```sh\npytest src/billing/api.py::shop_file\n```", "shop_file"),
        ("```sh\npytest src/billing/api.py::TestApi::shop_refund\n```", "TestApi::shop_refund"),
        ("```\nsrc/\n├── cart.py\n├── makers.py\n└── long_orders.py# Orders\n```", "src/long_orders.py"),
        ("Tools are in `src/tools/`", "src/tools/"),
        ("Start from `Build.cs`", "Build.cs"),
        ("Read [the guide](docs/guide.md)", "docs/guide.md"),
        ("```\nsrc/\n├── cart.py\n└── mail.py\n```", "src/mail.py"),
        ("Call `drop_item` in `src/cart.py`", "drop_item"),
        ("- `add_item`: fills the cart\n- `drop_item`: empties it", "drop_item"),
        ("Seed with `scripts/seed.sh`", "scripts/seed.sh"),
        ("Run `python src/mail.py --all`", "src/mail.py"),
        ("Mail is sent by src/mail.py", "src/mail.py"),
        ("```\nshop/\n├── run.py\n├── Makefile\n└── src/\n    └── mail.py\n```", "shop/src/mail.py"),
        ("`src/cart.py`: empties with `drop_item`", "drop_item"),
        ("```sh\npython run.py --only fast_path\npython run.py --only slow_path\n```", "slow_path"),
        ("```rust\ntracking::track_command();\n```", "tracking::track_command"),
        ("Ask `Row.cell_count`", "Row.cell_count"),
        ("The list is `src/(shop)/[id]/list.tsx`", "src/(shop)/[id]/list.tsx"),
        ("```sh\ngo test -run TestBillingRefund ./...\n```", "TestBillingRefund"),
        ("Carts are loaded by `find_cart()`", "find_cart"),
        ("```sh\ncd src && pytest billing/test_tracking.py\n```", "billing/test_tracking.py"),
        ("Read [the notes](notes.md)", "notes.md"),
        ("Start it with `./build.sh`", "./build.sh"),
        ("## Adding a page\n\nSee `src/BUILD.cs`", "src/BUILD.cs"),
        ("Apps use `AppMaker`, archives `ZipMaker` and images `DockerMaker`", "DockerMaker"),
        ("Run `pytest src/billing/test_tracking.py`", "src/billing/test_tracking.py"),
        ("- **ruff**: lints\n- **mypy**: types\n- **prettier**: formats", "prettier"),
        ("- `src/`\n  - `billing/`\n  - `jobs/`", "jobs/"),
    ],
)
def test_what_the_project_never_had_is_listed(project, text, token):
    assert audited(project, text) == [token]


@pytest.mark.parametrize(
    "text",
    [
        "Put a tool in a folder, e.g. `src/tools/`",
        "A rule's file is `src/rules/my_rule.py`",
        "Create `src/mail.py`",
        "Create the router in `src/feature.py`",
        "## Adding a command\n\nIts module is `src/newcmd.py`",
        "Settings are in `~/Library/Application Support/shop/a.json`",
        "Tests end in `_test.go`, and read `env.txt` or `jest.config.ts`",
        "```\n├── Makefile\n├── run.py\n├── package.json\n└── Routers\n    └── mail.py\n```",
        "Write \\[mail\\](./mail.md)",
        "Example: [mail](src/mail.py)",
        "A `drop_item()` helper would be wrong",
        "Ask `Order.find_each`",
        "It reads `add_item`, `TRACE_ID` or `AGENT_CLI`",
        "```sh\npython run.py --name first_try\n```",
        "## Adding a command\n\n```rust\ntracking::track_command();\n```",
        "```\n┌──────────┐\n│ Frontend │\n├──────────┤\n│ - a.ts   │\n└──────────┘\n```",
        "```\n├── in/\n└── out.json\n```",
        "Use `shop_file_write` / `file_read` or `_file_read`",
        "```sh\nuv run pytest src/test_specific.py\nprotoc --out src/billing.py\n```",
        "The bundle is `dist/app.js`",
        "Your settings are in `src/app.local.json`",
        "It resumes from `src/state.json`",
        "Run `pnpm vitest` or `pnpm outdated`",
        "Run `cargo test` and/or `just lint`",
        "Upstream's [tools](https://example.com/upstream) are in `src/tools/`",
        "Run `scp src/cart.py prod:/srv/main.py`",
        "Run `docker run -v ./src/cart.py:/srv/main.py shop`",
        'Run `python "my tools/seed.py" --all`',
        "The fix is in `facebook/react`",
        "Hooks get `add_item` or `webhook_id`, by the sender",
        "Import `addYourItem()`",
        "Create a small shop in `src/shops/sample/`",
        "Our fork's delay is in `player.go`",
        "Branches start with `topic/`",
        "The page is written in Sass/Alpine.js",
        "Run one test with `uv run pytest src/test_specific.py`",
        "Lint one file with `lint lib/file.ts`",
        "Load it with `shop load src/spring-prices.txt`",
        "```sh\ncd /opt/tap\npython3 src/update.py\n```",
        "Each shop gets a `NOTES.md`",
        "A shop's page is `src/(shop)/[shop]/page.tsx`",
        "```sh\ngo test -run TestSpecificFunction ./...\n```",
        "Icons end in Icon, as `SearchIcon` does",
        "- **ruff**: lints\n- **mypy**: types\n- **Extensible**: takes plugins",
        "## Build.cs rules",
        "Links are relative, as `../guide.md` is",
        f"Each key is encrypted, {'and then checked, ' * 8}and kept under `userData/keys/`",
        "```\nclient/\n├── run.py\n├── Makefile\n└── src/\n    └── mail.py\n```",
    ],
)
def test_an_example_an_output_or_another_projects_thing_is_not(project, text):
    assert audited(project, text) == []


LISTED = "".join(f"- `src/{name}.py`: a part\n" for name in "abcde")


@pytest.mark.parametrize(
    ("file", "text", "count"),
    [
        (".claude/rules/plan.md", LISTED + "- They call `src/cart.py`", 0),
        (
            ".claude/rules/pest.md",
            "Tests are in `tests/web/`. Use `see_a`, `see_b`, `see_c`, `see_d` or `see_e`",
            0,
        ),
        (
            ".claude/rules/shop.md",
            LISTED + "- `add_item`, `AppMaker`, `ZipMaker`, `make ship`, `npm run test`",
            5,
        ),
        (".claude/skills/pest/SKILL.md", "Assert with `assertSuccessful()`", 0),
        ("AGENTS.md", LISTED, 5),
    ],
)
def test_a_rule_that_is_mostly_about_what_never_existed_is_about_something_else(project, file, text, count):
    assert len(audited(project, text, file)) == count


def test_a_member_is_not_listed_if_an_unparsed_language_has_its_owner_too(project):
    write_files(project, {"layout.cue": "Row: {}\n"})
    assert audited(project, "Ask `Row.cell_count`") == []


def test_what_the_project_once_had_is_not(project):
    write_files(project, {"src/mail.py": "", "src/cart.py": "def drop_item(): ...\n"})
    commit(project)
    git(project, "rm", "-q", "src/mail.py")
    write_files(project, FILES)
    commit(project)
    assert audited(project, "`src/mail.py` und `drop_item` in `src/cart.py` sind weg") == []


def test_a_path_may_shorten_its_first_folder(project):
    write_files(project, {"src/Shop.Core/Cart.cs": ""})
    assert audited(project, "See `Core/Cart.cs` and `Core/Till.cs`") == ["Core/Till.cs"]


def test_a_script_that_was_added_and_renamed_on_a_squashed_branch_is_listed(project):
    git(project, "checkout", "-q", "-b", "change")
    write_files(project, {"AGENTS.md": "Seed with `scripts/seed.sh`", "scripts/seed.sh": "# scripts/seed.sh"})
    commit(project)
    git(project, "mv", "scripts/seed.sh", "scripts/fill.sh")
    commit(project)
    git(project, "checkout", "-q", "-")
    git(project, "merge", "-q", "--squash", "change")
    commit(project)
    assert [(each.verdict, each.not_found) for each in Memory.audit()] == [
        ("unverifiable", ("scripts/seed.sh",))
    ]


@pytest.mark.parametrize("has_git", [True, False])
def test_without_history_what_is_missing_is_not_judged_and_audit_fails(home, project, has_git):
    write_files(project, FILES | {"AGENTS.md": "- Seed with `scripts/seed.sh`\n- Run `make ship`\n"})
    commit(project)
    git(home, "clone", "-q", "--depth=1", project.as_uri(), "copy")
    if not has_git:
        (home / "copy/.git").rename(home / "set-aside")
    missing, present = cli("audit", status=1, cwd=home / "copy")
    assert (missing["verdict"], missing["not_found"], present["verdict"]) == ("unverifiable", [], "verified")
    assert "scripts/seed.sh cannot be judged" in missing["checks"][0]["detail"]


def test_without_history_a_value_or_a_version_that_differs_is_no_pass(home, project):
    text = "- `TIMEOUT_MS` is 2500\n- We use Vue 2\n- `TIMEOUT_MS` is 900\n"
    manifest = '{"dependencies": {"vue": "^3.4.0"}}'
    write_files(project, {"AGENTS.md": text, "a.py": "TIMEOUT_MS = 900\n", "package.json": manifest})
    commit(project)
    git(home, "clone", "-q", "--depth=1", project.as_uri(), "copy")
    lines = cli("audit", status=1, cwd=home / "copy")
    assert ["cannot be judged" in str(line["checks"]) for line in lines] == [True, True, False]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
@pytest.mark.parametrize("options", [(), ("--since", "HEAD~")])
def test_a_partial_clone_lacks_history_until_it_is_fetched(home, project, kind, options):
    audited(project, "Call `add_item()`")
    write_files(project, {"src/cart.py": ""})
    commit(project)
    git(project, "config", "uploadpack.allowFilter", "true")
    git(home, "clone", "-q", f"--filter={kind}", project.as_uri(), "copy")
    [line] = cli("audit", *options, status=1, cwd=home / "copy")
    assert "git fetch --refetch --no-filter" in line["checks"][0]["detail"]
    git(home / "copy", "fetch", "--refetch", "--no-filter")
    [line] = cli("audit", *options, status=1, cwd=home / "copy")
    assert line["verdict"] == "stale"


def test_a_nested_bullet_is_not_borne_out_by_a_namesake_outside_its_parent(project):
    write_files(project, FILES | {"lib/a.py": "", "AGENTS.md": "- `src/`\n  - `billing/`\n  - `lib/`\n"})
    commit(project)
    assert [each.verdict for each in Memory.audit()] == ["verified", "verified", "unverifiable"]


def test_a_stale_line_counts_among_those_not_found_too(project):
    audited(project, "See `src/cart.py` and `src/tools/`")
    git(project, "rm", "-q", "src/cart.py")
    assert "1 stale, 1 not found, 0 passed" in run("stilltrue", "audit").stdout
