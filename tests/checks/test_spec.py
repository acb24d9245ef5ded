import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.checks.anchor import Anchor
from stilltrue.checks.derive.coverage import is_cited
from stilltrue.checks.kinds.grep import GrepCheck
from stilltrue.checks.spec import compile_check, is_derived, parse, spell
from stilltrue.errors import StilltrueError
from tests.checks.checks import declare, derive, plain, result

MALFORMED = [
    "",
    "exists path=a",
    "file",
    "file a.txt",
    "file path=",
    "file path=a path=b",
    "file path=a line=0",
    "file path=a line=²",
    "file path=a needle=b",
    "file path='a",
    "file path=a\nfile path=b",
    "file path=a\0",
    "grep path=a",
    "grep path=a needle=' '",
    "cmd run=",
    "task path=Makefile target=ship runner=unknown",
    "codegraph symbol='a b'",
    "file path=" + "a" * 5000,
]


@pytest.mark.parametrize("spec", MALFORMED, ids=lambda spec: ascii(spec[:30]))
def test_a_malformed_check_is_refused_when_declared_and_unrunnable_from_a_file(project, spec):
    with pytest.raises(StilltrueError) as raised:
        declare(project, spec)
    assert raised.value.code == "bad-check"
    found = result(project, spec)
    assert (found.result, found.detail) == ("unrunnable", raised.value.detail)


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1).filter(str.strip))
def test_any_needle_survives_being_spelled(needle):
    check = GrepCheck(path="a b.txt", needle=needle)
    assert parse(spell(check)) == check


@given(st.text())
def test_a_spec_that_does_not_parse_is_kept_as_it_was_written(spec):
    assert spell(compile_check("?" + spec)) == "?" + spec


@pytest.mark.parametrize(
    "spec",
    [
        "file path=a.py line=3 sum=0a1b2c3d derived=yes seen=1234abcd",
        "git path=a.py repo=/src/other machine=89abcdef",
        "cmd run='make test'",
        "codegraph symbol=Cart.total repo=lib",
        "name symbol=save path=a.py in=a.py takes=title,folder as=public namesakes=b.py,c.py sum=0a1b2c3d",
        "value key=timeout is=5 path=a.toml in=a.toml under=tool.pytest",
        "dependency package=React path=package.json is=18+ in=package.json",
        "task path=mise.toml target=lint runner=mise derived=yes written=1234abcd confined=yes",
    ],
)
def test_every_kind_is_spelled_as_it_was_read(spec):
    assert spell(parse(spec)) == spec


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        ("file path=a.py line=3 derived=yes:0a1b2c3d", "file path=a.py line=3 sum=0a1b2c3d derived=yes"),
        ("grep path=web/package.json target=dev", "task path=web/package.json target=dev runner=npm"),
        ("grep path=Justfile target=seed", "task path=Justfile target=seed runner=just"),
        ("grep path=GNUmakefile target=ship", "task path=GNUmakefile target=ship runner=make"),
    ],
)
def test_an_older_spelling_is_read_as_the_same_check(stored, meant):
    assert parse(stored) == parse(meant)


def test_a_path_is_stored_relative_to_the_checkout(project):
    script = project / "scripts" / "deploy.sh"
    for typed in (f"'{script}'", "./scripts/deploy.sh", "deploy.sh", "../scripts/deploy.sh"):
        stored = Anchor(str(project), str(project / "scripts")).normalise(f"FILE path={typed}")
        assert plain([stored]) == ["file path=scripts/deploy.sh"]


def test_normalising_twice_changes_nothing(project):
    once = declare(project, "grep needle='echo deploy' path=scripts/deploy.sh", "file path=~/x", "cmd run=ls")
    assert declare(project, *once) == once


def test_a_global_notes_relative_path_is_tied_to_the_folder_where_it_was_typed(project):
    check = parse(Anchor(None, str(project)).normalise("file path=scripts/deploy.sh"))
    assert check.path == str(project / "scripts" / "deploy.sh")
    assert check.machine


def test_only_the_mark_makes_a_check_derived(project):
    assert is_derived(derive(project, "Run scripts/deploy.sh")[0])
    assert not is_derived("grep path=a needle='x derived=yes'")


@pytest.mark.parametrize(
    ("spec", "citing", "reworded"),
    [
        ("file path=src/cart derived=yes", "Look in cart/", "Look in basket/"),
        ("file path=src/a.py line=12 derived=yes", "See src/a.py:12", "See src/a.py:40"),
        ("file path=src/a.py name=a.py derived=yes", "See A.py", "See b.py"),
        (
            "task path=Makefile target=ship runner=make derived=yes",
            "Run make ship",
            "Run make release, says the Makefile",
        ),
    ],
)
def test_a_derived_check_goes_when_the_text_stops_naming_its_thing(spec, citing, reworded):
    assert is_cited(spec, citing)
    assert not is_cited(spec, reworded)
