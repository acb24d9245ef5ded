import sys

import platformdirs.macos
import pytest

from stilltrue.base import cache
from tests.sandbox import cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="lays out macOS's folders")


@pytest.fixture
def macos(home, monkeypatch):
    """The folders that platformdirs gives on macOS, for this process and its children."""
    monkeypatch.delenv("STILLTRUE_HOME")
    real = platformdirs.macos.MacOS()
    places = {"CONFIG": real.user_config_dir, "DATA": real.user_data_dir, "CACHE": real.user_cache_dir}
    for kind, place in places.items():
        monkeypatch.setenv(f"XDG_{kind}_HOME", place)
    return home / "Library" / "Application Support" / "stilltrue"


def test_the_hooks_find_the_cache_of_macos_without_platformdirs(monkeypatch):
    monkeypatch.delenv("STILLTRUE_HOME")
    expected = platformdirs.macos.MacOS("stilltrue").user_cache_dir
    monkeypatch.setattr(sys, "platform", "darwin")
    assert cache.folder() == expected


def test_all_is_well_where_config_and_data_share_a_folder(macos, project):
    cli("config", "set", "max_tokens", "500")
    cli("retain", "Use tabs.", "--profile", "side")
    cli("retain", "We deploy with `scripts/deploy.sh`.")
    cli("install-hooks", "--harness", "claude-code")
    for name in (".DS_Store", "config.toml.bak", "config copy.toml"):
        (macos / name).touch()
    assert {"config.toml", "corporate", "side"} <= {path.name for path in macos.iterdir()}
    assert cli("doctor")["ok"]
    assert [note["text"] for note in cli("list", "--profile", "side")] == ["Use tabs."]
