import html
import json
import re
from contextlib import chdir

import pytest

from stilltrue import Memory
from tests.handlers.conversation.conftest import Chat
from tests.leaks import TOKEN
from tests.learn.transcripts import Claude
from tests.sandbox import commit, git, make_project, run, write_files
from tests.web.serving import in_process

SHOP = "example.com/acme/shop"


def edit(client, note, **changes):
    form = client.get(f"/notes/{note.id}/edit")
    fields = {name: form.field(name) for name in ("text", "tags", "revision")}
    return client.post(f"/notes/{note.id}/edit", **{"workspace": note.workspace or "*", **fields, **changes})


def test_a_note_is_added_with_its_tags_checks_and_pin(client, memory):
    checks = "grep path=scripts/deploy.sh needle=deploy\r\n\r\n"
    answer = client.post(
        "/notes/new", text="One.\r\nTwo.\r\n", tags="a, b,", checks=checks, pinned="on", workspace=SHOP
    )
    [note] = memory.list()
    assert (note.text, note.tags, note.pinned, note.origin) == ("One.\nTwo.", ("a", "b"), True, "user")
    assert note.workspace == SHOP
    assert "Saved." in answer.text and "badge verified" in answer.body


def test_a_note_for_another_workspace_is_checked_in_that_checkout(client, home):
    other = make_project(home / "depot", {"Dockerfile.ci": ""}, remote="git@example.com:acme/depot.git")
    Memory(other).retain("Stock is counted on Mondays.")
    answer = client.post(
        "/notes/new", text="CI builds from ./Dockerfile.ci.", workspace="example.com/acme/depot"
    )
    assert "Dockerfile.ci exists" in answer.text


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"text": " "}, "is empty"),
        ({"text": "x" * 8001}, "8,000 characters"),
        ({"checks": "smell path=x"}, "Malformed check"),
        ({"workspace": "/etc"}, "no checkout"),
    ],
)
def test_a_refused_note_comes_back_as_typed(client, memory, fields, said):
    fields = {"text": "Keep <this> & that.", "workspace": "*", **fields}
    answer = client.post("/notes/new", **fields)
    assert answer.status in (400, 413) and said in answer.text
    assert answer.field("text") == fields["text"]
    assert memory.list() == []


def test_a_flagged_note_goes_to_review_masked(client, memory):
    answer = client.post("/notes/new", text=f"Log in with {TOKEN}", workspace="*")
    assert "The screen flagged" in answer.text and TOKEN not in answer.body
    assert len(memory.list("quarantined")) == 1


def test_an_edit_changes_text_tags_pin_and_workspace_and_keeps_the_old_version(client, memory):
    note = memory.retain("Lunch is at noon.", tags=["food"])
    answer = edit(client, note, text="Lunch is at one.", tags="day", pinned="on", workspace="*")
    now = memory.show(note.id)
    assert (now.text, now.tags, now.pinned, now.workspace) == ("Lunch is at one.", ("day",), True, None)
    assert "Lunch is at noon." in answer.text.partition("Versions")[2]


def test_saving_an_untouched_form_changes_nothing(client, memory):
    note = memory.retain("\n Two\r\nlines ", tags=["a,b"])
    assert edit(client, note).status == 200
    assert memory.show(note.id).revision == note.revision


def test_an_edit_on_a_stale_revision_is_refused_with_both_versions(client, memory):
    note = memory.retain("Lunch is at noon.")
    memory.supersede(note.id, "Lunch is at two.")
    answer = edit(client, note, text="Lunch is at one.", revision=note.revision)
    assert answer.status == 409
    assert "The stored version" in answer.text and "Lunch is at two." in answer.text
    assert answer.field("text") == "Lunch is at one."
    assert memory.show(note.id).text == "Lunch is at two."
    edit(client, note, text="Lunch is at one.", revision=answer.field("revision"))
    assert memory.show(note.id).text == "Lunch is at one."


def test_a_flagged_edit_leaves_the_note_as_it_was(client, memory):
    note = memory.retain("Log in as the bot.")
    answer = edit(client, note, text=f"Log in with {TOKEN}")
    assert len(answer.items) == 1 and TOKEN not in answer.body
    assert memory.show(note.id).text == note.text


