"""A note that the agent's work makes stale is told at once, and once."""

import pytest

from stilltrue import Memory
from tests.sandbox import commit, git, write_files

TRUE, FALSE = "timeout = 5\n", "timeout = 20\n"


@pytest.fixture
def note(memory, project, agent):
    write_files(project, {"app.toml": TRUE})
    commit(project)
    made = memory.retain("Requests give up quickly.", checks=["grep path=app.toml needle='timeout = 5'"])
    agent.start()
    return made


def test_the_agent_hears_once_with_the_reason_and_the_way_to_correct_it(note, agent):
    said = agent.write("app.toml", FALSE)
    assert said.count(note.text) == 1
    for part in ("now disagree", "undo it or ask", f"WARNING [{note.id}", "app.toml", "supersede"):
        assert part in said
    assert [agent.write("app.toml", text) for text in (FALSE + "#", TRUE, FALSE)] == ["", "", ""]
    assert agent.read("app.toml") == ""


def test_a_command_that_names_no_file_is_found_out(note, agent, project):
    write_files(project, {"app.toml": FALSE})
    assert agent.ran("git status") == ""
    assert "now disagree" in agent.ran("make migrate")


def test_a_rename_says_where_the_file_is_now(memory, agent, project):
    memory.retain("We deploy with `scripts/deploy.sh`.")
    agent.start()
    git(project, "mv", "scripts", "ops")
    said = agent.ran("git mv scripts ops")
    assert "now disagree" in said
    assert "ops/deploy.sh" in said


def test_the_person_hears_at_the_next_prompt_and_only_then(note, agent):
    agent.write("app.toml", FALSE)
    assert note.id in agent.prompt().message
    agent.write("app.toml", FALSE + "#")
    assert agent.prompt().message == ""


def test_a_note_that_is_true_again_is_not_mentioned_until_it_breaks_for_good(note, agent):
    agent.write("app.toml", FALSE)
    agent.write("app.toml", TRUE)
    reply = agent.prompt()
    assert (reply.context, reply.message) == ("", "")
    assert agent.write("app.toml", FALSE) == ""
    assert note.id in agent.prompt().message


def test_where_no_message_shows_the_agent_passes_it_on(note, new_agent):
    agent = new_agent("two", "devin")
    agent.write("app.toml", FALSE)
    assert "stilltrue verify" in agent.prompt().context


def test_what_was_stale_before_is_not_the_agents_doing(note, new_agent, project):
    write_files(project, {"app.toml": FALSE})
    agent = new_agent("two")
    agent.start()
    assert agent.write("app.toml", FALSE + "#") == ""
    assert agent.prompt().message == ""


def test_a_switch_of_branch_breaks_nothing(memory, agent, project):
    git(project, "checkout", "-qb", "feature")
    write_files(project, {"new/job.py": ""})
    commit(project)
    memory.retain("The job is in `new/job.py`.")
    agent.start()
    git(project, "checkout", "-q", "main")
    assert agent.ran("git checkout main") == ""


def test_of_many_only_three_are_spelled_out_and_none_comes_later(memory, agent, project):
    for number in range(7):
        memory.retain(f"Step {number} is in `scripts/deploy.sh`.")
    agent.start()
    said = agent.write("scripts/deploy.sh", "echo ship\n")
    assert "stale" not in said
    (project / "scripts" / "deploy.sh").unlink()
    said = agent.ran("rm scripts/deploy.sh")
    assert (said.count("WARNING"), "4 more went stale" in said) == (3, True)
    assert agent.read("scripts/deploy.sh") == ""


def test_each_session_in_a_checkout_hears_of_it(note, agent, new_agent):
    other = new_agent("two")
    other.start()
    assert note.id in agent.write("app.toml", FALSE)
    assert note.id in other.ran("make")


@pytest.mark.parametrize("change", ["supersede", "retract"])
def test_a_note_with_a_waiting_correction_is_given_as_disputed(memory, project, new_agent, change):
    note = memory.retain("Deploy on Tuesdays.", pin=True, paths=["scripts/**"])
    arguments = ["Deploy on Wednesdays."] if change == "supersede" else []
    proposal = getattr(Memory(project, agent=True), change)(note.id, *arguments)
    for given in (
        new_agent("a").start(),
        new_agent("b").prompt("when do we deploy?").context,
        new_agent("c").read("scripts/deploy.sh"),
    ):
        assert "disputed" in given
        assert "Wednesdays" not in given
    memory.retract(proposal.id)
    assert "disputed" not in new_agent("d").start()


def test_a_waiting_change_of_tags_disputes_nothing(memory, project, agent):
    note = memory.retain("Deploy on Tuesdays.", pin=True)
    Memory(project, agent=True).edit(note.id, tags=["ops"])
    assert "disputed" not in agent.start()


@pytest.fixture
def named(memory, project, agent):
    write_files(
        project, {"billing/tax.py": "def compute_total(lines):\n    return 0\n", "billing/sums.py": ""}
    )
    commit(project)
    made = memory.retain("Totals are rounded once, in `compute_total`.")
    agent.start()
    return made


def test_a_renamed_function_stays_stale_for_every_later_reader(named, agent):
    warning = f"WARNING [{named.id}"
    assert warning in agent.write("billing/tax.py", "def sum_lines(lines):\n    return 0\n")
    assert warning in agent.read("billing/tax.py", agent="a1")
    reply = agent.prompt("how are totals rounded in compute_total?")
    assert (named.id in reply.context, named.id in reply.message) == (False, True)


def test_a_function_that_only_moved_breaks_nothing(named, agent):
    agent.write("billing/sums.py", "def compute_total(lines):\n    return 0\n")
    assert "stale" not in agent.write("billing/tax.py", "")
    assert agent.prompt().message == ""


@pytest.mark.parametrize("later", [False, True])
def test_a_function_that_has_moved_is_followed_to_its_new_file(named, agent, new_agent, project, later):
    agent.write("billing/sums.py", "def compute_total(lines):\n    return 0\n")
    agent.write("billing/tax.py", "")
    if later:
        commit(project)
        (agent := new_agent("two")).start()
    said = agent.write("billing/sums.py", "def sum_lines(lines):\n    return 0\n")
    assert f"This is said once:\n- WARNING [{named.id}" in said
