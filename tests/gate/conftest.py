import pytest

from stilltrue import Memory


@pytest.fixture
def agent(project):
    return Memory(agent=True)
