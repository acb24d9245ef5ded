from stilltrue.base import git


def test_a_limit_on_file_size_counts_as_a_full_disk():
    assert git.is_disk_full("error: unpack-objects died of signal 25")
    assert not git.is_disk_full("error: unpack-objects died of signal 9")


def test_the_oldest_git_is_the_first_that_can_be_kept_from_the_persons_config():
    assert "2.32" in git.age_problem("git version 2.31.8")
    assert not any(map(git.age_problem, ["git version 2.32.0", "git version 2.39.5 (Apple Git-154)", "3.0"]))


def test_another_users_checkout_is_allowed_in_a_file_as_git_before_2_38_needs(home):
    assert git.text(str(home), "config", "--global", "--list") == "safe.directory=*"
