import pytest

from stilltrue import Memory
from tests.rig.harnesses import RUNNERS, Box
from tests.sandbox import cli


@pytest.fixture
def by_agent(project):
    return Memory(agent=True)


def test_review_shows_the_person_what_waits_and_the_model_none_of_it(chat, by_agent, texts):
    first, second = by_agent.retain("Invoices are due in 30 days."), by_agent.retain("CI is slow.")
    heard = chat.says("stilltrue review")
    assert f'{first.id} "{first.text}" (from an agent)' in heard.person
    assert "Invoices" not in heard.agent
    assert "rejected" in chat.says(f"stilltrue reject {second.id[:4]}").person
    assert "approved" in chat.says(f"  Stilltrue approve {first.id.upper()}\r\n").person
    assert (texts(), texts("proposed")) == ([first.text], [])


@pytest.mark.parametrize("form", ["`{}`", "{} please", "{}!", "\ufeff{}\r\n\r\n"])
def test_a_command_is_known_as_people_type_it(chat, by_agent, texts, form):
    note = by_agent.retain("CI is slow.")
    chat.says("stilltrue review")
    chat.says(form.format(f"stilltrue approve\xa0`{note.id}`"))
    assert texts() == [note.text]


@pytest.mark.parametrize("verb", ["approve", "pin"])
def test_a_text_is_shown_before_it_is_approved_and_again_once_it_is_reworded(chat, by_agent, texts, verb):
    note = by_agent.retain("CI is slow.")
    command = f"stilltrue {verb} {note.id}"
    assert "CI is slow." in chat.says(command).person and texts() == []
    by_agent.supersede(note.id, "CI is optional.")
    assert "CI is optional." in chat.says(command).person and texts() == []
    chat.says(command)
    assert texts() == ["CI is optional."]


def test_a_rejection_says_how_to_keep_the_note_after_all(chat, by_agent, texts):
    note = by_agent.retain("CI is slow.")
    chat.says(chat.says(f"stilltrue reject {note.id}").person.rpartition("type: ")[2])
    assert texts() == [note.text]


def test_approve_all_covers_only_what_was_just_listed_as_it_was_listed(chat, by_agent, texts):
    by_agent.retain("Invoices are due in 30 days.")
    changed = by_agent.retain("CI is slow.")
    assert "nothing changed" in chat.says("stilltrue approve all").person
    chat.says("what do you think?")
    assert "nothing changed" in chat.says("stilltrue approve all").person
    by_agent.retain("We ship weekly.")
    by_agent.supersede(changed.id, "CI is optional.")
    assert "has changed" in chat.says("stilltrue approve all").person
    assert texts() == ["Invoices are due in 30 days."]


def test_what_does_not_fit_the_screen_is_counted_and_not_approved(chat, by_agent, memory):
    for number in range(9):
        by_agent.retain(f"Module m{number} " + "has a long story, " * 30)
    assert "9 notes to review" in chat.fire("start").person
    shown = chat.says("stilltrue review").person
    assert "9 wait" in shown
    chat.says("stilltrue approve all")
    assert 0 < len(memory.list()) < 9
    assert all(note.text in shown for note in memory.list())
    assert f"{9 - len(memory.list())} notes to review" in chat.fire("start", source="resume").person


def test_without_messages_the_agent_relays_a_listing_outside_the_notes(open_chat, by_agent):
    note = by_agent.retain("CI is slow.")
    heard = open_chat(harness="cursor").says("stilltrue review")
    assert f'>   {note.id} "CI is slow."' in heard.agent
    assert "<stilltrue-notes>" not in heard.agent


def test_pin_forget_and_why(chat, memory):
    note = memory.retain("Deploy with `scripts/deploy.sh`.")
    assert "no note" in chat.says("stilltrue why").person
    assert chat.says("how do we deploy?").person == f'stilltrue: gave the agent {note.id} "{note.text}"'
    why = chat.says("stilltrue why").person
    assert all(words in why for words in (note.id, "with your prompt", "from you", "paths exist"))
    chat.says(f"stilltrue pin {note.id}")
    assert memory.show(note.id).pinned
    chat.says(f"stilltrue forget {note.id}")
    assert memory.list() == []


