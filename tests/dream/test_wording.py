import pytest

from stilltrue.dream import temporary

TEMPORARY = [
    "The dev server is on port 5174 today.",
    "Today's preview URL is https://example.com/p/7.",
    "For now, skip the payment tests.",
    "Use the staging database until Friday.",
    "Staging is currently down. Use the local database.",
    "Temporarily disabled the cache while chasing the leak.",
    "Marta is out of office this week.",
    "For this session, work on the fix-login branch.",
    "The freeze holds until 2031-03-04.",
    "Right now I'm debugging the importer.",
    "The API is on port 4002 today as 4000 is busy.",
    "We're temporarily pointing the worker at the old queue.",
    "TEMP - mock server listens on 9099.",
    "For now, run the tests with --runInBand.",
    "The database is being migrated tonight, avoid writes.",
    "CI is red at the moment because of an outage.",
    "As a stopgap, restart the worker by hand.",
]
LASTING = [
    "Put today's date in each changelog entry.",
    "Stamp the file with today's date.",
    "The API currently supports JSON alone.",
    "Each worker gets a temporary folder.",
    "Uploads are temporarily stored in /var/spool.",
    "We moved to pnpm today.",
    "Staging moved to port 5174 today.",
    "Today we decided to drop Python 3.9.",
    "The dashboard shows the orders placed today.",
    "As of today, releases need two approvals.",
    'Reject commit messages that say "for now".',
    "Call `today()` for the date.",
    "Migrations are in db/. For now, run them by hand.",
    "The API is on 8081 for now; auth uses JWT.",
    "The server runs on port 3000, but on 3001 today.",
    "Wait until the build finishes.",
    "The office is open from Monday until Friday.",
    "Commit only what you changed in this session.",
    "When CI is currently red, do not merge.",
    "WIP commits are squashed before a merge.",
    "Use the helper today() rather than new Date().",
    "The scheduler rejects dates before today.",
    "The cron job creates the partition for tomorrow.",
    "Today we settled on Postgres.",
    "Cookies are only valid for this session.",
    "Weekly timesheets stay editable until Friday.",
    "Accounts are temporarily blocked after five failed logins.",
    "Use git stash to put changes aside temporarily.",
    "Keep secrets out of logs, even temporarily.",
    "The status page tells you what is currently down.",
    "The queue holds jobs that are currently waiting for a worker.",
    "Invoices due today get a red badge.",
    "Deploys are blocked until Monday once the Friday freeze starts.",
    "Python 3.8 was supported until 2024-10-01.",
]


@pytest.mark.parametrize("text", TEMPORARY)
def test_a_passing_detail_has_a_lifetime(text):
    assert temporary.lifetime(text)


@pytest.mark.parametrize("text", LASTING)
def test_a_lasting_note_with_a_word_of_time_has_none(text):
    assert temporary.lifetime(text) is None
