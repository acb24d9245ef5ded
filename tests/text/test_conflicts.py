import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gate_cases import FLOODS, tuned_on
from stilltrue.text.conflicts import conflict_keys, disagree

PAIRS = [(label, *text.split(" | ")) for label, text in tuned_on("conflicts")]
NOTES = st.sampled_from([text for _, *texts in PAIRS for text in texts])


def linked(one, other):
    keys, others = conflict_keys(one), conflict_keys(other)
    return any(others.get(key, stance) != stance for key, stance in keys.items()) and disagree(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("use pnpm", "use npm"),
        ("Use npm for installs", "Use pnpm for installs"),
        ("never squash", "always squash commits"),
        ("port 3000", "port 8080"),
        ("The API is on port 3000", "The API is on localhost:8080"),
        ("Go 1.22 is required", "Go 1.23 is required"),
        ("Don’t commit the lockfile.", "ALWAYS COMMIT THE LOCKFILE"),
        ("Test files use `.spec.ts` (not `.test.ts`)", "Test files use `.test.ts`"),
    ],
)
def test_notes_that_disagree_are_linked(one, other):
    assert linked(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("File names: use kebab-case", "Method names: use camelCase"),
        ("The first stage (parsing) takes 4 days", "The first stage (linking) takes 2 days"),
        ("No unhandled rejections", "Catch unhandled rejections"),
        ("❌ Use 0-based line numbers", "Use 1-based line numbers"),
        ("Never mix tabs with spaces", "Mixing tabs with spaces"),
        ("Required arguments come first", "Optional arguments come first"),
        ("Annotate entities with @Entity", "Annotate entities with @Data"),
        ("Step 1 builds the image", "Step 2 builds the image"),
        ("Worker 3 sends the mail", "Worker 4 sends the mail"),
        ("This is lesson 7 on caching", "This is lesson 8 on caching"),
        ("Note number 1 about billing", "Note number 2 about billing"),
        ("In Jest, mock the timers", "In Vitest, mock the timers"),
    ],
)
def test_notes_that_only_look_opposed_are_not(one, other):
    assert not disagree(one, other)


def test_our_compatible_pairs_are_not_linked_unless_a_tool_does_both_jobs():
    wrong = [pair for label, *pair in PAIRS if label == "compatible" and disagree(*pair)]
    assert wrong == [["Use black.", "Use ruff for linting."]]


def test_our_conflicts_are_linked_but_for_the_known_misses():
    conflicts = [pair for label, *pair in PAIRS if label == "conflict"]
    missed = [pair for pair in conflicts if not linked(*pair)]
    assert [one for one, _ in missed] == [
        "The minimum supported Go version is 1.21.",
        "Avoid barrel files.",
        "Use the logging module, not print.",
        "Commit the generated client.",
        "The rate limit is 100 requests per minute.",
        "Log to stdout.",
        "Throw exceptions for errors.",
        "Squash your commits before you merge.",
    ]


def test_notes_that_agree_have_one_stance_and_are_never_compared():
    assert conflict_keys("Use pnpm to install packages.") == conflict_keys("We always use pnpm.")


def test_notes_on_other_subjects_share_no_key():
    assert set(conflict_keys("Run the linter before a commit")).isdisjoint(conflict_keys("Sign every commit"))


@given(NOTES, NOTES)
def test_disagreement_goes_both_ways_and_no_note_disagrees_with_itself(one, other):
    assert disagree(one, other) == disagree(other, one)
    assert not disagree(f"{one} {other}", f"{one} {other}")


@given(st.lists(st.one_of(st.text(max_size=6), NOTES, st.sampled_from(FLOODS)), max_size=6), NOTES)
def test_any_text_has_a_few_short_keys(parts, other):
    text = " ".join(parts)
    keys = conflict_keys(text)
    assert len(keys) <= 8 and all(len(key) <= 12 for key in keys)
    assert disagree(text, other) == disagree(other, text)
