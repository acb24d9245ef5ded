import pytest


@pytest.fixture
def note(memory):
    return memory.retain("We deploy with `scripts/deploy.sh`, never by hand.")
