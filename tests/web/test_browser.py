import pytest

from tests.leaks import TOKEN
from tests.web.serving import wait_until_idle

pytestmark = pytest.mark.browser
MARKUP = '<img src=x onerror="document.title=1"></textarea><b>bold</b> {{ 7*7 }}'


def submit(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    wait_until_idle(page)


def test_a_note_is_written_found_and_edited_by_keyboard(page, client, memory):
    page.goto(client.address("/"))
    submit(page, "n")
    page.wait_for_selector("textarea:focus")
    page.keyboard.type("Deploy with scripts/deploy.sh.")
    submit(page, "Control+Enter")
    assert "scripts/deploy.sh exists" in page.inner_text("#checks")
    page.goto(client.address("/notes"))
    page.keyboard.press("/")
    page.keyboard.type("deploy")
    submit(page, "Enter")
    page.keyboard.press("j")
    submit(page, "Enter")
    submit(page, "e")
    page.get_by_label("Text").fill("Ship with scripts/deploy.sh.\nNever by hand.")
    submit(page, "Control+Enter")
    assert [note.text for note in memory.list()] == ["Ship with scripts/deploy.sh.\nNever by hand."]


def test_the_queue_is_cleared_with_the_keys_of_review(page, client, memory, agent):
    notes = [
        agent.retain(f"Shelf {name} holds {name} parts.") for name in ("ash", "elm", "fir", "oak", "yew")
    ]
    page.goto(client.address("/review"))
    for key in "saerp":
        page.wait_for_selector(".item:focus")
        if key == "e":
            page.keyboard.type("e Mind the step.")
        page.keyboard.press(key) if key == "s" else submit(page, "Control+Enter" if key == "e" else key)
    now = memory.glance(*(note.id for note in notes))
    assert [note.status for note in now] == ["proposed", "active", "active", "retracted", "active"]
    assert now[2].text == "Shelf fir holds fir parts. Mind the step." and now[4].pinned


def test_a_key_applies_to_the_selection(page, client, memory, agent):
    for text in ("Standup is at ten.", "Lunch is at noon.", "Answer briefly."):
        agent.retain(text)
    page.goto(client.address("/review"))
    page.wait_for_selector(".item:focus")
    page.keyboard.type("xjjx")
    assert page.inner_text("#selected") == "2 selected"
    submit(page, "a")
    assert [note.text for note in memory.list("proposed")] == ["Lunch is at noon."]
    page.get_by_label("Select all").check()
    with page.expect_navigation():
        page.locator("#bulk").get_by_role("button", name="Reject").click()
    assert memory.queue() == []


def test_releasing_a_secret_asks_first(page, client, memory):
    note = memory.retain(f"Log in with {TOKEN}")
    page.goto(client.address("/review"))
    page.wait_for_selector(".item:focus")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.keyboard.press("l")
    assert memory.show(note.id).status == "quarantined"
    page.once("dialog", lambda dialog: dialog.accept())
    submit(page, "l")
    assert memory.show(note.id).status == "active"


def test_an_overtaken_edit_shows_both_versions(page, client, memory):
    note = memory.retain("Lunch is at noon.")
    page.goto(client.address(f"/notes/{note.id}/edit"))
    page.get_by_label("Text").fill("Lunch is at one.")
    memory.supersede(note.id, "Lunch is at two.")
    submit(page, "Control+Enter")
    assert "Lunch is at two." in page.inner_text("#stored")
    assert page.get_by_label("Text").input_value() == "Lunch is at one."


def test_note_text_stays_text(page, client, memory):
    text = f"{MARKUP} \x1b[31m \u202eright"
    note = memory.retain(text, tags=['"><i>tag'])
    page.goto(client.address("/review"))
    assert MARKUP in page.inner_text(".item")
    memory.release(note.id)
    for path in ("/notes", f"/notes/{note.id}"):
        page.goto(client.address(path))
        assert page.inner_text(".note-text") == f"{MARKUP} \\x1b[31m \\u202eright"
        assert page.locator("main img, main i").count() == 0
    page.goto(client.address(f"/notes/{note.id}/edit"))
    assert page.get_by_label("Text").input_value() == text


def test_every_page_fits_a_phone_has_both_themes_and_shows_focus(page, client, memory, agent):
    note = memory.retain("See scripts/deploy.sh and " + "long/" * 60, tags=["t" * 90])
    agent.supersede(note.id, "wide" * 80)
    page.set_viewport_size({"width": 340, "height": 700})
    for path in ("/", "/notes", "/notes/new", f"/notes/{note.id}", "/review", "/dreams", "/preview"):
        page.goto(client.address(path))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid", path
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
