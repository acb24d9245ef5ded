import pytest

from stilltrue.base import files
from stilltrue.errors import explain


def test_a_failed_write_names_the_file_and_leaves_nothing_behind(tmp_path):
    target = tmp_path / "folder" / "notes.md"
    target.mkdir(parents=True)
    with pytest.raises(OSError) as raised:
        files.write(str(target), b"text")
    assert f"({target})" in str(explain(raised.value))
    assert list(target.parent.iterdir()) == [target]
