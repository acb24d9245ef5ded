import pytest

from stilltrue.text.off_record import on_record


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("We use pnpm <private>and the key is in my desk</private>.", "We use pnpm."),
        ("A <PRIVATE>b\r\nc</Private> d <private>e</private>", "A d"),
        ("A <private>b <private>c</private> d</private> e", "A e"),
        ("A <private>b, never closed", "A"),
        ("A\n<private>b</private>\nc", "A\n\nc"),
        ("<private>all</private>", ""),
        ('A <private reason="nda > all">b</private > c', "A c"),
        ("A < Private\nreason=nda>b", "A"),
        ('A <private reason="nda" b', "A"),
        ("A <private nda>b</private> c", "A c"),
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
