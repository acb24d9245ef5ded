import pytest

from stilltrue.base.decoding import decode, decode_for_edit, encode_like, well_formed

TEXT = "# Café\n\n- 部署 on Tuesdays\n"
SAVED = [
    (mark + TEXT.replace("\n", end)).encode(encoding)
    for mark, encoding in [
        ("", "utf-8"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
    ]
    for end in ("\n", "\r\n", "\r")
]


@pytest.mark.parametrize("data", SAVED)
def test_a_file_reads_the_same_however_it_was_saved_and_is_written_back_as_it_was(data):
    assert decode(data) == TEXT
    assert encode_like(decode_for_edit(data), data) == data


def test_bytes_of_a_legacy_code_page_are_refused_or_passed_through():
    data = "Café".encode("cp1252")
    with pytest.raises(UnicodeDecodeError):
        decode(data)
    assert encode_like(decode_for_edit(data, "surrogateescape") + "!", data) == data + b"!"


def test_half_a_surrogate_pair_becomes_a_question_mark():
    assert well_formed("é \ud83d") == "é ?"