def test_pin_retract_and_restore(client, memory):
    note = memory.retain("Lunch is at noon.")
    for do, state in (
        ("pin", ("active", True)),
        ("unpin", ("active", False)),
        ("retract", ("retracted", False)),
    ):
        assert client.post(f"/notes/{note.id}", do=do).status == 200
        assert (memory.show(note.id).status, memory.show(note.id).pinned) == state
    assert client.get("/notes").note_ids == []
    assert client.get("/notes", status="retracted", q="lunch").note_ids == [note.id]
    assert client.post(f"/notes/{note.id}", do="pin").status == 409
    client.post(f"/notes/{note.id}", do="restore")
    assert client.get("/notes").note_ids == [note.id]


def test_checks_are_added_and_removed_but_not_by_an_outdated_number(client, memory):
    note = memory.retain("Lunch is at noon.")
    path = f"/notes/{note.id}"
    assert client.post(path, do="add-check", check="file").field("check") == "file"
    page = client.post(path, do="add-check", check="file path=scripts/deploy.sh")
    assert "scripts/deploy.sh exists" in page.text
    assert client.post(path, do="drop-check", number=1, revision=note.revision).status == 409
    client.post(path, do="drop-check", number=1, revision=page.field("revision"))
    assert memory.show(note.id).specs == ()


