import pytest

from stilltrue.checks.spec import is_cited


@pytest.mark.parametrize(
    ("spec", "citing", "reworded"),
    [
        ("file path=src/cart derived=yes", "Look in cart/", "Look in basket/"),
        ("file path=src/a.py line=12 derived=yes", "See src/a.py:12", "See src/a.py:40"),
        ("file path=src/a.py name=a.py derived=yes", "See A.py", "See b.py"),
        (
            "grep path=Makefile target=ship derived=yes",
            "Run make ship",
            "Run make release, says the Makefile",
        ),
    ],
)
def test_a_derived_check_goes_when_the_text_stops_naming_its_thing(spec, citing, reworded):
    assert is_cited(spec, citing)
    assert not is_cited(spec, reworded)
