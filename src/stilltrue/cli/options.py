"""Options that many commands take, and the profile and workspace that they select."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from stilltrue.cli import output
from stilltrue.config.caller import agents_session
from stilltrue.memory.context import Context
from stilltrue.note import split_list

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[f"stilltrue.{option.name}"] = value


def _split(context: click.Context, option: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else split_list(value)


profile_option = click.option(
    "--profile", metavar="NAME", expose_value=False, callback=_keep, help="Use this profile."
)
json_option = click.option("--json", is_flag=True, expose_value=False, callback=_keep, help="Print JSON.")
workspace_option = click.option(
    "--workspace", metavar="PATH", help="The project, if not the one that you are in."
)
global_option = click.option("--global", "is_global", is_flag=True, help="For every project.")
all_option = click.option("--all", "all_workspaces", is_flag=True, help="Cover every workspace.")
tags_option = click.option("--tags", metavar="A,B", callback=_split, help="Tags, with commas between.")
paths_option = click.option(
    "--paths",
    metavar="A,B",
    callback=_split,
    help="Globs from the project's root. Touching a match brings it.",
)
when_option = click.option(
    "--when", metavar="A,B", callback=_split, help="Words of the tasks that it matters for."
)


class TextCommand(click.Command):
    """A command whose last argument is free text, which may start with a dash: "--force is banned"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {name for param in self.params if not getattr(param, "is_flag", True) for name in param.opts}
        for position, given in enumerate(args if "--" not in args else ()):
            is_option = given.partition("=")[0] in valued or (position > 0 and args[position - 1] in valued)
            if given.startswith("-") and len(given.split()) > 1 and not is_option:
                return super().parse_args(ctx, [*args[:position], *args[position + 1 :], "--", given])
        return super().parse_args(ctx, args)


def reports(command: _Command) -> _Command:
    """Give a command `--json` and `--profile`."""
    return json_option(profile_option(command))


def chosen_profile() -> str | None:
    return click.get_current_context().meta.get("stilltrue.profile")


def caller(workspace: str | None = None) -> Context:
    """Whom a command acts for, and where. `--workspace` excludes `--all` and `--global` in every command."""
    given = click.get_current_context().params
    for flag, name in (("--all", "all_workspaces"), ("--global", "is_global")):
        exclusive({"--workspace": given.get("workspace"), flag: given.get(name)})
    context = Context(workspace, chosen_profile())
    if start := agents_session():
        context.stay_in(start)
    for key in context.settings.unknown:
        output.warn(f"stilltrue: {context.settings.config} has a key that means nothing: {key}")
    return context


def exclusive(given: dict[str, object]) -> None:
    """Refuse options that contradict each other."""
    used = [name for name, value in given.items() if value]
    if len(used) > 1:
        raise click.UsageError(f"{' and '.join(used)} cannot be used together.")
