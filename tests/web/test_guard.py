import html
import re
import sys
from pathlib import Path

import pytest

from tests.leaks import TOKEN
from tests.sandbox import git


def crawl(client):
    """Every answer that following the page's own links gives, by address."""
    answers, waiting = {}, [client.target("/")]
    while waiting:
        target = waiting.pop()
        # Filters combine without end, and one at a time covers them.
        if target not in answers and target.count("&") <= 1:
            answers[target] = answer = client.send("GET", target)
            links = re.findall(r'(?:href|src)="([^"#]+)', answer.body)
            waiting += map(html.unescape, links)
    return answers


def test_every_request_needs_the_token(client, memory):
    for path in ("/", "/notes", "/review", "/static/frame.css", "/nowhere"):
        for query in ("", "?token=", "?token=wrong", "?token=%C3%A9%FF"):
            assert client.send("GET", path + query).status == 403
    answer = client.send("POST", "/notes/new", "text=Hello&workspace=*", Origin=client.origin)
    assert answer.status == 403
    assert client.token not in answer.body
    assert memory.list() == []


def test_only_its_own_host_name_is_served(client):
    for host in (
        "example.com",
        f"example.com:{client.port}",
        "127.0.0.1",
        f"localhost.example.com:{client.port}",
    ):
        assert client.send("GET", client.target("/"), Host=host).status == 403
    assert client.send("GET", client.target("/"), Host=f"localhost:{client.port}").status == 200


@pytest.mark.parametrize("origin", ["https://example.com", "null", "http://127.0.0.1:1"])
def test_another_site_can_neither_read_nor_write(client, memory, origin):
    assert client.send("GET", client.target("/"), Origin=origin).status == 403
    assert (
        client.send("POST", client.target("/notes/new"), "text=Hi&workspace=*", Origin=origin).status == 403
    )
    assert memory.list() == []


def test_every_link_works_stays_local_and_changes_nothing(client, memory, agent):
    memory.retain("Deploy with scripts/deploy.sh.", tags=["deploy"])
    memory.retract(memory.retain("Lunch is at noon.").id)
    agent.retain("Standup is at ten.")
    held = memory.retain(f"The walrus logs in with {TOKEN}")
    repo = memory.paths()["repo"]
    before = git(repo, "rev-parse", "HEAD"), memory.queue()
    answers = crawl(client)
    answers["held"] = client.get(f"/notes/{held.id}")
    answers["attempt"] = client.get("/review", item=f"{held.id}::{held.revision}", choice="reject")
    assert {client.target(path) for path in ("/dreams", "/preview", "/static/keys.js")} < set(answers)
    for target, answer in answers.items():
        assert answer.status == 200, target
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none';")
        assert answer.headers["Cache-Control"] == "no-store"
        assert not re.search(r'(?:href|src|action)="(?!/\w|/\?|#)', answer.body)
        assert TOKEN not in answer.body
        assert "walrus" not in answer.body or target.startswith(("/review", "attempt"))
    assert (git(repo, "rev-parse", "HEAD"), memory.queue()) == before


def test_only_a_post_runs_a_trusted_command(client, memory, project):
    (project / "mark.py").write_text("open('ran', 'w').close()")
    note = memory.retain("The build is green.", checks=[f"cmd run='\"{sys.executable}\" mark.py'"], pin=True)
    memory.trust(note.id)
    assert "not run yet" in crawl(client)[client.target(f"/notes/{note.id}")].text
    assert not (project / "ran").exists()
    assert "badge verified" in client.post(f"/notes/{note.id}", do="run-checks").body
    assert (project / "ran").exists()


def test_bad_requests_get_a_plain_answer(client):
    assert client.get("/nowhere").status == client.get("/notes/zzzzzzzz").status == 404
    assert client.get("/static/../app.py").status == client.get("/notes/%00%FF").status == 404
    assert client.send("DELETE", client.target("/notes")).status == 405
    assert client.get("/dreams/x/undo").status == 405
    assert client.get("/notes", status="quarantined").status == 400
    assert client.post("/notes/new", text="x" * (2 << 20)).status == 413
    assert client.send("POST", client.target("/notes/new"), b"\xff\x00=&&%").status == 400
    for page in ("-1", "0", "x", "9" * 50, "²"):
        assert client.get("/notes", page=page).status == client.get("/review", page=page).status == 200
    assert "planted" not in client.get("/review", done="planted", choice="planted", settled="planted").text


def test_a_broken_config_is_named_on_the_page(client, memory):
    config = Path(memory.paths()["config"])
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("profile = [")
    assert "config.toml" in client.get("/").text
