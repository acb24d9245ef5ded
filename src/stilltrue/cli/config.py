"""config path, get and set."""

import json

import click

from stilltrue.cli import options, output
from stilltrue.cli.options import Group, caller
from stilltrue.memory.settings import SettingCases


@click.group(cls=Group)
def config() -> None:
    """Show or change the settings."""


@config.command()
@options.workspace
def path(workspace: str | None) -> None:
    """Show where the config, the memory repo, private state and the index are."""
    paths = SettingCases(caller(workspace)).paths()
    output.report(paths, *(f"{name:<9}{place}" for name, place in paths.items()))


@config.command()
@click.argument("key", required=False)
@options.workspace
def get(key: str | None, workspace: str | None) -> None:
    """Show one setting, or all, as they apply here."""
    memory = SettingCases(caller(workspace))
    if key:
        value = memory.get_setting(key)
        output.report(value)
        output.say(value if isinstance(value, str) else json.dumps(value))
    else:
        values = memory.settings()
        lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
        output.report(values, *lines)


@config.command("set")
@click.argument("key")
@click.argument("value")
def set_value(key: str, value: str) -> None:
    """Set KEY for the profile in effect. `profiles.NAME.KEY` sets it for another."""
    memory = SettingCases(caller())
    if warning := memory.set_setting(key, value):
        output.warn(f"stilltrue: {warning}")
    output.report({key: memory.get_setting(key)}, f"Set {key} in {memory.paths()['config']}.")
