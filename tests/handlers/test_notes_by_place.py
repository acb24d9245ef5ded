"""A note comes with the file that is touched, or the command that is run."""

import pytest

from stilltrue import Memory
from stilltrue.checks import source
from tests.sandbox import cli, commit, git, write_files

FILES = {
    "src/main.py": "import billing\n\ncompute_total([])\n",
    "src/billing/tax.py": "MAX_RETRIES = 3\n\n\ndef compute_total(lines):\n    return 0\n",
    "src/gen/v1/api.pb.go": "package v1\n\nfunc (c *Client) FetchOrder(id int) error {\n}\n",
    "web/app/[id]/page.tsx": "export const OrderPage = () => null\nfunction load(\n): Promise<void> {\n}\n",
    "web/Cart.java": "class Basket {\n  public void chargeCard(int cents) {\n  }\n}\n",
    "tests/billing/tax.py": "",
    "migrations/0001.sql": "",
    "shop/cart.py": "import httpx\n\nhttpx.AsyncClient()\n",
    "docs/read me.md": "",
}


@pytest.fixture(autouse=True)
def files(project):
    write_files(project, FILES)
    commit(project)


def entries(context):
    return [line for line in context.splitlines() if line.startswith("- ")]


@pytest.mark.parametrize(
    ("text", "more", "touched"),
    [
        ("Rounds half up.", {"paths": ["src/billing/**"]}, ["src/billing/tax.py"]),
        ("Rounds half up.", {"paths": ["./SRC/billing/"]}, ["src/billing/tax.py"]),
        ("Keep it short.", {"paths": ["*.{sql,tsx}"]}, ["web/app/[id]/page.tsx", "migrations/0001.sql"]),
        ("Keep it short.", {"paths": ["web/app/[id]/*.tsx"]}, ["web/app/[id]/page.tsx"]),
        ("Keep it short.", {"paths": ["src/*.py"]}, ["src/main.py"]),
        ("Three tries.", {"checks": ["grep path=src/billing/tax.py needle=3"]}, ["src/billing/tax.py"]),
        ("`src/billing/tax.py` rounds half up.", {}, ["src/billing/tax.py"]),
        ("Never edit src/gen/v1/api.pb.go by hand.", {}, ["src/gen/v1/api.pb.go"]),
        ("Never edit `*.pb.go` files.", {}, ["src/gen/v1/api.pb.go"]),
        ("Never edit anything in `src/gen/`.", {}, ["src/gen/v1/api.pb.go"]),
        ("Files in `migrations/` are append-only.", {}, ["migrations/0001.sql"]),
        ("Never call `compute_total` with floats.", {}, ["src/billing/tax.py"]),
        ("Do not raise MAX_RETRIES.", {}, ["src/billing/tax.py"]),
        ("Never retry FetchOrder.", {}, ["src/gen/v1/api.pb.go"]),
        ("Never await `chargeCard()` twice.", {}, ["web/Cart.java"]),
        ("Do not memoise `OrderPage`.", {}, ["web/app/[id]/page.tsx"]),
        ("**Careful.** No `page.*` or *.tsx** here.", {}, []),
        ("`compute_total` rounds half up.", {}, ["src/billing/tax.py"]),
        ("The core is in `shop/`.", {}, []),
        ("**src/gen/** holds main.py and: **v1/** - the old API", {}, ["src/gen/v1/api.pb.go"]),
        ("Located in `web/`: `Cart.java` - the basket", {}, ["web/Cart.java"]),
        ("Key files: `src/main.py` - the start", {}, ["src/main.py"]),
        ("Never edit `migrations/`: `main.py` writes it.", {}, ["src/main.py", "migrations/0001.sql"]),
        ("Prefer `Promise.all` to a loop.", {}, []),
        ("We call out with `AsyncClient`.", {}, []),
        ("All code lives in `src/`.", {}, []),
        ("Lint `src/**/*.py` and `*.go` often.", {}, []),
        ("Work from the root.", {"checks": ["file path=."]}, []),
        ("Billing and tax are the main worries.", {}, []),
    ],
)
def test_a_note_comes_with_its_files_and_no_others(memory, new_agent, text, more, touched):
    memory.retain(text, **more)
    assert [path for path in FILES if text in new_agent(path).read(path)] == touched


@pytest.mark.parametrize(
    "command",
    [
        "cat src/billing/tax.py",
        "cd src && sed -n '1,80p' billing/tax.py | head",
        "bash -lc 'nl -ba \"src/billing/tax.py\"'",
        "cat > src/billing/tax.py <<'EOF'\nit's here\nEOF",
        "cat <<EOF >/dev/null\nx\nEOF\nwc -l src/billing/*.py 2>&1",
        "ruff check --config=src/billing/tax.py",
        "pytest src/billing/tax.py::test_total",
        "vitest src/billing/tax.py:12",
    ],
)
def test_a_shell_command_touches_the_files_that_it_names(memory, agent, command):
    memory.retain("Rounds half up.", paths=["src/billing/tax.py"])
    assert "about src/billing/tax.py" in agent.ran(command)


