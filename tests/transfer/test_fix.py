"""What `--fix` writes into an agent file or a note, and what it leaves alone."""

import posixpath
import random

import pytest

from stilltrue import Memory
from tests.sandbox import commit, git, run, write_files

SCRIPT = "#!/bin/sh\nrsync -a site/ prod:/srv\n"
LICENCE = "".join(f"# Licence, clause {number}\n" for number in range(20))
SCAFFOLD = "".join(f"prepare --step {number}\n" for number in range(20))
QUEUE = "def push(job):\n    jobs.append(job)\n    return len(jobs)\n"
SESSION = "class Session:\n    def open(self):\n        return connect(self.url)\n"
TOTAL = "func total() int {\n\tif empty {\n\t\treturn nil\n\t}\n\treturn sum(prices)\n}\n"
TAX = "func tax() int {\n\tif exempt {\n\t\treturn nil\n\t}\n\treturn rate\n}\n"
CART = f"package cart\n\n{TOTAL}\n{TAX}"
PUSHED_DOWN = CART.replace("\n\n", "\n\nvar a = 1\n", 1)


def change(project, files):
    """Commit new contents. None deletes a file."""
    for path in (path for path, text in files.items() if text is None):
        git(project, "rm", "-q", path)
    write_files(project, {path: text for path, text in files.items() if text is not None})
    commit(project)


def moved(old, new, text=SCRIPT):
    return {old: text}, {old: None, new: text}


def edited(path, text, old, new):
    return {path: text}, {path: text.replace(old, new)}


@pytest.fixture(params=["agent file", "note"])
def fixed(request, project):
    """Gives a text, written before a change, as `--fix` leaves it, with the exit status and the output."""

    def in_file(text, before, after):
        change(project, {**before, "AGENTS.md": f"- {text}\n"})
        change(project, after)
        done = run("stilltrue", "audit", "--fix")
        return (project / "AGENTS.md").read_text()[2:-1], done.returncode, done.stdout

    def in_note(text, before, after):
        memory = request.getfixturevalue("memory")
        change(project, before)
        note = memory.retain(text)
        change(project, after)
        done = run("stilltrue", "verify", "--fix")
        return memory.show(note.id).text, done.returncode, done.stdout

    return in_file if request.param == "agent file" else in_note