def test_a_stale_note_says_why_and_can_follow_a_rename(client, memory, project):
    note = memory.retain("Deploy with scripts/deploy.sh.")
    git(project, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(project)
    assert "was renamed to scripts/ship.sh" in client.get("/notes", verdict="stale").text
    shown = client.get(f"/notes/{note.id}")
    assert "Follow the rename" in shown.text
    client.post(f"/notes/{note.id}", do="follow-rename", correction=shown.field("correction"))
    assert memory.show(note.id).text == "Deploy with scripts/ship.sh."


def test_a_note_shows_its_quoted_source_and_its_use(client, memory, project):
    session = Claude(project).types("Remember that we deploy with scripts/deploy.sh.")
    [note] = memory.extract(session.path)
    text = client.get(f"/notes/{note.id}").text
    assert "Remember that we deploy with scripts/deploy.sh. The message says this" in text
    assert "Not given to an agent yet" in text
    payload = {"session_id": "s", "cwd": str(project), "prompt": "Run scripts/deploy.sh to deploy"}
    payload |= {"hook_event_name": "UserPromptSubmit", "transcript_path": str(session.path)}
    assert note.id in run("stilltrue-prompt", stdin=json.dumps(payload)).stdout
    assert "Last used 2" in client.get(f"/notes/{note.id}").text


def test_search_and_filters(client, memory, agent):
    deploy = memory.retain("Deploy with scripts/deploy.sh.", tags=["Ops"], pin=True).id
    cafe = memory.retain("A REUNIÃO é no café, 100% das vezes.", is_global=True).id
    [standup] = memory.approve(agent.retain("Standup is at ten.").id)
    cases = [
        ({}, [standup.id, cafe, deploy]),
        ({"q": "CAFE reunião"}, [cafe]),
        ({"q": "%"}, [cafe]),
        ({"q": "café deploy"}, []),
        ({"q": "' OR 1=1 --"}, []),
        ({"q": deploy[:6]}, [deploy]),
        ({"tag": "ops"}, [deploy]),
        ({"tag": "op"}, []),
        ({"pinned": "on"}, [deploy]),
        ({"origin": "agent"}, [standup.id]),
        ({"workspace": "*"}, [cafe]),
        ({"workspace": SHOP, "verdict": "unverifiable"}, [standup.id]),
        ({"verdict": "verified"}, [deploy]),
    ]
    for query, ids in cases:
        assert client.get("/notes", **query).note_ids == ids, query


def test_pages_cover_every_note_once(client, memory):
    memory.retain("Lunch is at noon.")
    lines = "".join(f"- Shelf {number} holds parts of kind k{number}.\n" for number in range(95))
    write_files(memory.paths()["repo"], {"shelves.md": lines})
    pages = [client.get("/notes", q="shelf", page=number) for number in (1, 2, 3, 4)]
    assert [len(page.note_ids) for page in pages] == [40, 40, 15, 15]
    assert len({id for page in pages for id in page.note_ids}) == 95
    assert "page=2&amp;q=shelf" in pages[0].body and "Page 3 of 3" in pages[3].text


def test_a_refused_save_stores_no_part_of_it(client, memory):
    note = memory.retain("Lunch is at noon.")
    answer = edit(client, note, text="Lunch is at one.", tags=",".join(f"t{n}" for n in range(33)))
    assert "32 tags" in answer.text and answer.field("text") == "Lunch is at one."
    assert memory.show(note.id).revision == note.revision
    edit(client, note, text="Lunch is at one.", tags="food", pinned="on")
    assert len(memory.history(note.id)) == 2


def test_paths_and_cues_are_shown_and_edited_and_a_change_to_them_is_not_overwritten(client, memory):
    client.post(
        "/notes/new", text="Prices are cents.", workspace=SHOP, paths="src/*.{ts,js}, db/**", when="vat"
    )
    [note] = memory.list()
    assert "Paths src/*.{ts,js} db/** Cues vat" in client.get(f"/notes/{note.id}").text
    shown = client.get(f"/notes/{note.id}/edit").field("shown")
    memory.edit(note.id, when=["tax"])
    assert edit(client, note, shown=shown, when="money").status == 409
    edit(client, note, shown=shown, when="vat", paths="")
    assert (memory.show(note.id).paths, memory.show(note.id).when) == ((), ("tax",))


def test_a_form_that_is_sent_twice_changes_a_note_once(client, memory):
    note = memory.retain("Lunch is at noon.")
    for _ in range(2):
        client.post(f"/notes/{note.id}/edit", revision=note.revision, text="Lunch is at one.")
    assert [version.note.text for version in memory.history(note.id)] == [note.text, "Lunch is at one."]


def test_an_action_on_a_note_that_has_changed_is_refused(client, memory):
    note = memory.retain("Lunch is at noon.")
    memory.supersede(note.id, "Lunch is at one.")
    for do in ("pin", "retract"):
        assert client.post(f"/notes/{note.id}", do=do, revision=note.revision).status == 409
    assert (memory.show(note.id).status, memory.show(note.id).pinned) == ("active", False)


def test_a_message_says_when_nothing_was_done(client, memory):
    first = memory.retain("Lunch is at noon.", checks=["cmd run=true"])
    assert "No command was run." in client.post(f"/notes/{first.id}", do="run-checks").text
    assert "It was not pinned." in client.post(f"/notes/{first.id}", do="unpin").text
    assert "was there already." in client.post("/notes/new", text="lunch is at noon", workspace=SHOP).text
    assert "nothing changed" in edit(client, first).text
    memory.retract(first.id)
    memory.supersede(memory.retain("Standup is at ten.").id, "Lunch is at noon.")
    text = client.post(f"/notes/{first.id}", do="restore").text
    assert "Not restored" in text and "Undo" not in text and memory.show(first.id).status == "retracted"


def test_undo_leaves_a_later_change_alone(client, memory):
    note = memory.retain("Lunch is at noon.")
    said = edit(client, note, text="Lunch is at one.").field("said")
    memory.supersede(note.id, "Lunch is at two.")
    assert "nothing was undone" in client.post("/undo", said=said).text
    assert memory.show(note.id).text == "Lunch is at two."
    assert client.post("/undo", said="unknown").status == 404


@pytest.mark.parametrize("start", ["plain", "shop/scripts"])
def test_a_new_note_is_resolved_from_the_folder_that_the_page_was_started_in(home, project, start):
    write_files(home / start, {"tools/seed.sh": "", "run.sh": ""})
    with chdir(home / start), in_process() as client:
        workspace = html.unescape(re.search(r'value="([^"]*)" selected', client.get("/notes/new").body)[1])
        client.post(
            "/notes/new", text="Seed with tools/seed.sh.", checks="file path=run.sh", workspace=workspace
        )
    memory = Memory(home / start)
    [note] = memory.verify()
    typed = memory.retain("Start from tools/seed.sh.", checks=["file path=run.sh"])
    assert (note.workspace, note.verdict) == (typed.workspace, "verified")
    assert [check.detail for check in note.checks] == [check.detail for check in typed.checks]


def test_what_no_check_covers_is_shown_wherever_a_verdict_is(client, memory, agent):
    memory.retain("Deploy with scripts/deploy.sh.")
    note = memory.retain("After scripts/deploy.sh, call `warm_caches`.")
    agent.retain("Run scripts/deploy.sh, then call `drain_queues`.")
    shown = client.get(f"/notes/{note.id}").text
    assert "Paths exist" in shown and "Not checked: warm_caches" in shown and "Verified" not in shown
    assert "Checks pass 2" in client.get("/").text
    assert len(client.get("/notes", verdict="verified").note_ids) == 2
    waiting = client.get("/review").text
    assert "Paths exist" in waiting and "Not checked: drain_queues" in waiting


def test_a_save_says_which_checks_it_dropped(client, memory):
    note = memory.retain("Deploy with scripts/deploy.sh.")
    saved = client.post(f"/notes/{note.id}/edit", revision=note.revision, text="Deploy by hand.")
    assert "Check dropped: file path=scripts/deploy.sh" in saved.text


def test_a_changed_value_is_corrected_only_to_the_one_that_was_shown(client, memory, project):
    def set_timeout(seconds):
        write_files(project, {"app.toml": f"timeout = {seconds}\n"})
        commit(project)

    def correct(shown):
        fields = {name: shown.field(name) for name in ("revision", "correction")}
        return client.post(f"/notes/{note.id}", do="follow-rename", **fields)

    set_timeout(5)
    note = memory.retain("`app.toml` sets `timeout = 5`.")
    set_timeout(20)
    shown = client.get(f"/notes/{note.id}")
    assert "If the code is right, this should read `app.toml` sets `timeout = 20`." in shown.text
    set_timeout(300)
    shown = correct(shown)
    assert "nothing changed" in shown.text and memory.show(note.id).text == note.text
    assert "Corrected." in correct(shown).text
    now = memory.show(note.id)
    assert (now.text, now.verdict) == ("`app.toml` sets `timeout = 300`.", "verified")


def test_a_retracted_text_comes_back_with_its_tags_and_a_twin_is_named(client, memory):
    note = memory.retract(memory.retain("Lunch is at noon.", tags=["food"], when=["meal"]).id)
    assert (
        "had been retracted"
        in client.post("/notes/new", text=note.text, tags="day", workspace=note.scope).text
    )
    assert (memory.show(note.id).tags, memory.show(note.id).when) == (("food", "day"), ("meal",))
    other = memory.retain("Standup is at ten.")
    answer = client.post(f"/notes/{other.id}/edit", text=note.text, revision=other.revision)
    assert "another note says the same" in answer.text


def test_overwritten_paths_and_cues_are_in_the_versions(client, memory):
    note = memory.retain("Lunch is at noon.", paths=["canteen/**"], when=["meal"])
    memory.edit(note.id, paths=["kitchen/**"], when=[])
    assert "Paths canteen/** Cues meal" in client.get(f"/notes/{note.id}").text


def test_a_quoted_note_reads_as_the_persons_and_shows_their_words(client, project):
    chat, quote = Chat(project), "no pip. uv add"
    chat.says(quote)
    note = Memory(project, agent=True).retain("Add dependencies with uv.", quote=quote)
    chat.transcript.calls("mcp__stilltrue__retain", {"quote": quote}, output=json.dumps(note.to_json()))
    chat.fire("stop")
    shown = client.get(f"/notes/{note.id}").text
    assert "From you, saved by an agent" in shown and f"{quote} The message says this" in shown


def test_a_note_that_was_quarantined_by_hand_and_rejected_is_neither_listed_nor_found(client, memory):
    note = memory.retain("The door code is in the blue folder.")
    memory.retract(memory.quarantine(note.id).id)
    listing = client.get("/notes", status="retracted")
    assert listing.note_ids == [note.id] and "blue folder" not in listing.text
    assert client.get("/notes", status="retracted", q="blue").note_ids == []
