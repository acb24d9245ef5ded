import pytest

from tests.machines import make_remote


@pytest.fixture
def remote(home):
    return make_remote(home / "remote.git")