# fmt: off
PROVEN = [
    ("Run `bin/a.sh` daily", moved("bin/a.sh", "ops/b.sh"), "Run `ops/b.sh` daily"),
    ("Run `bin/a.sh --now`", moved("bin/a.sh", "a.sh"), "Run `./a.sh --now`"),
    ("Run `bin\\a.bat`", moved("bin/a.bat", "ops/win/a.bat"), "Run `ops\\win\\a.bat`"),
    ("Run `cd web && bash bin/a.sh`", moved("web/bin/a.sh", "web/ops/a.sh"), "Run `cd web && bash ops/a.sh`"),
    ("Run `(cd web && bash ./bin/a.sh)`", moved("web/bin/a.sh", "web/ops/a.sh"), "Run `(cd web && bash ./ops/a.sh)`"),
    ("Run `bash bin/a.sh --now`", moved("bin/a.sh", "bin/a b.sh"), 'Run `bash "bin/a b.sh" --now`'),
    ("Call `push()`",
     ({"a/jobs.py": QUEUE + SCAFFOLD}, {"a/jobs.py": None, "b/jobs.py": QUEUE.replace("push", "add") + SCAFFOLD}),
     "Call `add()`"),
    ("Run `bash 'bin/a.sh'`", moved("bin/a.sh", "my ops/a.sh"), "Run `bash 'my ops/a.sh'`"),
    ("Run `docker run -v ./etc/a.yml:/etc/a.yml x`", moved("etc/a.yml", "cfg/a.yml"),
     "Run `docker run -v ./cfg/a.yml:/etc/a.yml x`"),
    ("Read [a.md](docs/a.md)", ({"docs/a.md": SCRIPT, "docs/c.md": "c"}, {"docs/a.md": None, "man/b.md": SCRIPT}),
     "Read [b.md](man/b.md)"),
    ("Read `docs/a.md`", moved("docs/a.md", "docs/a b.md"), "Read `docs/a b.md`"),
    ("Read [this](docs/a.md#top)", moved("docs/a.md", "docs/a b.md"), "Read [this](docs/a%20b.md#top)"),
    ("Read [this](docs/a%20b.md#top)", moved("docs/a b.md", "docs/c.md"), "Read [this](docs/c.md#top)"),
    ("Jobs are in `bin/`", moved("bin/a.sh", "ops/a.sh"), "Jobs are in `ops/`"),
    ("`MAX_JOBS` is 2000 in `a/q.py`", moved("a/q.py", "b/q.py", f"MAX_JOBS = 2000\n{QUEUE}"),
     "`MAX_JOBS` is 2000 in `b/q.py`"),
    ("Run `db/2026-01-02.sh` with Python 3.12", moved("db/2026-01-02.sh", "ops/a.sh"),
     "Run `ops/a.sh` with Python 3.12"),
    ("Run `bin/a.sh`", ({"bin/a.sh": SCRIPT, "bin/q.py": QUEUE},
                        {"bin/a.sh": None, "bin/q.py": None, "ops/a.sh": SCRIPT}), "Run `ops/a.sh`"),
    ("Call `push()`, then `git push --force`", edited("q.py", QUEUE, "push", "enqueue"),
     "Call `enqueue()`, then `git push --force`"),
    ("`Session` wraps `requests.Session`", edited("s.py", SESSION, "Session", "Client"),
     "`Client` wraps `requests.Session`"),
    ("`total()` is at `cart.go:3`", ({"src/cart.go": CART}, {"src/cart.go": PUSHED_DOWN}),
     "`total()` is at `cart.go:4`"),
    ("See [this](cart.go#L3-L8)", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN}), "See [this](cart.go#L4-L9)"),
    ("It gives up at `cart.go:12`", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN}), "It gives up at `cart.go:13`"),
    ("`push()` is at `q.py:1`", edited("q.py", QUEUE, "def", "import a\ndef"), "`push()` is at `q.py:2`"),
    ("`tax()` is what we skip (cart.go:10)",
     ({"src/cart.go": CART, "mocks/cart.go": CART}, {"src/cart.go": PUSHED_DOWN}),
     "`tax()` is what we skip (cart.go:11)"),
    ("See `src/cart.go:3`", ({"src/cart.go": CART}, {"src/cart.go": None, "lib/cart.go": PUSHED_DOWN}),
     "See `lib/cart.go:4`"),
]
EXPORTED = "export function addUp(a) {\n  return a.x + a.y;\n}\n"
METHOD = "impl P {\n    fn expect(&self) -> bool {\n        self.next() == self.last\n    }\n}\n"
MAY_MEAN_MORE = [
    ("Prefer `expect()`", ({"a.rs": METHOD, "b.rs": "fn b() { x.expect(1); }"},
                           {"a.rs": METHOD.replace("expect", "eat")})),
    ('`push_job` is mocked as `patch("q.push_job")`',
     edited("q.py", QUEUE.replace("push", "push_job"), "push_job", "add_job")),
    ("`push()` runs at login", edited("q.py", f"@on(login)\n{QUEUE}", "login)\ndef push", "logout)\ndef drop")),
    ("`src/hash.rs` is `crate::hash`", moved("src/hash.rs", "src/digest.rs", METHOD)),
    ("Run `tests/api.rs` with `cargo test --test api`", moved("tests/api.rs", "tests/http.rs", METHOD)),
    ("Each package has its `run.sh`", ({"run.sh": SCRIPT, "a/run.sh": "ls"}, {"run.sh": None, "all.sh": SCRIPT})),
    ("Run `bash bin/a.sh`", moved("bin/a.sh", "bin/$id.sh")),
    ("`push()` wraps the library's own `push()`", edited("q.py", QUEUE, "push", "enqueue")),
    ("`push()` is public", edited("q.py", QUEUE, "push", "_push")),
    ("`total()` is internal", edited("cart.go", CART, "total", "Total")),
    ("`addUp()` is exported", edited("a.ts", EXPORTED, "export function addUp", "function sumOf")),
    ("The outage of 2026-03-14 began in `bin/a.sh`", moved("bin/a.sh", "ops/a.sh")),
    ("All of 2025's releases ran `bin/a.sh`", moved("bin/a.sh", "ops/a.sh")),
]
UNPROVEN = [
    ('`tsconfig.json` has `"strict": true`. Never turn it off.',
     edited("tsconfig.json", '{"strict": true}', "true", "false")),
    ("Stay on React 18, because of the router",
     edited("package.json", '{"dependencies": {"react": "^18.2.0"}}', "18", "19")),
    ("Pass `--dry-run` first", edited("cli.py", 'parser.add_argument("--dry-run")\n', "dry-run", "execute")),
    ("Call `get_user()`", edited("a.py", "def get_user(id):\n    pass\n", "get_user", "delete_order")),
    ("Call `get_user()`", ({"a.py": "def get_user(id):\n    return db.users.get(id)\n"},
                           {"a.py": "def delete_order(id):\n    return db.orders.pop(id)\n"})),
    ("Set `DRY_RUN` first", edited("a.py", "DRY_RUN = False\n", "DRY_RUN", "EXECUTE_NOW")),
    ("Run `bin/a.sh`", moved("bin/a.sh", "ops/b.sh", "")),
    ("Run `bin/a.sh`", ({"bin/a.sh": LICENCE + "seed\n"}, {"bin/a.sh": None, "bin/b.sh": LICENCE + "wipe\n"})),
    ("Run `bin/a.sh`", ({"bin/a.sh": SCAFFOLD + "seed\n", "bin/c.sh": SCAFFOLD + "lint\n"},
                        {"bin/a.sh": None, "bin/b.sh": SCAFFOLD + "wipe\n"})),
    ("Run `bin/a.sh`", moved("bin/a.sh", "bin/a.sh.bak")),
    ("Run `bin/a.sh`", moved("bin/a.sh", "old/a.sh.retired")),
    ("Carts start in `cart/index.sh`", ({"cart/index.sh": SCRIPT, "cart/main.go": CART},
     {"cart/index.sh": None, "cart/main.go": None, "mail/index.sh": SCRIPT, "mail/main.py": QUEUE})),
    ("Helpers are in `src/gen/`", ({"src/gen/a.sh": SCRIPT, "src/b.sh": "b"},
                                         {"src/gen/a.sh": None, "src/a.sh": SCRIPT})),
    ("Jobs are in `bin/`", ({"bin/a.sh": SCRIPT, "bin/q.py": QUEUE},
                            {"bin/a.sh": None, "bin/q.py": None, "ops/a.sh": SCRIPT, "lib/q.py": QUEUE})),
    ("Add to `src/all.go`", ({"src/all.go": CART + SCAFFOLD},
                             {"src/all.go": None, "src/steps.go": SCAFFOLD, "src/cart.go": CART})),
    ("Sums are in `cart.go` (lines 3-8)", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("See the block at `cart.go:9`", edited("cart.go", CART, "cart\n", "cart\n" + "var a = 1\n" * 4)),
    ("See `cart.go:7`", ({"cart.go": CART}, {"cart.go": f"package cart\n\n{TAX}"})),
]
KNOWN_BUT_UNSAFE = [
    ("Run `bash bin/a.sh --now`", moved("bin/a.sh", "bin/a $b.sh")),
    ("In `web/`, start from `src/a.sh`", ({"web/src/a.sh": SCRIPT, "web/b.sh": "b"},
                                          {"web/src/a.sh": None, "ops/a.sh": SCRIPT})),
    ("`tax()` is at `cart.go:3`", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("`push()` wraps Redis's own `push()`", edited("q.py", QUEUE.replace("append", "push"), "def push", "def add")),
    ("`push()` in `q.py` is what the `push` step runs", edited("q.py", QUEUE, "push", "add")),
    ("See `cart.go:3` (and line 10)", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("See `cart.go:3`, 10", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("See cart.go:3 for sums, :10 for tax", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("`total()` calls `sum()` at `cart.go:7`", edited("cart.go", CART.replace("\treturn s", "\t// Add up\n\treturn s"),
                                                      "cart\n", "cart\nvar a = 1\n")),
    ('`run("bin/a")` starts `bin/a.sh`', moved("bin/a.sh", "bin/b.sh")),
    ("`jobs/nightly.sh` is the `nightly` job", moved("jobs/nightly.sh", "jobs/daily.sh")),
    ("`total()` is at `cart.go:5`", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("Discounts for loyal customers are worked out at cart.go:12", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("Run `bin/a.sh`, then `push()`", ({"bin/a.sh": SCRIPT, "q.py": QUEUE},
                                       {"bin/a.sh": None, "ops/a.sh": SCRIPT, "q.py": None})),
    ("Run `bin/a.sh`, then `bin/z.sh`", moved("bin/a.sh", "ops/a.sh")),
    ("`cli/a.sh` starts `cli/dist/main.js`", moved("cli/a.sh", "v2/cli/a.sh")),
    ("See [line 3](cart.go#L3)", ({"cart.go": CART}, {"cart.go": PUSHED_DOWN})),
    ("`bin/a.sh` and `ops/a.sh` are one job", moved("bin/a.sh", "ops/a.sh")),
]
# fmt: on


@pytest.mark.parametrize(("text", "drift", "right"), PROVEN)
def test_what_is_proven_is_written_in_the_texts_own_way(fixed, text, drift, right):
    assert fixed(text, *drift)[:2] == (right, 0)


@pytest.mark.parametrize(("text", "drift"), UNPROVEN)
def test_a_guess_is_neither_written_nor_spoken(fixed, text, drift):
    left, status, output = fixed(text, *drift)
    assert (left, status) == (text, 1)
    assert "renamed" not in output


@pytest.mark.parametrize(("text", "drift"), MAY_MEAN_MORE)
def test_a_proven_rename_is_not_written_where_the_sentence_may_depend_on_the_old_name(fixed, text, drift):
    assert fixed(text, *drift)[:2] == (text, 1)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (
            "Call `push()`",
            [{"q.py": QUEUE.replace("push", "load")}, {"q.py": "a = 1"}, {"q.py": "def load(): ..."}],
        ),
        ("Run `q.py`", [{"q.py": None, "b/r.py": QUEUE}, {"b/r.py": None}, {"b/r.py": SESSION}]),
    ],
)
def test_a_rename_is_not_followed_to_what_took_the_new_name_later(project, text, steps):
    for files in ({"q.py": QUEUE, "AGENTS.md": text}, *steps):
        change(project, files)
    assert run("stilltrue", "audit", "--fix").returncode == 1
    assert (project / "AGENTS.md").read_text() == text


def test_a_line_keeps_its_age_in_a_copy_with_other_bullets(project):
    change(project, {"bin/a.sh": SCRIPT, "CLAUDE.md": "- Run `bin/a.sh` to deploy\n"})
    change(project, {"bin/a.sh": None})
    change(project, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "* Run `bin/a.sh` to deploy\n"})
    assert [each.file for each in Memory.audit() if each.verdict == "stale"] == ["AGENTS.md"]


@pytest.mark.parametrize("moment", ["1.4", "v1.4", "commit"])
def test_a_text_about_a_release_or_a_commit_keeps_the_path_of_that_time(fixed, project, moment):
    git(project, "tag", "v1.4")
    moment = git(project, "rev-parse", "HEAD")[:12] if moment == "commit" else moment
    text = f"Servers on {moment} run `bin/a.sh`"
    assert fixed(text, *moved("bin/a.sh", "ops/a.sh"))[:2] == (text, 1)


@pytest.mark.parametrize(("text", "drift"), KNOWN_BUT_UNSAFE)
def test_a_text_that_the_edit_would_not_make_true_stays_stale(project, text, drift):
    change(project, {**drift[0], "AGENTS.md": text})
    change(project, drift[1])
    done = run("stilltrue", "audit", "--fix")
    assert (done.returncode, done.stdout.count("(--fix leaves it: ")) == (1, 1)
    assert (project / "AGENTS.md").read_text() == text


@pytest.mark.parametrize("cited", ["cart.go:1", "cart.go:2", "cart.go:7"])
def test_a_line_that_is_edited_in_place_or_stands_for_nothing_is_not_stale(fixed, cited):
    later = CART.replace("sum(", "add(") if cited.endswith("7") else "// Carts\n" + CART
    assert fixed(f"See `{cited}`", {"cart.go": CART}, {"cart.go": later})[:2] == (f"See `{cited}`", 0)


def test_a_name_is_followed_through_a_rename_after_its_file_moved(project):
    change(project, {"a/jobs.py": QUEUE + SCAFFOLD, "AGENTS.md": "Call `push()`\n"})
    change(project, {"a/jobs.py": None, "b/tasks.py": QUEUE + SCAFFOLD})
    change(project, {"b/tasks.py": QUEUE.replace("push", "add") + SCAFFOLD})
    assert run("stilltrue", "audit", "--fix").returncode == 0
    assert (project / "AGENTS.md").read_text() == "Call `add()`\n"


def test_a_line_number_in_a_command_is_an_example(fixed):
    text = "Run one test with `rails test test/cart_test.rb:2`"
    assert fixed(text, *edited("test/cart_test.rb", QUEUE, "def", "a\nb\ndef"))[:2] == (text, 0)


def test_a_command_reaches_a_moved_script_from_the_folder_that_it_enters(project):
    change(project, {"AGENTS.md": "Run `cd web && bash bin/a.sh`", "web/bin/a.sh": SCRIPT, "web/q.py": QUEUE})
    change(project, {"web/bin/a.sh": None, "ops/a.sh": SCRIPT})
    assert [mend.after for mend in Memory.fix_audited()] == ["Run `cd web && bash ../ops/a.sh`"]


def test_a_folder_that_was_emptied_by_degrees_did_not_go_where_its_last_file_did(project):
    change(project, {"AGENTS.md": "Jobs are in `bin/`", "bin/a.sh": SCRIPT, "bin/q.py": QUEUE})
    change(project, {"bin/q.py": None})
    change(project, {"bin/a.sh": None, "ops/a.sh": SCRIPT})
    assert "stale: bin is missing" in run("stilltrue", "audit", "--fix").stdout


def test_a_folder_that_moved_whole_is_followed_though_it_once_had_more_files(project):
    change(
        project,
        {"AGENTS.md": "Jobs are in `bin/`", "bin/a.sh": SCRIPT, "bin/q.py": QUEUE, "bin/s.py": SESSION},
    )
    change(project, {"bin/s.py": None})
    git(project, "mv", "bin", "ops")
    commit(project)
    assert [mend.after for mend in Memory.fix_audited()] == ["Jobs are in `ops/`"]


def test_a_namesake_does_not_stand_in_for_the_file_under_a_heading(project):
    change(
        project, {"AGENTS.md": "## Jobs (`jobs/`)\n\n- See `q.py`", "jobs/q.py": QUEUE, "api/q.py": SESSION}
    )
    change(project, {"jobs/q.py": None, "jobs/queue.py": QUEUE})
    assert [mend.after for mend in Memory.fix_audited()] == ["- See `queue.py`"]


def test_a_nested_file_keeps_its_own_base(project):
    page = "@docs/a.md\n\n- See [a](./docs/a.md), [b](../docs/b.md) and `docs/b.md`.\n"
    change(project, {"web/CLAUDE.md": page, "web/docs/a.md": "Be brief.\n", "docs/b.md": "Be kind.\n"})
    git(project, "mv", "web/docs", "web/guide")
    git(project, "mv", "docs", "manual")
    commit(project)
    assert run("stilltrue", "audit", "--fix").returncode == 0
    right = "@guide/a.md\n\n- See [a](./guide/a.md), [b](../manual/b.md) and `manual/b.md`.\n"
    assert (project / "web/CLAUDE.md").read_text() == right


@pytest.mark.parametrize(
    "page",
    [
        "```\nbin/\n├── a.sh\n└── q.py\n```\n",
        "```\nbin/\n  a.sh\n  q.py\n```\n",
        "<!-- Generated by rulesync. DO NOT EDIT. -->\n\n- Run `bin/a.sh`\n",
        "<<<<<<< HEAD\n\n- Run `bin/a.sh`\n\n=======\n- Run nothing\n>>>>>>> other\n",
    ],
)
def test_a_drawn_tree_and_what_another_tool_writes_are_left_stale(project, page):
    change(project, {"AGENTS.md": page, "bin/a.sh": SCRIPT, "bin/q.py": QUEUE})
    change(project, {"bin/a.sh": None, "bin/jobs/b.sh": SCRIPT})
    assert run("stilltrue", "audit", "--fix").returncode == 1
    assert (project / "AGENTS.md").read_text() == page


def test_a_move_is_not_followed_where_that_would_hide_a_wrong_value(project):
    code, page = QUEUE + SESSION + "MAX_JOBS = 50\n", "`MAX_JOBS` is 50 in `src/q.py`"
    change(project, {"AGENTS.md": page, "src/q.py": code})
    change(project, {"src/q.py": None, "lib/q.py": code.replace("50", "80")})
    done = run("stilltrue", "audit", "--fix")
    assert (done.returncode, done.stdout.count("would still be wrong")) == (1, 1)
    assert (project / "AGENTS.md").read_text() == page


def test_values_and_uncommitted_moves_are_written_only_as_a_person_takes_each(project):
    page = "`a.toml` sets `timeout = 5` and `retries = 3` for `scripts/deploy.sh`"
    change(project, {"AGENTS.md": page, "a.toml": "timeout = 5\nretries = 3\n"})
    change(project, {"a.toml": "timeout = 20\nretries = 4\n"})
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    assert Memory.fix_audited() == []
    taken = Memory.fix_audited(confirm=lambda mend, reason: "retries = 4" not in mend.after)
    assert len(taken) == 2
    assert (project / "AGENTS.md").read_text() == page.replace("5", "20").replace("deploy", "ship")


def test_a_notes_text_checks_and_paths_move_together(project, memory):
    code = QUEUE + "MAX_ITEMS = 50\n"
    change(project, {"src/cart.py": code})
    memory.retain("`MAX_ITEMS` is 50 in `src/cart.py`", paths=["src/cart.py", "docs/**"])
    change(project, {"src/cart.py": None, "src/basket.py": code})
    [note] = memory.fix()
    assert note.paths == ("src/basket.py", "docs/**")
    for value in ("80", "90"):
        change(project, {"src/basket.py": code.replace("50", value)})
        assert [each.verdict for each in memory.verify()] == ["stale"]
        [note] = memory.fix(confirm=lambda old, new: True)
        assert (note.text, note.verdict) == (f"`MAX_ITEMS` is {value} in `src/basket.py`", "verified")


def test_mending_a_typo_does_not_bless_a_line_number_that_has_gone_stale(project, memory):
    change(project, {"cart.go": CART})
    note = memory.retain("It givs up at `cart.go:12`")
    change(project, {"cart.go": PUSHED_DOWN})
    assert memory.supersede(note.id, "It gives up at `cart.go:12`").verdict == "stale"
    assert memory.supersede(note.id, "It gives up at `cart.go:13`").verdict == "verified"


@pytest.mark.parametrize("seed", range(6))
def test_a_fix_changes_no_other_byte_and_makes_no_true_line_false(project, seed):
    """Each line is a template around one token. It may end only as it was or, if that is false, with the right one."""
    rng, folders, files = random.Random(seed), ["src", "src/util", "web", "web/src", "lib"], {}
    for number in range(14):
        path = f"{rng.choice(folders)}/{rng.choice(['index', 'main', f'part{number}'])}.py"
        files[path] = (f"load_{number}", f"(key):\n    return table{number}.get(key, {number})\n")
    base, end = rng.choice(["", "web/"]), rng.choice(["\n", "\r\n"])
    templates = {
        "- Café  `{path}`, not `git {word}`\t": lambda path, name, line: {"path": path},
        "* See [it]({link}#top) or https://example.com/{old}": lambda path, name, line: {
            "link": posixpath.relpath(f"/{path}", f"/{base}")
        },
        "1. Call `{name}()`, as `{word}-all x` does": lambda path, name, line: {"name": name},
        "- It starts at [here]({link}#L{line})": lambda path, name, line: {
            "link": posixpath.relpath(f"/{path}", f"/{base}"),
            "line": line,
        },
    }
    # From a nested file, a path from the root could be read two ways.
    lines = [(path, template) for path in files for template in list(templates)[bool(base) :]]
    rng.shuffle(lines)

    def render(old, template, *now):
        return template.format(old=old, word=files[old][0], **templates[template](*now))

    before = [render(path, template, path, files[path][0], 2) for path, template in lines]
    sources = {path: f"\ndef {name}{body}" for path, (name, body) in files.items()}
    change(project, {**sources, f"{base}AGENTS.md": end.join(before).encode()})
    fates = {}
    for path, (name, body) in files.items():
        fate = rng.choice(["stay", "stay", "move", "rename", "shift", "replace"])
        new = f"{rng.choice(folders)}/new_{name}.py" if fate in ("move", "replace") else path
        new_name = f"read_{name}" if fate in ("rename", "replace") else name
        line = 4 if fate == "shift" else 2
        text = "\n" * (line - 1) + f"def {new_name}{'(key): pass' if fate == 'replace' else body}"
        sources |= {path: None} | {new: text}
        fates[path] = None if fate == "replace" else (new, new_name, line)
    change(project, sources)

    assert Memory.fix_audited()

    after = (project / base / "AGENTS.md").read_bytes().decode().split(end)
    for (path, template), was, now in zip(lines, before, after, strict=True):
        assert now in (was, fates[path] and render(path, template, *fates[path]))
    assert Memory.fix_audited() == []


def test_a_new_name_with_a_space_is_quoted_in_a_fenced_command(project):
    change(project, {"bin/a.sh": SCRIPT, "AGENTS.md": "```sh\nbash bin/a.sh\n```\n"})
    change(project, {"bin/a.sh": None, "my ops/a.sh": SCRIPT})
    assert run("stilltrue", "audit", "--fix").returncode == 0
    assert (project / "AGENTS.md").read_text() == '```sh\nbash "my ops/a.sh"\n```\n'
