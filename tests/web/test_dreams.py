from tests.sandbox import write_files


def test_a_dream_shows_its_changes_with_reasons_and_is_undone_once(client, memory):
    assert "No dream has changed anything" in client.get("/dreams").text
    memory.retain("Lunch is at noon.")
    names = ("ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "yew")
    lines = [f"- For now {name}-db is down. [added: 2020-01-02; origin: agent]\n" for name in names]
    write_files(memory.paths()["repo"], {"servers.md": "".join(lines)})
    dream = memory.dream()
    assert len(memory.list()) == 1
    assert "See all 10 changes" in client.get("/dreams").text
    whole = client.get("/dreams", whole=dream.id)
    for change in dream.changes:
        assert f"{change.text} {change.reason}".lower() in whole.text.lower()
    assert "Restore" in client.get(f"/notes/{whole.note_ids[0]}").text
    asked = client.post(f"/dreams/{dream.id}/undo", ask=whole.field("ask"))
    assert "No dream will make those changes again" in asked.text and len(memory.list()) == 1
    assert "Undone" in client.post(f"/dreams/{dream.id}/undo").text
    assert len(memory.list()) == 11
    assert 400 <= client.post(f"/dreams/{dream.id}/undo").status < 500


def test_a_merge_shows_the_kept_text_of_its_day(client, memory):
    lines = ["Run tests serially.", "Run the tests serially because they share a database."]
    page = "".join(
        f"- {line} [id: note{n}; added: 2020-01-02; origin: agent]\n" for n, line in enumerate(lines)
    )
    write_files(memory.paths()["repo"], {"tests.md": page})
    [merge] = memory.dream().changes
    memory.supersede(merge.into, "Run tests in parallel.")
    shown = client.get("/dreams").text
    assert f"Kept {lines[1]} It has changed since." in shown and "parallel" not in shown
