import pytest

from stilltrue.config.loaded_files import cut_in
from stilltrue.recall.loaded import Wording
from tests.hooks.payloads import context, fire
from tests.sandbox import write_files

RULE = "Deploy from the release branch."
PAGE = f"## Shipping\n\n- {RULE}\n"
HARNESSES = {"claude-code", "codex", "gemini", "cursor", "devin"}


def given_to(project, harnesses=HARNESSES, hook="prompt"):
    more = {"prompt": "how do I deploy a release?"} if hook == "prompt" else {}
    return {name for name in harnesses if RULE in context(fire(name, hook, project, **more))}


@pytest.mark.parametrize(
    ("files", "loading"),
    [
        ({"AGENTS.md": PAGE}, {"claude-code", "codex", "cursor", "devin"}),
        ({"AGENTS.md": PAGE, "CLAUDE.md": "Hi", "AGENTS.override.md": "Hi"}, {"cursor", "devin"}),
        ({"CLAUDE.md": "@docs/guide.md", "docs/guide.md": PAGE}, {"claude-code"}),
        ({".cursor/rules/a.mdc": f"---\nglobs: *.sh\nalwaysApply: false\n---\n{PAGE}"}, {"cursor", "devin"}),
        ({".cursor/rules/a.mdc": f"---\nglobs:\nalwaysApply: false\n---\n{PAGE}"}, set()),
        ({".cursor/rules/a.mdc": f"---\ndescription: Shipping\n---\n{PAGE}"}, set()),
        ({".devin/rules/a.md": f"---\ndescription: a --- b\ntrigger: 'manual'\n---\n{PAGE}"}, set()),
        ({".devin/rules/a.md": f"---\ndescription: 'not trigger: manual'\n---\n{PAGE}"}, {"devin"}),
        (
            {"WARP.md": PAGE, ".gemini/settings.json": '{"context": {"fileName": ["GEMINI.md", "WARP.md"]}}'},
            {"gemini"},
        ),
    ],
)
def test_an_imported_note_goes_only_to_the_harnesses_that_do_not_load_its_file(
    memory, project, files, loading
):
    write_files(project, files)
    memory.import_notes(".")
    assert given_to(project) == HARNESSES - loading


@pytest.mark.parametrize(
    ("page", "is_given"),
    [
        (f"## Never do this\n\n- {RULE}\n", True),
        (f"# Shop\r\n## Deprecated steps\r\n### Shipping\r\n1. {RULE}\r\n", True),
        (f"**On Windows only:**\n\n* Build first.\n* {RULE}\n", True),
        (f"- Avoid these:\n  - {RULE}\n", True),
        (f"- On Windows only: {RULE}\n", True),
        (f"A bad commit message:\n\n```\n{RULE}\n```\n", True),
        (f"- Avoid these:\n  - Force pushes.\n- {RULE}\n", False),
        (f"## Never do this\n\n- Force pushes.\n\n{PAGE}", False),
    ],
)
def test_words_under_a_label_that_changes_their_meaning_are_not_the_note(memory, project, page, is_given):
    write_files(project, {"AGENTS.md": page})
    memory.retain(RULE)
    assert bool(given_to(project, {"codex"})) == is_given


FILLER = "- Some other rule, which takes up room.\n" * 900
HOPS = {"CLAUDE.md": "@1.md", **{f"{hop}.md": f"@{hop + 1}.md" for hop in range(1, 5)}}
EXCLUDES = '{"claudeMdExcludes": ["%s"]}'


