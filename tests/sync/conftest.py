import pytest

from tests.machines import Machine, make_remote


@pytest.fixture
def remote(home):
    return make_remote(home / "remote.git")


@pytest.fixture
def laptop(home, remote):
    return Machine(home, "laptop", remote)


@pytest.fixture
def desktop(home, remote):
    return Machine(home, "desktop", remote)
