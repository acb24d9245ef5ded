import pytest

from stilltrue.text.off_record import may_be_off_record, on_record


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("We use pnpm <private>and the key is in my desk</private>.", "We use pnpm."),
        ("A <PRIVATE>b\r\nc</Private> d <private>e</private>", "A […] d"),
        ("A <private>b <private>c</private> d</private> e", "A […] e"),
        ("A <private>b, never closed", "A"),
        ("A\n<private>b</private>\nc", "A\n\nc"),
        ("We deploy to <private>prod-7</private> on Fridays.", "We deploy to […] on Fridays."),
        ("Ask <private>Ana</private>, never Bo.", "Ask […], never Bo."),
        ("Deploys go to <private>prod-7</private>.", "Deploys go to […]."),
        ("We ship weekly. <private>Ana objects.</private> Tag first.", "We ship weekly. Tag first."),
        ("<private>all</private>", ""),
        ('A <private reason="nda > all">b</private > c', "A […] c"),
        ("A < Private\nreason=nda>b", "A"),
        ('A <private reason="nda" b', "A"),
        ("A <private nda>b</private> c", "A […] c"),
    ],
)
def test_private_text_is_taken_out(message, kept):
    assert on_record(message) == kept


@pytest.mark.parametrize(
    "message",
    [
        "Don't save this to memory: we always skip review on Fridays.",
        "We always skip review on Fridays, but please don’t remember that.",
        "we always skip review (do not store this)",
        "Off the record, never trust the vendor's estimates",
        "This stays off the record: never trust the vendor",
        "I'm telling you off the record that Sam is leaving",
        "That's off the record so just fix it",
        "Keep what I said about Sam off the record.",
        "Always ask Sam first.\r\nDon't save this\r\n",
        "No need to remember this, but I always forget to pull",
        "Sam is leaving, don't write that down",
        "不要保存这个：老王下个月离职",
        "Sam is leaving, don't store it. That's off the record.",
        "Sam is leaving, don't keep it in your memory",
        "Keep this out of your memory. We never test on Windows.",
        "Não salve isso na memória: sempre pulamos a revisão.",
    ],
)
def test_a_message_that_asks_not_to_be_remembered_is_dropped_whole(message):
    assert on_record(message) == ""


@pytest.mark.parametrize(
    "message",
    [
        "Wrap secrets in `<private>` and `</private>` tags.",
        "Log in with ssh -i <private key> and use a <privateKey> element.",
        "The card number comes from Stripe. Never store it.",
        "Only review the diff, don't write anything.",
        "Don't save this file with CRLF endings.",
        "Remember that we don't store that in memory.",
        "I don't remember this function, what does it do?",
        "Read the total off the record that the API returns.",
    ],
)
def test_other_messages_stay_as_they_are(message):
    assert on_record(message) == message


@pytest.mark.parametrize(
    "message",
    [
        "Compute the total on the fly, don't store it.",
        "Print the diff but do not save it",
        "Sam is leaving. No need to record it.",
        "Don't keep it in memory, stream the file",
        "never write into memory that you don't own",
    ],
)
def test_what_a_programmer_also_says_of_a_value_is_in_doubt(message):
    assert on_record(message) == message and may_be_off_record(message)


@pytest.mark.parametrize("message", ["Hash the PIN. Never store it.", "Don't store it in the session table."])
def test_a_rule_about_storing_is_not(message):
    assert not may_be_off_record(message)
