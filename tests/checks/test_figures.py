"""Numbers in an agent file's prose, which `audit` ties to the setting, list or folder that had them."""

import pytest

from stilltrue.transfer import audit
from tests.sandbox import commit, git, write_files

LOGS = "handler = Rotating(\n    backupCount=10,  # keep 10\n    maxBytes=20,\n)\n"
FETCHER = "class Fetcher(\n    IssuesMixin,\n    UsersMixin,  # and groups\n    SearchMixin,\n):\n    pass\n"
COMMANDS = (
    "pub enum CargoCommands {\n"
    + "".join(f"    /// Does\n    {name} {{\n        all: bool,\n    }},\n" for name in "ABCDEF")
    + "}\n"
)
TEST = "def test_sum():\n    pass\n"
LIMITS = "if (count >= 999950) big();\nif (count >= 1000) big();\n"


def edited(path, text, old, new):
    return {path: text}, {path: text.replace(old, new)}


def grown(pattern, size):
    return {pattern.format(n): f"{n}\n" for n in "abcdefghijkl"[:size]}, {pattern.format("new"): "new\n"}


def repeated(path, text, before, after):
    return {path: text * before}, {path: text * after}


def failures(project, text, before, after, since=None):
    write_files(project, {**before, "AGENTS.md": f"{text}\n"})
    commit(project)
    write_files(project, after)
    commit(project)
    findings = audit.audit([], str(project), since)
    return [result.detail for each in findings for result in each.checks if result.result == "failed"]


# fmt: off
OUTDATED = [
    ("Use a 120-character line limit", edited("pyproject.toml", "[tool.ruff]\nline-length = 120\n", "120", "100"),
     "`line-length` is now 100 in pyproject.toml, not 120"),
    ("```sh\n# The log keeps 10 backups\ntail -f log\n```", edited("server.py", LOGS, "=10", "=5"),
     "`backupCount` is now 5 in server.py, not 10"),
    ("The large model takes over above 105,000 tokens",
     edited("ai.py", "if tokens > 105_000:\n    up()\n", "105", "120"),
     "`tokens` is now 120_000 in ai.py, not 105,000"),
    ("Requests have a 30s timeout", edited("http.ts", "const TIMEOUT_MS = 30000;\n", "30", "45"),
     "`TIMEOUT_MS` is now 45000 in http.ts, not 30s"),
    ("The default model is `gpt-4o`",
     edited("ai.py", 'DEFAULT_MODEL = "gpt-4o"\nALL = {1: ["gpt-4o"]}\n', '= "gpt-4o', '= "gpt-5'),
     "`DEFAULT_MODEL` is now gpt-5 in ai.py, not gpt-4o"),
    ("It stores data in Postgres 15", edited("compose.yml", "db:\n  image: postgres:15-alpine\n", "15", "17"),
     "`postgres` is now 17 in compose.yml, not 15"),
    ("The secret pin is 4711",
     edited("a.py", "SECRET_PIN = 4711\n", "4711", "9000"), "`SECRET_PIN` is no longer 4711 in a.py"),
    ("`Fetcher` composes 3 mixins", edited("jira.py", FETCHER, "\n):", "\n    SlaMixin,\n):"),
     "`Fetcher` in jira.py now has 4, not 3 mixins"),
    ("There are 6 cargo commands", edited("main.rs", COMMANDS, "{\n    ///", "{\n    G,\n    ///"),
     "`CargoCommands` in main.rs now has 7, not 6 cargo commands"),
    ("It has 6 test files", grown("src/{}pp.test.ts", 6), "the project now has 7, not 6 test files"),
    ("Add a key to each of `i18n/` (currently 8)", grown("i18n/{}/all.json", 8), "i18n/ now has 9, not 8"),
    ("There are 3 agents in `agents/`", grown("agents/{}.md", 3), "agents/ now has 4, not 3 agents"),
    ("Routing uses React Router v6",
     edited("package.json", '{\n"dependencies": {\n"react-router-dom": "^6.1.0"\n}}', "6.1", "7.0"),
     "`react-router-dom` is now 7.0.0 in package.json, not 6"),
    ("The target is ES2020", edited("tsconfig.json", '{\n"target": "ES2020"\n}', "2020", "2022"),
     "`target` is now ES2022 in tsconfig.json, not ES2020"),
    ("`LOG_LEVEL`: how much is logged, defaults to `info`",
     edited("a.py", 'LOG_LEVEL = os.getenv("LOG_LEVEL", "info")\n', "info", "error"),
     "`LOG_LEVEL` is now error in a.py, not info"),
    ("`app.py` (~200 lines)", repeated("app.py", "a = 1\n", 190, 400), "app.py now has 400, not 200 lines"),
    ("The suite has 47 tests", repeated("tests/a.py", TEST, 45, 90), "the project now has 90, not 47 tests"),
]
STILL_TRUE = [
    ("`app.py` (452 lines)", repeated("app.py", "a = 1\n", 452, 470)),
    ("Keep `app.py` under 200 lines", repeated("app.py", "a = 1\n", 190, 90)),
    ("A batch runs 50 tests", repeated("tests/a.py", TEST, 50, 90)),
    ("Since React 18.2, effects run twice",
     edited("package.json", '{"dependencies": {"react": "^18.2.0"}}', "18", "19")),
    ("A block has 6 faces", grown("src/Face{}Menu.java", 6)),
    ("It runs on Postgres 15", edited("compose.yml", "image: postgres:15\n", "15", "15.4")),
    ("The timeout is 30 seconds", edited("http.ts", "const TIMEOUT = 30;\n", "30", "30000")),
    ("The log keeps 10 backups", edited("server.py", LOGS, "=20", "=10")),
    ("The log keeps 7 backups", edited("server.py", LOGS, "=10", "=5")),
    ("Wait 10 seconds", edited("server.py", LOGS, "=10", "=5")),
    ("The port is 8080", ({"a.py": "PORT = 8080\n", "b.py": "port = 8080\n"}, {"a.py": "PORT = 9090\n"})),
    ("Requests have a 30s timeout", edited("http.ts", "const TIMEOUT = 30;\n", "30", "30000")),
    ("A count from 999950 is shown as 1M", edited("n.ts", LIMITS, "999950", "million - half")),
    ("Sync works since version 1.2.0", edited("about.py", '__version__ = "1.2.0"\n', "1.2", "1.3")),
    ("Pick one, such as port 8080", edited("a.py", "PORT = 8080\n", "80\n", "81\n")),
    ("```sh\nserve --port=8080\n```", edited("a.py", "PORT = 8080\n", "80\n", "81\n")),
    ("There are 6 commands for the web", edited("main.rs", COMMANDS, "{\n    ///", "{\n    G,\n    ///")),
    ("It has 6+ test files", grown("src/{}pp.test.ts", 6)),
    ("Start 3 agents at once", grown("agents/{}.md", 3)),
    ("`adapters/` is Layer 6.", grown("adapters/{}.ts", 6)),
]
# fmt: on