@pytest.mark.parametrize(
    "command",
    [
        "echo src/billing/tax.py",
        "git commit -m 'Fix src/billing/tax.py'",
        "ls # src/billing/tax.py",
        "cat <<X\nsrc/billing/tax.py\nX",
        "'",
        "a\\",
        "<<",
        "cat 'a\0b'",
    ],
)
def test_a_command_that_only_mentions_a_file_does_not(memory, agent, command):
    memory.retain("Rounds half up.", paths=["src/billing/tax.py"])
    assert agent.ran(command) == ""


@pytest.mark.parametrize(
    ("text", "brought_by", "not_by"),
    [
        ("Use pnpm.", "npm test", "pip install x"),
        ("We use pnpm, not npm, in this repo.", "cd web && CI=1 npm run build", "make test"),
        ("Run the tests with `pnpm test`.", "npm run test", "npm install"),
        ("Never `git push --force`.", "git -C . push origin", "git status"),
        ("Never run terraform apply from a laptop.", "sudo terraform apply", "terraform plan"),
        ("`pytest -x` needs the database up.", "uv run python3 -m pytest tests", "python3 manage.py"),
        ("Seed it with `python scripts/seed.py`, or `make seed`.", "make seed", "python other.py"),
        ("Make sure that we go slowly; `make check` first.", "make check", "go test && make"),
        ("commits need a sign-off or the check fails. use git commit -s", "git commit -m x", "git status"),
        ("Always git pull with --rebase here.", "git pull", "git push"),
        ("Staging is shared, so kubectl apply needs Ana's yes.", "kubectl apply -f x", "kubectl get pods"),
        ("Use pnpm exclusively.", "npm test", "pip list"),
        ("This repo is pnpm-only.", "npm test", "pip list"),
        ("Benutze pnpm statt npm.", "yarn add left-pad", "pip list"),
        ("Docker builds are slow here unless BuildKit has been turned on.", "docker build .", "podman ps"),
        ("Don't run pytest without -x.", "uv run --with httpx pytest -q", "uv run --with httpx mypy"),
        ("Run vitest serially.", "pnpm --filter web exec vitest", "pnpm --filter web build"),
        ("Never run rm -rf on the profile folder.", "rm -rf x", "ls"),
        ("Never run npm publish by hand, as the release workflow does it.", "npm publish", "npm test"),
        ("Keep the escape hatch for `make seed`.", "make seed", "uv sync"),
        ("`make seed` rewrites pnpm-lock.yaml and uv.lock.", "make seed", "npm test && pip list"),
    ],
)
def test_a_command_brings_the_notes_about_it(memory, agent, text, brought_by, not_by):
    memory.retain(text)
    assert agent.ran(not_by) == ""
    assert text in agent.ran(brought_by)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", " \r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_symbols_are_found_however_the_file_was_saved(memory, agent, project, encoding, end):
    for name in ("MAX_WAIT", "send_mail", "LoadUser"):
        memory.retain(f"Never touch `{name}`.")
    lines = ["MAX_WAIT = 3", "def send_mail(to):", "    pass", "class LoadUser: ..."]
    (project / "new.py").write_bytes(end.join(lines).encode(encoding))
    assert len(entries(agent.read("new.py"))) == 3


def test_a_file_is_parsed_again_only_when_a_line_with_the_symbol_changes(memory, agent, project, monkeypatch):
    memory.retain("Never touch `send_mail`.")
    parsed, read = [], source.read
    monkeypatch.setattr(source, "read", lambda text, path: parsed.append(text) or read(text, path))
    for text in ("a = 1\n", "send_mail()\n", "a = 1\nsend_mail()\n"):
        write_files(project, {"new.py": text})
        assert agent.read("new.py") == ""
    assert parsed == ["send_mail()\n"]
    write_files(project, {"new.py": "def send_mail(): ...\n"})
    assert "Never touch" in agent.read("new.py")


def test_a_note_on_the_projects_own_package_is_about_no_file_in_a_worktree_either(memory, project, new_agent):
    memory.retain("The core is in `shop/`.")
    git(project, "worktree", "add", "-q", str(project.with_name("fix-cart")))
    agent = new_agent()
    agent.project = project.with_name("fix-cart")
    assert agent.read("shop/cart.py") == ""


