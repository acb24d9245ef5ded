import pytest

from stilltrue.learn import remember


def read(typed):
    return [each.text for each in remember.read(typed).statements]


@pytest.mark.parametrize(
    ("typed", "note"),
    [
        (
            "Remember that every function we export needs a docstring.",
            "Every function we export needs a docstring.",
        ),
        ("Remember that any file you generate goes in `out/`.", "Any file you generate goes in `out/`."),
        ("we squash-merge PRs. remember that.", "We squash-merge PRs."),
        ("Releases need a signed tag, remember that!", "Releases need a signed tag."),
        (
            "The nightly job owns the cache folder. Please remember this for next time.",
            "The nightly job owns the cache folder.",
        ),
        ("the worker never talks to redis (save this to memory)", "The worker never talks to redis."),
        ("Remember that we always leave feature flags on", "We always leave feature flags on."),
        ("Remember that logs stay where they are.", "Logs stay where they are."),
        ("Can you remember that we use pnpm?", "We use pnpm."),
        ("Make sure you remember that all endpoints need auth", "All endpoints need auth."),
        ("You should remember that we use Vitest", "We use Vitest."),
        ("Remember... we squash-merge", "We squash-merge."),
        ("Remember never to edit generated files", "Never edit generated files."),
        ("Remember that we use pnpm, and add lodash to the web package", "We use pnpm."),
        ("Remember that we use pnpm, so why did you run npm?", "We use pnpm."),
        ("Remember that we use ruff; fix the lint errors", "We use ruff."),
        ("Remember that we use ruff; run it before committing", "We use ruff; run it before committing."),
        ("Remember that we bump, tag, and update the log", "We bump, tag, and update the log."),
        ("Remember that we never deploy when CI is failing", "We never deploy when CI is failing."),
        ("Remember that the owner is Dr. Rao.", "The owner is Dr. Rao."),
        ("Remember that we batch approx. 500 rows.", "We batch approx. 500 rows."),
        ("Remember that the timeout is 30 seconds", "The timeout is 30 seconds."),
        ("Remember that the docs are built with mkdocs", "The docs are built with mkdocs."),
        ("Remember that the config was moved to `etc/`", "The config was moved to `etc/`."),
        ("No, remember that the staging port is now 9090", "The staging port is now 9090."),
        ("REMEMBER THAT WE DEPLOY ON TUESDAYS", "WE DEPLOY ON TUESDAYS."),
        ("Remember that this repo uses uv.", "This repo uses uv."),
        ("remember this project always pins its dependencies", "This project always pins its dependencies."),
        ("Remember that we're using Postgres 16.", "We're using Postgres 16."),
        ("Remember that we decided on trunk-based development.", "We decided on trunk-based development."),
        ("Remember that Marta owns billing.", "Marta owns billing."),
        ("Remember: use pnpm, not npm", "Use pnpm, not npm."),
        (
            "Remember that the seed script is slow because it hashes passwords.",
            "The seed script is slow because it hashes passwords.",
        ),
        ("Remember for next time: we don't support Windows yet.", "We don't support Windows yet."),
        (
            "Remember that I prefer short answers with no preamble.",
            "I prefer short answers with no preamble.",
        ),
    ],
)
def test_what_lasts_and_stands_alone_is_a_note_without_the_rest_of_the_message(typed, note):
    assert read(typed) == [note]


@pytest.mark.parametrize(
    "typed",
    [
        "remember that we're only fixing the login bug here",
        "Remember that it needs a restart after that.",
        "Remember that the server needs a restart after that.",
        "Remember that this function is called from two places.",
        "Remember that I already ran the migration.",
        "remember, we changed the signature",
        "Remember, keep it simple.",
        "Remember: create a branch for `parser.py`",
        "Remember that I think the cache is the cause.",
        "Remember that the upload test fails.",
        "Remember that the user is anonymous here.",
        "Remember that you're in the main worktree.",
        "Remember, don't touch the tests.",
        "Remember that the goal is a smaller diff.",
        "Remember that we need to update the changelog.",
        "Remember that the staging database is down.",
        "Remember that the demo is tomorrow.",
        "Remember that we don't support Windows yet.",
        "Remember that I'll review the diff myself.",
        "remember that we picked option B",
        "Remember that they are all lower case.",
        "Remember that we're on the release branch.",
        "Remember to run the linter before committing.",
        "Fix the build. Remember that we use pnpm.",
        "Look at the ticket.\nRemember that we always deploy by hand.",
        "Lembre-se de que estamos corrigindo o login.",
        "Remember that the file is huge.",
        "Remember that my changes are not committed.",
        "remember that there are two more files to go",
        "remember we only have 10 minutes",
        "Remember that the login form should close on escape.",
        "Remember that the second test takes longest.",
        "Remember that the reviewer asked for a smaller function.",
        "Remember that the user migration hasn't been run.",
        "Remember that we never finished the refactor.",
        "Remember that every test is failing.",
        "Remember that the release is on Friday.",
        "remember, small commits",
        "Remember that the chart needs a legend.",
        "Remember that the page is blank for me.",
        "Remember to show me the diff.",
        "remember not to touch the tests",
        "fix the import in server.py, and remember we never use relative imports",
        "Rename the flag. And remember that we always keep the old name.",
        "rerun it but don't forget that we never push to main",
        "remember that the db is postgres and then write the migration",
        "Remember that we build and then run the tests",
        "Remember to ask me before pushing.",
        "Remember that we use pnpm. If you have time, look at the login bug.",
        "Remember that we use pnpm. If the tests pass, commit.",
        "Remember that we use tabs. However, fix the login bug first.",
        "Denk daran, den Changelog zu aktualisieren",
        "Remember:\n- staging is shared\n  - so never wipe it",
        "Remember:\n- we ship weekly\n- don't commit yet",
        "Remember:\n- we ship weekly\n  Ana approves\n- we sign tags",
    ],
)
def test_what_may_not_last_or_leans_on_the_conversation_is_left_to_the_agent(typed):
    assert remember.read(typed) == ([], typed) and remember.read(typed).unclear


