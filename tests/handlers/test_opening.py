"""What a context gets when it begins, and what later prompts add."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from stilltrue import Memory
from stilltrue.base.session import every_history
from stilltrue.config.routing import resolve
from stilltrue.handlers import session_start
from stilltrue.handlers.preview import preview
from stilltrue.recall import instructions
from tests.sandbox import commit, write_files

DEPLOY = "We deploy with `scripts/deploy.sh`."
RULE = "Commit subjects are in the imperative."


@pytest.fixture
def many(memory, project):
    """Import so many notes about no file."""

    def fill(count, text="Keep widget{0} on shelf {0}, behind the blue crates of the east hall."):
        path = project.parent / "many.jsonl"
        path.write_text("".join(json.dumps({"text": text.format(n)}) + "\n" for n in range(count)))
        memory.import_notes(path)

    return fill


def test_an_empty_memory_says_only_how_to_save_and_not_to_a_headless_run(new_agent):
    assert new_agent().start() == instructions.saving()
    assert new_agent("two", headless=True).start() == ""


def test_a_memory_that_fits_is_given_whole_and_no_prompt_ranks_it(memory, many, agent, monkeypatch):
    many(14)
    memory.retain("Rounds half up.", paths=["scripts/**"])
    memory.retain(DEPLOY)
    said = agent.start()
    assert all(f"- [{note.id}] {note.text}\n" in said for note in memory.list())
    assert "not shown" not in said and "verified" not in said
    monkeypatch.setattr("stilltrue.recall.ranking.Priming", None)
    assert agent.prompt("deploy it").context == agent.read("scripts/deploy.sh") == ""


def test_a_prompt_that_runs_beside_the_start_leaves_the_opening_to_it(memory, agent, monkeypatch):
    memory.retain(RULE)
    meanwhile, fresh_catalog = [], session_start.fresh_catalog

    def with_a_prompt(settings):
        meanwhile.append(agent.prompt("good morning").context)
        return fresh_catalog(settings)

    monkeypatch.setattr(session_start, "fresh_catalog", with_a_prompt)
    assert RULE in agent.start()
    assert meanwhile == [""]


def test_a_note_comes_once_its_line_has_left_the_instruction_file(memory, project, agent):
    write_files(project, {"CLAUDE.md": f"- {RULE}\n"})
    memory.retain(RULE)
    assert RULE not in agent.start() + agent.prompt("commit subjects: imperative?").context
    write_files(project, {"CLAUDE.md": ""})
    assert RULE in agent.prompt("commit subjects: imperative?").context


def test_above_the_budget_come_stale_notes_pins_rules_and_an_index(memory, project, many, agent):
    write_files(project, {"old.sh": "true\n", "src/Tax.py": ""})
    commit(project)
    stale = memory.retain("Start with `old.sh`.")
    memory.retain(RULE)
    memory.retain("Answer in English.", pin=True)
    filed = memory.retain("Rounds half up.", paths=["src/Tax.py"])
    many(200)
    (project / "old.sh").unlink()
    said = agent.start()
    places = [said.index(part) for part in (stale.id, "src/Tax.py", "Answer in English.", RULE, "widget199")]
    assert places == sorted(places)
    assert 7500 < len(said) <= 8000
    assert "\nOf 204 notes, those not shown will come" in said
    assert filed.text not in said and filed.text in agent.read("src/Tax.py")
    assert "widget0 " in agent.prompt("where is widget0?").context


@pytest.mark.parametrize(
    ("tokens", "text"), [(500, "Rule {0} is short."), (99_999, "规则 {0}：" + "部署" * 40)]
)
def test_the_start_keeps_to_its_setting_and_to_what_a_hook_can_print(memory, many, agent, tokens, text):
    many(80, text)
    memory.set_setting("start_tokens", tokens)
    said = agent.start()
    assert "- [" in said
    assert len(said) <= 4 * tokens and len(json.dumps(said, ensure_ascii=False).encode()) < 8800


def test_a_resumed_session_is_not_given_the_next_page(many, agent):
    many(300)
    agent.start()
    assert agent.start("resume").count("- [") < 20


def test_a_subagent_gets_the_memory_with_its_first_call_and_is_not_asked_to_save(memory, agent):
    memory.retain(RULE)
    agent.start()
    said = agent.read("README.md", agent="a1")
    assert RULE in said and "retain" not in said
    assert agent.read("README.md", agent="a1") == agent.read("README.md") == ""


@pytest.mark.parametrize("has_notes", [True, False])
def test_a_compaction_with_no_start_is_made_good_by_the_next_hook(memory, new_agent, has_notes):
    if has_notes:
        memory.retain(RULE)
    agent = new_agent(harness="devin")
    first = agent.start()
    assert agent.start("compacted") == ""
    assert [agent.prompt().context, agent.prompt().context] == [first, ""]


def test_a_note_that_is_no_longer_near_comes_again_with_a_strong_match(memory, agent):
    memory.retain(DEPLOY)
    agent.start()
    assert [turn for turn in range(1, 30) if agent.prompt("deploy it").context] == [21]


def test_a_note_saved_elsewhere_during_the_session_is_still_found(memory, agent):
    memory.retain(RULE)
    agent.start()
    agent.prompt()
    memory.retain(DEPLOY)
    assert agent.prompt().context == ""
    assert DEPLOY in agent.prompt("deploy it").context


@pytest.mark.parametrize("is_empty", [True, False])
def test_notes_that_arrive_just_after_the_start_come_with_the_first_prompt(memory, agent, is_empty):
    note = memory.retain(DEPLOY)
    if is_empty:
        memory.retract(note.id)
    agent.start()
    memory.retain(RULE)
    said = agent.prompt("good morning").context
    assert RULE in said and DEPLOY not in said


def test_any_prompt_warns_once_of_a_given_note_that_has_gone_stale(memory, project, agent):
    note = memory.retain(DEPLOY)
    agent.start()
    (project / "scripts/deploy.sh").unlink()
    assert [f"WARNING [{note.id}" in agent.prompt().context for _ in range(2)] == [True, False]


def test_a_stale_note_is_told_once_in_full_and_then_where_it_matters(memory, project, new_agent):
    note = memory.retain(DEPLOY)
    (project / "scripts/deploy.sh").unlink()
    assert note.id in new_agent("script", headless=True).start()
    first = new_agent("one").start()
    assert DEPLOY in first and instructions.how_to_repair() in first
    assert note.id in new_agent("one").start("compact")
    later = new_agent("two")
    assert note.id not in later.start() + later.prompt().context
    assert f"WARNING [{note.id}" in later.prompt("deploy it").context


def test_what_the_person_approved_reads_as_their_own(memory, project, new_agent):
    memory.approve(Memory(project, agent=True).retain(RULE).id)
    assert "From the user:\n" in new_agent().start()
    memory.set_setting("review", ["inferred"])
    Memory(project, agent=True).retain("The cache is warm by noon.")
    assert "From an agent:\n" in new_agent("two").start()


def test_eight_calls_at_once_say_what_eight_in_a_row_would(memory, project, agent):
    broken = memory.retain(DEPLOY)
    agent.start()
    notes = [memory.retain(f"Rule {number}.", paths=["scripts/**"]) for number in range(4)]
    (project / "scripts/deploy.sh").unlink()
    with ThreadPoolExecutor(8) as pool:
        said = "".join(pool.map(agent.read, ["scripts/deploy.sh"] * 8))
    assert [said.count(note.id) for note in (broken, *notes)] == [1] * 5


def test_a_preview_is_what_the_hooks_give_and_uses_nothing_up(memory, project, many, agent):
    memory.retain(DEPLOY)
    memory.retain("Rounds half up.", paths=["src/**"])
    many(200)
    (project / "scripts/deploy.sh").unlink()
    settings = resolve(str(project))
    shown = preview(settings, "claude-code", "where is widget0?", ["src/tax.py"])
    assert all(shown) and not list(every_history(settings.private))
    assert shown == (agent.start(), agent.prompt("where is widget0?").context, agent.read("src/tax.py"))