def test_the_most_specific_come_first_and_once(memory, agent):
    globs = ["**/*.py", "src/**", "src/billing/**", "src/billing/tax.py"]
    ids = [memory.retain(f"Rule {number}.", paths=[glob]).id for number, glob in enumerate(globs)]
    given = [[line[3:11] for line in entries(agent.read("src/billing/tax.py"))] for _ in range(2)]
    assert given == [ids[::-1], []]


def test_whole_decisions_come_with_their_files_whatever_the_budget(memory, agent):
    memory.set_setting("max_tokens", 100)
    texts = [f"Decision {number} holds," + " and goes on" * 55 for number in range(6)]
    for text in texts[:5]:
        memory.retain(text, paths=["src/billing/**"])
    named = memory.retain(f"{texts[5]} in `src/main.py`")
    said = agent.read("src/billing/tax.py")
    assert [text in said for text in texts[:5]] == [True] * 5
    assert named.text in agent.read("src/main.py")


def test_what_a_hook_cannot_print_at_once_comes_with_the_next_call(memory, agent):
    for number in range(6):
        memory.retain(f"Decision {number} holds," + " and goes on" * 150, paths=["src/main.py"])
    assert [len(entries(agent.read("src/main.py"))) for _ in range(3)] == [4, 2, 0]


def test_notes_that_name_a_folder_share_a_budget_that_the_next_prompt_renews(memory, agent):
    memory.set_setting("max_tokens", 150)
    for number in range(9):
        memory.retain(f"Rule {number} of `src/gen/` is this long, " + "and longer " * 8)
    turn = [agent.read("src/gen/v1/api.pb.go") for _ in range(5)]
    assert 0 < len("".join(turn)) <= 600
    memory.retain("Never edit `src/gen/v1/api.pb.go`.")
    assert "Never edit" in agent.read("src/gen/v1/api.pb.go")
    agent.prompt()
    assert entries(agent.read("src/gen/v1/api.pb.go"))


def test_a_subfolders_long_agent_file_is_left_to_the_prompts_but_for_what_it_says_of_the_file(
    memory, project, new_agent
):
    rules = "".join(f"- Always keep rule{number} in mind.\n" for number in range(40))
    long, short = rules + "- Never reformat `Cart.java`.\n", "- Never drop a column.\n"
    write_files(project, {"web/AGENTS.md": long, "migrations/AGENTS.md": short})
    for folder in ("web", "migrations"):
        memory.import_notes(project / folder / "AGENTS.md")
    agent = new_agent(harness="codex")
    assert ["Never reformat" in line for line in entries(agent.read("web/Cart.java"))] == [True]
    assert "Never drop a column." in agent.read("migrations/0001.sql")
    assert "rule7" in agent.prompt("what is rule7?").context


def test_a_prompt_and_a_tool_call_do_not_repeat_each_other(memory, agent):
    memory.retain("Rounds half up.", paths=["src/billing/**"])
    assert "Rounds half up." in agent.prompt("look at @src/billing/tax.py:12, please").context
    assert agent.read("src/billing/tax.py") == ""


def test_a_note_that_the_prompt_has_just_saved_is_not_also_announced_as_given(agent):
    message = agent.prompt("fix the relative import, and remember that we never use relative imports").message
    assert ("saved" in message, "gave the agent" in message) == (True, False)


def test_a_files_name_alone_in_a_prompt_finds_its_note(memory, agent):
    memory.retain("It is generated.", paths=["src/gen/v1/api.pb.go"])
    assert "It is generated." in agent.prompt("what is in `api.pb.go`?").context


def test_another_projects_note_and_another_folders_file_stay_out(memory, agent, home):
    (home / "other").mkdir()
    Memory(home / "other").retain("Theirs.", paths=["src/**"])
    memory.retain("Ours.", paths=["*.py"])
    assert agent.read(str(home / "other" / "src" / "main.py")) == ""
    assert "Theirs." not in agent.read("src/main.py")


def test_the_setting_turns_it_off(memory, agent):
    memory.retain("Rounds half up.", paths=["src/**"])
    memory.set_setting("tool_hook", False)
    assert agent.read("src/main.py") == ""


def test_prime_shows_what_a_call_would_bring(memory, new_agent):
    memory.retain("Rounds half up.", paths=["src/billing/**"], when=["vat"])
    memory.retain("Use pnpm.")
    assert cli("prime", "--path", "src/billing/tax.py")["context"] == new_agent("a").read(
        "src/billing/tax.py"
    )
    shown = cli("prime", "--command", "npm test", "--explain")
    assert shown["context"] == new_agent("b").ran("npm test") != ""
    assert shown["explain"][0]["reason"] == "about npm"