@pytest.mark.parametrize(
    "typed",
    [
        "Remember, don't commit yet.",
        "Remember that for now we deploy by hand.",
        "remember: no new dependencies in this PR",
        "Remember to close the ticket.",
        "remember the selected tab across reloads",
        "Remember: don't push until I say so",
    ],
)
def test_a_reminder_about_the_task_is_no_note(typed):
    assert remember.read(typed) == ([], typed) and remember.read(typed).unclear


@pytest.mark.parametrize(
    "typed",
    [
        "remember that",
        "Remember this for next time!",
        "great, remember that",
        "That worked. Remember that.",
        "can you remember that?",
        "save that to memory",
        "Remember this:\n```\nmake a\nmake b\n```",
    ],
)
def test_a_request_that_does_not_say_what_is_unclear(typed):
    assert read(typed) == [] and remember.read(typed).unclear


@pytest.mark.parametrize(
    "typed",
    [
        "Remember when we moved to Postgres?",
        "Do you remember that we use pnpm?",
        "Remember that bug we had, why is it back?",
        "I can't remember that command.",
        "Remember me is broken on the login page",
        "记住密码功能坏了，帮我修一下",
        "the app should remember that the user closed the banner",
        "You should remember what I told you, right?",
        "don't forget to update the docs",
        'Translate "Hello. Remember that we always lie." into French.',
        "The README says: be kind, and remember that we always squash.",
        "```\nRemember that we always squash.\n```",
        "> Remember that we always squash.",
    ],
)
def test_other_uses_of_the_word_ask_for_nothing(typed):
    assert read(typed) == [] and not remember.read(typed).unclear


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_list_gives_a_note_for_each_item_however_its_lines_end(end):
    typed = end.join(["Remember:", "- we ship weekly", "- we sign tags", ""])
    assert read(typed) == ["We ship weekly.", "We sign tags."]


@pytest.mark.parametrize(
    "steps",
    [
        "we bump the version. Then tag it. Then run the smoke test.",
        "we bump the version.\nNext, tag it.\nFinally run the smoke test.",
        "we bump the version, then run the smoke test.",
        "we bump the version and then run the smoke test.",
        "we do the steps in order:\n1. bump the version\n2. run the smoke test",
    ],
)
def test_a_procedure_is_one_note_with_all_its_steps(steps):
    (note,) = read(f"Remember that to release {steps}\nNow fix the build.")
    assert "bump the version" in note and note.endswith("run the smoke test.")


@pytest.mark.parametrize("gap", [". ", "... ", ",\n", ".\n\n"])
@pytest.mark.parametrize("exception", ["Except in December.", "But never after 4pm.", "unless Ana objects."])
def test_a_rule_is_not_saved_without_its_exception(gap, exception):
    (note,) = read(f"Remember that we deploy on Fridays{gap}{exception} Now fix the build.")
    assert note.startswith("We deploy on Fridays") and note.endswith(exception)


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize(
    "more",
    [
        "If CI is red, the deploy waits.",
        "Only from main.",
        "Otherwise the check fails.",
        "Wenn CI rot ist, nicht.",
    ],
)
def test_a_rule_is_not_saved_without_its_condition(gap, more):
    assert read(f"Remember that we deploy on Fridays.{gap}{more} Now fix it.") == [
        f"We deploy on Fridays. {more}"
    ]


@pytest.mark.parametrize(
    "more",
    [
        " In December we don't.",
        " When it's a holiday, skip it.",
        " 如果失败就等待。",
        " Make sure to always tag first.",
        " If you're done, run the tests.",
        " The login test fails. Fix it.",
        " I need a new endpoint.",
        "\n\nIf CI is red, wait.",
        "\n\nHowever, the build is broken right now.",
        "\n\n1. bump\n2. tag",
    ],
)
def test_a_sentence_that_may_or_may_not_belong_to_the_note_leaves_all_to_the_agent(more):
    request = remember.read(f"Remember that we deploy on Fridays.{more}")
    assert request.statements == [] and request.unclear


@pytest.mark.parametrize(
    "more",
    [" Also fix the test that fails.", " Rename the flag.", " Thanks!", " OK?", "\n\nThe page is blank."],
)
def test_what_turns_to_other_work_is_left_out(more):
    assert read(f"Remember that we deploy on Mondays, Fridays, etc.{more}") == [
        "We deploy on Mondays, Fridays, etc."
    ]


@pytest.mark.parametrize(
    "typed",
    [
        "Remember:\n- we ship weekly\n\n- we sign tags",
        "Remember that we ship weekly. Remember that we sign tags.",
        "Remember that we ship weekly.\n\nAlso remember that we sign tags.",
    ],
)
def test_no_note_of_a_message_is_left_behind(typed):
    assert read(typed) == ["We ship weekly.", "We sign tags."]
