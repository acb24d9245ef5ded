from stilltrue.base import git


def test_a_limit_on_file_size_counts_as_a_full_disk():
    assert git.is_disk_full("error: unpack-objects died of signal 25")
    assert not git.is_disk_full("error: unpack-objects died of signal 9")