@pytest.mark.parametrize(("text", "drift", "said"), OUTDATED)
def test_a_figure_is_stale_when_what_had_it_has_another(project, text, drift, said):
    assert failures(project, text, *drift) == [said]


@pytest.mark.parametrize(("text", "drift"), STILL_TRUE)
def test_a_figure_that_may_mean_something_else_raises_no_alarm(project, text, drift):
    assert failures(project, text, *drift) == []


def test_a_setting_is_followed_into_a_moved_file_and_is_never_fixed(project):
    text = "- Requests have a timeout of 600 seconds\n"
    write_files(project, {"api/client.py": "TIMEOUT = 600\n", "AGENTS.md": text})
    commit(project)
    git(project, "mv", "api", "web")
    write_files(project, {"web/client.py": "TIMEOUT = 300\n"})
    commit(project)
    assert audit.fix([], str(project)) == []
    assert [(each.verdict, each.unchecked) for each in audit.audit([], str(project))] == [("stale", ())]


def test_a_new_line_may_tell_of_a_change_that_is_not_committed(project):
    write_files(project, {"server.py": LOGS, "AGENTS.md": "- Be brief\n"})
    commit(project)
    write_files(
        project, {"server.py": LOGS.replace("=10", "=5"), "AGENTS.md": "- 10 backups filled the disk\n"}
    )
    assert [each.verdict for each in audit.audit([], str(project))] == ["unverifiable"]


@pytest.mark.parametrize(("since", "count"), [("HEAD~1", 1), ("HEAD", 0)])
def test_since_reports_a_figure_only_if_it_went_wrong_after_that(project, since, count):
    drift = edited("server.py", LOGS, "=10", "=5")
    assert len(failures(project, "The log keeps 10 backups", *drift, since)) == count
