import pytest

from stilltrue_installers.machine import Machine


@pytest.fixture
def machine(home, tmp_path):
    protected = (home / "config.toml", home / "data/*/private/**")
    return Machine(home / "env" / "bin", protected, tmp_path / "state", env={}, windows=False)
