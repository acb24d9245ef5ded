import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.checks.derive.deriver import Deriver
from tests.checks.checks import derive, plain, results
from tests.sandbox import commit, git, make_project, write_files

FILES = {
    "scripts/deploy.sh": "one\ntwo\nthree\n",
    "scripts/old.sh": "",
    "src/cart/total.py": "",
    "app/(shop)/[id]/page.tsx": "",
    "app/[...slug]/$id.tsx": "",
    "docs/Release Notes.md": "",
    "build/sign.sh": "",
    "dist/app.js": "",
    "web/package.json": json.dumps({"scripts": {"dev": "vite"}}),
    "package.json": json.dumps({"scripts": {"test": "x", "lint:fix": "y", "install": "z"}}),
    "Makefile": "VERSION := 1\ninclude more.mk\nrelease sure: deps\n\techo a: b\n",
    "more.mk": "docs:\n",
    "justfile": "set shell := ['sh']\n@seed count='1':\n  echo\n",
    ".gitignore": ".env\ncache/\n",
}
DEPLOY = "file path=scripts/deploy.sh"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("derive").resolve() / "shop", FILES)
    write_files(folder, {".env": "", "cache/a.txt": "", "out/report.txt": "", "run.log": "", "notes.txt": ""})
    return folder


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deploy with `scripts/deploy.sh`, never by hand.", DEPLOY),
        ("We deploy with scripts/deploy.sh.", DEPLOY),
        ("Never deploy by hand, use ./scripts/deploy.sh", DEPLOY),
        ("Don't deploy by hand; `bash scripts/deploy.sh --prod` does it.", DEPLOY),
        ("Never ship without running scripts/deploy.sh", DEPLOY),
        ("Don't forget to run scripts/deploy.sh!", DEPLOY),
        ("Use scripts/deploy.sh instead of scripts/old.sh", DEPLOY),
        ("Instead of scripts/old.sh, use scripts/deploy.sh", DEPLOY),
        ("Prefer `scripts/deploy.sh` over `scripts/old.sh`.", DEPLOY),
        ("Use scripts/deploy.sh, not scripts/old.sh", DEPLOY),
        ("We renamed scripts/old.sh to scripts/deploy.sh.", DEPLOY),
        ("The logic moved from scripts/old.sh to scripts/deploy.sh.", DEPLOY),
        ("scripts/old.sh was replaced by scripts/deploy.sh", DEPLOY),
        ("Never deploy by hand (use scripts/deploy.sh)", DEPLOY),
        ("No manual steps: run scripts/deploy.sh", DEPLOY),
        ("After you add a region that customers can pick, scripts/deploy.sh needs it too", DEPLOY),
        ("Use the new scripts/deploy.sh", DEPLOY),
        ("No, we deploy with scripts/deploy.sh", DEPLOY),
        ("Never ship by hand, releases go through scripts/deploy.sh", DEPLOY),
        ("If the site is not up, bring it back with scripts/deploy.sh", DEPLOY),
        ("To clear the cache, `make release`", "task path=Makefile target=release runner=make"),
        ("Never skip scripts/deploy.sh", DEPLOY),
        ("Use scripts/deploy.sh over scripts/old.sh", DEPLOY),
        ("Ship with _scripts/deploy.sh_.", DEPLOY),
        ("Ship with scripts/deploy.sh—it checks the tag", DEPLOY),
        ("«scripts/deploy.sh» fait tout", DEPLOY),
        ("Retries are in scripts/deploy.sh:retry()", DEPLOY),
        ("Read these:\n- scripts/deploy.sh", DEPLOY),
        ("The catch-all is `app/[...slug]/$id.tsx`", "file path='app/[...slug]/$id.tsx'"),
        ("Run `make -j4 release`", "task path=Makefile target=release runner=make"),
        ("Run `npm run -s lint:fix`", "task path=package.json target=lint:fix runner=npm"),
        ("See [the script](scripts/deploy.sh#usage).", DEPLOY),
        ("Read **scripts/deploy.sh** (and @scripts/deploy.sh)", DEPLOY),
        (r"On Windows run scripts\deploy.sh", DEPLOY),
        ("Faça o deploy com scripts/deploy.sh, nunca à mão.", DEPLOY),
        ("部署请用scripts/deploy.sh脚本。", DEPLOY),
        ("The flag is set at scripts/deploy.sh:2.", DEPLOY + " line=2"),
        ("The flag is set at scripts/deploy.sh:99.", DEPLOY),
        ("Create new modules in `src/cart/`.", "file path=src/cart"),
        ("Scripts live in the `scripts` folder.", "file path=scripts"),
        ("Prices are summed in total.py", "file path=src/cart/total.py name=total.py"),
        ("See cart/total.py::add", "file path=src/cart/total.py name=cart/total.py"),
        ("Keep notes.txt current", "file path=notes.txt name=notes.txt"),
        ("Sign with build/sign.sh", "file path=build/sign.sh"),
        ("The page is app/(shop)/[id]/page.tsx.", "file path='app/(shop)/[id]/page.tsx'"),
        ("Update `docs/Release Notes.md` first", "file path='docs/Release Notes.md'"),
        ("Run npm test before a push", "task path=package.json target=test runner=npm"),
        ("`npm test` fails here; use `pnpm lint:fix`", "task path=package.json target=lint:fix runner=npm"),
        ("Start it with `cd web && yarn dev`", "task path=web/package.json target=dev runner=npm"),
        ("Ship with make release.", "task path=Makefile target=release runner=make"),
        ("To ship, just make release", "task path=Makefile target=release runner=make"),
        ("`make docs` builds the manual", "task path=Makefile target=docs runner=make"),
        ("Fill the database: `just seed 5`", "task path=justfile target=seed runner=just"),
    ],
)
def test_what_a_sentence_relies_on_gets_a_check_that_passes(shop, text, expected):
    specs = derive(shop, text)
    assert plain(specs) == [expected]
    assert [found.result for found in results(shop, specs)] == ["passed"]


