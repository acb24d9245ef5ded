import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from stilltrue.base import log
from stilltrue.base.database import Database

ADD, ALL = "INSERT INTO words VALUES (?)", "SELECT word FROM words"


@pytest.fixture
def path(home):
    return home / "state" / "words.db"


def words(path, **options):
    return Database(str(path), "CREATE TABLE IF NOT EXISTS words(word TEXT)", **options)


def test_reading_creates_nothing(path):
    assert words(path).rows(ALL) == []
    assert not path.parent.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_the_file_and_its_journal_are_for_the_owner_alone(path):
    db = words(path)
    db.write(ADD, ["one"])
    assert {each.name: each.stat().st_mode & 0o777 for each in path.parent.iterdir()} == {
        "words.db": 0o600,
        "words.db-journal": 0o600,
    }


def test_writers_that_race_to_create_the_file_all_succeed(path):
    with ThreadPoolExecutor(8) as pool:
        written = list(pool.map(lambda n: words(path, busy_seconds=20).write(ADD, [n]), range(64)))
    assert (written, len(words(path).rows(ALL)), log.last()) == ([1] * 64, 64, "")


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "table"])
def test_a_damaged_file_is_replaced(path, start):
    words(path).write(ADD, ["lost"])
    path.write_bytes(path.read_bytes()[:start] + b"junk" * 1024)
    assert words(path).write(ADD, ["new"]) == 1
    assert words(path).rows(ALL) == [("new",)]


def test_a_locked_file_is_still_read_and_is_waited_for_only_once(path):
    db = words(path)
    db.write(ADD, ["one"])
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert db.write(ADD, ["two"]) is None
        assert (db.rows(ALL), db.rows("PRAGMA busy_timeout")) == ([("one",)], [(0,)])
    assert "locked" in log.last()


def test_a_file_that_cannot_be_opened_is_a_logged_failure(path):
    path.mkdir(parents=True)
    assert (words(path).write(ADD, ["one"]), words(path).rows(ALL)) == (None, [])
    assert "words.db" in log.last()


def test_compacting_leaves_no_deleted_text_while_another_has_the_file_open(path):
    db, other = words(path), words(path)
    db.write(ADD, ["marmalade"])
    assert other.rows(ALL)
    db.write("DELETE FROM words")
    assert db.compact()
    assert not any(b"marmalade" in each.read_bytes() for each in path.parent.iterdir())