@pytest.mark.parametrize(
    ("harness", "files", "is_given"),
    [
        ("claude-code", {".claude/rules/a.md": f"---\npaths:\n  - web/**\n---\n{PAGE}"}, True),
        ("cursor", {".cursor/rules/a.mdc": f"---\nglobs: *.sh\nalwaysApply: true\n---\n{PAGE}"}, False),
        ("codex", {"AGENTS.md": PAGE + FILLER}, False),
        ("codex", {"AGENTS.md": FILLER + PAGE}, True),
        (
            "codex",
            {"AGENTS.md": FILLER + PAGE, "../.codex/config.toml": "project_doc_max_bytes = 65_536"},
            False,
        ),
        (
            "codex",
            {"AGENTS.md": FILLER + PAGE, "../.codex/config.toml": "# project_doc_max_bytes = 65536"},
            True,
        ),
        ("codex", {"AGENTS.md": PAGE, "../.codex/config.toml": "project_doc_max_bytes = 0"}, True),
        ("codex", {"../.codex/AGENTS.md": PAGE, "../.codex/AGENTS.override.md": "Hi"}, True),
        ("codex", {"../.codex/AGENTS.override.md": PAGE}, False),
        ("claude-code", {"CLAUDE.md": PAGE, ".claude/settings.local.json": EXCLUDES % "**/CLAUDE.md"}, True),
        ("claude-code", {"CLAUDE.md": PAGE, "../.claude/settings.json": EXCLUDES % "**/{shop,x}/*.md"}, True),
        ("claude-code", {"CLAUDE.md": PAGE, ".claude/settings.json": EXCLUDES % "**/old/CLAUDE.md"}, False),
        ("claude-code", {**HOPS, "4.md": PAGE}, False),
        ("claude-code", {**HOPS, "5.md": PAGE}, True),
        ("claude-code", {"CLAUDE.md": "Rules are in @a.md, please read", "a.md": PAGE}, True),
        ("claude-code", {".claude/rules/a.mdc": PAGE}, True),
        ("claude-code", {"AGENTS.md": PAGE, "../CLAUDE.md": "Hi"}, True),
        ("claude-code", {"AGENTS.md": PAGE, "../.claude/CLAUDE.md": "Hi"}, False),
    ],
)
def test_a_note_is_withheld_only_where_the_harness_is_known_to_load_its_words(
    memory, project, harness, files, is_given
):
    memory.retain(RULE)
    write_files(project, files)
    assert bool(given_to(project, {harness})) == is_given


def test_the_line_at_which_codex_stops_reading_is_named(project):
    write_files(project, {"AGENTS.md": FILLER, "web/AGENTS.md": PAGE, "CLAUDE.md": FILLER})
    line, words = cut_in(str(project / "AGENTS.md"), str(project))
    assert line == 820 and "codex stops reading at line 820" in words
    assert cut_in(str(project / "web" / "AGENTS.md"), str(project))[0] == 1
    assert cut_in(str(project / "CLAUDE.md"), str(project)) is None


def test_a_rule_that_always_applies_is_pinned_for_codex_and_not_for_cursor(memory, project):
    write_files(project, {".cursor/rules/a.mdc": f"---\nalwaysApply: true\n---\n{PAGE}"})
    memory.import_notes(".")
    assert given_to(project, {"codex", "cursor"}, "start") == {"codex"}


def test_a_persons_own_note_is_not_repeated_once_a_file_of_theirs_has_it(memory, project, home):
    memory.retain(RULE)
    write_files(home, {".codex/AGENTS.md": PAGE})
    assert given_to(project, {"codex", "gemini"}) == {"gemini"}


def test_an_imported_note_is_not_given_while_its_file_says_otherwise(memory, project):
    write_files(project, {"AGENTS.md": PAGE})
    memory.import_notes(".")
    write_files(project, {"AGENTS.md": PAGE.replace("Deploy", "Never deploy")})
    assert given_to(project, {"gemini"}) == set()


@pytest.mark.parametrize(
    ("page", "holds"),
    [
        ("1. **Push** to\n   `main`. <!-- why -->", True),
        ("> * [ ] Rebase. Push to main", True),
        ("- Never push to main", False),
        ("- Push to main on Fridays", False),
        ("<!--\n- Push to main\n-->", False),
    ],
)
def test_a_file_says_a_text_whatever_its_markup_but_only_in_whole_clauses(page, holds):
    assert Wording(page).says("Push to main.") == holds
