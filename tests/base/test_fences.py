import pytest

from stilltrue.base import fences


@pytest.mark.parametrize(
    ("text", "code", "fenced"),
    [
        ("a\n```sh\nb\n```\nc", ["b\n"], "01110"),
        ("  ~~~\n```\n  ~~~~\nc", ["```\n"], "1110"),
        ("````\n```\nb\n```\n````\nc", ["```\nb\n```\n"], "111110"),
        ("```a span``` here\nb", [], "00"),
        ("a\n```\nnever closed", ["never closed"], "011"),
    ],
)
def test_blocks_and_lines_agree_on_what_is_code(text, code, fenced):
    assert [block["code"] for block in fences.blocks(text)] == code
    assert list(fences.fenced(text.split("\n"))) == [digit == "1" for digit in fenced]
