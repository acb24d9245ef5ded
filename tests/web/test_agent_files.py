import pytest

from tests.learn.transcripts import Claude
from tests.sandbox import commit, git, write_files


@pytest.fixture
def renamed(project):
    write_files(
        project, {"AGENTS.md": "# Shop\n\n- Deploy with `scripts/deploy.sh`, <b>never</b> by hand.\n"}
    )
    commit(project)
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)


def test_a_stale_line_is_shown_with_its_place_and_what_is_true_now(client, renamed):
    page = client.get("/files")
    assert "AGENTS.md:3" in page.text and "was renamed to scripts/ship.sh" in page.text
    assert "<b>never" not in page.body
    assert "No such project" in client.get("/files", workspace="/etc").text


@pytest.mark.browser
def test_the_overview_counts_the_stale_lines(page, client, renamed):
    page.goto(client.address("/"))
    page.get_by_role("link", name="1 stale line in the agent files of shop").click()
    page.wait_for_selector("text=AGENTS.md:3")


@pytest.mark.browser
def test_a_line_is_corrected_at_a_click_and_undone_byte_for_byte(page, client, project):
    lines = (
        "\ufeff# Shop\r\n\r\n- Deploy with `scripts/deploy.sh`.\r\n- Roll back with `scripts/deploy.sh`.\r\n"
    )
    file = project / "AGENTS.md"
    file.write_bytes(lines.encode())
    commit(project)
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)
    page.goto(client.address("/files"))
    page.get_by_role("button", name="Correct it").first.dblclick()
    page.wait_for_selector("text=Corrected AGENTS.md:3")
    assert file.read_bytes() == lines.replace("deploy.sh", "ship.sh", 1).encode()
    page.get_by_role("button", name="Undo").click()
    page.wait_for_selector("text=Line 3 is back")
    assert file.read_bytes() == lines.encode()


def test_a_line_that_was_edited_meanwhile_is_neither_corrected_nor_put_back(client, project, renamed):
    def edit(old, new):
        file.write_text(file.read_text().replace(old, new))
        return file.read_text()

    def correct(shown):
        return client.post("/files", **{name: shown.field(name) for name in ("workspace", "correction")})

    file, shown = project / "AGENTS.md", client.get("/files")
    edited = edit("by hand", "by force")
    shown = correct(shown)
    assert "Nothing was written" in shown.text and file.read_text() == edited
    said = correct(shown).field("said")
    edited = edit("ship.sh", "ship.sh --all")
    assert "has changed since" in client.post("/undo", said=said).text and file.read_text() == edited


def test_a_file_that_cannot_be_read_is_named_on_its_projects_tab(client, project, renamed):
    with (project / "AGENTS.md").open("ab") as file:
        file.write(b"- Prices are in \0cents.\n")
    shown = client.get("/files").text
    assert "files of shop cannot be checked" in shown and "AGENTS.md is not text" in shown


def test_sharing_writes_only_the_diff_that_was_shown(client, memory, project):
    write_files(project, {"AGENTS.md": "# Shop\n\n- Prices are in cents.\n"})
    note = memory.retain("Standup is at ten.")
    path = f"/notes/{note.id}/share"
    asked = client.post(path)
    assert "+- Standup is at ten." in asked.text
    memory.supersede(note.id, "Standup is at nine.")
    asked = client.post(path, diff=asked.field("diff"))
    assert "Not shared" in asked.text and "Standup" not in (project / "AGENTS.md").read_text()
    assert "Shared to AGENTS.md:4" in client.post(path, diff=asked.field("diff")).text
    assert "- Standup is at nine." in (project / "AGENTS.md").read_text()
    assert "says this already" in client.post(path).text and len(memory.list()) == 1


def test_a_lesson_that_keeps_coming_up_is_suggested(client, memory, project):
    for _ in range(2):
        memory.extract(Claude(project).types("Remember that we deploy with scripts/deploy.sh.").path)
    assert (
        "We deploy with scripts/deploy.sh. Share" in client.get("/files").text.partition("Worth sharing")[2]
    )


def test_values_are_taken_one_at_a_time_and_what_never_existed_is_shown(client, project):
    page = "- `app.toml` sets `timeout = 5` and `retries = 2`.\n- Run `scripts/verify.sh`.\n"
    write_files(project, {"app.toml": "timeout = 5\nretries = 2\n", "AGENTS.md": page})
    commit(project)
    write_files(project, {"app.toml": "timeout = 20\nretries = 3\n"})
    commit(project)
    shown = client.get("/files")
    assert shown.text.count("The code is right") == 2 and "Not found: scripts/verify.sh" in shown.text
    client.post("/files", **{name: shown.field(name) for name in ("workspace", "correction")})
    assert (project / "AGENTS.md").read_text() == page.replace("= 5", "= 20")