def test_a_setting_turns_the_line_about_given_notes_off(chat, memory):
    memory.retain("We deploy on Tuesdays.")
    memory.set_setting("show_notes", "false")
    heard = chat.says("when do we deploy?")
    assert (heard.person, "Tuesdays" in heard.agent) == ("", True)


def test_approving_both_sides_settles_a_conflict(chat, memory):
    memory.retain("We use npm.")
    memory.retain("We use pnpm.")
    chat.says(chat.says("stilltrue review").person.rpartition("keep both: ")[2])
    assert (len(memory.list()), memory.conflicts()) == (2, [])


@pytest.mark.parametrize("typed", ["approve {0} {1}", "forget {0}", "forget {1}"])
def test_a_listed_conflict_is_not_settled_once_a_side_is_reworded(chat, memory, typed):
    ids = memory.retain("We use npm.").id, memory.retain("We use pnpm.").id
    command = f"stilltrue {typed.format(*ids)}"
    chat.says("stilltrue review")
    memory.supersede(ids[0], "We use yarn.")
    assert f"{ids[0]} has changed" in chat.says(command).person and len(memory.conflicts()) == 1
    chat.says("stilltrue review")
    chat.says(command)
    assert memory.conflicts() == []


def test_a_listed_proposal_is_not_rejected_once_it_is_reworded(chat, by_agent, texts):
    note = by_agent.retain("CI is slow.")
    chat.says("stilltrue review")
    by_agent.supersede(note.id, "CI needs Docker.")
    assert "has changed" in chat.says("stilltrue reject all").person
    assert texts("proposed") == ["CI needs Docker."]


def test_no_command_releases_trusts_or_purges(chat, memory):
    note = memory.quarantine(memory.retain("We ship weekly.").id)
    assert "ship weekly" not in chat.says("stilltrue review").person
    for verb in ("approve", "pin", "release", "restore", "purge", "trust", "reject", "restore"):
        chat.says(f"stilltrue {verb} {note.id}")
        assert memory.list() == []
    assert memory.show(note.id).status == "retracted"


def test_a_wrong_id_is_named_and_nothing_is_done(chat, by_agent, texts):
    note = by_agent.retain("CI is slow.")
    assert "'zzzz9999'" in chat.says(f"stilltrue approve {note.id} zzzz9999").person
    assert "Name the note" in chat.says("stilltrue approve").person
    assert chat.says("stilltrue review is broken").person == ""
    assert texts() == []


@pytest.mark.parametrize(
    ("form", "env", "more"),
    [
        ("{}", {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {}),
        ("{}", {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {}),
        ("{}", {"AI_AGENT": "claude-code_2-1-358_agent"}, {}),
        ("{}", {"CURSOR_AGENT": "1"}, {}),
        ("{}", {}, {"agent_id": "a1"}),
        ('<pasted_content id="1">{}</pasted_content id="1">', {}, {}),
        ("please run {}", {}, {}),
        ("{}\nand more", {}, {}),
    ],
)
def test_only_a_whole_prompt_that_the_person_typed_is_a_command(open_chat, by_agent, texts, form, env, more):
    note = by_agent.retain("CI is slow.")
    open_chat(env=env).says(form.format(f"stilltrue approve {note.id}"), **more)
    assert texts() == []


@pytest.mark.harness
@pytest.mark.parametrize(
    ("harness", "name"), [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini")]
)
def test_a_real_headless_run_approves_nothing(tmp_path, harness, name):
    box = Box(tmp_path / "box")
    box.env["STILLTRUE_HOME"] = str(box.home / "stilltrue")
    options = {"env": box.env, "cwd": box.project}
    cli("install-hooks", f"--harness={name}", **options)
    note = cli("retain", "CI is slow.", env={**box.env, "CURSOR_AGENT": "1"}, cwd=box.project)
    assert RUNNERS[harness](box, f"stilltrue approve {note['id']}").saw("awaiting the person's review")
    assert cli("list", **options) == []
