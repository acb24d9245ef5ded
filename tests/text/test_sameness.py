import pytest

from stilltrue.text import sameness

SAME = [
    ("Use pnpm for installs.", "Always use `pnpm` for installs"),
    ("Use pnpm for installs.", "For installs, we use pnpm."),
    ("Run the tests with pytest.", "Tests are run with pytest in this repo."),
    ("Run the tests with pytest.", "Use pytest to run the tests."),
    ("Run the tests with pytest.", "Note: make sure to run tests using **pytest**!"),
    ("Never push to main.", "Please do not push to main"),
    ("Never push to main.", "You must not push to main."),
    ("The package manager is pnpm.", "pnpm is the package manager"),
    ("This project uses pnpm instead of npm.", "Use pnpm, not npm."),
    ("Migrations live in db/migrate.", "The migrations are in the `db/migrate`."),
    ("Run `make lint` before committing.", "Remember to run make lint before you commit."),
    ("The API listens on port 8080.", "API listens on port 8080"),
    ("Deploy with scripts/deploy.sh.", "Remember: deploy with scripts/deploy.sh."),
    ("Timestamps are stored in UTC.", "Store timestamps in UTC."),
]
DIFFERENT = [
    ("The API listens on port 8080.", "The API listens on port 8081."),
    ("Use Python 3.1.", "Use Python 3.10."),
    ("Retry 3 times, and wait 5 seconds.", "Retry 5 times, and wait 3 seconds."),
    ("Ask Alice about billing.", "Ask Alina about billing."),
    ("Push to main.", "Never push to main."),
    ("Don't always rebase.", "Don't rebase."),
    ("Use tabs, not spaces.", "Use spaces, not tabs."),
    ("Copy staging to prod.", "Copy prod to staging."),
    ("Run lint before tests.", "Run lint after tests."),
    ("Review the design.", "Design the review."),
    ("Serve over https.", "Serve over http."),
    ("Query the users table.", "Query the user table."),
    ("Write to the logs folder.", "Write to the log folder."),
    ("Compare with `==`.", "Compare with `===`."),
    ("Write it in C++.", "Write it in C#."),
    ("Stage with `git add .`", "Stage with `git add`"),
    ("List with `ls -a`.", "List with `ls -A`."),
    ("Use plan A.", "Use plan."),
    ("We used npm.", "We use npm."),
    ("You may skip the tests.", "You must skip the tests."),
    ("Logs are public.", "Logs must be public."),
    ("Build with Docker.", "Build for Docker."),
    ("Keep the lockfile.", "Keep the lockfile?"),
    ("Ignore src/**/*.ts", "Ignore src//*.ts"),
    ("Keep latency under 5 ms.", "Keep latency in 5 ms."),
    ("Call `init()` first.", "Call `init` first."),
    ("Filter on !active.", "Filter on active."),
    ('The branch prefix is "fix:".', 'The branch prefix is "fix".'),
    ("Run go test ./... daily.", "Run go test ./ daily."),
    ("The bucket is named database.", "The bucket is named db."),
    ("Put it in the documentation folder.", "Put it in the docs folder."),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_a_turn_of_phrase_makes_no_new_note(one, other):
    assert sameness.plain_form(one) == sameness.plain_form(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_number_a_name_a_negation_or_an_order_does(one, other):
    assert sameness.plain_form(one) != sameness.plain_form(other)


def test_a_note_opens_with_a_shorter_one_only_if_the_rest_takes_nothing_back():
    short = sameness.plain_form("Run the tests serially.")

    assert short in sameness.openings("Run tests serially because they share a database.")
    assert short in sameness.openings("Run the tests serially. They share a database.")
    for rest in (
        "; not on CI",
        ". Except on a laptop",
        ". It takes 5 minutes",
        " - ask Marta",
        " on a laptop",
    ):
        assert short not in sameness.openings("Run the tests serially" + rest)
