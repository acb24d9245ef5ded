from contextlib import closing

import pytest

from tests.durability.released import ReleasedMachine, unpack
from tests.machines import make_remote


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def remote(home):
    return make_remote(home / "remote.git")


@pytest.fixture
def released(home, remote, released_source):
    with closing(ReleasedMachine(home, "released", remote, released_source)) as machine:
        yield machine