@pytest.mark.parametrize(
    "text",
    [
        "The API is at /api/users, on the branch feature/login, and/or at https://example.com/scripts/old.sh",
        "Run scripts/missing.sh",
        "Never run `scripts/old.sh`.",
        "Don’t use scripts/old.sh or scripts/deploy.sh",
        "Do not edit (or even open) scripts/old.sh",
        "Avoid anything in `src/cart/`",
        "Delete scripts/old.sh once the migration is done",
        "Create `scripts/old.sh` when you start",
        "Run `rm -f scripts/old.sh` afterwards",
        "scripts/old.sh was removed",
        "`scripts/old.sh` and `scripts/deploy.sh` are deprecated",
        "The scripts/old.sh script is no longer used",
        "scripts/old.sh should be deleted",
        "scripts/old.sh must not exist in a release",
        "We used to deploy with scripts/old.sh",
        "The legacy scripts/old.sh is slow",
        "If scripts/old.sh exists, run it",
        "Run scripts/old.sh if it exists",
        "Name scripts by their verb, e.g. scripts/deploy.sh",
        "Keep scripts short (for example `scripts/old.sh`)",
        "The report is written to notes.txt",
        "Nunca use scripts/old.sh",
        "Secrets are in .env and cache/a.txt",
        "Serve dist/app.js and out/report.txt, and read run.log",
        "Tests match `src/**/*.py` and `scripts/<name>.sh` and `scripts/{a,b}.sh`",
        "Always make sure that you just seed it",
        "Run `pnpm install`, `npm run missing` and `make VERSION`",
        "Run `pnpm test --filter web`",
        "Never run `make release`",
        "Never: run scripts/old.sh",
        "Don't, under any circumstances, run scripts/old.sh",
        "scripts/old.sh is slated for removal",
        "scripts/old.sh will go away next sprint",
        "scripts/old.sh is out of date",
        "We are phasing out src/cart/",
        "Leave src/cart/ alone",
        "Skip src/cart/ when searching",
        "Nothing should call scripts/old.sh",
        "If scripts/old.sh shows up, delete it",
        "When you remove scripts/old.sh, scripts/deploy.sh or notes.txt",
        "Avoid these:\n- scripts/old.sh\n- scripts/deploy.sh",
        "The src/cart endpoint is paginated, and POST src/cart needs a token",
        "Run `git push origin src/cart`, then merge src/cart into main",
        "Branch names start with docs/ or build/",
        "Logs are under /tmp and /dev/null",
    ],
)
def test_what_could_vanish_and_leave_the_note_true_gets_no_check(shop, text):
    assert derive(shop, text) == []


def test_a_path_is_resolved_from_the_folder_where_the_note_was_written(shop):
    assert plain(derive(shop, "See cart/total.py and ../scripts/deploy.sh", shop / "src")) == [
        "file path=src/cart/total.py",
        DEPLOY,
    ]
    assert plain(derive(shop, "Run `npm run dev`", shop / "web")) == [
        "task path=web/package.json target=dev runner=npm"
    ]


def test_an_absolute_path_inside_the_checkout_becomes_relative_even_under_the_temp_folder(shop):
    assert plain(derive(shop, f"Deploy with {shop / 'scripts' / 'deploy.sh'}.")) == [DEPLOY]


def test_a_temp_file_gets_no_check_but_a_file_at_home_does(home, project):
    write_files(home, {"bin/vpn.sh": "", "../scratch.txt": ""})
    assert derive(project, f"Data is in {home.parent / 'scratch.txt'}") == []
    assert plain(Deriver(None).derive("Connect with ~/bin/vpn.sh")) == ["file path='~/bin/vpn.sh'"]


def test_a_deleted_folder_that_only_litter_keeps_on_disk_is_gone(project):
    write_files(project, {"plugins/pay/card.py": "", ".gitignore": "__pycache__\n"})
    commit(project)
    write_files(project, {"plugins/pay/__pycache__/card.pyc": ""})
    specs = derive(project, "Plugins live in plugins/")
    assert [found.result for found in results(project, specs)] == ["passed"]
    git(project, "rm", "-rq", "plugins")
    commit(project)
    assert [found.result for found in results(project, specs)] == ["failed"]
    assert derive(project, "Plugins live in plugins/") == []


def test_a_global_note_derives_nothing_from_a_relative_path(project):
    assert Deriver(None, str(project)).derive("Deploy with scripts/deploy.sh") == []


def test_a_note_gets_a_bounded_number_of_checks(project):
    write_files(project, {f"src/{number}.py": "" for number in range(50)})
    commit(project)
    assert len(derive(project, " ".join(f"src/{number}.py" for number in range(50)))) == 16


PIECES = [
    "`",
    "/",
    "..",
    "~",
    ":",
    "(",
    "]",
    " ",
    "\0",
    "\n",
    "scripts",
    "deploy.sh",
    "make ",
    "1",
    "\\",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_whatever_is_derived_from_any_text_passes_at_once(shop, text):
    assert {found.result for found in results(shop, derive(shop, text))} <= {"passed"}
